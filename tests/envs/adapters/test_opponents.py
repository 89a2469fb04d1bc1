"""Who sits at a learner's table: weights, line-ups, and changes while games go on."""

import copy
import gc
import pickle
import weakref

import gymnasium
import numpy as np
import pytest
from scipy.stats import binomtest

from tests.support import random_policy
from zoogym.agents import save_policy
from zoogym.envs import InputError
from zoogym.envs.vector import roster

ID = "zoogym.envs:zoogym/Zoo-v0"


class Watcher:
    """It notes the seats in which it is asked."""

    def __init__(self, name):
        self.name = name
        self.seats = set()

    def choose(self, game):
        self.seats.add(game.seat)
        return game.legal_moves()[0]


def names_in(env, info):
    return np.array([*env.opponent_names, ""])[info["opponents"]].tolist()


def test_weights_are_honoured_small_ones_too():
    weights = {"random": 15_000, "greedy": 5_000, "expert": 1, Watcher("never"): 0}
    envs = gymnasium.make_vec(ID, 4096, opponents=weights, seat=0, players=6)
    drawn = np.ravel([envs.reset(seed=seed)[1]["opponents"] for seed in range(25)])
    counts = np.bincount(drawn, minlength=4)
    assert (envs.opponent_names, envs.opponents, counts[3]) == (["random", "greedy", "expert", "never"], weights, 0)
    for count, weight in zip(counts, weights.values(), strict=True):
        assert binomtest(count, len(drawn), weight / 20_001).pvalue > 0.001


def test_equal_weights_give_the_games_of_a_plain_list():
    listed = ["random", "greedy", "expert"]
    both = [gymnasium.make_vec(ID, 64, opponents=given) for given in (listed, dict.fromkeys(listed, 0.1))]
    np.testing.assert_equal(*(envs.reset(seed=0) for envs in both))


@pytest.mark.parametrize("keyword", ["opponents", "lineups"])
def test_the_info_names_who_really_sits_in_each_seat(keyword):
    watchers = [Watcher(name) for name in "abc"]
    given = watchers if keyword == "opponents" else [watchers, watchers[::-1]]
    env, tables = gymnasium.make(ID, players=4, max_rounds=1, **{keyword: given}), set()
    for seed in range(12):
        for watcher in watchers:
            watcher.seats.clear()
        first, is_over = env.reset(seed=seed)[1], False
        while not is_over:
            _, _, is_over, _, info = env.step(env.action_masks().argmax())
            assert names_in(env, info) == names_in(env, first)
        clockwise = [(env.seat + places) % 4 for places in (1, 2, 3)]
        seated = {seat: watcher.name for watcher in watchers for seat in watcher.seats}
        assert names_in(env, info) == [seated[seat] for seat in (clockwise if keyword == "lineups" else sorted(seated))]
        tables.add("".join(names_in(env, info)))
    assert tables == {"abc", "cba"} if keyword == "lineups" else len(tables) > 5


def test_each_variant_draws_among_the_lineups_of_its_size():
    lineups = {("expert",): 1, ("random", "greedy", "random"): 2, ("greedy", "greedy", "greedy"): 0}
    envs = gymnasium.make_vec(ID, 40, lineups=lineups, variants=[{"players": 2}, {"players": 4}])
    tables = set(map(tuple, names_in(envs, envs.reset(seed=0)[1])))
    assert tables == {("expert", "", ""), ("random", "greedy", "random")}
    assert (envs.lineups, envs.opponents) == (lineups, None)


