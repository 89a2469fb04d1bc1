"""The interactive board, driven in headless Chromium."""

import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from tests.support import DATA, lines_of, write_lines
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from zoogym.agents import load_agent
from zoogym.envs import load_game, new_game
from zoogym.ui import Replay

READY = "button.choice, .standing:visible"


class Board:
    """It plays as a person would. It fails the test if the page raises, or asks another host for anything."""

    def __init__(self, browser, **settings):
        self.page, self.problems = browser.new_page(**{"viewport": {"width": 1280, "height": 800}} | settings), []
        self.page.set_default_timeout(90_000)  # a first move may have to compile
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or self.problems.append(sent.url))

    def open(self, server):
        self.page.goto(server.address)
        self.page.wait_for_selector(READY)
        return self

    @contextmanager
    def changing(self):
        before = self.page.get_attribute(".zoogym", "data-at")
        yield
        self.page.wait_for_selector(f'.zoogym:not([data-at="{before}"])')
        self.page.wait_for_selector(READY)

    def press(self, name):
        with self.changing():
            self.page.get_by_role("button", name=name, exact=True).click()

    def reach(self, move):
        """Opens what leads to a move, and gives its button."""
        page, target = self.page, self.page.locator(f'button[data-move="{move}"]')
        verb, *words = move.split()
        if verb == "route":
            for index, name in enumerate(words[0].replace("_", " ").title().split("+")):
                label = "round the world" if name == "World" else "then " * index + name
                page.get_by_role("button", name=label, exact=True).click()
        elif verb == "move":
            page.get_by_role("button", name=f"the cub on {words[0]}").click()
        while verb == "insert" and not target.count():
            page.get_by_role("button", name="turn the tile").click()
        return target

    def play(self, move):
        with self.changing():
            self.reach(move).click()

    def offer(self, **terms):
        self.page.click("summary:has-text('make an offer')")
        for name, move in terms.items():
            self.page.select_option(f".offer [name={name}]", move)
        self.press("send the offer")

    def play_on(self, record, until=lambda game: False):
        helper = load_agent("greedy", load_game(record).name, 0)
        while not (game := load_game(record)).over and not until(game):
            self.play(helper.choose(game))
        return game


@pytest.fixture
def boards(browser):
    opened = []

    def open_board(server, **settings):
        opened.append(Board(browser, **settings))
        return opened[-1].open(server)

    yield open_board
    for board in opened:
        board.page.close()
    assert [problem for board in opened for problem in board.problems] == []


def moves_in(record):
    return [line["move"] for line in load_game(record).record() if "move" in line]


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
    page.wait_for_selector(".message:has-text('does not answer')")
    board.open(serve(*arguments, "--resume", record.name))
    with board.changing():
        page.locator(".lines button").nth(1).click()
    assert page.get_attribute("canvas[role=img]", "aria-label") == title
    board.press("the game")
    assert moves_in(record) == before


def assert_ends_as_recorded(board, record):
    game = board.play_on(record)
    assert board.page.inner_text(".prompt") == repr(game).strip("<>")
    assert [int(text.split()[2]) for text in board.page.locator(".standing").all_inner_texts()] == game.standings()


def test_a_whole_game_of_okavango_by_clicks(boards, serve, tmp_path):
    record, arguments = tmp_path / "game.jsonl", ("okavango", "champion")
    server = serve(*arguments, "--save", record.name, "--seed", "1", "--option", "variant=medium")
    board = boards(server)
    picture = "document.querySelector('.board canvas').toDataURL()"
    plain = board.page.evaluate(picture)
    board.page.locator("button.spot").first.hover()
    board.page.wait_for_selector(".note:has-text('after this push')")
    assert board.page.evaluate(picture) != plain
    board.play_on(record, lambda game: game.round > 3)
    assert "player 1 pushes" in board.page.inner_text(".account")
    undo_vary_reload_and_restart(board, serve, server, record, arguments)
    assert_ends_as_recorded(board, record)

    board.page.get_by_role("button", name="review").click()
    with board.changing():
        board.page.locator(".review button").first.click()
    board.page.get_by_role("button", name="hints").click()
    with board.changing():
        board.page.locator(".hints button").first.click()
    assert board.page.locator(".chart polyline").count() == 2
    assert load_game(record).over


