"""The planning layouts of today: their integer network, their cache, and what they make of offers and lots."""

import hashlib
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from tests.agents.test_champion import ends_of_turn, trace
from tests.envs.zoo.test_answers import forgotten
from tests.support import played, python
from zoogym.agents import PlanningPolicy, load_agent, save_policy
from zoogym.agents.frozen.policies import Float32PlanningPolicy
from zoogym.agents.search.planning.policy import planning_parts
from zoogym.agents.zoo.features import offer
from zoogym.agents.zoo.habit import Habit
from zoogym.agents.zoo.measures import reputations
from zoogym.agents.zoo.planning.offers import REFUSAL_COSTS
from zoogym.envs import InputError, Positions, new_game
from zoogym.envs.core.spec import spec_of
from zoogym.envs.okavango.state import INSERT
from zoogym.envs.positions import positions_of
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.runtime.arrays import Doubles
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics import portable_math


def random_layers(kind, game, *widths):
    generator, shape = np.random.default_rng(0), kind.architecture_for(spec_of(game))

    def layers(*sizes):
        return [
            (
                generator.normal(0, max(inputs, 100) ** -0.5 if depth else 0.1, (inputs, outputs)),
                generator.normal(0, 0.1, outputs),
            )
            for depth, (inputs, outputs) in enumerate(pairwise(sizes))
        ]

    *shared, last = layers(shape.inputs, *widths, shape.heads["value"])
    return {"shared": shared, "value": [last]} | {head: layers(inputs, 8, 1) for head, inputs in shape.apart.items()}


def in_todays_layout(older, **settings):
    return PlanningPolicy(older.spec, older.planning_layers(), "relu", **settings)


def quiet(positions):
    """In ZOO. Elsewhere a small error can turn a seat's choice, and with it the others' chances."""
    return positions[positions.state.phase <= phases.TRAVEL] if positions.ruleset.spec.name == "zoo" else positions


@pytest.mark.parametrize("widths", [[1], [40], [33, 7], [224, 56, 9], [561, 130, 20, 3]], ids=str)
def test_integers_give_the_chances_that_floats_do(game, widths):
    floats = Float32PlanningPolicy(spec_of(game), random_layers(Float32PlanningPolicy, game, *widths), "relu")
    positions = Positions.of([played(game, count, count, players=3) for count in range(20, 80, 3)])
    positions = quiet(positions)
    expected = floats.evaluate(positions)
    assert in_todays_layout(floats).evaluate(positions) == pytest.approx(expected, abs=0.002)


def test_they_do_for_the_champions_weights(game):
    champion = load_agent("champion", game)
    positions = Positions.of([played(game, count, count) for count in range(10, 130, 3)])
    errors = np.abs(in_todays_layout(champion).evaluate(positions) - champion.evaluate(positions))
    assert 0 < errors.mean() < 0.001


@kernel
def exps_and_logs(numbers: Doubles, exps: Doubles, logs: Doubles) -> None:
    for index in range(len(numbers)):
        exps[index] = portable_math.exp(numbers[index])
        logs[index] = portable_math.log(math.exp(numbers[index]))


def test_our_exp_and_log_have_eight_digits():
    numbers = np.concatenate([np.linspace(-690, 690, 5001), np.linspace(-1, 1, 5001)])
    exps, logs = np.empty((2, len(numbers)))
    exps_and_logs(numbers, exps, logs)
    assert exps == pytest.approx(np.exp(numbers), rel=1e-8, abs=0)
    assert logs == pytest.approx(numbers, abs=1e-8)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_turn_summed_in_parts_scores_as_the_position_that_it_leaves(players):
    policy = PlanningPolicy(spec_of("okavango"), random_layers(PlanningPolicy, "okavango", 32, 8), "relu")
    games, differences = trace("okavango", ["expert"] * players, 2), []
    for row in np.flatnonzero(games.states.phase == INSERT)[::3][:14]:
        start = positions_of(games.ruleset, games.rows[row : row + 1])
        if (start.children()[0].state.phase != 0).all():  # no rival has a choice of squares to put a pawn back on
            best = policy.evaluate(ends_of_turn(start)[0])[:, start.seat[0]].max()
            differences.append(best - policy.evaluate(start)[0, start.seat[0]])
    assert len(differences) > 5
    assert np.abs(differences).max() < 1e-7


