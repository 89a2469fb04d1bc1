"""Who made each move, in format 4 and as far as the earlier formats know."""

import pickle

import pytest

from tests.support import DATA, write_lines
from zoogym.envs import InputError, load_game
from zoogym.envs.game import game_at, history_of

SAMPLE = DATA / "formats" / "record-4-authors.jsonl"
FIRST = {"format": 1, "game": "zoo", "options": {"players": 2}}
TURNS = [{"move": "route asia ccw"}, {"move": "roll"}, {"chance": "dice 4"}, {"chance": "card 13"}]
TURNS += [{"move": "route asia ccw"}]


def test_the_sample_says_who_made_each_move_and_every_copy_keeps_that(tmp_path):
    game = load_game(SAMPLE, chance="manual")
    for twin in (game, game.clone(chance="manual"), pickle.loads(pickle.dumps(game))):
        twin.save(tmp_path / "again.jsonl")
        history = history_of(tmp_path / "again.jsonl")
        assert history.authors == ["expert", "", "", "", "greedy", "greedy", "", "greedy", "human"]
        assert history.persons_decisions.tolist() == history.trace.decisions[-1:].tolist()
        assert twin.record()[0]["variations"][0]["then"] == [{"move": "route africa cw", "by": "human"}, "roll"]


def test_a_game_taken_from_an_earlier_position_has_only_the_authors_before_it():
    game = game_at(history_of(SAMPLE), 1, seed=0)
    game.play("roll")
    assert history_of(game).authors[:2] == ["expert", "human"]


@pytest.mark.parametrize(
    ("notes", "first", "second"),
    [
        ({"agents": ["you", "greedy"]}, "human", "greedy"),
        ({"agents": ["greedy", "expert"], "game_number": 3}, "greedy", "expert"),
        ({}, "", ""),
        ({"agents": ["you", "champion"], "game_number": 3}, "", ""),
        ({"agents": ["you", "human"]}, "human", ""),
        ({"agents": ["you", "greedy"], "variations": [{"after": 4, "then": ["route africa cw"]}]}, "human", ""),
        ({"agents": ["you", "human"], "format": 4}, "human", "human"),
    ],
)
def test_an_older_record_claims_no_more_than_it_knows(notes, first, second, tmp_path):
    path = write_lines(tmp_path / "old.jsonl", [FIRST | notes, *TURNS])
    load_game(path, chance="manual").save(tmp_path / "new.jsonl")
    for record in (path, tmp_path / "new.jsonl"):
        assert history_of(record).authors == [first, first, "", "", second]


def test_an_author_is_a_name(tmp_path):
    with pytest.raises(InputError, match="line 2: by must be an agent's name, human or null, not 1"):
        load_game(write_lines(tmp_path / "game.jsonl", [FIRST, TURNS[0] | {"by": 1}]))


def test_in_an_older_record_a_refusal_may_be_the_boards(tmp_path):
    first = FIRST | {"agents": ["human"] * 2, "refusing": [1], "position": {"seats": [{"animals": ["bear"]}, {}]}}
    moves = [{"move": move} for move in ("trade 1", "cash 0", "reject", "route asia cw")]
    assert history_of(write_lines(tmp_path / "old.jsonl", [first, *moves])).authors == ["human", "human", "", "human"]