def test_a_whole_game_of_zoo_by_clicks(boards, serve, tmp_path):
    record, arguments = tmp_path / "game.jsonl", ("zoo", "human", "human", "greedy")
    seats = [{"animals": {"bear": 2}, "cash": 9000}, {"animals": {"lynx": 2}, "cash": 9000}, {"cash": 9000}]
    start = new_game("zoo", position={"seats": seats}, max_rounds=7, auction_every=2)
    (tmp_path / "start.json").write_text(json.dumps(start.position()))
    server = serve(*arguments, "--save", record.name, "--seed", "2", "--start", "start.json")
    board = boards(server)
    board.reach("route asia+africa ccw").hover()
    board.page.wait_for_selector(".note:has-text('a grant of 15,000')")
    board.play("route asia+africa ccw")
    assert re.search(r"by plane: city 25%, .*, echidna <1%", board.page.inner_text(".turn"))
    board.offer(partner="trade 1", take="take lynx", cash="cash 2000")
    board.play("accept")
    assert "player 1 accepts, and gives a lynx for 2,000" in board.page.inner_text(".news")
    board.play_on(record, lambda game: "bid" in game.legal_moves())
    board.play("bid")
    board.play_on(record, lambda game: game.round > 2)
    undo_vary_reload_and_restart(board, serve, server, record, arguments)
    assert_ends_as_recorded(board, record)
    assert {"accept", "bid"} <= set(moves_in(record))


def test_a_whole_game_by_keyboard(boards, serve, tmp_path):
    board = boards(serve("okavango", "champion", "--save", "game.jsonl", "--seed", "3", "--option", "max_rounds=6"))
    keys, record = board.page.keyboard, tmp_path / "game.jsonl"
    keys.press("m")
    while not load_game(record).over:
        keys.press("r")
        if not board.page.evaluate("document.activeElement.dataset.move"):
            keys.press("Enter")  # a cub, whose first square then has the focus
        with board.changing():
            keys.press("Enter")
    assert {move.split()[0] for move in moves_in(record)} >= {"insert", "move"}
    with board.changing():
        keys.press("u")
    assert not load_game(record).over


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


def test_no_part_covers_another_at_any_width(boards, serve):
    page = boards(serve("zoo", "champion", "champion", "--seed", "1")).page
    page.get_by_role("button", name="hints").click()
    page.wait_for_selector(".chart")
    for width in range(360, 1500, 40):  # a notebook's cell is about 850 wide in a window of 1,280
        page.set_viewport_size({"width": width, "height": 800})
        parts = {name: page.locator(name).bounding_box() for name in (".scroller", ".panel", "nav", ".judged", ".turn")}
        for (name, first), (other, second) in itertools.combinations(parts.items(), 2):
            shared = (
                min(first[start] + first[side], second[start] + second[side]) - max(first[start], second[start])
                for start, side in (("x", "width"), ("y", "height"))
            )
            assert min(shared) < 1, (width, name, other)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert parts[".panel"]["width"] > 250, width


def test_a_new_game_at_a_real_table(boards, serve, unnamed_games):
    board = boards(serve("okavango", "champion"))
    board.page.get_by_role("button", name="new game").click()
    for name, value in {"game": "zoo", "players": "2", "seat 1": "greedy"}.items():
        board.page.select_option(f'dialog [name="{name}"]', value)
    board.page.check("dialog [name=table]")
    board.page.fill("dialog [name=prices]", "tiger=8,000, lion=50")
    board.page.get_by_role("button", name="start", exact=True).click()
    board.page.wait_for_selector("dialog .message:has-text('lion')")
    board.page.fill("dialog [name=prices]", "tiger=8,000, lion=5000")
    board.press("start")
    for move in ("route asia cw", "car", "dice 1 6"):
        board.play(move)
    game = load_game(*unnamed_games(), chance="manual")
    assert (game.options["prices"], game.record()[3]) == ({"tiger": 8000, "lion": 5000}, {"chance": "dice 1 6"})
    assert board.page.inner_text(".saved") == f"saved as {unnamed_games()[0]}"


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
    server.process.wait()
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
        page.locator(".review button", has_text="'pass' cost").click()
    board.press("undo")
    assert record.read_bytes() == stored
    assert page.inner_text(".notice").startswith("took back: roll, by player 1")
    board.press("redo")
    board.play("pay")
    board.press("delete this variation")
    assert record.read_bytes() == stored
    board.press("undo")

    server = restarted(board, serve, server, record)
    assert (page.inner_text(".prompt"), load_game(record).record()[1:]) == (ending, game.record()[1:])
    assert page.locator(".lines button").all_inner_texts() == ["the game", "variation 1, round 1: pay"]
    board.press("variation 1, round 1: pay")
    board.press("make this the game")
    restarted(board, serve, server, record)
    assert (moves_in(record)[-1], page.locator(".lines button").nth(1).inner_text()) == (
        "pay",
        "variation 1, round 1: pass",
    )


