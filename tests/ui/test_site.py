"""The manual's site, in a browser. It is built here, so that it is never a stale one."""

import functools
import re
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit

import pytest

from tests.support import ROOT

PHONE = {"width": 390, "height": 720}
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
RIGHT_PAGES = {
    "stable baselines": ["docs/tutorials/first-player"],
    "observation space": ["docs/okavango", "docs/zoo"],
    "action space": ["docs/okavango", "docs/zoo"],
    "pytorch": ["docs/tutorials/own-network"],
    "custom reward": ["docs/guides/custom-reward"],
    "self-play": ["docs/guides/self-play"],
    "continue training": ["docs/training"],
    "score my network": ["docs/tutorials/own-network"],
}
# The theme cuts off what is too wide for the page, so that shows only in the article's own width.
# Sphinx gives a picture with no description its path in place of one.
LOOK_AT_PAGE = r"""article => ({
    text: document.body.innerText,
    width: Math.max(document.documentElement.scrollWidth, article.getBoundingClientRect().left + article.scrollWidth),
    pictures: document.querySelectorAll("article img").length,
    undescribed: [...document.querySelectorAll("article img")]
        .filter(picture => !picture.alt.trim() || /\.(png|gif|svg|webp|jpg)$/.test(picture.alt))
        .map(picture => picture.getAttribute("src").slice(0, 80)),
})"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    pytest.importorskip("sphinx")
    built = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "sphinx", "--quiet", "--conf-dir", "docs", ".", built], cwd=ROOT, check=True)
    return built


@pytest.fixture(scope="module")
def visit(browser, folder):
    """Opens a path of the site on a phone."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page = browser.new_page(viewport=PHONE)

    def open_path(path):
        assert page.goto(f"http://127.0.0.1:{server.server_port}/{path}").ok
        return page

    yield open_path
    page.close()
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="module")
def pages(folder, visit):
    paths = [path.relative_to(folder).as_posix() for path in folder.rglob("*.html")]
    return {path: visit(path).locator("article").evaluate(LOOK_AT_PAGE) for path in paths}


@pytest.mark.parametrize("query", RIGHT_PAGES)
def test_search_has_the_right_page_among_its_first_three_hits(visit, query):
    page = visit(f"search.html?q={quote(query)}")
    page.get_by_text(re.compile("Search finished|did not match")).wait_for()
    links = page.locator("ul.search > li > a").evaluate_all("links => links.map(link => link.href)")
    first_hits = [urlsplit(link).path.removeprefix("/").removesuffix(".html") for link in links[:3]]
    assert set(RIGHT_PAGES[query]) <= set(first_hits)


def test_no_page_shows_the_leftovers_of_a_tool(pages):
    assert "on_progress=..." in pages["docs/api/zoogym.ui.html"]["text"]
    leftovers = ["~typing", "Alias for field", "<function", ":py:", ":doc:", ":param"]
    assert [(path, text) for path, page in pages.items() for text in leftovers if text in page["text"]] == []


def test_a_table_that_is_too_wide_is_noticed(visit):
    article = visit("index.html").locator("article")
    article.evaluate("article => article.insertAdjacentHTML('beforeend', '<table width=400><td>wide</table>')")
    assert article.evaluate(LOOK_AT_PAGE)["width"] > PHONE["width"]


def test_no_page_scrolls_sideways_or_is_cut_off_on_a_phone(pages):
    assert {path: page["width"] for path, page in pages.items() if page["width"] > PHONE["width"]} == {}


def test_every_picture_has_alt_text(pages):
    assert all(pages[f"notebooks/{notebook.stem}.html"]["pictures"] for notebook in NOTEBOOKS)
    assert {path: page["undescribed"] for path, page in pages.items() if page["undescribed"]} == {}


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_can_be_downloaded(visit, notebook):
    page = visit(f"notebooks/{notebook.stem}.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    assert download.value.suggested_filename == notebook.name
    assert download.value.path().read_bytes() == notebook.read_bytes()