@pytest.mark.parametrize("twin", [lambda env: env, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(("name", "value"), [("opponents", ["expert"]), ("lineups", [["expert", "expert"]])])
def test_new_opponents_sit_from_each_slots_next_game(name, value, twin):
    changed, kept = (gymnasium.make_vec(ID, 8, autoreset_mode="SameStep", max_rounds=4) for _ in range(2))
    changed.reset(seed=0)
    kept.reset(seed=0)
    changed.set_attr(name, value)
    changed, is_first, differs = twin(changed), np.ones(8, np.bool_), False
    for _ in range(40):
        seen, _, ended, _, info = changed.step(changed.action_masks().argmax(axis=1))
        expected = kept.step(kept.action_masks().argmax(axis=1))[0]
        for slot in np.flatnonzero(ended):
            assert names_in(changed, info["final_info"])[slot] == ["greedy" if is_first[slot] else "expert"] * 2
        is_first &= ~ended
        assert names_in(changed, info) == [["greedy" if first else "expert"] * 2 for first in is_first]
        assert np.array_equal(seen[is_first], expected[is_first])
        differs |= not np.array_equal(seen, expected)
    assert (differs, is_first.any(), changed.get_attr(name)) == (True, False, (value,) * 8)


def test_a_single_environment_takes_new_opponents_in_the_middle_of_a_game():
    old, new = Watcher("old"), Watcher("new")
    env = gymnasium.make(ID, opponents=old, seat=0, max_rounds=2)
    for game in range(2):
        env.reset(seed=0)
        env.step(env.action_masks().argmax())
        env.set_wrapper_attr("opponents", new)
        while not env.step(env.action_masks().argmax())[2]:
            pass
        assert (old.seats, new.seats) == ({1, 2}, {1, 2} if game else set())
    assert env.opponents is new


def test_a_list_with_a_value_for_each_game_is_taken_as_gymnasium_takes_it():
    envs = gymnasium.make_vec(ID, 2)
    envs.set_attr("opponents", ["expert", ["random"]])
    assert names_in(envs, envs.reset(seed=0)[1]) == [["expert"] * 2, ["random"] * 2]
    envs.set_attr("lineups", [[["expert", "random"]], [["random", "greedy"]]])
    assert names_in(envs, envs.reset(seed=0)[1]) == [["expert", "random"], ["random", "greedy"]]
    envs.set_attr("lineups", [["expert", "random"]] * 2)
    assert names_in(envs, envs.reset(seed=0)[1]) == [["expert", "random"]] * 2


def test_a_league_holds_only_the_agents_that_can_still_move(monkeypatch):
    monkeypatch.setattr(roster, "MOST_NAMES", 100)
    envs = gymnasium.make_vec(ID, 3, max_rounds=1, autoreset_mode="SameStep")
    envs.reset(seed=0)
    alive, playing = weakref.WeakSet(), [["greedy"] * 2] * 3
    for generation in range(400):
        snapshot = Watcher(f"snapshot {generation}")
        alive.add(snapshot)
        envs.opponents = ["random", snapshot]
        _, _, ended, _, info = envs.step(envs.action_masks().argmax(axis=1))
        for slot, names in enumerate(names_in(envs, info)):
            assert set(names) <= {"random", snapshot.name} if ended[slot] else names == playing[slot]
        playing = names_in(envs, info)
    gc.collect()
    assert max(len(alive), len(envs.games.seated.agents)) < 12
    assert (len(envs.opponent_names), envs.opponent_names.index("random")) == (100, 1)


def test_a_name_keeps_its_number_and_a_file_is_read_again(tmp_path):
    envs, path, seen = gymnasium.make_vec(ID, 4, seat=2), str(tmp_path / "latest"), []
    for seed in (0, 1, 0):
        save_policy(random_policy("zoo", seed), path)
        envs.opponents = "expert"
        envs.opponents = path
        seen.append(envs.reset(seed=0)[0].tobytes())
    assert seen[0] == seen[2] != seen[1]
    assert envs.opponent_names == ["greedy", "expert", path]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        *(("opponents", {"expert": weight}, "weight") for weight in (-1, 0, np.nan, np.inf, "3", True)),
        ("opponents", [], "at least one"),
        ("opponents", ["expert", "nobody"], "unknown agent"),
        ("opponents", [["expert", "random"]], "given as lineups"),
        ("lineups", [], "at least one"),
        ("lineups", ["expert", "random"], "list of lists"),
        ("lineups", "expert", "list of lists"),
        ("lineups", [["expert"]], "makes 2 players"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_refused_and_changes_nothing(name, value, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(ID, **{name: value})
    envs = gymnasium.make_vec(ID, 2)
    with pytest.raises(InputError, match=message):
        setattr(envs, name, value)
    assert (envs.opponents, envs.opponent_names) == ("greedy", ["greedy"])


def test_opponents_beside_lineups_and_a_variant_with_no_lineup_are_refused():
    with pytest.raises(InputError, match="not both"):
        gymnasium.make(ID, opponents="expert", lineups=[["random", "random"]])
    with pytest.raises(InputError, match="a game of 4"):
        gymnasium.make(ID, lineups=[["random"]], variants=[{"players": 2}, {"players": 4}])
