"""Large corpora, long recordings, and worker processes instead of threads."""

import json

from corpora import SCRATCH, Data, fresh
from measuring import HMMVC, measure, publish


def main(data: Data) -> None:
    rows, (source, target) = [["Work", "CPU s", "Wall s", "Peak MB"]], data.copies(600)
    voice = {"audio": data.speakers[0], "transcripts": data / "arctic/txt.done.data", "test": 50}
    experiments = {
        "A voice from 543 sentences": {"voice": voice},
        "A converter from 600 pairs": {"conversion": {"source": source, "target": target}},
    }
    for title, sections in experiments.items():
        for scheduler, row in {"threads": title, "local": "The same on two workers"}.items():
            config, workers = SCRATCH / "scale.json", {"scheduler": scheduler, "count": 2}
            config.write_text(json.dumps(sections | {"workers": workers}, default=str))
            command = [HMMVC, "run", config, "--cores", 2, "-o", fresh("scale")]
            rows.append([row, *measure(*command).cells()])

    folder = fresh("long")
    minutes = data.joined(data.speakers[0], 1220, folder / "long.flac")
    cost = measure(HMMVC, "convert", SCRATCH / "scale", folder, "-o", fresh("long-out"))
    rows.append([f"Converting one recording of {minutes:.0f} minutes", *cost.cells()])
    publish("performance.md", "scale", rows)
