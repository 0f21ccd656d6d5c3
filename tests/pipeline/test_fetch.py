import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from hmmvc_core.cli.fetch import fetch as fetch_command
from hmmvc_core.corpus import fetch
from hmmvc_core.errors import InputError

ROOT = "cmu_us_slt_arctic"
MEMBERS = {f"{ROOT}/wav/arctic_a0001.wav": b"sound", f"{ROOT}/etc/txt.done.data": b"prompts"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if not self.path.endswith(f"/{ROOT}.tar.bz2"):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.server.archive) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.archive)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Stands in for the real host in every test."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.withheld = [], 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(fetch, "ARCTIC_URL", server.url)
        monkeypatch.setattr(fetch, "CHECKSUMS", dict(fetch.CHECKSUMS))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        publish(server, MEMBERS)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def publish(server, members):
    """Serve an archive in which bytes are files and strings are links."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    server.archive = buffer.getvalue()
    fetch.CHECKSUMS["slt"] = hashlib.sha256(server.archive).hexdigest()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "ledger.json")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_the_command_leaves_recordings_and_prompts(server, tmp_path):
    arguments = ["arctic", "slt", "-o", str(tmp_path), "--mirror", f"{server.url}/copy/"]
    assert CliRunner().invoke(fetch_command, arguments).exit_code == 0
    assert server.requests == [f"/copy/{ROOT}.tar.bz2"]
    assert contents(tmp_path) == {"slt/arctic_a0001.wav": b"sound", "slt/txt.done.data": b"prompts"}


def test_only_an_incomplete_speaker_is_downloaded_again(server, tmp_path):
    fetch.fetch_arctic(["slt", "slt"], tmp_path)
    assert len(server.requests) == 1
    (tmp_path / "slt/arctic_a0001.wav").unlink()
    fetch.fetch_arctic(["slt"], tmp_path)
    assert (tmp_path / "slt/arctic_a0001.wav").read_bytes() == b"sound"


def test_paths_and_links_in_the_archive_are_ignored(server, tmp_path):
    (tmp_path / "private").write_bytes(b"mine")
    strays = {
        "../stray.wav": b"x",
        f"{ROOT}/wav/../../../stray.wav": b"x",
        str(tmp_path / "stray.wav"): b"x",
        f"{ROOT}/wav/link.wav": str(tmp_path / "private"),
    }
    publish(server, MEMBERS | strays)
    fetch.fetch_arctic(["slt"], tmp_path / "a/b")
    assert set(contents(tmp_path)) == {
        "private",
        "a/b/slt/arctic_a0001.wav",
        "a/b/slt/txt.done.data",
    }


def test_a_wrong_checksum_leaves_nothing(server, tmp_path):
    server.archive += b"\0"
    with pytest.raises(InputError, match=r"slt_arctic.tar.bz2: its checksum .* Try again"):
        fetch.fetch_arctic(["slt"], tmp_path)
    assert contents(tmp_path) == {}


@pytest.mark.parametrize(("speaker", "cause"), [("slt", "ChunkedEncodingError"), ("bdl", "404")])
def test_a_cut_off_or_refused_download_leaves_nothing(server, tmp_path, speaker, cause):
    server.withheld = 100
    with pytest.raises(InputError, match=rf"{speaker}_arctic.*failed \({cause}\).*--mirror"):
        fetch.fetch_arctic([speaker], tmp_path)
    assert contents(tmp_path) == {}


def test_an_unknown_speaker_stops_everything_before_any_download(server, tmp_path):
    with pytest.raises(InputError, match=r"stl: ARCTIC has no such speaker. Choose from aew"):
        fetch.fetch_arctic(["slt", "stl"], tmp_path)
    assert server.requests == []


def test_a_file_of_the_user_is_never_overwritten(tmp_path):
    (tmp_path / "slt").mkdir()
    (tmp_path / "slt/arctic_a0001.wav").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"arctic_a0001\.wav"):
        fetch.fetch_arctic(["slt"], tmp_path)
    assert (tmp_path / "slt/arctic_a0001.wav").read_bytes() == b"mine"
