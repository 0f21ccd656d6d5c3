"""The reports of a run that, like the demo, makes converters and a voice."""

import json
import re
from urllib.parse import unquote

import pytest
from product import DEMO, ROOT, copy_corpus, hmmvc

pytestmark = pytest.mark.xdist_group("reports")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Its first converter has too many states for its one sentence, and its second has no HMM."""
    folder = tmp_path_factory.mktemp("reports")
    source, target = map(str, copy_corpus(folder, 7))
    sweeps = [{"method": "lse", "states": 16, "train": 1}, {"method": "gmm", "states": 1}]
    config = {
        "conversion": {"source": source, "target": target, "test": 1, "sweeps": sweeps},
        "voice": {
            "audio": source,
            "transcripts": str(DEMO / "transcripts.tsv"),
            "test": 1,
            "generation": "paper",
        },
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    hmmvc("run", folder / "config.yaml", "-o", folder / "run")
    return folder / "run"


def test_each_report_links_to_the_other_and_to_its_own_files(run):
    pages = [run / "report.html", run / "voice/report.html"]
    for page, other in (pages, pages[::-1]):
        links = re.findall(r'<a href="([^"#]+)"', page.read_text("utf-8"))
        linked = {(page.parent / unquote(link)).resolve() for link in links}
        assert {other, page.parent / "metrics.csv", page.parent / "tables/scores.tex"} <= linked
        assert all(path.is_file() for path in linked)


def test_no_file_that_people_share_names_a_folder_of_the_user(run):
    shared = [path for path in run.rglob("*") if path.is_file() and ".hmmvc" not in path.parts]
    private = [str(folder).encode() for folder in (run.parent, ROOT)]
    assert [path for path in shared if any(name in path.read_bytes() for name in private)] == []


def test_the_leaders_model_is_named_and_a_class_still_sees_an_hmm(run):
    [folder] = re.findall(r"take model\.h5 from (\S+)\.", (run / "verdict.txt").read_text("utf-8"))
    assert "gmm" in folder
    assert (run / folder / "model.h5").is_file()
    assert "Each of the HMM's 16 states" in (run / "report.html").read_text("utf-8")


def test_a_voice_from_a_few_sentences_is_called_poor_with_the_cause(run):
    verdict, cause = (run / "voice/verdict.txt").read_text("utf-8").splitlines()
    assert verdict.startswith("The voice is poor.")
    assert re.search(r"only 1\d seconds.*--adapt", cause)
