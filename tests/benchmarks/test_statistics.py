import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import binomtest

from zoogym.agents.arena import lineups_of
from zoogym.agents.judging.estimates import share_interval, wilson
from zoogym.benchmarks.calibration import STRENGTHS, interval_coverage, simulated_outcomes
from zoogym.benchmarks.statistics.outcomes import gather
from zoogym.benchmarks.statistics.ratings import ELO, find_cycles, fit_ratings
from zoogym.benchmarks.statistics.schedule import tournament_matchups
from zoogym.envs.core.header import seat_shares


def test_wilsons_interval_is_scipys():
    assert wilson(7 / 40, 40)[1:] == pytest.approx(tuple(binomtest(7, 40).proportion_ci(method="wilson")))


def test_shared_wins_and_draws_count_in_fractions():
    assert seat_shares(np.array([0b001, 0b101, 0]), 3).tolist() == [[1, 0, 0], [0.5, 0, 0.5], [1 / 3] * 3]


@pytest.mark.parametrize("deals", [1, 3, 50])
@pytest.mark.parametrize("won", [0, 1, 2])
def test_an_interval_keeps_its_width_where_every_deal_is_alike(won, deals):
    share, low, high = share_interval(np.full(deals, won), 2)
    assert 0 <= low <= share == won / 2 <= high <= 1
    assert high - low > min(1.5 / deals, 0.5)


def test_intervals_are_over_deals():
    independent = share_interval(np.array([0, 1, 2]), 2, np.array([100, 200, 100]))
    duplicated = share_interval(np.array([0, 2]), 2, np.array([200, 200]))
    assert independent == pytest.approx(wilson(0.5, 800), abs=1e-3)
    assert duplicated == pytest.approx(wilson(0.5, 400), abs=1e-3)


def test_intervals_of_small_matches_cover_the_truth():
    found = interval_coverage(
        "zoo", ["expert(lure=0, pace=0, envy=0)", "greedy", "greedy"], games=30, matches=300, offers_per_turn=0
    )
    assert found["coverage"] >= 0.92
    assert found["width_to_wilson"] <= 1.2


@pytest.mark.parametrize("players", [2, 4])
def test_ratings_recover_known_strengths(players):
    """Many tournaments' errors against a few's intervals: bootstrapping each of them would take minutes."""
    truth, generator = STRENGTHS, np.random.default_rng(0)

    def fitted(resamples):
        return fit_ratings(simulated_outcomes(truth, players, 1200 // players, generator), 0, resamples=resamples)[1:]

    value, low, high = np.mean([fitted(400) for _ in range(4)], axis=0).T
    errors = truth[1:] - np.array([fitted(1) for _ in range(400)])[..., 0]
    assert 0.93 <= np.mean((low - value <= errors) & (errors <= high - value)) <= 0.97
    found = fit_ratings(simulated_outcomes(truth, players, 60_000, generator), 0, resamples=20)
    assert [rating.value for rating in found] == pytest.approx(truth, abs=8)


def test_ratings_ignore_the_order_of_games():
    winners = np.random.default_rng(0).choice([1, 2, 3], (300, 2))
    tables = tournament_matchups(3, 2)
    shuffled = winners.reshape(100, 3, 2)[np.random.default_rng(1).permutation(100)]
    first, second = (fit_ratings(gather(tables, 3, order.ravel()), 0, resamples=20) for order in (winners, shuffled))
    assert first == second


def test_an_agent_that_never_wins_has_a_finite_rating_and_a_wide_interval():
    anchor, loser = fit_ratings(gather(tournament_matchups(2, 2), 2, np.tile([1, 2], 500)), 0)
    assert anchor == (0, 0, 0)
    assert -10_000 < loser.low < loser.value - 200 < loser.high < -600


def test_a_shared_win_is_half_a_win():
    assert fit_ratings(gather(tournament_matchups(2, 2), 2, np.tile([1, 3], 5000)), 1, resamples=5)[
        0
    ].value == pytest.approx(191, abs=1)


@pytest.mark.parametrize(("agents", "players"), [(2, 2), (5, 2), (2, 3), (4, 3), (3, 6), (7, 4), (20, 6)])
def test_a_schedule_gives_every_agent_every_seat_equally_often(agents, players):
    tables = tournament_matchups(agents, players)
    lineups = lineups_of(tables, np.arange(len(tables) * players))
    assert len({count for seat in lineups.T for count in np.bincount(seat, minlength=agents)}) == 1
    assert all(len(set(table)) == min(agents, players) for table in tables.tolist())


def test_cycles_are_found_only_where_they_are():
    ladder = np.triu(np.ones((5, 5), bool), 1)
    assert find_cycles(ladder) == []
    ladder[3, 1], ladder[1, 3] = True, False
    assert find_cycles(ladder) == [[1, 2, 3]]


@pytest.mark.parametrize("players", [2, 4])
def test_ratings_are_those_of_the_greatest_likelihood(players):
    outcomes = simulated_outcomes(np.linspace(-900, 900, 12), players, 300, np.random.default_rng(0))

    def loss(strengths):
        prior = 0.5 * (2 * np.logaddexp(strengths, 0) - strengths).sum()
        by_kind = players * np.log(outcomes.seated @ np.exp(strengths)) - outcomes.won @ strengths
        return outcomes.counts @ by_kind + prior

    best = minimize(loss, np.zeros(12), tol=1e-7).x
    found = [rating.value for rating in fit_ratings(outcomes, 3, resamples=1)]
    assert found == pytest.approx(ELO * (best - best[3]), abs=0.2)
