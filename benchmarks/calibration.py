"""Checks that intervals and ratings are honest: `python -m zoogym.benchmarks.calibration`."""

import itertools
from typing import Any

import numpy as np

from zoogym.agents.arena import lineups_of
from zoogym.agents.judging.estimates import wilson
from zoogym.benchmarks.contests.deals import adjusted_estimates
from zoogym.benchmarks.contests.running import match
from zoogym.benchmarks.statistics.outcomes import Outcomes, gather
from zoogym.benchmarks.statistics.ratings import ELO, fit_ratings
from zoogym.benchmarks.statistics.schedule import tournament_matchups
from zoogym.benchmarks.statistics.sequential import BETTER, EQUAL, OPEN, WORSE, decide
from zoogym.runtime.arrays import Array

STRENGTHS = np.array([0, 100, -200, 350, 30])
PAIRINGS = {
    "okavango": ["expert(road=0, rival=0)", "greedy"],
    "zoo": ["expert(lure=0, pace=0, envy=0)", "greedy", "greedy"],
}


def interval_coverage(game: str, agents: list[str], games: int, matches: int, **options: Any) -> dict[str, float]:
    """For the first agent. Deals are independent, so the small matches are slices of one long one."""
    truth, sample = (match(game, agents, games * matches, seed=seed, **options) for seed in (1, 2))
    share, covered, widths = truth.outcomes.win_shares()[0], [], []
    for winners in sample.rows["winners"].reshape(matches, games):
        found = gather(sample.plan.matchups, len(agents), winners).win_shares()[0]
        plain = wilson(found.value, games)
        covered.append(found.low <= share.value <= found.high)
        widths.append((found.high - found.low, plain.high - plain.low))
    unpaired = wilson(share.value, games * matches)
    return {
        "true_share": share.value,
        "coverage": float(np.mean(covered)),
        "width_to_wilson": float(np.divide(*np.mean(widths, axis=0))),
        "long_match_width_to_wilson": (share.high - share.low) / (unpaired.high - unpaired.low),
    }


def adjusted_coverage(game: str, agents: list[str], games: int, matches: int, true_games: int = 60_000) -> float:
    """How often the interval with the luck taken out holds the first agent's plain share of many other games."""
    truth = match(game, agents, true_games, seed=1).outcomes.win_shares()[0].value
    sample = match(game, agents, games * matches, seed=3, adjust_luck=True)
    found = [adjusted_estimates(sample.plan, rows)[0] for rows in sample.rows.reshape(matches, games)]
    return float(np.mean([estimate.low <= truth <= estimate.high for estimate in found]))


def simulated_outcomes(ratings: Array, players: int, deals: int, generator: np.random.Generator) -> Outcomes:
    """A tournament between players who win exactly by Luce's model."""
    matchups = tournament_matchups(len(ratings), players)
    strengths = ratings[lineups_of(matchups, np.arange(deals * players))] / ELO
    return gather(matchups, len(ratings), 1 << (strengths + generator.gumbel(size=strengths.shape)).argmax(axis=1))


def rating_coverage(players: int, tournaments: int, resamples: int) -> float:
    """How often an interval holds the true rating, in tournaments of 1,200 games."""
    generator, covered = np.random.default_rng(0), []
    for seed in range(tournaments):
        found = fit_ratings(simulated_outcomes(STRENGTHS, players, 1200 // players, generator), 0, seed, resamples)
        covered += [rating.low <= truth <= rating.high for rating, truth in zip(found[1:], STRENGTHS[1:], strict=True)]
    return float(np.mean(covered))


def simulated_decisions(players: int, share: float, margin: float, trials: int) -> list[tuple[str, int]]:
    """What `decide` says of an agent that wins each game with that chance, and after how many games."""
    generator, found = np.random.default_rng(0), []
    for _ in range(trials):
        shares, decision = np.empty(0), OPEN
        while decision == OPEN:
            shares = np.append(shares, generator.binomial(players, share, len(shares) + 256) / players)
            decision, deals = decide(shares, 1 / players, margin)
        found.append((decision, deals * players))
    return found


def decision_errors(players: int, lead: float, margin: float, trials: int) -> dict[str, float]:
    """`lead` is the true share less the fair one: 0, or at least the margin either way."""
    decisions, games = zip(*simulated_decisions(players, 1 / players + lead, margin, trials), strict=True)
    right = BETTER if lead > 0 else WORSE if lead < 0 else EQUAL
    return {"wrong": 1 - decisions.count(right) / trials, "median_games": float(np.median(games))}


if __name__ == "__main__":
    for name, pairing in PAIRINGS.items():
        print(name, pairing, interval_coverage(name, pairing, games=60, matches=1000))
        print(name, "with the luck taken out:", adjusted_coverage(name, pairing, games=24, matches=200))
    for seats in (2, 4):
        print(f"ratings with {seats} seats:", rating_coverage(seats, tournaments=300, resamples=200))
    for seats, lead in itertools.product((2, 3, 6), (-0.02, 0, 0.02, 0.05, 0.1)):
        print(f"decide=0.02 with {seats} seats and a lead of {lead}:", decision_errors(seats, lead, 0.02, trials=2000))
