"""Opening our pages in headless Chromium and Firefox, through one small interface.

Playwright drives Chromium. It cannot drive a stock Firefox, which speaks WebDriver BiDi itself.
"""

import base64
import itertools
import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

PHONE, DESK = (360, 740), (1100, 900)
AWKWARD = '=1+1 <script>window.ran=1</script><img src=x onerror="window.ran=1"> $\\no{$ 5%_&\''
_PATIENCE_S = 30
_RECORD_ERRORS = "window.errors = []; addEventListener('error', e => errors.push(e.message))"


def eventually(read):
    """Return the first value of `read()` that is true."""
    deadline = time.monotonic() + _PATIENCE_S
    while not (value := read()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


class Tab:
    """What a person can do with a page. Each browser supplies the few methods that this uses."""

    def of(self, selector, expression):
        """Evaluate an expression about `e` for each element that matches."""
        return self.js(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => {expression})"
        )

    def texts(self, selector):
        """The text of each visible element that matches."""
        texts = self.of(selector, "e.checkVisibility() ? e.innerText : null")
        return [text for text in texts if text is not None]

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def wait(self, selector):
        return eventually(lambda: self.texts(selector))

    def centre(self, selector):
        self.wait(selector)
        place = "(e.scrollIntoView({block: 'nearest'}), e.getBoundingClientRect().toJSON())"
        [box] = self.of(selector, place)
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)

    def click(self, selector):
        self.tap(*self.centre(selector))

    def fill(self, selector, value):
        """Type in a field, or choose from a list."""
        change = "e.dispatchEvent(new Event('change', {bubbles: true}))"
        assert self.of(selector, f"(e.value = {json.dumps(value)}, {change}, e.value)") == [value]

    def fits(self):
        """Whether nothing sticks out sideways."""
        return self.js(
            "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
        )

    def check(self):
        """The page must have raised no error, run no injected script and asked for no server."""
        assert self.js("[window.errors ?? [], window.ran ?? 0]") == [[], 0]
        fetched = self.js("performance.getEntriesByType('resource').map(entry => entry.name)")
        assert [url for url in fetched if not url.startswith(("file:", "data:", "blob:"))] == []


class ChromiumTab(Tab):
    def __init__(self, context, downloads):
        self.context, self.downloads, self.page = context, downloads, context.new_page()
        self.before_load(_RECORD_ERRORS)

    def another(self):
        return ChromiumTab(self.context, self.downloads)

    def before_load(self, script):
        self.page.add_init_script(script)

    def open(self, path, query=""):
        self.page.goto(path.as_uri() + query)

    def reload(self):
        self.page.reload()

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def js(self, expression):
        return self.page.evaluate(expression)

    def tap(self, x, y):
        self.page.mouse.click(x, y)

    def download(self, selector):
        with self.page.expect_download() as started:
            self.click(selector)
        started.value.save_as(path := self.downloads / started.value.suggested_filename)
        return path

    def pdf(self):
        return self.page.pdf(
            format="A4", margin=dict.fromkeys(["top", "right", "bottom", "left"], "1cm")
        )


class FirefoxTab(Tab):
    def __init__(self, send, profile, downloads):
        self.send, self.profile, self.downloads = send, profile, downloads
        self.context = send("browsingContext.create", type="tab", userContext=profile)["context"]
        self.before_load(_RECORD_ERRORS)

    def _do(self, command, **parameters):
        return self.send(command, context=self.context, **parameters)

    def another(self):
        return FirefoxTab(self.send, self.profile, self.downloads)

    def before_load(self, script):
        function = f"() => {{ {script} }}"
        self.send("script.addPreloadScript", functionDeclaration=function, contexts=[self.context])

    def open(self, path, query=""):
        self._do("browsingContext.navigate", url=path.as_uri() + query, wait="complete")

    def reload(self):
        self._do("browsingContext.reload", wait="complete")

    def resize(self, width, height):
        self._do("browsingContext.setViewport", viewport={"width": width, "height": height})

    def js(self, expression):
        reply = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self.context},
            awaitPromise=False,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def tap(self, x, y):
        self._do("browsingContext.activate")
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        steps = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        self._do("input.performActions", actions=[{"type": "pointer", "id": "m", "actions": steps}])
        self._do("input.releaseActions")

    def download(self, selector):
        before = set(self.downloads.iterdir())
        self.click(selector)
        new = lambda: set(self.downloads.glob("*.json")) - before  # noqa: E731
        return eventually(lambda: [path for path in new() if path.stat().st_size])[0]

    def pdf(self):
        return base64.b64decode(
            self._do("browsingContext.print", page={"width": 21, "height": 29.7})["data"]
        )


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{names[0]} is not on the PATH"
    )


@contextmanager
def chromium(folder):
    """Yield a context manager that gives a tab with nothing stored."""
    from playwright.sync_api import sync_playwright

    program = _program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])

        @contextmanager
        def fresh_tab():
            with browser.new_context(offline=True) as context:
                yield ChromiumTab(context, folder)

        yield fresh_tab
        browser.close()


@contextmanager
def firefox(folder):
    """Like `chromium`."""
    from websockets.sync.client import connect

    program = _program("firefox", "firefox-esr")
    (downloads := folder / "downloads").mkdir()
    preferences = {
        "browser.download.dir": str(downloads),
        "browser.download.folderList": 2,
        "browser.download.alwaysOpenPanel": False,
        "media.cubeb.force_null_context": True,  # The machine may have no sound card.
        "network.dns.disabled": True,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    command = [
        program,
        "--headless",
        "--no-remote",
        "--remote-debugging-port=0",
        "--profile",
        folder,
    ]
    log = folder / "firefox.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            address = eventually(lambda: re.search(r"listening on (ws://\S+)\n", log.read_text()))[
                1
            ]
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                numbers = itertools.count()

                def send(method, **params):
                    socket.send(
                        json.dumps({"id": next(numbers), "method": method, "params": params})
                    )
                    reply = json.loads(socket.recv(4 * _PATIENCE_S))
                    assert reply["type"] == "success", reply
                    return reply["result"]

                @contextmanager
                def fresh_tab():
                    profile = send("browser.createUserContext")["userContext"]
                    yield FirefoxTab(send, profile, downloads)
                    send("browser.removeUserContext", userContext=profile)

                send("session.new", capabilities={})
                yield fresh_tab
                send("browser.close")
            process.wait(_PATIENCE_S)
        finally:
            process.terminate()
