"""hmmvc 0.1.0 as a peer: its own code, with the libraries of this environment."""

import io
import subprocess
import tarfile

from corpora import SCRATCH
from measuring import HMMVC, ROOT, Cost, measure

COMMIT = "f26d444"
_FOLDER = SCRATCH / "release"


def hmmvc(*arguments: object) -> Cost:
    if not _FOLDER.exists():
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(_FOLDER, filter="data")
    return measure(HMMVC, *arguments, env={"PYTHONPATH": str(_FOLDER / "src")})
