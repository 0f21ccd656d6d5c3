import shutil

import pytest

from hmmvc_core.corpus.survey import Manifest
from hmmvc_core.installation import PACKAGE
from hmmvc_core.pipeline.installation import WORKFLOW
from hmmvc_core.plan import fingerprints

VOICE_RULES = {"features", "labels", "monophones", "cluster", "refine", "align_speaker", "adapt"}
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
    assert not changed & VOICE_RULES


@pytest.mark.parametrize("edited", ["evaluation/results.py", "report/render.py", "pretrained.py"])
def test_training_does_not_depend_on_scores_pages_or_pretrained_models(edited, tmp_path):
    manifest = Manifest(tmp_path / "manifest.json")
    code = fingerprints.Fingerprints(WORKFLOW / "scripts", manifest)
    for rule in (*VOICE_RULES, "align", "pair", "hmm"):
        code.of_rule(rule)
    assert "code" in manifest.facts(PACKAGE / "speech/features.py")
    assert "code" not in manifest.facts(PACKAGE / edited)


@pytest.mark.parametrize(
    "line",
    [
        "from .helper import GAIN",
        "from . import helper",
        "import own_methods.helper",
        "def gain():\n    from own_methods import helper",
    ],
)
def test_a_plug_ins_hash_covers_its_own_modules_however_it_imports_them(
    line, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(tmp_path)
    (package := tmp_path / "own_methods").mkdir()
    (package / "__init__.py").touch()
    (package / "method.py").write_text(f"import json, numpy\n{line}")
    manifest, hashes = Manifest(tmp_path / "manifest.json"), set()
    for gain in (1, 30):
        (package / "helper.py").write_text(f"GAIN = {gain}")
        hashes.add(fingerprints.Fingerprints(tmp_path / "no", manifest).of(package / "method.py"))
    assert len(hashes) == 2
