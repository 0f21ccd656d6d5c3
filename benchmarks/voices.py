"""Judge voices, and rewrite their tables in docs/.

It needs the `neural` extra, and Festival with its HTS voice of slt.

python benchmarks/run.py FOLDER voices
"""

import json
from collections.abc import Iterator
from pathlib import Path

import yaml
from corpora import RECOGNISER, SCRATCH, Data, fresh
from measuring import HMMVC, ROOT, measure, print_table, publish
from quality import cells, headings, metrics

from hmmvc_core.corpus.inputs import read_transcripts
from hmmvc_core.synthesis.settings import GENERATIONS

DEMO_TEXTS = ROOT / "demo/corpus/transcripts.tsv"
FESTIVAL = "/usr/bin/text2wave", "-eval", "(voice_cmu_us_slt_arctic_hts)"
TRAINED_FOR_DEVELOPMENT = 463
DEVELOPMENT = [f"arctic_a{number:04}" for number in range(464, 494)]

_JUDGED = {
    "mcd_db": ("On audio, dB", ".2f"),
    "wer": ("Word errors", ".1%"),
    "similarity": ("Similarity", ".3f"),
    "predicted_mos": ("Predicted MOS", ".2f"),
}
_CLUSTERING = {
    "leaves": ("Leaves", ",.0f"),
    "train_logprob": ("Train, nats", ".2f"),
    "test_logprob": ("Test, nats", ".2f"),
    "mcd_db": ("On features, dB", ".2f"),
    "predicted_mos": ("Predicted MOS", ".2f"),
}


def judged(speech: Path, speaker: Path, texts: Path) -> list[str]:
    """The cells of a folder's scores."""
    options = "--judges", "--transcripts", texts, "--recogniser", RECOGNISER, "--json"
    return cells(json.loads(measure(HMMVC, "score", speech, speaker, *options).printed), _JUDGED)


def voices(data: Data) -> None:
    """Voices from transcripts on the last 50 sentences, and slt's on new ones beside Festival."""
    (slt, bdl), texts, base = data.speakers, data / "arctic/txt.done.data", SCRATCH / "voice-0"
    cases = {
        "slt, 543 sentences": [slt],
        "bdl, 543 sentences": [bdl],
        "slt, 100 sentences": [slt, "--train", 100],
        "slt, 100 sentences, `pulled`": [slt, "--train", 100, "--generation", "pulled"],
        "slt adapted to bdl's first 20": [bdl, "--train", 20, "--adapt", base / "model.h5"],
    }
    rows = [["Voice", *headings(_JUDGED), "CPU s"]]
    for index, (name, (speaker, *options)) in enumerate(cases.items()):
        run, shared = fresh(f"voice-{index}"), ("--transcripts", texts, "--test", 50)
        cost = measure(HMMVC, "voice", speaker, *shared, *options, "-o", run)
        rows.append([name, *judged(run / "synthesized", speaker, texts), f"{cost.cpu_s:.0f}"])
    print_table(rows + list(new_sentences(base, slt)))


def new_sentences(voice: Path, speaker: Path) -> Iterator[list[str]]:
    """Score the demo's sentences one by one, and time them as one text."""
    texts, ours, theirs = fresh("texts"), fresh("said"), fresh("said-by-festival")
    texts.mkdir()
    theirs.mkdir()
    sentences = read_transcripts(str(DEMO_TEXTS))
    for stem, text in sentences.items():
        (texts / f"{stem}.txt").write_text(text)
        measure(*FESTIVAL, texts / f"{stem}.txt", "-o", theirs / f"{stem}.wav")
    measure(HMMVC, "say", voice, texts, "-o", ours)
    whole, output = SCRATCH / "sentences.txt", SCRATCH / "sentences.wav"
    whole.write_text("\n".join(sentences.values()))
    for name, folder, command in (
        ("slt on the demo's sentences", ours, (HMMVC, "say", voice, "--overwrite")),
        ("Festival's HTS voice on them", theirs, FESTIVAL),
    ):
        cost = measure(*command, whole, "-o", output)
        yield [name, *judged(folder, speaker, DEMO_TEXTS), f"{cost.cpu_s:.1f}"]


def generations(data: Data) -> None:
    """Each way to generate frames, on development sentences."""
    speaker, texts = data.speakers[0], data / "arctic/txt.done.data"
    run, names = fresh("generations"), SCRATCH / "development.txt"
    names.write_text("\n".join(DEVELOPMENT))
    split = "--train", TRAINED_FOR_DEVELOPMENT, "--test-list", names
    rows = [["Generation", *headings(_JUDGED)]]
    for generation in reversed(GENERATIONS):
        measure(HMMVC, *data.from_transcripts, *split, "--generation", generation, "-o", run)
        rows.append([f"`{generation}`", *judged(run / "synthesized", speaker, texts)])
    publish("voice-model.md", "generations", rows)


def papers(data: Data) -> None:
    """The clustering paper's experiment, with the judges."""
    config = yaml.safe_load((ROOT / "experiments/clustering.yaml").read_text())
    config["voice"] |= {
        name: str(data / config["voice"][name]) for name in ("audio", "labels", "questions")
    }
    config["voice"]["test_list"] = str(ROOT / "experiments/test.txt")
    run, path = fresh("clustering"), SCRATCH / "clustering.yaml"
    path.write_text(yaml.safe_dump(config | {"judges": True}))
    measure(HMMVC, "run", path, "-o", run)
    systems = [row for row in metrics(run) if row["trees"]]
    systems.sort(key=lambda row: (row["trees"], float(row["leaves"])))
    rows = [
        [row["trees"], f"{float(row['mdl_factor']):g}", *cells(row, _CLUSTERING)] for row in systems
    ]
    publish("papers.md", "clustering", [["Trees", "MDL factor", *headings(_CLUSTERING)], *rows])


def main(data: Data) -> None:
    voices(data)
    generations(data)
    papers(data)
