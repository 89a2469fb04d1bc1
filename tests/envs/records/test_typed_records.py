"""What people type is honoured or refused, and never guessed at."""

import functools
import itertools

import pytest

from tests.support import played, write_lines
from zoogym.envs import InputError, load_game, new_game
from zoogym.envs.records.stepper import Stepper

POSITION = {"round": 7, "seats": [{"cash": 4000}, {}]}


@pytest.mark.parametrize(
    ("first", "meant"),
    [
        ({"format": 1, "game": "zoo", "position": POSITION}, {"position": POSITION}),
        ({"format": 1, "game": "zoo", "Position": POSITION}, {"position": POSITION}),
        ({"format": 1, "game": "zoo", "Options": {"players": 2}}, {"players": 2}),
        ({"FORMAT": 1, "Game": "ZOO", " options ": {"Max rounds": 9}}, {"max_rounds": 9}),
    ],
)
def test_the_first_lines_keys_count_in_any_format_and_letter_case(first, meant, tmp_path):
    assert load_game(write_lines(tmp_path / "game.jsonl", [first])).record() == new_game("zoo", **meant).record()


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"options": {}, "Options": {"players": 2}}, "gives options twice"),
        ({"options": {"players": 2, "Players": 4}}, "names one twice"),
        ({"option": {"players": 2}}, "looks like 'options'"),
        ({"positon": POSITION}, "looks like 'position'"),
        ({"position": "start.toml"}, "as an object"),
        ({"players": 2}, 'belongs inside "options"'),
        ({"Agents": ["one"]}, "list of 3 names"),
    ],
)
def test_a_key_that_would_leave_another_game_than_was_meant_is_refused(more, cause, tmp_path):
    with pytest.raises(InputError, match=f"line 1: .*{cause}"):
        load_game(write_lines(tmp_path / "game.jsonl", [{"format": 1, "game": "zoo"} | more]))


def test_other_keys_stay_notes(tmp_path):
    notes = {"Game": "our third", "players": ["Ann", "Bob", "Eva"], "board": "the kitchen's", "place": {"town": "Brno"}}
    assert load_game(write_lines(tmp_path / "game.jsonl", [{"format": 1, "game": "zoo"} | notes])).notes == notes


@functools.cache
def game_with_a_doubtful_pass():
    """Its record, and the index of a line before which the engine played a `pass` that the next seat could play too."""
    options = {"auction_every": 2, "max_rounds": 12}
    for seed in itertools.count():
        game = played("zoo", 10_000, seed, **options)
        lines = game.record()
        stepper = Stepper(game.ruleset)
        for index, code in enumerate(game.history.tolist(), 1):
            if [move for _, move in stepper.forced] == ["pass"] and lines[index].get("move") in ("bid", "pay"):
                return [lines[0] | {"options": options}, *lines[1:]], index
            stepper.follow(code)


def test_a_move_that_may_be_forced_is_settled_by_what_follows(tmp_path):
    lines, index = game_with_a_doubtful_pass()
    typed = write_lines(tmp_path / "typed.jsonl", [*lines[:index], {"move": "pass"}, *lines[index:]])
    assert load_game(typed).record()[1:] == lines[1:]


def test_a_move_that_nothing_settles_is_refused_until_it_lists_the_legal_moves(tmp_path):
    lines, index = game_with_a_doubtful_pass()
    path = tmp_path / "typed.jsonl"
    with pytest.raises(InputError, match=f"line {index + 1}: ambiguous: 'pass' may be a forced move"):
        load_game(write_lines(path, [*lines[:index], {"move": "pass"}]))
    legal = load_game(write_lines(path, lines[:index])).legal_moves()
    for listed, decisions in ((["pass"], 0), (legal, 1)):
        game = load_game(write_lines(path, [*lines[:index], {"move": "pass", "legal": listed}]), chance="manual")
        assert len(game.history) == index - 1 + decisions


def test_a_record_that_a_program_wrote_is_never_ambiguous(tmp_path):
    """It may stop just after a seat has passed by choice, where it had had to pass before."""
    game = played("zoo", 10_000, seed=0, auction_every=2, players=4, max_rounds=40)
    lines = game.record()
    stepper = Stepper(game.ruleset)
    doubtful = []
    for index, code in enumerate(game.history.tolist(), 1):
        if (lines[index].get("seat"), lines[index].get("move")) in stepper.forced:
            doubtful.append(index)
        stepper.follow(code)
    assert doubtful
    for index in doubtful:
        stored = write_lines(tmp_path / "game.jsonl", lines[: index + 1])
        assert load_game(stored, chance="manual").record() == lines[: index + 1]
