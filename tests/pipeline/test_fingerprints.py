import shutil

import pytest

from hmmvc_core.corpus.survey import Manifest
from hmmvc_core.installation import PACKAGE
from hmmvc_core.pipeline.installation import WORKFLOW
from hmmvc_core.plan import fingerprints

CODE = """
def scaled(x, problems):
    'Twice as much.'
    if x < 0:  # A comment.
        problems.append(f"{x} is negative")
        raise ValueError("need a positive number")
    return {"factor": 2}["factor"] * x
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ("# A comment.", "\n\n        # Another.", False),
        ("Twice as much", "Double", False),
        ("need a positive", "give a larger", False),
        ("is negative", "is below {0}", False),
        ("x < 0", "x <= 0", True),
        (": 2", ": 2.0", True),
        ('["factor"]', '["other"]', True),
        ("        raise", "    raise", True),
    ],
)
def test_only_an_edit_that_can_change_a_result_changes_the_hash(tmp_path, old, new, matters):
    (tmp_path / "a.py").write_text(CODE)
    (tmp_path / "b.py").write_text(CODE.replace(old, new))
    assert (
        fingerprints.summary(tmp_path / "a.py") != fingerprints.summary(tmp_path / "b.py")
    ) == matters


def test_a_new_conversion_method_changes_no_other_jobs_code(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=ignored)
    monkeypatch.setattr(fingerprints, "PACKAGE", package)
    manifest = Manifest(tmp_path / "manifest.json")

    def hashes():
        code = fingerprints.Fingerprints(WORKFLOW / "scripts", manifest)
        return {path.stem: code.of_rule(path.stem) for path in WORKFLOW.glob("scripts/*.py")}

    before = hashes()
    (package / "mapping" / "new.py").write_text("class New: ...")
    with (package / "mapping" / "methods.py").open("a") as file:
        file.write('METHODS["new"] = _built_in("new", "new:New")')
    assert hashes() == before
    with (package / "mapping" / "lse.py").open("a") as file:
        file.write("EDITED = True")
    changed = {rule for rule, code in hashes().items() if code != before[rule]}
    assert "align" in changed
    assert not changed & {"features", "labels", "monophones", "cluster"}
