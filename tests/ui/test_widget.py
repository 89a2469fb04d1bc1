"""The notebook's board, without a browser."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import DATA, played
from tests.typed_records import BLUNDER, BLUNDER_OPTIONS, typed
from tests.ui.requests import ask, do, settled
from zoogym.envs import Game, InputError, load_game, new_game
from zoogym.envs.game import luck_from
from zoogym.ui import play
from zoogym.ui.web import showing

pytest.importorskip("anywidget")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_move_is_played_once_and_the_game_is_a_copy():
    widget = play("zoo", ["human", "human"], seed=1)
    request = {"do": "play", "moves": ["route asia cw"], "at": ask(widget, {"do": "look"})["at"]}
    assert "error" not in ask(widget, request)
    assert ask(widget, request)["isStale"]
    widget.game.play("roll")
    assert [line["move"] for line in widget.game.record() if "move" in line] == ["route asia cw"]


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_a_request_that_fails_is_answered_so_the_board_goes_on(error, monkeypatch):
    def fail(*_):
        raise error

    widget = play("okavango", "greedy", seed=1)
    with monkeypatch.context() as patched:
        patched.setattr(showing, "position", fail)
        assert ask(widget, {"do": "look"}) == {"error": f"{error.__name__}()", "isStale": False}
    assert ask(widget, {"do": "look"})["controls"]["seat"] == 0


def finished_game(path):
    """Of two people."""
    game = load_game(typed(Path(), "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes["agents"] = ["human", "human"]
    game.save(path)
    return game


def open_board(*arguments, **keywords):
    return play(*arguments, hint="greedy", **keywords)


def test_a_move_that_is_tried_in_a_finished_game_is_a_variation_until_it_is_made_the_game():
    game = finished_game("e.jsonl")
    board = open_board("e.jsonl", ["human", "human"])
    do(board, "stop", stop=0)
    do(board, "play", moves=["route world cw"])
    assert load_game("e.jsonl").record()[1:] == game.record()[1:]
    assert load_game("e.jsonl").record()[0]["variations"] == [{"after": 0, "then": ["route world cw"]}]
    do(board, "promote")
    assert load_game("e.jsonl").record()[1:] == [{"seat": 0, "move": "route world cw"}]
    assert load_game("e.jsonl").variations == (tuple(game.history),)
    assert "only a variation can be deleted" in do(board, "delete")["error"]


def test_undo_in_the_middle_of_a_game_steps_back_and_changes_no_file():
    finished_game("e.jsonl")
    board = open_board("e.jsonl", ["human", "human"])
    stored = Path("e.jsonl").read_bytes()
    do(board, "stop", stop=2)
    undone = do(board, "undo")
    assert Path("e.jsonl").read_bytes() == stored
    assert (undone["stop"], undone["notice"]) == (1, "took back: roll on foot, by Orange; the later moves are kept")
    assert do(board, "redo")["stop"] == 2


@pytest.mark.parametrize("sample", sorted(DATA.glob("formats/record-[123]-[lt]*.jsonl*")), ids=lambda path: path.name)
def test_opening_and_looking_through_a_record_changes_nothing(sample):
    path = Path(shutil.copy(sample, "."))
    board = open_board(path)
    assert [seat["agent"] for seat in settled(board)["seats"]] == load_game(sample).notes["agents"]
    for line in range(len(settled(board)["lines"])):
        do(board, "entry", line=line, entry=1)
        do(board, "entry", line=line, entry=999)
        settled(board)
    board.close()
    assert (path.read_bytes(), list(Path().iterdir())) == (sample.read_bytes(), [path])


def test_a_gzipped_record_stays_gzipped():
    path = Path(shutil.copy(DATA / "formats" / "record-1-lines.jsonl.gz", "."))
    board = open_board(path)
    do(board, "entry", line=3, entry=999)
    do(board, "delete")
    assert gzip.decompress(path.read_bytes()).count(b'"after"') == 2


def test_the_boards_game_is_saved_with_every_other_line():
    game = finished_game("e.jsonl")
    board = open_board("e.jsonl", ["human", "human"])
    do(board, "stop", stop=0)
    do(board, "play", moves=["route world cw"])
    tried = tuple(board.game.history)
    board.game.save("tried.jsonl")
    assert "then" in Path("tried.jsonl").read_text()
    assert load_game("tried.jsonl").variations == (tuple(game.history),)
    do(board, "entry", line=0, entry=999)
    board.game.save("e.jsonl")
    assert (load_game("e.jsonl").over, load_game("e.jsonl").variations) == (True, (tried,))
    do(board, "entry", line=1, entry=999)
    assert do(board, "play", moves=["plane"])["saved"] == "e.jsonl"


def test_running_a_cell_again_resumes_its_game_and_closes_the_earlier_board():
    def cell(**changes):
        return open_board("zoo", ["human", "human"], **{"save": "mine.jsonl", "seed": 1, "max_rounds": 9} | changes)

    first = cell()
    do(first, "play", moves=["route asia cw"])
    stored = Path("mine.jsonl").read_bytes()
    second = cell()
    assert (second.game.record(), Path("mine.jsonl").read_bytes()) == (load_game("mine.jsonl").record(), stored)
    assert "this board is closed" in ask(first, {"do": "look"})["error"]
    with pytest.raises(InputError, match=r"is not this game; open it with play\('mine.jsonl'\)"):
        cell(max_rounds=8)
    do(second, "play", moves=["car"])
    assert load_game("mine.jsonl").record()[2]["move"] == "car"


def test_a_board_keeps_its_file_when_the_working_folder_changes(monkeypatch, tmp_path):
    board = open_board("zoo", ["human", "human"], save="mine.jsonl")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    do(board, "play", moves=["route asia cw"])
    assert len(load_game(tmp_path / "mine.jsonl").history) == 1


def test_the_review_follows_the_game_as_it_goes_on_and_is_undone():
    def costly(board):
        review = settled(board)["review"]
        assert review["isDone"]
        return [move["text"] for move in review["moves"] if "'do not buy" in move["text"]]

    unfinished = load_game(typed(Path(), "zoo", BLUNDER[:-1], **BLUNDER_OPTIONS))
    board = open_board(unfinished, ["human", "human"])
    do(board, "review")
    assert costly(board) == []
    do(board, "play", moves=["pass"])
    assert len(costly(board)) == 1
    do(board, "stop", stop=0)
    do(board, "play", moves=["route world cw"])
    assert len(costly(board)) == 1


@pytest.mark.parametrize(("first_holder", "listed"), [("human", 1), ("random", 0)])
def test_the_review_does_not_blame_a_person_for_the_moves_of_the_seats_earlier_agent(first_holder, listed):
    game = load_game(typed(Path(), "zoo", BLUNDER, **BLUNDER_OPTIONS))
    game.notes["agents"] = [first_holder] * 2
    board = open_board(game, ["human", "human"])
    do(board, "review")
    assert sum("'do not buy" in move["text"] for move in settled(board)["review"]["moves"]) == listed


def test_an_undo_keeps_the_reviews_earlier_mistakes():
    game = load_game(DATA / "cases" / "okavango-win-in-one.jsonl", seed=0)
    game.play("end")
    game.play(game.legal_moves()[0])
    board = play(game, ["human", "human"])
    do(board, "review")
    worst = settled(board)["review"]["moves"][0]
    do(board, "undo")
    assert settled(board)["review"]["moves"][0] == worst


def test_a_game_that_began_in_the_middle_of_a_turn_keeps_its_variations():
    pushed = played("okavango", 1)
    begun = Game(pushed.ruleset.starting_at(pushed.state_bytes()), pushed.state_bytes(), luck_from(0))
    board = open_board(begun, ["human", "human"], save="e.jsonl")
    for _ in range(6):
        do(board, "play", moves=board.game.legal_moves()[-1:])
    do(board, "stop", stop=0)
    assert "starts at its first whole turn" in do(board, "play", moves=board.game.legal_moves()[:1])["error"]
    do(board, "stop", stop=4)
    do(board, "play", moves=board.game.legal_moves()[:1])
    reopened = open_board("e.jsonl")
    do(reopened, "entry", line=1, entry=999)
    assert str(reopened.game) == str(board.game)


def test_play_cannot_outgrow_the_limit_of_variations():
    game = new_game("zoo", players=2)
    game.play("route asia cw")
    game.variations = tuple((action,) for action in range(1, 34)) * 3
    board = open_board(game, ["human", "human"], save="e.jsonl")
    do(board, "stop", stop=0)
    assert "delete a variation first" in do(board, "play", moves=["route world ccw"])["error"]
    board.game.save("start.jsonl")
    assert (len(load_game("e.jsonl").variations), len(load_game("start.jsonl").variations)) == (99, 100)


def test_a_program_ends_while_another_thread_has_its_board():
    code = """
import threading
from zoogym.ui import play
widget = play("zoo", ["human", "human"], save="game.jsonl")
threading.Thread(target=widget._board.lock.acquire).start()
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=120, check=False).returncode == 0


def test_a_new_game_keeps_the_last_one_and_still_counts_it_as_progress(unnamed_games):
    board = play(finished_game("e.jsonl"), ["human", "human"], save="kept.jsonl")
    assert do(board, "new", game="zoo", seats=["human", "human"])["notice"] == "the last game is kept as kept.jsonl"
    do(board, "progress", on=True)
    assert {"Orange, in ZOO", "Blue, in ZOO"} <= {
        person["name"] for person in settled(board)["lessons"]["progress"]["people"]
    }


def test_previews_say_where_a_cub_stands_and_are_empty_for_a_purchase():
    assert (
        do(open_board("okavango", ["human", "human"]), "peek", key="a1")["note"] == "the cub on a1 stands on an island"
    )
    at_a_purchase = load_game(typed(Path(), "zoo", BLUNDER[:-1], **BLUNDER_OPTIONS))
    assert do(open_board(at_a_purchase, ["human", "human"]), "peek", key="pay")["note"] == ""