def test_its_layers_are_replaced_whole_and_survive_files_and_pickles(game, tmp_path):
    policy = PlanningPolicy(spec_of(game), random_layers(PlanningPolicy, game, 8), "relu", effort="quick")
    positions = Positions.of(played(game, 30))
    before = policy.evaluate(positions)
    with pytest.raises(ValueError, match="read-only"):
        policy.layers["shared"][0][0][:] = 0
    policy.layers = random_layers(PlanningPolicy, game, 9)
    save_policy(policy, tmp_path)
    for twin in (load_agent(tmp_path, game), pickle.loads(pickle.dumps(policy))):
        assert (twin.effort, twin.fingerprint) == ("quick", policy.fingerprint)
        assert twin.evaluate(positions).tolist() == policy.evaluate(positions).tolist() != before.tolist()


def test_what_it_cannot_play_is_refused(game):
    with pytest.raises(InputError, match="at least two layers"):
        PlanningPolicy(spec_of(game), random_layers(PlanningPolicy, game), "relu")
    with pytest.raises(InputError, match="effort must be"):
        load_agent("champion", game).effort = "hasty"


@pytest.mark.parametrize("effort", ["thorough", "quick", "hasty"])
def test_it_plays_lawfully_under_any_house_rules(game, effort):
    policy, generator = in_todays_layout(load_agent("champion", game), effort=effort), np.random.default_rng(1)
    for _ in range(10):
        options = planning_parts(spec_of(game)).training.house_rules(generator) | {"max_rounds": 12}
        agents = [policy, *["random", policy] * 3][: options["players"]]
        assert (trace(game, agents, 1, **options).states.seat[-1:] == -2).all()


def test_a_deeper_hasty_search_rates_its_lines_as_it_does_for_advice():
    policy = load_agent("sparring(depth=2)", "zoo")
    game = new_game("zoo", seed=3, offers_per_turn=0)
    compared = 0
    while game.round < 6:
        if game.state.phase <= phases.TRAVEL:
            own, advised = policy.own_line(game), policy.best_lines(game, 64)
            (same,) = (line for line in advised if line.actions[0] == own.actions[0])
            assert same.score >= advised[0].score - 0.1
            compared += 1
        game.play_action(policy.own_line(game).actions[0])
    assert compared > 10


def test_the_cache_changes_no_move_or_chance_on_any_threads():
    champion = load_agent("champion", "okavango")
    games = trace("okavango", ["expert", "expert"], 1)
    positions = positions_of(games.ruleset, games.rows[(games.states.seat >= 0) & ~games.forced][10:16])
    layers = champion.planning_layers()

    def new_policy(**settings):
        return PlanningPolicy(champion.spec, layers, "relu", depth=2, **settings)

    def answers(policy, rows):
        return list(zip(policy.act(rows).tolist(), policy.evaluate(rows).tolist(), strict=True))

    def uncached_answers(**settings):
        """Each from a policy whose cache is still empty."""
        return [
            (new_policy(**settings).act(one).item(), new_policy(**settings).evaluate(one)[0].tolist())
            for one in (positions[row : row + 1] for row in range(len(positions)))
        ]

    shared = new_policy()  # its first use is in the threads
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(answers, [shared] * 3, [positions] * 3)) == [uncached_answers()] * 3
    shared.confidence = 0.5
    assert answers(shared, positions) == uncached_answers(confidence=0.5)
    shared.effort = "hasty"
    assert answers(shared, positions) == uncached_answers(confidence=0.5, effort="hasty")


