"""Reports of scores and contests in a browser: nothing is cut off, on a screen or on paper."""

import pytest

from tests.ui.driving import emulates, resize
from zoogym.benchmarks import score, tournament

A4 = 703  # pixels between the margins
WIDEST = "Math.max(...[...document.querySelectorAll('td, th, pre')].map((cell) => cell.getBoundingClientRect().right))"


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    score("zoo", "random", 2).to_html(folder / "score.html")
    agents = {f"runs/a_long_name_of_a_run/step_{number}": "greedy" for number in range(14)}
    tournament("okavango", agents, 364, max_rounds=2).to_html(folder / "tournament.html")
    return folder


@emulates
@pytest.mark.parametrize("name", ["score", "tournament"])
def test_every_figure_is_in_sight(name, reports, browser):
    page = browser.new_page(color_scheme="dark")
    page.goto((reports / f"{name}.html").as_uri())
    for width, media in [(390, "screen"), (741, "screen"), (1001, "screen"), (1280, "screen"), (A4, "print")]:
        resize(page, width, 700)
        page.emulate_media(media=media)
        assert page.evaluate(WIDEST) <= width, (width, media)
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(29, 37, 48)"  # dark ink on paper
    page.close()
