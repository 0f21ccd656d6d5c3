import pytest
from pages import browser


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("chromium", "firefox")
    ],
)
def fresh_tab(request, tmp_path_factory):
    """A browser for one file of tests. Snakemake cannot run while its event loop does."""
    with getattr(browser, request.param)(tmp_path_factory.mktemp(request.param)) as opener:
        yield opener


@pytest.fixture
def tab(fresh_tab):
    """A tab as wide as a small phone, with nothing stored."""
    with fresh_tab() as tab:
        tab.resize(*browser.PHONE)
        yield tab
        tab.check()
