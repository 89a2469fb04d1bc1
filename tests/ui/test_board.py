"""The interactive board, driven in headless browsers."""

import itertools
import json
import re
import shutil

import pytest

from tests.support import DATA
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.driving import READY, emulates, moves_in, resize
from zoogym.envs import load_game, new_game
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.ui import Replay

NOTATION = r"player \d|\b(insert|route|dice|cash -)\s*[a-z\d]+ |\b[NESW]{2,4}\b|\bc?cw\b|_"


def undo_vary_reload_and_restart(board, serve, server, record, arguments):
    """Leaves the board at the end of the played game."""
    page, before = board.page, moves_in(record)
    board.play(load_game(record).legal_moves()[0])
    board.press("undo")
    assert moves_in(record) == before

    with board.changing():
        page.click(".first")
    opening = Replay(record).game_at(int(arguments[0] == "okavango"))  # after its first tile
    other = next(move for move in opening.legal_moves() if move != before[0])
    board.play(other)
    assert (moves_in(record), page.locator(".lines button").count()) == (before, 2)
    assert load_game(record).record()[0]["variations"][0]["then"][0] == other

    title = page.get_attribute("canvas[role=img]", "aria-label")
    page.reload()
    page.wait_for_selector(READY)
    assert page.get_attribute("canvas[role=img]", "aria-label") == title
    server.process.kill()
    server.process.join()
    page.wait_for_selector(".message:has-text('does not answer')")
    board.open(serve(*arguments, "--resume", record.name))
    with board.changing():
        page.locator(".lines button").nth(1).click()
    assert page.get_attribute("canvas[role=img]", "aria-label") == title
    board.press("the game")
    assert moves_in(record) == before


def assert_ends_as_recorded(board, record):
    game = board.play_on(record)
    naming = Replay(game).naming
    assert board.page.inner_text(".prompt").startswith(naming.text(repr(game).strip("<>")) + ": ")
    ranked = [re.split(r"[ :]", text)[1] for text in board.page.locator(".standing").all_inner_texts()]
    assert ranked == [naming.names[seat] for seat in game.standings()]


def test_a_whole_game_of_okavango_by_clicks(boards, serve, tmp_path):
    record, arguments = tmp_path / "game.jsonl", ("okavango", "champion")
    server = serve(*arguments, "--save", record.name, "--seed", "1", "--option", "max_rounds=4")
    board = boards(server)
    picture = "document.querySelector('.board canvas').toDataURL()"
    plain = board.page.evaluate(picture)
    board.page.locator("button.spot").first.hover()
    board.page.wait_for_selector(".note:has-text('after this push')")
    assert board.page.evaluate(picture) != plain
    board.play_on(record, lambda game: game.round > 2)
    assert "Zebra pushes" in board.page.inner_text(".account")
    undo_vary_reload_and_restart(board, serve, server, record, arguments)
    assert_ends_as_recorded(board, record)

    board.button("review").click()
    board.page.wait_for_selector(".chart circle")
    unmarked = board.page.evaluate(picture)
    with board.changing():
        board.page.locator(".review .costly").first.click()
    assert board.page.evaluate(picture) != unmarked
    board.button("close").click()
    board.page.wait_for_selector(".review", state="hidden")
    board.button("hints").click()
    board.page.locator(".hints button").first.hover()
    board.page.wait_for_selector(".note:has-text('the board after')")
    assert not re.search(NOTATION, board.page.inner_text(".hints"))
    with board.changing():
        board.page.locator(".hints button").first.click()
    assert "You are in variation" in board.page.inner_text(".banner")
    assert board.page.evaluate("document.querySelector('.zoogym').contains(document.activeElement)")
    assert load_game(record).over