def test_a_real_tables_game_waits_for_its_roll_after_a_restart(boards, serve, tmp_path):
    record = tmp_path / "game.jsonl"
    shutil.copy(DATA / "cases" / "zoo-lines.jsonl", record)
    stored = record.read_bytes()
    server = serve("zoo", "human", "human", "--resume", record.name, "--hint", "greedy")
    board = boards(server)
    assert record.read_bytes() == stored
    board.play("dice 1 1")
    restarted(board, serve, server, record)
    assert board.page.locator(".lines button").all_inner_texts() == ["the game", "variation 1, round 1: plane"]
    board.press("undo")
    assert "what did player 0 roll" in board.page.inner_text(".prompt")


@pytest.mark.parametrize("width", [390, 1280])
def test_a_double_click_on_the_winning_roll_keeps_the_win(boards, serve, tmp_path, width):
    lines = lines_of("zoo-default.jsonl.gz")
    last = max(index for index, line in enumerate(lines) if line.get("move") in ("roll", "car", "plane", "walk"))
    before = load_game(write_lines(tmp_path / "before.jsonl", lines[:last]))
    before.notes["agents"] = ["human"] * 3
    move = lines[last]["move"]

    def wins(seed):
        trial = load_game(tmp_path / "before.jsonl", seed)
        trial.play(move)
        return trial.over

    record = tmp_path / "game.jsonl"
    before.save(record)
    seed = next(filter(wins, range(100)))
    server = serve("zoo", *["human"] * 3, "--resume", record.name, "--seed", str(seed), "--hint", "greedy")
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
    restarted(board, serve, server, record)
    assert "won by player 1" in page.inner_text(".prompt")


@pytest.mark.slow
def test_the_widget_in_jupyterlab(browser, tmp_path):
    nbformat = pytest.importorskip("nbformat")
    cells = [
        'from zoogym.ui import play\nboard = play("okavango", "champion", seed=1, save="mine.jsonl")\nboard',
        "print('played', board.game.record()[2])",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "board.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    flags += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    flags += ["--LabApp.extension_manager=readonly"]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables = os.environ | homes | {"PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=variables) as lab:
        try:
            while not list((tmp_path / "RUNTIME").glob("jpserver-*.json")) and lab.poll() is None:
                time.sleep(0.2)
            board = Board(browser, viewport={"width": 1500, "height": 1100})
            board.page.goto(f"http://127.0.0.1:{port}/lab/tree/board.ipynb?token=test")
            # Not the toolbar's indicator: it is idle before there is a kernel, and running a cell then asks for one.
            board.page.wait_for_selector("#jp-main-statusbar :text('(ipykernel) | Idle')")
            board.page.locator(".jp-Cell .cm-content").first.click()
            board.page.keyboard.press("Shift+Enter")
            move = board.page.locator("button.spot").first.get_attribute("data-move")
            board.play(move)
            board.page.locator(".jp-Cell .cm-content").nth(1).click()
            board.page.keyboard.press("Shift+Enter")
            assert move in board.page.locator(".jp-OutputArea-output pre", has_text="played").inner_text()

            board.page.get_by_title("Restart the kernel", exact=False).first.click()
            board.page.get_by_role("button", name="Confirm Kernel Restart").click()
            board.page.wait_for_selector(".is-silent .message:has-text('run this cell again')")
            board.page.wait_for_selector("#jp-main-statusbar :text('(ipykernel) | Idle')")
            board.page.locator(".jp-Cell .cm-content").first.click()
            board.page.keyboard.press("Shift+Enter")
            board.page.wait_for_selector(".zoogym:not(.is-silent) .account :text('player 0 pushes')")
            assert moves_in(tmp_path / "mine.jsonl")[0] == move
        finally:
            lab.terminate()
