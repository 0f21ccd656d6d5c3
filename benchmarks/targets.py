"""The headline speeds, each beside its peer or its limit."""

import sys
from collections.abc import Iterator
from pathlib import Path

import baseline
import clustering
import inner_loops
from corpora import SCRATCH, Data, analysed, fresh
from measuring import HMMVC, Cost, Row, measure, median, median_of, publish

from hmmvc_core.mapping.pairing import align

ROUNDS = 5
ARMSPEECH_SECONDS = 550  # Recorded on a similar machine; it needs Python 2.


def whole_jobs(data: Data) -> Iterator[Row]:
    small = [HMMVC, "train", *data.speakers, "--train", 10, "--test", 2, "-o"]
    empty_cache = {"NUMBA_CACHE_DIR": str(fresh("compiled"))}
    first, second = (measure(*small, fresh("small"), env=empty_cache).wall_s for _ in range(2))
    measure(*small, fresh("small"))  # Fills the usual cache.

    jobs = {
        "hmmvc, two cores": ("best", 2),
        "hmmvc, one core": ("best", 1),
        "hmmvc `--method lse`, two cores": ("lse", 2),
    }

    def run(method: str, cores: int) -> Cost:
        options = ["--method", method, "--cores", cores, "-o", fresh(method)]
        return measure(HMMVC, *data.standard, *options)

    # The jobs take turns, so that a slow spell of the machine favours none.
    rounds = [[run(*job) for job in jobs.values()] for _ in range(ROUNDS)]
    costs = {"sprocket 0.18.4": baseline.standard_case(data)}
    costs |= zip(jobs, map(median, zip(*rounds, strict=True)), strict=True)
    gains = [one.wall_s / two.wall_s for two, one, _ in rounds]
    spread = f"{min(gains):.2f} to {max(gains):.2f} by round"
    rows = [[name, *cost.cells()] for name, cost in costs.items()]
    publish("performance.md", "jobs", [["Standard case", "CPU s", "Wall s", "Peak MB"], *rows])
    sprocket, default, one_core, lse = costs.values()
    yield (
        "Standard case, default method",
        "30 times less CPU than sprocket",
        f"{sprocket.cpu_s / default.cpu_s:.0f} times",
    )
    yield "The same with `--method lse`", "45 times less", f"{sprocket.cpu_s / lse.cpu_s:.0f} times"
    yield (
        "Two cores against one",
        "1.7 times faster",
        f"{one_core.wall_s / default.wall_s:.2f} times; {spread}",
    )
    yield (
        "The first run after installing",
        "At most 15 s more than the second",
        f"{first - second:.1f} s more",
    )


def loops(data: Data) -> Iterator[Row]:
    def compared(ours: float, theirs: float, note: str) -> str:
        return f"{theirs / ours:.0f} times: {ours:.3g} s against {theirs:.3g} s; {note}"

    sources, targets = (analysed(speaker, 150) for speaker in data.speakers)
    pairs = align(sources, targets).pairs(sources, targets)
    yield (
        "A Baum-Welch iteration, 30 states",
        "20 times hmmlearn",
        compared(*inner_loops.baum_welch(pairs)),
    )
    yield "DTW of 150 pairs", "50 times fastdtw", compared(*inner_loops.dtw(pairs))
    yield (
        "`trajectory-gmm` training",
        "10 times sprocket's GMM",
        compared(*inner_loops.joint_mixture(pairs)),
    )

    labels, questions = data / "arctic/slt_labels", data / "arctic/questions.hed"
    found = clustering.compare(*clustering.load(data.speakers[0], labels, questions))
    rows = [
        [
            f"{row.mdl_factor:g}",
            "Shrunk" if row.shrunk else "Plain",
            f"{row.leaves:,}",
            f"{row.train_nats:.2f}",
            f"{row.test_nats:.2f}",
        ]
        for row in found
    ]
    publish(
        "results.md",
        "clustering",
        [["MDL factor", "Estimate", "Leaves", "Train, nats", "Test, nats"], *rows],
    )
    yield (
        "Tree growing, fixed alignment",
        "200 times armspeech",
        compared(found[0].cpu_s, ARMSPEECH_SECONDS, "as recorded"),
    )


def speaking(data: Data) -> Iterator[Row]:
    measure(HMMVC, *data.from_transcripts, "--train", 100, "--test", 0, "-o", fresh("texts"))
    measure(HMMVC, *data.from_labels, "--train", 100, "--test", 0, "-o", fresh("labels"))
    converter, sentence = SCRATCH / "best/model.h5", min(data.speakers[0].iterdir())
    in_bulk = {
        "convert": [converter, data.speakers[0]],
        "say": [SCRATCH / "labels/model.h5", data / "arctic/slt_labels"],
    }
    for command, arguments in in_bulk.items():
        script = Path(__file__).with_name("inside_world.py")
        cost = measure(sys.executable, script, command, *arguments, "-o", fresh("spoken"))
        ratio = cost.cpu_s / float(cost.printed.split()[-1])
        yield (
            f"`{command}`, 593 sentences",
            "At most 1.3 times the time in WORLD",
            f"{ratio:.2f} times: {cost.cpu_s:.1f} s",
        )
    once = {
        "convert": [converter, sentence],
        "say": [SCRATCH / "texts/model.h5", "--text", "The kettle had boiled before we woke."],
    }
    for command, arguments in once.items():
        cost = median_of(5, HMMVC, command, *arguments, "-o", fresh("spoken"))
        yield f"`{command}`, one sentence", "1.5 s", f"{cost.wall_s:.2f} s"
    yield "`hmmvc --help`", "0.3 s", f"{median_of(5, HMMVC, '--help').wall_s:.2f} s"


def main(data: Data) -> None:
    rows = [*whole_jobs(data), *loops(data), *speaking(data)]
    publish("performance.md", "targets", [["Work", "Target", "Measured"], *rows])
