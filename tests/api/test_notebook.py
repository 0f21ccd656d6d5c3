"""The notebook on both papers, with fewer training sentences than a reader gets."""

import re

import matplotlib.pyplot as plt
import nbformat
import numpy as np
from product import ROOT

NOTEBOOK = nbformat.read(ROOT / "docs/papers.ipynb", as_version=4)
ALL, FEW = "TRAIN, TEST = slice(0, 54)", "TRAIN, TEST = slice(0, 12)"


def sources(kind):
    return [cell.source for cell in NOTEBOOK.cells if cell.cell_type == kind]


def test_it_runs_and_its_own_mapping_is_the_products(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", lambda: (plt.gcf().canvas.draw(), plt.close("all")))
    assert ALL in sources("code")[0]
    found = {}
    for cell in sources("code"):
        exec(cell.replace(ALL, FEW), found)

    example, scores = found["example"], found["scores"]
    mapped = found["converter"].map(example)
    gap_db = found["distortion"](found["by_hand"][example.speech], mapped[example.speech])
    assert gap_db < 0.2  # The product adds one frame of pooled statistics to each state.
    assert scores["Soft: the posteriors"] < scores["Hard: the likeliest state"]
    assert scores["Hard: the likeliest state"] < scores["Unconverted"]
    assert found["explained"] > 0.9
    assert np.all(np.diff(found["leaves"]) > 0)
    assert found["seen"][-1] > found["seen"][0]
    assert found["unseen"][-1] < max(found["unseen"])


def test_it_is_valid_uses_the_public_api_and_links_to_pages_that_exist():
    nbformat.validate(NOTEBOOK)
    assert not any("hmmvc_core" in cell or ".parameters" in cell for cell in sources("code"))
    pages = re.findall(r"\]\(([^)#]+)", "\n".join(sources("markdown")))
    assert pages
    assert [page for page in pages if not (ROOT / "docs" / page).exists()] == []