def test_a_whole_game_of_zoo_by_clicks(boards, serve, tmp_path):
    record, arguments = tmp_path / "game.jsonl", ("zoo", "human", "human", "greedy")
    seats = [{"animals": {"bear": 2}, "cash": 9000}, {"animals": {"lynx": 2}, "cash": 9000}, {"cash": 9000}]
    start = new_game("zoo", position={"seats": seats}, max_rounds=4, auction_every=2)
    (tmp_path / "start.json").write_text(json.dumps(start.position()))
    server = serve(*arguments, "--save", record.name, "--seed", "2", "--start", "start.json")
    board = boards(server)
    board.reach("route asia+africa ccw").hover()
    board.page.wait_for_selector(".note:has-text('a grant of 15,000')")
    board.play("route asia+africa ccw")
    assert re.search(r"by plane: city 25%, .*, echidna <1%", board.page.inner_text(".turn"))
    board.page.click("summary:has-text('make an offer')")
    assert (board.button("send the offer").is_disabled(), "needs an animal" in board.page.inner_text(".why")) == (
        True,
        True,
    )
    board.page.click("summary:has-text('make an offer')")
    board.offer(partner="trade 1", take="take lynx", cash="cash 2000")
    assert "Orange gets 15,000" in board.page.inner_text(".news")  # Blue has not seen it
    board.press("undo")
    assert board.page.inner_text(".notice") == "took back: offer Blue 2,000 for a lynx, by Orange"
    board.press("redo")
    board.press("accept: get 2,000 for a lynx")
    assert board.page.inner_text(".news").endswith("\nBlue accepts, and gives Orange a lynx for 2,000")
    assert "Orange: cash 22,000" in board.page.text_content(".for-screen-readers")
    board.play_on(record, lambda game: "bid" in game.legal_moves())
    board.play("bid")
    board.play_on(record, lambda game: game.round > 2)
    undo_vary_reload_and_restart(board, serve, server, record, arguments)
    assert_ends_as_recorded(board, record)
    assert {"accept", "bid"} <= set(moves_in(record))


SHORT_GAMES = {
    "okavango": ("level(1)", "--option", "variant=easy", "--option", "max_rounds=2"),
    "zoo": ("level(1)", "--option", "max_rounds=2", "--option", "auction_every=1"),
}


@pytest.mark.parametrize("game", SHORT_GAMES)
@pytest.mark.parametrize("means", ["keys", pytest.param("touch", marks=emulates)])
def test_a_whole_game_without_a_mouse(boards, serve, tmp_path, game, means):
    phone = {"viewport": {"width": 390, "height": 720}, "has_touch": True} if means == "touch" else {}
    board = boards(serve(game, *SHORT_GAMES[game], "--save", "game.jsonl", "--seed", "3"), **phone)
    page, record = board.page, tmp_path / "game.jsonl"
    last = board.play_on(record, by_keys=means == "keys").round
    assert {move.split()[0] for move in moves_in(record)} >= ({"route"} if game == "zoo" else {"insert", "move"})
    assert not re.search(NOTATION, page.inner_text(".zoogym").replace(str(record), ""))
    for key, number in (("ArrowUp", last), ("ArrowUp", last - 1), ("ArrowDown", last)):
        with board.changing():
            page.keyboard.press(key)
        assert f"round {number} of" in page.inner_text(".goal")


@emulates
def test_a_tap_shows_first_and_nothing_is_played_twice(boards, serve, tmp_path):
    server = serve("okavango", "human", "human", "--save", "game.jsonl", "--seed", "1")
    phone, record = boards(server, viewport={"width": 390, "height": 844}, has_touch=True), tmp_path / "game.jsonl"
    desk, spot = boards(server), phone.page.locator("button.spot").first
    spot.tap()
    phone.page.wait_for_selector(".note:has-text('after this push')")
    assert (moves_in(record), phone.page.evaluate("document.documentElement.scrollWidth")) == ([], 390)
    with desk.changing(), phone.changing():
        spot.tap()
    assert len(moves_in(record)) == 1
    with desk.changing():
        desk.page.locator("button.plays").first.dblclick(delay=60)
    assert len(moves_in(record)) == 2


