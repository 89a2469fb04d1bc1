import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from tests.envs.test_chance import by_car, waiting_games
from tests.invariants import CHOICES
from tests.support import pick, played
from zoogym.envs import CHANCE, OVER, InputError, Positions, layout_of, load_game, make_batch, new_game


def mixed(game, **options):
    """Games at decisions, at chance and at their ends."""
    options = {"max_rounds": 30} | options
    deciding = [played(game, moves, moves, **options) for moves in (0, 1, 7, 40, 90, 3000)]
    return [*deciding, *list(waiting_games(game, 40, **options))[::8]]


def same(first, second):
    return np.array_equal(first.state_bytes(), second.state_bytes())


def test_positions_show_what_their_games_do(game):
    games = mixed(game)
    positions = Positions.of(games)
    assert positions.seat.tolist() == [OVER if one.over else one.seat for one in games]
    assert {OVER, CHANCE} < set(positions.seat)
    assert positions.rewards.tolist() == [one.rewards for one in games]
    assert np.array_equal(positions.action_mask(), [one.action_mask() for one in games])
    assert positions.chances().sum(axis=1) == pytest.approx(1.0 * (positions.seat == CHANCE))
    seats = np.arange(len(games)) % 2
    assert np.array_equal(positions.observation(1), [one.observation(1) for one in games])
    assert np.array_equal(
        positions.observation(seats), [one.observation(seat) for one, seat in zip(games, seats, strict=True)]
    )
    assert np.array_equal(positions[:3].observation(), [one.observation() for one in games[:3]])
    assert positions.state.round_number.tolist() == [one.state.round_number for one in games]


