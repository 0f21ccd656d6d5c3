"""Measure hmmvc beside its peers on real speech, and rewrite the tables in docs/.

    make bench DATA=FOLDER [ARGS="targets breadth ..."]

FOLDER holds arctic/{slt,bdl,slt_labels,questions.hed,txt.done.data} and vcc2016/{SF1,SM1}.
Run it on an idle machine. Without ARGS it measures `targets` and `breadth`.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # Peers' too.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.

PARTS = (
    "targets",
    "breadth",
    "inner_loops",
    "scale",
    "quality",
    "voices",
    "everyday",
    "audiobook",
    "large_report",
    "kills",
)

if __name__ == "__main__":
    from corpora import Data

    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(f"{__doc__}The parts are {', '.join(PARTS)}.")
    for part in sys.argv[2:] or PARTS[:2]:
        import_module(part).main(Data(Path(sys.argv[1]).resolve()))