PARTS = [".scroller", ".panel", "nav", ".judged", ".turn"]
BOXES = "(parts) => parts.map((part) => document.querySelector(part).getBoundingClientRect().toJSON())"


def test_no_part_covers_another_at_any_width(boards, serve):
    page = boards(serve("zoo", "champion", "champion", "--seed", "1")).page
    page.get_by_role("button", name="hints").click()
    page.wait_for_selector(".chart")
    for width in range(360, 1500, 40):  # a notebook's cell is about 850 wide in a window of 1,280
        resize(page, width, 800)
        parts = dict(zip(PARTS, page.evaluate(BOXES, PARTS), strict=True))
        for (name, first), (other, second) in itertools.combinations(parts.items(), 2):
            shared = (
                min(first[start] + first[side], second[start] + second[side]) - max(first[start], second[start])
                for start, side in (("x", "width"), ("y", "height"))
            )
            assert min(shared) < 1, (width, name, other)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert parts[".panel"]["width"] > 250, width


def test_a_new_game_at_a_real_table(boards, serve, unnamed_games):
    board = boards(serve("okavango", "champion"))
    board.page.get_by_role("button", name="new game").click()
    for name, value in {"game": "zoo", "players": "2", "seat 1": "greedy"}.items():
        board.page.select_option(f'dialog [name="{name}"]', value)
    board.page.check("dialog [name=table]")
    board.page.fill('dialog [name="name 0"]', "Zoë")
    board.page.click("dialog summary")
    board.page.fill("dialog [name=prices]", "tiger=8,000, lion=50")
    board.page.get_by_role("button", name="start", exact=True).click()
    board.page.wait_for_selector("dialog .message:has-text('lion')")
    assert board.page.inner_text(".turn .message") == ""
    board.page.fill("dialog [name=prices]", "tiger=8,000, lion=5000")
    board.press("start")
    for move in ("route asia cw", "car", "dice 1 6"):
        board.play(move)
    game = load_game(*unnamed_games(), chance="manual")
    assert (game.options["prices"], game.record()[3]) == ({"tiger": 8000, "lion": 5000}, {"chance": "dice 1 6"})
    assert board.page.inner_text(".saved") == f"saved as {unnamed_games()[0]}"
    assert "Zoë rolls 7" in board.page.inner_text(".account")

    board.button("new game").click()
    remembered = [board.page.input_value(f'dialog [name="{name}"]') for name in ("prices", "name 0", "seat 1")]
    assert (remembered, board.page.is_checked("dialog [name=table]")) == (
        ["tiger=8000, lion=5000", "Zoë", "greedy"],
        True,
    )


def test_a_failing_agent_leaves_the_page_working_and_its_name_stays_text(boards, serve, tmp_path):
    name = "<img src=x onerror=alert(1)>"
    (tmp_path / "broken.py").write_text(f"class Bot:\n    name = {name!r}\n    def choose(self, game): return 1 / 0\n")
    board = boards(serve("zoo", "human", "broken:Bot", "--save", "game.jsonl", "--seed", "1"))
    board.play("route asia cw")
    board.reach("roll").click()
    board.page.wait_for_selector("button[data-move=pass], .message:has-text('failed')")
    if board.page.locator("button[data-move=pass]").count():
        board.reach("pass").click()
    board.page.wait_for_selector(".message:has-text('division by zero')")
    assert (name in board.page.inner_text(".turn"), board.page.locator("img").count()) == (True, 0)
    board.press("play this seat myself")
    board.play("route world cw")
    assert load_game(tmp_path / "game.jsonl").notes["agents"] == ["human", "human"]


