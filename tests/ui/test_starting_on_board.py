"""In a browser: the form for a new game, names, unfinished games, and setting a position up."""

import pytest

from tests.ui.driving import READY, emulates, moves_in
from zoogym.envs import load_game, new_game

PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}


def position_in(record):
    return load_game(record, chance="manual").record()[0]["position"]


def test_the_aim_follows_the_form_and_a_name_is_taken_with_the_next_move(boards, serve, unnamed_games):
    board = boards(serve())
    page = board.page
    page.select_option("dialog [name=variant]", "easy")
    page.wait_for_selector(".aim:has-text('both of your cubs')")
    page.select_option("dialog [name=game]", "zoo")
    assert page.input_value("dialog [name=max_rounds]") == "50"
    page.fill("dialog [name=max_rounds]", "25")
    page.wait_for_selector(".aim:has-text('after 25 rounds')")
    page.select_option('dialog [name="seat 1"]', "level(2)")
    board.press("start")
    assert "the next auction follows round 10" in page.inner_text(".goal")
    board.play("route asia cw")
    page.click("summary:has-text('names and settings')")
    page.fill('.settings [name="name 1"]', "a name that is too long")
    page.fill('.settings [name="name 0"]', "<b>Al</b>")
    with board.changing():
        board.reach("car").click(delay=100)
    (record,) = unnamed_games()
    notes = load_game(record).notes
    assert (notes["agents"], notes["player_names"], moves_in(record)[1]) == (
        ["human", "level(2)"],
        ["<b>Al</b>", ""],
        "car",
    )
    assert "<b>Al</b> gets 8,000" in page.inner_text(".account")
    assert "at most 12 letters" in page.inner_text(".settings")
    board.button("new game").dblclick()
    page.wait_for_selector("dialog")
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog", state="detached")


def set_up(board, game, *names):
    board.page.select_option("dialog [name=game]", game)
    board.page.select_option('dialog [name="seat 1"]', "human")
    board.page.check("dialog [name=table]")
    for name in ("set a position up", *names):
        board.button(name).click()


def test_an_okavango_position_is_set_up_by_pointing_and_outlasts_a_kill(boards, serve, unnamed_games):
    board = boards(server := serve())
    page = board.page
    set_up(board, "okavango", "a cross", "on a3", "on b3", "Lion's cub on a1", "to b3", "a crocodile", "on c3")
    page.wait_for_selector(".editor .message:has-text('Lion: the cub on b3 is in reach of the crocodile')")
    board.button("on g7").click()
    board.button("Lion's cub on b3").click()  # with a tile in hand
    page.wait_for_selector("[aria-label='to a3']")
    page.select_option(".editor [name=turn]", "1")
    page.wait_for_selector(".editor [name=turn] option[value='1']:checked", state="attached")
    page.fill(".editor [name=round]", "8")
    with page.expect_response(lambda response: "round 8" in response.request.post_data):
        page.keyboard.press("Enter")
    page.reload()
    assert page.input_value(".editor [name=round]") == "8"

    server.process.kill()
    board.open(serve())
    with board.changing():
        page.click(".unfinished button:has-text('set up, at a real table')")
    for name in ("amend the position", "no tile", "on a3"):
        board.button(name).click()
    board.press("play from here")
    position = position_in(page.inner_text(".saved").removeprefix("saved as "))
    assert (position["round"], position["turn"], position["pawns"][0]) == (8, 1, ["a2", "b1", "b3"])
    assert position["tiles"] == {"b3": "NESW", "g7": "crocodile"}
    board.press("bend")
    assert page.inner_text(".account").split("\n")[0] == "round 8"


@pytest.mark.parametrize("screen", [{}, pytest.param(PHONE, marks=emulates)], ids=["desk", "phone"])
def test_a_zoo_position_is_set_up_by_pointing(boards, serve, unnamed_games, screen):
    board = boards(serve(), **screen)
    page = board.page
    set_up(board, "zoo", "Orange", "add animals", "tiger: 0", "tiger: 1", "lynx: 0", "remove animals", "lynx: 1")
    for name in ("trip", "Asia", "then Australia"):
        board.button(name).click()
    board.button("clockwise").last.click()
    board.button("square").click()
    bombay = page.get_by_role("button", name=", Bombay")
    assert bombay.bounding_box()["width"] > (36 if screen else 24)
    bombay.click()
    page.get_by_role("button", name="Bombay for the first time").click()
    for name in ("vehicle", "by car", "city cards drawn", "7 robbery"):
        board.button(name).click()
    page.fill('.editor [name="seat 0 debt"]', "1500")
    board.button("play from here").click()
    page.wait_for_selector(".editor > .message:has-text('Orange: debt must be whole thousands')")
    page.fill('.editor [name="seat 0 debt"]', "2000")
    board.press("play from here")
    (record,) = unnamed_games()
    seat = {"animals": {"tiger": 2}, "debt": 2000, "route": "asia+australia cw", "square": 24, "vehicle": "car"}
    same = new_game("zoo", position={"seats": [seat, {}], "cards_drawn": [7]}).position()
    assert (position_in(record)["seats"], position_in(record)["cards_drawn"]) == (same["seats"], [7])
    assert load_game(record).options["max_rounds"] == 300

    page.reload()
    page.wait_for_selector(READY)
    for name in ("new game", "set a position up"):
        board.button(name).click()
    assert page.input_value('.editor [name="seat 0 debt"]') == "2000"
