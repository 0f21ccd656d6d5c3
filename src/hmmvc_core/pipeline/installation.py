"""Where the workflow lives."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the Snakefile, the workflow and the demo; a checkout keeps them at its root.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = ROOT / "Snakefile"
WORKFLOW = ROOT / "workflow"