def test_a_failure_to_show_the_game_is_named_until_it_passes(boards, serve, tmp_path, unnamed_games):
    (tmp_path / "bot.py").write_text(
        "import os\nfrom zoogym.ui.web.board import WebBoard\nshown = WebBoard._shown\n"
        "WebBoard._shown = lambda *given: 1 / 0 if os.path.exists('broken') else shown(*given)\n"
        "class Bot:\n    def choose(self, game): return 'pass'\n"
    )
    board = boards(serve("zoo", "human", "bot:Bot"))
    (tmp_path / "broken").touch()
    board.page.wait_for_selector(".message:has-text('division by zero')")
    (tmp_path / "broken").unlink()
    board.page.wait_for_selector(".message:has-text('division by zero')", state="detached")
    board.play("route asia cw")
    assert moves_in(*unnamed_games()) == ["route asia cw"]


def restarted(board, serve, server, record):
    server.process.kill()
    server.process.join()
    board.open(server := serve("--resume", record.name, "--hint", "greedy"))
    return server


def test_a_finished_game_outlasts_study_and_restarts(boards, serve, tmp_path):
    record = tmp_path / "game.jsonl"
    game = load_game(typed(tmp_path, "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes["agents"] = ["human", "human"]
    game.save(record)
    stored = record.read_bytes()
    server = serve("zoo", "human", "human", "--resume", record.name, "--hint", "greedy")
    board = boards(server)
    page = board.page
    ending = page.inner_text(".prompt")

    page.get_by_role("button", name="review").click()
    with board.changing():
        page.locator(".review button", has_text="do not buy").click()
    board.press("undo")
    assert record.read_bytes() == stored
    assert page.inner_text(".notice").startswith("took back: roll on foot, by Blue")
    board.press("redo")
    board.play("pay")
    board.press("delete this variation")
    assert record.read_bytes() == stored
    board.press("undo")

    server = restarted(board, serve, server, record)
    assert (page.inner_text(".prompt"), load_game(record).record()[1:]) == (ending, game.record()[1:])
    variation = "variation 1, round 1, Blue: buy the moose for 2,000"
    assert page.locator(".lines button").all_inner_texts() == ["the game", variation]
    board.press(variation)
    board.press("make this the game")
    restarted(board, serve, server, record)
    assert moves_in(record)[-1] == "pay"
    assert "Blue: do not buy the" in page.locator(".lines button").nth(1).inner_text()


def test_a_real_tables_game_waits_for_its_roll_after_a_restart(boards, serve, tmp_path):
    record = tmp_path / "game.jsonl"
    shutil.copy(DATA / "cases" / "zoo-lines.jsonl", record)
    stored = record.read_bytes()
    server = serve("zoo", "human", "human", "--resume", record.name, "--hint", "greedy")
    board = boards(server)
    assert record.read_bytes() == stored
    board.play("dice 1 1")
    restarted(board, serve, server, record)
    assert "variation 1, round 1, Orange: buy a plane ticket" in board.page.inner_text(".lines")
    board.press("undo")
    assert "what did Orange roll" in board.page.inner_text(".prompt")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_double_click_on_the_winning_roll_keeps_the_win(boards, serve, tmp_path, width):
    a_step_from_home = {"animals": list(SPECIES_NAMES), "route": "asia cw", "square": 27, "cash": 9000}
    before = new_game("zoo", position={"seats": [{}, a_step_from_home, {}], "turn": 1})
    before.notes["agents"] = ["human"] * 3
    record, move = tmp_path / "game.jsonl", "roll"
    before.save(record)
    server = serve("--resume", record.name)
    board = boards(server, viewport={"width": width, "height": 844})
    page = board.page
    undo = page.get_by_role("button", name="undo")
    board.reach(move).scroll_into_view_if_needed()
    place = undo.bounding_box()
    with board.changing():
        board.reach(move).dblclick(delay=300)
    assert undo.bounding_box() == place
    # Whatever has come under the pointer gets a second click.
    for control in (undo, page.locator(".account p").first):
        control.dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="hints").click()
    page.wait_for_selector(".chart")
    assert (load_game(record).over, page.locator("button.choice").count()) == (True, 0)
    assert "won by Blue" in page.inner_text(".prompt")
