"""What teaches on the board, in a browser: the tutor and drills."""

import pytest

from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.driving import DOUBLE_TAP, emulates
from zoogym.envs import load_game

BACKGROUND = "button => getComputedStyle(button).backgroundColor"


@pytest.fixture
def blunder(tmp_path):
    """A finished game that its second player lost by not buying an animal."""
    game = load_game(typed(tmp_path, "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes |= {"agents": ["human", "human"], "player_names": ["Bo", "Ana"]}
    game.save(tmp_path / "game.jsonl")
    return tmp_path / "game.jsonl"


def test_the_tutor_stops_a_costly_move_until_it_is_insisted_on(boards, serve, blunder):
    board = boards(serve("--resume", blunder.name))
    page = board.page
    board.button("review").click()
    with board.changing():
        page.locator(".review .costly", has_text="do not buy").click()
    board.button("tutor").click()
    page.wait_for_selector("button[aria-pressed=true]:text-is('tutor')")
    shown = page.get_attribute(".zoogym", "data-at")
    board.reach("pass").click()
    page.wait_for_selector(".stopped:has-text('as it passes up the win')")
    assert (page.get_attribute(".zoogym", "data-at"), "Ana: buy the" in page.inner_text(".stopped")) == (shown, False)
    board.button("show the best move").click()
    assert "Ana: buy the" in page.inner_text(".stopped")
    board.press("play it anyway")
    assert page.locator(".stopped").is_hidden()


@emulates
def test_a_stopped_push_is_not_shown_as_played_and_no_further_tap_plays_it(boards, serve, tmp_path):
    record = typed(tmp_path, "okavango", ["tile bend"])
    board = boards(serve("okavango", "human", "human", "--resume", record.name, "--tutor", "0.1"), has_touch=True)
    page = board.page
    shown = page.get_attribute(".zoogym", "data-at")
    push = board.reach("insert south ES")
    for _ in range(2):
        push.tap()
        page.wait_for_selector(".note:has-text('tap again')")
        push.tap()
        page.wait_for_selector(".note:has-text('tap again')", state="detached")
        page.wait_for_timeout(DOUBLE_TAP)
        assert (page.get_attribute(".zoogym", "data-at"), page.locator(".is-tapped").count()) == (shown, 0)
    assert "Not played" in page.inner_text(".stopped")
    assert "Zebra, if it draws" in page.inner_text(".stopped ol")
    best_move = board.button("show the best move")
    colour_when_on = best_move.evaluate(BACKGROUND)
    best_move.tap()
    assert best_move.evaluate(BACKGROUND) != colour_when_on
    board.press("play it anyway")
    assert "into the south river" in page.inner_text(".account")


def test_a_drill_from_ones_own_game_changes_no_record(boards, serve, blunder, unnamed_games):
    stored = blunder.read_bytes()
    board = boards(serve("--resume", blunder.name))
    page = board.page
    ending = page.inner_text(".prompt")
    board.button("progress").click()
    ana = page.locator(".person", has_text="Ana")
    assert "of win chance lost per decision, over 3 decisions in 1 game" in ana.inner_text()
    with board.changing():
        ana.get_by_role("button").click()
    assert "round 1 of your ZOO game of" in page.inner_text(".drill")
    board.reach("pass").click()
    page.wait_for_selector(".stopped")
    assert not board.button("play it anyway").count()
    board.play("pay")
    assert "Right." in page.inner_text(".drill")
    board.press("back to my game")
    assert (page.inner_text(".prompt"), blunder.read_bytes(), unnamed_games()) == (ending, stored, [])
