"""A record's variations and its real table, in format 3 and from formats 1 and 2."""

import json
import pickle
import shutil

import pytest

from tests.support import DATA, played, write_lines
from zoogym.envs import InputError, load_game

FORMATS = DATA / "formats"
STORED = json.loads((FORMATS / "record-lines.json").read_text())  # the logs on the board that wrote each file
FIRST = {"format": 3, "game": "zoo", "options": {"players": 2}}
MOVES = [{"move": "route asia cw"}, {"move": "car"}]


def logs_of(game):
    return [game.history.tolist(), *map(list, game.variations)]


@pytest.mark.parametrize("name", STORED)
def test_what_a_board_stored_opens_whole_and_is_saved_whole(name, tmp_path):
    game = load_game(FORMATS / name, chance="manual")
    assert (logs_of(game), game.is_table) == (STORED[name], "table" in name)
    game.save(tmp_path / name)
    again = load_game(tmp_path / name, chance="manual")
    assert (logs_of(again), again.record()) == (STORED[name], game.record())
    assert "lines" not in again.notes


def test_variations_stay_where_they_were_when_the_game_goes_on(tmp_path, cli):
    path = shutil.copy(DATA / "cases" / "zoo-lines.jsonl", tmp_path)
    game = load_game(path, chance="manual")
    game.play("dice 1 1")
    for twin in (game, game.clone(chance="manual"), pickle.loads(pickle.dumps(game))):
        twin.save(path)
        assert load_game(path).record()[0].get("variations") == [{"after": 1, "then": ["plane"]}]
    assert cli("replay", path, "--json").json["variations"] == 1


def test_a_record_has_the_lowest_format_that_holds_it():
    game = played("zoo", 5)
    assert game.record()[0]["format"] == 1
    assert played("zoo", 5, position={"round": 2}).record()[0]["format"] == 2
    game.is_table = True
    assert game.record()[0]["format"] == 3


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"format": 1, "lines": [{"back": 0, "then": ["plane"]}]}, "variation 1: 'plane' cannot happen here.*back"),
        ({"format": 1, "lines": [{"back": 3, "then": []}]}, "back must be"),
        ({"format": 1, "lines": [{"back": 1, "then": ["plane"]}] * 1000}, "at most 100 variations, not 1,000"),
        ({"variations": [{"after": 1, "then": ["plane"]}] * 101}, "at most 100 variations"),
        ({"variations": [{"after": 1, "then": ["plane", "plane"]}]}, "variation 1: 'plane' cannot happen"),
        ({"variations": [{"after": 3, "then": []}]}, "after must be"),
        ({"variations": [{"after": 1, "then": [4]}]}, "must be text"),
        ({"variations": [{"after": 1, "then": [], "name": "x"}]}, "unknown key"),
        ({"variations": [[]]}, "must look like"),
        ({"variations": "plane"}, "must be a list"),
        ({"real_table": "yes"}, "real_table must be"),
    ],
)
def test_replay_and_load_game_check_the_variations(more, cause, tmp_path, cli):
    path = write_lines(tmp_path / "wrong.jsonl", [FIRST | more, *MOVES])
    with pytest.raises(InputError, match=f"wrong.jsonl, line 1: .*{cause}"):
        load_game(path)
    cli("replay", path, status=2)


def test_notes_of_the_same_names_in_format_1_are_kept(tmp_path):
    notes = {"lines": [3, 4], "variations": "house rules", "table": 4}
    game = load_game(write_lines(tmp_path / "game.jsonl", [FIRST | {"format": 1} | notes, *MOVES]))
    assert (game.notes, game.record()[0]["format"]) == (notes, 1)
    game.variations = ((0,),)
    game.save(tmp_path / "game.jsonl")
    assert list(load_game(tmp_path / "game.jsonl").notes.values()) == list(notes.values())


def test_the_variations_may_be_larger_than_any_note(tmp_path, monkeypatch):
    game = played("zoo", 1)
    game.variations = (tuple(played("zoo", 100, seed=1).history.tolist()),)
    monkeypatch.setattr("zoogym.runtime.files.reading.parse_json_object.__defaults__", (500,))
    game.save(tmp_path / "game.jsonl")
    assert load_game(tmp_path / "game.jsonl").variations == game.variations
