"""Seats that change hands and corrections at a real table, on a notebook's board without a browser."""

import shutil
from pathlib import Path

import pytest

from tests.support import DATA, played
from tests.ui.requests import ask, do, settled
from zoogym.envs import load_game
from zoogym.envs.game import history_of
from zoogym.ui import play

pytest.importorskip("anywidget")

ORANGE = ["route asia ccw", "roll", "dice 4", "card 13"]
BLUE = ["route asia ccw", "roll", "dice 5", "pay"]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def enter(board, *entries):
    for entry in entries:
        answer = do(board, "play", moves=[entry])
        assert "error" not in answer
    return answer


def at_a_table(*entries, rival="human"):
    board = play("zoo", ["human", rival], table=True, save="e.jsonl", hint="greedy")
    enter(board, *entries)
    return board


def stored_entries(path="e.jsonl"):
    return [line.get("move") or line["chance"] for line in load_game(path, chance="manual").record()[1:]]


def authors_of_moves(path="e.jsonl"):
    history = history_of(path)
    return [author for code, author in zip(history.log, history.authors, strict=True) if code >= 0]


def test_a_corrected_move_corrects_the_game_and_what_followed_is_played_again():
    board = at_a_table(*ORANGE, *BLUE)
    do(board, "stop", stop=3)
    assert enter(board, "card 11")["notice"] == "corrected; all that followed was played again"
    assert (stored_entries(), load_game("e.jsonl").variations) == ([*ORANGE[:3], "card 11", *BLUE], ())
    do(board, "stop", stop=4)
    enter(board, "route asia+africa ccw")
    assert stored_entries()[4:7] == ["route asia+africa ccw", "roll", "dice 5"]
    assert [do(board, "undo")["notice"] for _ in range(2)] == ["took back: the correction"] * 2
    assert (stored_entries(), load_game("e.jsonl").variations) == ([*ORANGE, *BLUE], ())


def test_entries_that_wait_for_an_answer_outlast_a_kill():
    board = at_a_table(*ORANGE, *BLUE)
    do(board, "stop", stop=2)
    assert "kept as a variation" in enter(board, "dice 5")["notice"]
    resumed = play(shutil.copy("e.jsonl", "killed.jsonl"), hint="greedy")
    enter(resumed, "pass")
    assert stored_entries("killed.jsonl") == [*ORANGE[:2], "dice 5", "pass", *BLUE]
    assert "to_replay" not in load_game("killed.jsonl").notes


def test_a_correction_keeps_what_it_drops_though_older_entries_are_played_in_its_place():
    board = at_a_table(*ORANGE)
    do(board, "stop", stop=1)
    enter(board, "car", "dice 2 3")
    by_car = tuple(load_game("e.jsonl", chance="manual").history.tolist())
    do(board, "stop", stop=1)
    assert "kept as a variation" in enter(board, "roll")["notice"]
    assert stored_entries() == ORANGE
    assert by_car in load_game("e.jsonl").variations


def test_a_move_that_a_review_offers_to_try_again_is_no_correction():
    board = at_a_table(*ORANGE, *BLUE)
    do(board, "try", line=0, entry=7)
    assert (enter(board, "pass")["line"], stored_entries()) == (1, [*ORANGE, *BLUE])


def test_the_sample_has_entries_that_wait():
    board = play(shutil.copy(DATA / "formats" / "record-4-authors.jsonl", "e.jsonl"), hint="greedy")
    assert settled(board)["waiting"] == 1
    enter(board, "dice 2", "pay")
    assert (settled(board)["waiting"], stored_entries()[-1], authors_of_moves()[-1]) == (0, "roll", "greedy")


class FailsLater:
    name = "bot"

    def choose(self, game):
        return "route asia ccw" if "route asia ccw" in game.legal_moves() else "no move"


def test_undo_gives_a_seat_back_and_the_record_says_who_moved_in_it():
    board = at_a_table(*ORANGE, rival=FailsLater())
    do(board, "take over")
    enter(board, "roll")
    assert authors_of_moves() == ["human", "human", "bot", "human"]
    do(board, "undo")
    assert do(board, "undo")["notice"] == "took back: playing Blue's seat"
    assert (settled(board)["waitsFor"], load_game("e.jsonl").notes["agents"]) == ("bot", ["human", "bot"])
    assert load_game("e.jsonl").record()[0]["format"] == 3
    assert do(board, "redo")["waitsFor"] is None


def test_a_contests_moves_stay_its_agents_and_a_move_for_an_agent_is_a_persons():
    game = played("zoo", 8, players=2, offers_per_turn=0)
    game.notes = {"agents": ["random", "expert"], "game_number": 0}
    game.save("contest.jsonl")
    before = authors_of_moves("contest.jsonl")
    board = play("contest.jsonl", "greedy", save="e.jsonl", hint="greedy")
    settled(board)
    enter(board, board.game.legal_moves()[0])
    settled(board)
    assert (authors_of_moves()[: len(before)], len(history_of("e.jsonl").persons_decisions)) == (before, 1)

    do(board, "stop", stop=before.index("expert"))
    enter(board, "route world ccw")
    do(board, "promote")
    assert authors_of_moves()[before.index("expert")] == "human"


def test_an_offer_that_the_board_turns_down_is_no_decision_of_the_person():
    board = play("zoo", ["human"] * 2, position={"seats": [{"animals": ["bear"]}, {}]}, save="e.jsonl", hint="greedy")
    do(board, "refuse", seat=1, on=True)
    do(board, "play", moves=["trade 1", "give bear", "take nothing", "cash 0"])
    assert (stored_entries()[-1], authors_of_moves()[-1]) == ("reject", "refusing")


def test_the_page_opens_no_file_but_an_unfinished_game(unnamed_games):
    played("zoo", 3).save("other.jsonl")
    board = at_a_table("route asia cw")
    do(board, "new", game="okavango", seats=["human", "greedy"])
    (listed,) = ask(board, {"do": "forms"})["unfinished"]
    assert listed["words"].startswith("ZOO: Orange, Blue; 1 move, at a real table; ")
    assert "not among" in do(board, "resume", file=str(Path("other.jsonl").resolve()))["error"]
    assert do(board, "resume", file=listed["file"])["isTable"]


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (
            {"options": {"max_rounds": ""}},
            "“length, in rounds at most” must be a whole number from 1 to 10,000, but it",
        ),
        ({"edit": "discards dead_end 9"}, "a tile too many: it has 9 of the kind dead end,"),
        ({"edit": "cub 1 i9 a3", "names": ["", "Bo"]}, "Bo: the cub on a3 stands on open water"),
    ],
)
def test_a_refusal_is_in_the_boards_words(request_, words):
    asked = {"do": "edit", "game": "okavango", "seats": ["human", "human"]}
    assert ask(play("zoo", "greedy", hint="greedy"), asked | request_)["error"].startswith(words)