@pytest.mark.parametrize("name", CHOICES)
@settings(max_examples=8, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_each_child_is_the_single_game_after_that_choice(name, data):
    options = {option: data.draw(st.sampled_from(values), option) for option, values in CHOICES[name].items()}
    games = mixed(name, **options | {"max_rounds": min(options["max_rounds"], 30)})
    positions, outcomes = Positions.of(games), layout_of(name).outcomes
    children, parents, choices = positions.children()
    assert np.bincount(parents, minlength=len(games)).tolist() == [
        len(one.legal_moves() or one.chances()) for one in games
    ]
    for child, parent, choice in zip(children.state_bytes(), parents, choices, strict=True):
        after = games[parent].clone(chance="manual")
        after.play(outcomes[choice] if after.seat == CHANCE else after.move_of(choice))
        assert np.array_equal(after.state_bytes(), child)
    assert same(positions[parents].step(choices), children)
    assert same(positions, Positions.of(games))


def test_threads_change_nothing_also_for_callers_on_many_threads(game):
    batch = make_batch(game, 700, seed=0, threads=2)
    batch.reset()

    def explore(threads):
        positions, generator = Positions.of(batch.positions(), threads), np.random.default_rng(0)
        for seed in range(12):
            positions = positions.step(pick(positions.action_mask(), generator)).sample(seed)
        children, parents, choices = positions.children()
        return children.threads, children.state_bytes(), parents, choices, positions.observation()

    with ThreadPoolExecutor(3) as callers:
        alone, *shared = callers.map(explore, [1, 2, 2])
    assert (alone[0], shared[0][0], batch.positions().threads) == (1, 2, 2)
    assert all(np.array_equal(*pair) for found in shared for pair in zip(alone[1:], found[1:], strict=True))


def test_sampling_follows_the_odds_and_the_seed_and_leaves_the_rest(game):
    positions = Positions.of(mixed(game))
    after, settled = positions.sample(1), positions.seat != CHANCE
    assert (CHANCE in after.seat, same(after, positions.sample(1)), same(after[settled], positions[settled])) == (
        False,
        True,
        True,
    )
    many = Positions.of(new_game("okavango", chance="manual"))[[0] * 8000]
    assert chisquare(np.bincount(many.sample(0).state.hand[:, 0]), 8000 * many.chances()[0]).pvalue > 0.001
    assert not same(many.sample(0), many.sample(1))


def test_rows_that_are_over_stay_whatever_they_are_given(game):
    over = Positions.of([played(game, 3000, max_rounds=2)] * 3)
    assert (same(over.step([-1, 0, 10**9]), over), len(over.children()[0])) == (True, 0)


def test_indexing_is_numpys_and_copies(game):
    positions = Positions.of(mixed(game))
    rows = positions.state_bytes()
    for indices in ([2, 2, 0], slice(1, None, 2), positions.seat >= 0, np.array([-1], np.int8), [], range(2)):
        assert np.array_equal(positions[indices].state_bytes(), rows[indices])
    part, twins = positions[:2], [copy.copy(positions), copy.deepcopy(positions), pickle.loads(pickle.dumps(positions))]
    part[0] = positions[4]
    positions[[0, 1]] = positions[3]
    assert np.array_equal(part.state_bytes(), rows[[4, 1]])
    assert np.array_equal(positions.state_bytes()[:3], rows[[3, 3, 2]])
    assert all(np.array_equal(twin.sample(0)[:3].state_bytes(), rows[:3]) for twin in twins)
    assert (len(list(positions)), len(positions[[]].step([])), len(Positions.of([positions, part]))) == (
        len(rows),
        0,
        len(rows) + 2,
    )


def assign(positions, indices, others):
    positions[indices] = others


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p: p.step([0, 0]), "row 1: outcome 0 cannot happen; possible outcomes: .6, 7"),
        (lambda p: p.step([52, 6]), "row 0: action 52 is not legal for seat 0"),
        (lambda p: p.step([-1, 6]), "row 0: action -1"),
        (lambda p: p.step([0, 2**16 + 6]), "row 1"),
        (lambda p: p.step(np.array([0, 2**64 - 1], np.uint64)), "row 1"),
        (lambda p: p.step([0]), "integers of shape"),
        (lambda p: p.step([0.0, 6.0]), "integers of shape"),
        (lambda p: p.observation(3), "seat must be a whole number from 0 to 2"),
        (lambda p: p.observation([0, -1]), "row 1: a seat is from 0 to 2"),
        (lambda p: p.sample(-1), "seed"),
        (lambda p: p[2], "there is no row 2"),
        (lambda p: p[0, 1], "rows are named"),
        (lambda p: p[[True]], "rows are named"),
        (lambda p: p.game(2), "the row"),
        (lambda p: assign(p, [0, 5], p), "there is no row 5"),
        (lambda p: assign(p, [0], p), "2 positions for 1 rows"),
        (lambda p: assign(p, 1, new_game("zoo", players=4)), "row 1 cannot take a position with players 4, not 3"),
        (lambda p: assign(p, 1, p.state_bytes()), "expected a game"),
        (lambda p: Positions.of([p, new_game("okavango")]), "row 2 differs from row 0: okavango, not zoo"),
        (lambda p: Positions.of([p, new_game("zoo", prices={"bear": 1000})]), "row 2 differs from row 0: prices"),
        (lambda p: Positions.of([]), "at least one"),
        (lambda p: Positions(p.ruleset, p.state_bytes()), "Positions.of"),
        (lambda p: setattr(p, "ruleset", new_game("okavango").ruleset), "fixed"),
        (lambda p: setattr(p, "threads", 0), "threads"),
    ],
)
def test_a_mistake_names_its_row_and_changes_nothing(call, message):
    games = new_game("zoo"), by_car()
    positions = Positions.of(games)
    with pytest.raises(InputError, match=message):
        call(positions)
    assert same(positions, Positions.of(games))


def test_a_rows_game_records_only_what_was_played_in_it(game, tmp_path):
    source, generator, refused = played(game, 60), np.random.default_rng(0), 0
    for _ in range(25):
        source.play(generator.choice(source.legal_moves()))
        one, moves = Positions.of(source).game(0, seed=1), []
        assert (one.legal_moves(), str(one)) == (source.legal_moves(), str(source))
        try:
            assert len(one.record()) == 1
        except InputError:
            refused += 1
        for _ in range(30):
            moves.append(generator.choice(one.legal_moves()))
            one.play(moves[-1])
        one.save(tmp_path / "game.jsonl")
        named = [line["move"] for line in one.record() if "move" in line]
        assert (one.record()[0]["format"], named) == (2, moves[-len(named) :])
        assert np.array_equal(load_game(tmp_path / "game.jsonl").observation(), one.observation())
    assert 0 < refused < 25


def test_more_children_than_memory_holds_are_refused(monkeypatch):
    positions = Positions.of(new_game("zoo"))[np.zeros(4000, np.int64)]
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(InputError, match=r"have 208,000 children, .* in parts"):
        positions.children()
    assert len(positions[:3000].children()[0]) == 156_000
