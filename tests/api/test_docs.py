"""The manual's examples, run as they are printed."""

import re

import pytest
from product import ROOT

from hmmvc_core.config.reading import read_config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    fence = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [block for page in pages for block in fence.findall(page.read_text())]


@pytest.mark.xdist_group("voices")
@pytest.mark.parametrize(
    "example", blocks("python", [ROOT / "docs/python.md"]), ids=lambda text: len(text)
)
def test_python_examples_run(example, trained, voiced, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {"RUN": trained, "VOICE": voiced}
    for name in ("RUN", "VOICE", "source", "target"):
        (tmp_path / name).symlink_to(folders.get(name, trained.parent / name))
    assert "assert" in example
    exec(example, {})


def test_configs_in_the_docs_and_for_the_papers_are_valid(tmp_path):
    shipped = [path.read_text() for path in (ROOT / "experiments").glob("*.yaml")]
    for text in blocks("yaml") + shipped:
        (tmp_path / "config.yaml").write_text(text)
        config = read_config(tmp_path / "config.yaml")
        assert config.conversion or config.voice


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
