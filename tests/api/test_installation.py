"""Installations that lack something."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from product import ROOT

from hmmvc_core.plan.fingerprints import summary

IMPORT_KERNELS = """
import importlib, pathlib, numpy
for path in pathlib.Path("hmmvc_core").rglob("*.py"):
    if "@kernel" in path.read_text() or "@njit" in path.read_text():
        importlib.import_module(".".join(path.with_suffix("").parts))
from hmmvc_core.alignment.dtw import warping_path
print(warping_path(numpy.eye(2), numpy.eye(2)).tolist())
"""


def test_every_imported_library_is_required_by_name():
    """One that only comes with another library may stop coming."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "test"]
    requirements = [name for names in [project["dependencies"], *extras] for name in names]
    required = {re.match(r"[\w-]+", name)[0].replace("-", "_") for name in requirements}
    required = {"PIL" if name == "pillow" else name for name in required}
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/scripts/*.py")]
    imported = {name.partition(".")[0] for path in sources for name in summary(path)[1]}
    assert imported - required - sys.stdlib_module_names == {"hmmvc_core"}


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    package = tmp_path / "hmmvc_core"
    shutil.copytree(ROOT / "src/hmmvc_core", package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [*package.glob("**/"), tmp_path]:  # A file in its place stops even root.
        (folder / "__pycache__").touch()
    no_home = str(tmp_path / "__pycache__")
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": no_home, "XDG_CACHE_HOME": no_home}
    result = subprocess.run(
        [sys.executable, "-c", IMPORT_KERNELS],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.stdout == "[[0, 0], [1, 1]]\n", result.stderr


def test_conversion_trains_without_the_gpl_packages_or_a_home(train, tmp_path):
    (no_home := tmp_path / "home").touch()
    (libraries := tmp_path / "libraries").mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not path.name.startswith(("phonemizer", "espeakng_loader")):
            (libraries / path.name).symlink_to(path)
    paths = [str(ROOT / "src"), str(libraries)]
    program = f"import sys; sys.path += {paths}; import hmmvc, hmmvc_core.cli as c; c.main()"
    result = subprocess.run(  # -S leaves out the real site-packages.
        [sys.executable, "-S", "-c", program, *map(str, train)],
        env=os.environ | {"HOME": str(no_home), "XDG_CACHE_HOME": str(no_home)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert (train[-1] / "model.h5").exists()
