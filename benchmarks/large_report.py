"""The size of a report on 200 judged systems, and how long browsers take to open it.

The clips are real speech. The scores are random numbers, since their values change neither figure.
"""

import statistics
import sys
import time
from pathlib import Path

import numpy as np
from corpora import Data, fresh
from measuring import ROOT, publish

from hmmvc_core.evaluation.results import Result, Role, Setting
from hmmvc_core.report.contents import Contents, Excerpt
from hmmvc_core.report.metrics import METRICS
from hmmvc_core.report.render import render
from hmmvc_core.report.study import Study
from hmmvc_core.speech.audio import read_audio

sys.path.append(str(ROOT / "tests"))
from pages import browser

N_SENTENCES, N_HEARD, N_OPENINGS = 50, 3, 5
STEMS = tuple(f"arctic_a{number:04}" for number in range(1, N_SENTENCES + 1))
_NOT_OF_PAIRS = "voice_distance", "pitch_offset_semitones", "test_logprob"
_AFTER_FIRST_FRAME = """addEventListener("load", () =>
  requestAnimationFrame(() => setTimeout(() => window.shownAt = performance.now())))"""


def sweep(data: Data) -> Contents:
    """Four methods, ten numbers of states and five training sizes; a rival, and both baselines."""
    rng = np.random.default_rng(0)
    keys = [m.key for m in METRICS if m.key not in _NOT_OF_PAIRS]

    def result(name: str, role: Role, **settings: Setting) -> Result:
        level = rng.uniform(5, 7)
        scores = {key: rng.normal(level, 0.3, N_SENTENCES) for key in keys}
        words = np.full(N_SENTENCES, 9.0)
        scores |= {"word_errors": rng.binomial(9, 0.1, N_SENTENCES) * 1.0, "words": words}
        return Result(
            name=name,
            role=role,
            settings={"method": name, "speakers": "slt-to-bdl"} | settings,
            stems=STEMS,
            scores=scores,
            summary={key: float(values.mean()) for key, values in scores.items()},
        )

    results = [
        result(
            f"{method}_{states}_{size}", "system", method=method, states=states, train_pairs=size
        )
        for method in ("lse", "ml", "viterbi", "gmm")
        for states in range(5, 55, 5)
        for size in (10, 20, 50, 100, 150)
    ]
    results += [result(role, role) for role in ("rival", "unconverted", "resynthesised")]
    sources, targets = (
        {stem: read_audio(folder / f"{stem}.flac") for stem in STEMS[:N_HEARD]}
        for folder in data.speakers
    )
    examples = [
        Excerpt(stem=stem, speakers="slt-to-bdl", source=sources[stem], target=targets[stem])
        for stem in sources
    ]
    return Contents(study=Study(results), examples=examples, speech=lambda result, stems: targets)


def seconds_to_open(page: Path, name: str) -> float:
    """The median time from asking for the page to its first frame with the whole ranking."""
    (folder := fresh(name)).mkdir()
    times = []
    with getattr(browser, name)(folder) as fresh_tab:
        for _ in range(N_OPENINGS):
            with fresh_tab() as tab:
                tab.before_load(_AFTER_FIRST_FRAME)
                tab.open(page)
                times.append(browser.eventually(lambda: tab.js("window.shownAt")) / 1000)
                assert len(tab.of("#table-ranking tbody tr", "0")) == 203
    return statistics.median(times)


def main(data: Data) -> None:
    start = time.process_time()
    content = render(sweep(data))["report.html"]
    cpu_s = time.process_time() - start
    (folder := fresh("large-report")).mkdir()
    (page := folder / "report.html").write_bytes(content)
    opening = (f"{seconds_to_open(page, name):.1f}" for name in ("chromium", "firefox"))
    header = ["Page, MB", "CPU s to write it", "Opens in Chromium, s", "Opens in Firefox, s"]
    publish("report.md", "large", [header, [f"{len(content) / 1e6:.1f}", f"{cpu_s:.0f}", *opening]])
