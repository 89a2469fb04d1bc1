"""What teaches on the board, in a browser: the first choice, the tutor, drills and setting a position up."""

import pytest

from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.driving import moves_in
from zoogym.envs import load_game, new_game


@pytest.fixture
def blunder(tmp_path):
    """A finished game that its second player lost by not buying an animal."""
    game = load_game(typed(tmp_path, "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes |= {"agents": ["human", "human"], "player_names": ["Bo", "Ana"]}
    game.save(tmp_path / "game.jsonl")
    return tmp_path / "game.jsonl"


def test_it_opens_on_a_choice_of_game_and_level_and_tells_the_aim(boards, serve, unnamed_games):
    board = boards(serve())
    page = board.page
    page.select_option("dialog [name=game]", "zoo")
    assert "20 species" in page.inner_text("dialog")
    offered = page.locator('dialog [name="seat 1"] option').evaluate_all("all => all.map(({ value }) => value)")
    assert offered[:9] == ["human", *(f"level({number})" for number in range(1, 9))]
    page.select_option('dialog [name="seat 1"]', "level(2)")
    board.press("start")
    assert "the next auction follows round 10" in page.inner_text(".goal")
    board.button("rules").click()
    assert "after 300 rounds" in page.inner_text("dialog")
    page.keyboard.press("Escape")
    board.play("route asia cw")
    page.click("summary:has-text('names and settings')")
    page.fill('.settings [name="name 0"]', "<b>Al</b>")
    with board.changing():
        page.keyboard.press("Enter")
    notes = load_game(*unnamed_games()).notes
    assert (notes["agents"], notes["player_names"]) == (["human", "level(2)"], ["<b>Al</b>", ""])
    assert "<b>Al</b> gets 8,000" in page.inner_text(".account")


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
    assert (page.get_attribute(".zoogym", "data-at"), "The best is" in page.inner_text(".stopped")) == (shown, False)
    board.button("show the best move").click()
    assert "The best is 'buy the" in page.inner_text(".stopped")
    board.press("play it anyway")
    assert page.locator(".stopped").is_hidden()


def test_a_drill_from_ones_own_game_changes_no_record(boards, serve, blunder, unnamed_games):
    stored = blunder.read_bytes()
    board = boards(serve("--resume", blunder.name))
    page = board.page
    ending = page.inner_text(".prompt")
    board.button("progress").click()
    ana = page.locator(".person", has_text="Ana")
    assert "of win chance lost a decision" in ana.inner_text()
    with board.changing():
        ana.get_by_role("button").click()
    assert "round 1 of game.jsonl" in page.inner_text(".drill")
    board.reach("pass").click()
    page.wait_for_selector(".stopped")
    assert not board.button("play it anyway").count()
    board.play("pay")
    assert "Right." in page.inner_text(".drill")
    board.press("back to my game")
    assert (page.inner_text(".prompt"), blunder.read_bytes(), unnamed_games()) == (ending, stored, [])


def set_up(board, game, *names):
    board.page.select_option("dialog [name=game]", game)
    board.page.select_option('dialog [name="seat 1"]', "human")
    board.page.check("dialog [name=table]")
    for name in ("set a position up", *names):
        board.button(name).click()


def test_an_okavango_position_is_set_up_by_pointing(boards, serve, unnamed_games):
    board = boards(serve())
    set_up(board, "okavango", "a cross", "on a3", "on b3", "Lion's cub on a1", "to b3", "a crocodile", "on c3")
    board.page.wait_for_selector(".editor .message:has-text('in reach of the crocodile')")
    board.button("on g7").click()
    board.page.select_option(".editor [name=turn]", "1")
    board.page.fill(".editor [name=round]", "8")
    board.press("play from here")
    board.press("bend")
    game = load_game(*unnamed_games(), chance="manual")
    position = game.record()[0]["position"]
    assert (position["round"], position["turn"], position["pawns"][0]) == (8, 1, ["a2", "b1", "b3"])
    assert position["tiles"] == {"a3": "NESW", "b3": "NESW", "g7": "crocodile"}
    assert board.page.inner_text(".account").split("\n")[0] == "round 8"


def test_a_zoo_position_is_set_up_by_pointing(boards, serve, unnamed_games):
    board = boards(serve())
    set_up(board, "zoo", "Orange", "animals", "tiger: 0", "tiger: 1", "trip", "Africa", "anticlockwise", "square")
    board.page.get_by_role("button", name=", Cairo").click()
    for name in ("vehicle", "by car", "city cards drawn", "7 robbery"):
        board.button(name).click()
    board.page.fill('.editor [name="seat 0 cash"]', "4000")
    board.press("play from here")
    board.play("roll")
    (record,) = unnamed_games()
    position = load_game(record, chance="manual").record()[0]["position"]
    typed_in = {
        "animals": {"tiger": 2},
        "cash": 4000,
        "route": "Africa, anticlockwise",
        "square": "Cairo",
        "vehicle": "by car",
    }
    same = new_game("zoo", position={"seats": [typed_in, {}], "cards_drawn": [7]}).position()
    assert (position["seats"], position["cards_drawn"], moves_in(record)) == (same["seats"], [7], ["roll"])
