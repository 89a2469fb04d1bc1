"""The replay page, driven in headless Chromium."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

from tests.support import DATA, played
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.driving import emulates, resize
from zoogym.benchmarks import tournament
from zoogym.benchmarks.analysis import Replay
from zoogym.cli.main import main
from zoogym.envs import load_game, new_game
from zoogym.envs.render.marks import WIDTH
from zoogym.envs.render.raster import rasterise

RECORDS = DATA / "records"
NAMES = ["</script><script>document.title = 'run'</script>", "<img src=x onerror=alert(1)> {{ 7 * 7 }} &amp; \"'"]


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page logs anything, raises, or asks for any other address."""
    page, problems, opened = browser.new_page(viewport={"width": 1280, "height": 800}), [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda request: request.url in opened or problems.append(request.url))

    def open_file(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        frame = page.frames[-1]
        frame.wait_for_selector("[aria-current]")
        return frame

    yield open_file
    page.close()
    assert problems == []


def step_of(frame):
    step = int(frame.input_value(".slider"))
    assert frame.inner_text(".where").startswith(f"step {step} of")
    return step


def difference_from(frame, picture):
    """The share of the canvas's pixels that are clearly not those of `picture`."""
    addresses = frame.evaluate("[...document.querySelectorAll('.picture canvas')].map((half) => half.toDataURL())")
    halves = [Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB") for address in addresses]
    shown = np.hstack(halves).astype(int)
    return (np.abs(shown - rasterise(picture, WIDTH)).max(axis=2) > 100).mean()


def test_slider_keys_and_buttons_in_a_six_player_game(visit, tmp_path):
    record, out = RECORDS / "zoo-6.jsonl.gz", tmp_path / "zoo.html"
    assert main(["replay", str(record), "--html", str(out)]) == 0
    assert out.stat().st_size < 3_000_000
    replay, frame = Replay(record), visit(out)
    last, keys = len(replay.steps) - 1, frame.page.keyboard
    second_round = [step.round for step in replay.steps].index(2)
    for key, expected in [
        *[("ArrowLeft", 0), ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("ArrowDown", second_round)],
        *[("ArrowUp", 0), ("End", last), ("ArrowRight", last), ("Home", 0)],
    ]:
        keys.press(key)
        assert step_of(frame) == expected, key
    frame.click(".slider")  # in its middle
    middle = step_of(frame)
    assert abs(middle - last / 2) < last / 50
    keys.press("ArrowRight")  # one step, although the slider has the focus
    assert step_of(frame) == middle + 1
    assert frame.text_content("[aria-current]").splitlines() == replay.naming.texts(replay.steps[middle + 1].sentences)
    assert difference_from(frame, replay.drawing(middle + 1)) < 0.0005 < difference_from(frame, replay.drawing(middle))
    frame.click(".back")
    assert step_of(frame) == middle
    frame.locator(".account p").nth(middle - 3).click()
    assert step_of(frame) == middle - 3
    assert frame.locator(".account p").all_text_contents() == [
        replay.naming.text("\n".join(step.sentences)) for step in replay.steps
    ]
    frame.fill(".slider", str(last - 1))
    frame.click(".play")
    frame.wait_for_selector(f".where:has-text('step {last} of')")
    assert frame.inner_text(".play") == "play"
    assert frame.is_hidden(".chart")


@pytest.mark.parametrize("in_notebook", [False, True])
def test_names_stay_text_and_the_judge_is_shown(visit, tmp_path, in_notebook):
    game = load_game(typed(tmp_path, "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes["agents"] = NAMES
    replay, out = Replay(game, judge="greedy"), tmp_path / "judged.html"
    notebook = f"<!doctype html><link rel=icon href=data:,>{replay._repr_html_()}"
    out.write_text(notebook if in_notebook else replay.page(), "utf-8")
    frame = visit(out)
    assert frame.locator(".seats span").all_text_contents() == NAMES
    assert (frame.title(), frame.locator("img").count()) == (replay.naming.text(replay.title), 0)
    assert frame.locator(".chart polyline").count() == 2
    costliest = replay.judgement.costliest
    assert frame.locator(".costliest button").all_text_contents() == [
        replay.naming.text(f"{rank}. {move}") for rank, move in enumerate(costliest, 1)
    ]
    assert frame.locator(".chart circle").count() == frame.locator(".costly").count() == len(costliest) > 0
    frame.locator(".costliest button").first.focus()
    frame.page.keyboard.press("Enter")
    assert replay.steps[step_of(frame)].position == costliest[0].position
    assert (
        difference_from(frame, [*replay.drawing_at(costliest[0].position), replay.choice_marks(costliest[0])]) < 0.0005
    )
    assert difference_from(frame, replay.drawing(step_of(frame))) > 0.001
    frame.click(".last")
    assert f"{replay.naming.names[game.winners[0]]} 100%" in frame.inner_text(".chances")


def test_the_chart_names_a_round_where_it_begins(visit, tmp_path):
    replay = Replay(played("okavango", 60), judge=True)
    replay.to_html(tmp_path / "judged.html")
    frame, rounds = visit(tmp_path / "judged.html"), [step.round for step in replay.steps]
    places = [float(point.split(",")[0]) for point in frame.get_attribute(".chart polyline", "points").split()]
    labels = frame.locator(".chart text", has_text="round").all()
    assert len(labels) > 2
    for label in labels:
        assert float(label.get_attribute("x")) == places[rounds.index(int(label.text_content().split()[1]))]


def test_a_game_that_has_not_begun(visit, tmp_path):
    Replay(new_game("zoo"), judge="greedy").to_html(tmp_path / "new.html")
    frame = visit(tmp_path / "new.html")
    frame.page.keyboard.press("ArrowRight")
    assert frame.inner_text(".where") == "step 0 of 0"


def test_missed_turns_are_in_the_rounds_that_they_belong_to(visit, tmp_path):
    Replay(DATA / "cases" / "zoo-missed-turns.jsonl").to_html(tmp_path / "missed.html")
    sections = visit(tmp_path / "missed.html").locator(".account section", has_text="Orange misses a turn")
    assert sections.locator("h2").all_text_contents() == ["round 24", "round 25", "round 56", "round 57"]


def is_in_view(frame, selector):
    inner, outer = frame.locator(selector).bounding_box(), frame.locator(".account").bounding_box()
    return outer["y"] - 1 <= inner["y"] <= inner["y"] + inner["height"] <= outer["y"] + outer["height"] + 1


def test_finding_ones_way_in_a_long_judged_game(visit, tmp_path):
    replay = Replay(RECORDS / "zoo-6.jsonl.gz", judge=True)
    replay.to_html(tmp_path / "long.html")
    frame = visit(tmp_path / "long.html")
    frame.page.keyboard.press("End")
    assert is_in_view(frame, "[aria-current]")
    frame.select_option(".rounds", label="round 30")
    step = step_of(frame)
    assert (replay.steps[step - 1].round, replay.steps[step].round) == (29, 30)
    for _ in range(4):
        frame.click(".forward")
        chances = replay.judgement.chances[replay.steps[step_of(frame)].position]
        shown = [int(percent) for percent in re.findall(r"(\d+)%", frame.inner_text(".chances"))]
        assert shown == pytest.approx([100 * chance for chance in chances], abs=0.56)
    frame.page.reload()
    frame.wait_for_selector("[aria-current]")
    assert step_of(frame) == step + 4
    frame.click(".back")
    frame.page.keyboard.press(" ")
    assert frame.inner_text(".play") == "pause"
    frame.page.keyboard.press(" ")
    assert step_of(frame) >= step + 3  # read while it stands still
    frame.select_option(".filter", "trades")
    told = frame.locator(".account p:visible").all_text_contents()
    assert len(told) > 5
    assert [text for text in told if not re.search("offers|accepts|rejects|gives its", text)] == []
    resize(frame.page, 390, 844)
    assert frame.evaluate("document.documentElement.scrollWidth") == 390
    assert frame.locator(".panel canvas").bounding_box()["width"] > 370
    slider = frame.locator(".slider").bounding_box()
    assert slider["width"] > 140
    assert slider["y"] < frame.locator(".panel canvas").bounding_box()["y"]  # so it is in sight with the board


@emulates
def test_a_reports_figures_fit_a_phone_and_the_dark(tmp_path, browser):
    tournament("zoo", ["expert", "expert(pace=0.21)", "greedy"], games=60).to_html(tmp_path / "report.html")
    page = browser.new_page(viewport={"width": 390, "height": 844}, color_scheme="dark")
    page.goto((tmp_path / "report.html").as_uri())
    assert (
        page.evaluate("Math.max(...[...document.querySelectorAll('td')].map((td) => td.getBoundingClientRect().right))")
        <= 390
    )
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(25, 28, 32)"
    assert page.locator("tr:has-text('greedy') td:text-is('the anchor')").count() == 1  # not an interval of no width
    assert re.search(r"cannot be told apart: head to head, .* took [\d.]+% \([\d.]+% to", page.inner_text("body"))
    page.close()