def believing(odds):
    """`champion`'s values, with an answer network that goes by the partner's reputation alone."""
    policy = in_todays_layout(load_agent("champion", "zoo"))
    table = np.zeros((offer.ANSWER_INPUTS, 1))
    for reputation, chance in odds.items():
        table[offer.REPUTATION + reputation] = 10 + math.log(chance / (1 - chance))
    policy.layers = policy.layers | {"answer": [(table, np.zeros(1)), (np.ones((1, 1)), np.array([-10.0]))]}
    return policy


def answers_in(games):
    """[game, partner]: how many offers it refused."""
    rows = np.flatnonzero(games.codes == moves.REJECT)
    counts = np.zeros((len(games.ends), 3), int)
    np.add.at(counts, (np.searchsorted(games.ends, rows), games.states.seat[rows]), 1)
    return counts


def test_it_leaves_a_partner_who_refuses_all_alone_whatever_it_believes():
    hopeful = believing(dict.fromkeys(range(reputations.REPUTATIONS), 0.99))
    games = trace("zoo", [hopeful, "expert(margin=100)", "expert(margin=100)"], 6)
    assert answers_in(games).max() == len(REFUSAL_COSTS)


def test_it_goes_by_what_each_partner_has_taken():
    policy = believing({reputations.UNKNOWN: 0.5, reputations.CARELESS: 0.9, reputations.RECKLESS: 0.9})
    careless = Habit("greedy", {"reject": "accept"})
    games = trace("zoo", [policy, careless, "expert(margin=100)"], 6)
    asked = games.states.seat[games.states.phase == phases.ANSWER]
    assert (asked == 1).sum() > 2 * (asked == 2).sum() > 0
    assert answers_in(games)[:, 2].max() == 3


def test_outside_an_offer_a_judge_goes_by_the_position_alone():
    policy = PlanningPolicy(spec_of("zoo"), random_layers(PlanningPolicy, "zoo", 16), "relu")
    position = quiet(Positions.of([played("zoo", count) for count in range(300, 320)]))
    assert position.state.memory["taken"].any()
    assert policy.evaluate(position).tolist() == policy.evaluate(forgotten(position)).tolist()


@pytest.mark.parametrize(("kind", "wins"), [(PlanningPolicy, True), (Float32PlanningPolicy, False)])
def test_it_sees_a_win_that_takes_two_lots(kind, wins):
    """With a network that knows nothing, and a lot between the two that it does not need."""
    layers = {
        part: [(0 * weight, 0 * bias) for weight, bias in stack]
        for part, stack in random_layers(kind, "zoo", 1).items()
    }
    policy, (first, between, last) = kind(spec_of("zoo"), layers, "relu"), ("bear", "moose", "tiger")
    seats = [
        {"animals": [name for name in SPECIES_NAMES if name not in (first, last)], "cash": 40_000},
        {},
        {"animals": [first, between, last] * 2, "route": "asia cw", "square": 26},
    ]
    position = {"round": 10, "turn": 2, "seats": seats}
    game = new_game("zoo", position=position, offers_per_turn=0, chance="manual")
    game.play("dice 6")
    while {"bid", "keep"} & set(game.legal_moves()):
        game.play(policy.choose(game))
    assert (game.winners == [0]) == wins


def sparring_digest(game):
    """Of its moves and of every bit of its chances, at each effort."""
    digest, policy = hashlib.sha256(), load_agent("sparring", game)
    for policy.effort in ("hasty", "thorough"):
        games = trace(game, [policy] * 3, 2)
        digest.update(games.codes.tobytes() + policy.evaluate(positions_of(games.ruleset, games.rows[::9])).tobytes())
    return digest.hexdigest()[:12]


SPARRING_DIGESTS = {"okavango": "4941b8673954", "zoo": "c3ee191f578f"}


def test_sparring_plays_and_judges_as_it_always_has(game):
    assert sparring_digest(game) == SPARRING_DIGESTS[game]


@pytest.mark.slow
def test_it_does_on_a_processor_without_avx2_or_fused_products(game, monkeypatch):
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA")
    code = f"from tests.agents.test_planning import sparring_digest; print(sparring_digest('{game}'))"
    assert python(code).stdout.split() == [SPARRING_DIGESTS[game]]
