"""The headline speeds, beside those of sprocket and of hmmvc 0.1.0."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import median

import baseline
import release
from corpora import SCRATCH, Data, fresh
from measuring import HMMVC, Cost, Row, measure, publish

ROUNDS = 3
SENTENCE = "The kettle had boiled before we woke."
VERSIONS: dict[str, Callable[..., Cost]] = {"now": partial(measure, HMMVC), "then": release.hmmvc}


def in_turn(jobs: Sequence[Callable[[], Cost]]) -> list[Cost]:
    """Each job's median cost. They take turns, so that a slow spell of the machine favours none."""
    rounds = [[job()[:3] for job in jobs] for _ in range(ROUNDS)]
    return [Cost(*map(median, zip(*costs, strict=True)), "") for costs in zip(*rounds, strict=True)]


def first_run(data: Data) -> float:
    """Compile both versions' code, and return the seconds that this takes ours."""
    small = ["train", *data.speakers, "--train", 10, "--test", 2, "-o"]
    for version in VERSIONS.values():
        version(*small, fresh("small"))
    empty_cache = {"NUMBA_CACHE_DIR": str(fresh("compiled"))}
    first, second = (measure(HMMVC, *small, fresh("small"), env=empty_cache) for _ in range(2))
    return first.wall_s - second.wall_s


def standard_case(data: Data) -> None:
    def run(version: str, cores: int) -> Cost:
        return VERSIONS[version](*data.standard, "--cores", cores, "-o", fresh(version))

    jobs = {
        "hmmvc 0.1.0, two cores": partial(run, "then", 2),
        "hmmvc, two cores": partial(run, "now", 2),
        "hmmvc, one core": partial(run, "now", 1),
    }
    sprocket = baseline.standard_case(data)
    costs = {"sprocket 0.18.4": sprocket} | dict(zip(jobs, in_turn([*jobs.values()]), strict=True))
    rows = [[name, *c.cells(), f"{sprocket.cpu_s / c.cpu_s:.0f}"] for name, c in costs.items()]
    headings = ["Standard case", "CPU s", "Wall s", "Peak MB", "Times less CPU than sprocket"]
    publish("performance.md", "jobs", [headings, *rows])


def everyday_commands(data: Data) -> Iterator[Row]:
    """Each version works with the models that it made."""

    def both(title: str, arguments: Callable[[str], list[object]], time: str = "wall_s") -> Row:
        costs = in_turn([lambda name=name: VERSIONS[name](*arguments(name)) for name in VERSIONS])
        return [title, *(f"{getattr(cost, time):.2f}" for cost in costs)]

    def converting(*recordings: object) -> Callable[[str], list[object]]:
        return lambda name: [
            "convert",
            SCRATCH / name / "model.h5",
            *recordings,
            "-o",
            fresh("out"),
        ]

    def saying(name: str) -> list[object]:
        return ["say", SCRATCH / f"voice-{name}/model.h5", "--text", SENTENCE, "-o", fresh("out")]

    for name, version in VERSIONS.items():
        version(*data.from_transcripts, "--train", 50, "--test", 0, "-o", fresh(f"voice-{name}"))
    unheard = sorted(data.speakers[0].iterdir())[150:350]
    yield both("`convert`, 200 sentences, CPU time", converting(*unheard), "cpu_s")
    yield both("`convert`, one sentence", converting(unheard[0]))
    yield both("`say`, one sentence", saying)
    yield both("`train` again, with nothing to do", lambda n: [*data.standard, "-o", SCRATCH / n])
    yield both("`hmmvc --help`", lambda name: ["--help"])


def main(data: Data) -> None:
    compiling = first_run(data)
    standard_case(data)
    rows = [*everyday_commands(data), ["Compiling, once after installing", f"{compiling:.1f}", ""]]
    publish("performance.md", "commands", [["Seconds", "hmmvc", "hmmvc 0.1.0"], *rows])
