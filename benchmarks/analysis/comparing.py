"""Two agents in the same seats and deals: which wins more, and what happens more and less often.

Each deal is played once by copies of the second agent, which is the *baseline*. It is then played once for each seat,
with the first agent in that seat. All these games have the same luck and the same noise, so they part only where the
first agent moves otherwise. Deals are independent, and every interval is over them.
"""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from zoogym.agents.arena import Fixtures
from zoogym.agents.judging.estimates import share_interval
from zoogym.agents.profile import CountedEvent, profile_of
from zoogym.benchmarks.analysis.comparison import Comparison
from zoogym.benchmarks.analysis.frames import events
from zoogym.benchmarks.analysis.shadowing import Changes, ShadowedJob, StrictJob, run_shadowed
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.running import make_plan
from zoogym.benchmarks.contests.workers import start_workers
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

FALSE_ALARMS = 0.05  # the chance that any event's interval misses
ROUNDS = "rounds"


class PairedPlan(Plan):
    def fixtures(self, games: Array) -> Fixtures:
        """The games of a deal share the agents' noise too."""
        fixtures = super().fixtures(games)
        return fixtures._replace(numbers=fixtures.deals)


class Totals(NamedTuple):
    """Of some deals. Arrays are [deal, column]: the win share, the rounds and each counted event, over all seats."""

    first: Array
    baseline: Array
    changes: Changes


def _counted_events(plan: Plan) -> Mapping[str, CountedEvent]:
    parts = profile_of(plan.ruleset.spec).strategies
    return parts.counted_events if parts else {}


def _figures(job: StrictJob) -> Array:
    """[game, seat, column of `Totals`]"""
    counted = _counted_events(job.plan).values()
    shares = job.arena.shares
    figures = np.zeros((*shares.shape, 2 + len(counted)))
    figures[:, :, 0] = shares
    figures[:, :, 1] = job.arena.headers["round_number"][:, None]
    if not counted:
        return figures
    frame = events(map(job.arena.game, range(len(shares))), {kind.event for kind in counted})
    for column, kind in enumerate(counted, 2):
        rows = frame[frame.event == kind.event]
        for name, word in kind.where.items():
            rows = rows[rows[name] == word]
        if kind.by != "seat":
            rows = rows[rows[kind.by] != rows.seat]
        np.add.at(figures[:, :, column], (rows.game.to_numpy(), rows[kind.by].to_numpy(np.int64)), 1)
    return figures


def _play_deals(plan: Plan, chunks: range) -> list[Totals]:
    games = plan.games_of(chunks)
    players = plan.players
    job = ShadowedJob(plan, games)
    own = _figures(job.play())[np.arange(len(games)), games % players]
    all_second = dataclasses.replace(plan, matchups=np.ones_like(plan.matchups))
    baseline = _figures(StrictJob(all_second, games[::players]).play())
    return [Totals(own.reshape(baseline.shape).sum(axis=1), baseline.sum(axis=1), job.changes)]


def joint_margins(differences: Array, unit: float) -> Array:
    """[column]: from [deal, column], the half-widths of intervals for the means that hold together at 95%.

    They are Student's, with Bonferroni's correction. `unit` is what one event adds to a deal's figure. Two deals that
    differ by that much, one each way, are added to the variance, so an event that was never seen still has a width.
    """
    from scipy.special import stdtrit

    deals, columns = differences.shape
    if deals < 2:
        return np.full(columns, math.inf)
    squares = ((differences - differences.mean(axis=0)) ** 2).sum(axis=0) + 2 * unit**2
    return stdtrit(deals - 1, 1 - FALSE_ALARMS / 2 / columns) * np.sqrt(squares / (deals - 1) / deals)


def _event_frame(plan: Plan, first: Array, baseline: Array) -> pd.DataFrame:
    """From [deal, event], for one seat of one game. The clearest difference comes first."""
    words = {ROUNDS: "rounds", **{name: kind.words for name, kind in _counted_events(plan).items()}}
    differences = (first - baseline).mean(axis=0)
    margins = joint_margins(first - baseline, 1 / plan.players)
    frame = pd.DataFrame(
        {
            "event": list(words),
            "meaning": list(words.values()),
            "per_game": first.mean(axis=0),
            "baseline": baseline.mean(axis=0),
            "difference": differences,
            "low": differences - margins,
            "high": differences + margins,
            "is_clear": np.abs(differences) > margins,
        }
    )
    return frame.iloc[np.argsort(-np.abs(differences) / margins, kind="stable")].reset_index(drop=True)


def compare(
    game: str,
    first: Any,
    second: Any,
    games: int = 1000,
    *,
    name: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    starts: Any = None,
    **options: Any,
) -> Comparison:
    """Measure what changes when one seat at a table of `second` agents is given to `first`.

    Both agents play the same seats and deals, with common random numbers. So the games differ only from the point at
    which the first agent chooses another move.

    Args:
        game: "okavango" or "zoo".
        first: The agent under study, as `load_agent` takes it. It is often a `Habit`.
        second: The baseline, which also plays all the other seats.
        games: How many games the first agent plays. It is rounded up, so that each deal is played in every seat.
        name: What the sentences and the picture call the first agent.
        seed: The seed of the deals.
        workers: How many processes play. The result is the same for any number.
        starts: Positions to start from, as for `match`.
        **options: The game's options, such as `players=4`.

    Returns:
        A `Comparison`: the difference in win share, how often the two agents choose differently, and the events that
        become more or less common.

    Example:
        >>> from zoogym.agents import Habit
        >>> from zoogym.benchmarks.analysis import compare
        >>> result = compare("zoo", Habit("expert", {("car", "plane"): "roll"}), "expert", games=90)
        >>> result.interval[1] < 0 < result.changed
        True
    """
    if not isinstance(name, str | None):
        raise InputError(f"name must be text, not {show(name)}")
    players = Ruleset(game, options).players
    match = make_plan("match", game, [first, *[second] * (players - 1)], games, seed, None, options, starts)
    plan = PairedPlan(**{field.name: getattr(match, field.name) for field in dataclasses.fields(match)})
    plan.parts_twins = False
    with start_workers(workers, None) as started:
        jobs: list[Totals] = run_shadowed(plan, started, _play_deals)
    own = np.concatenate([totals.first for totals in jobs]) / players
    baseline = np.concatenate([totals.baseline for totals in jobs]) / players
    changes = Changes.joined(totals.changes for totals in jobs)

    # The seats of a baseline game share one win, so all that varies from deal to deal is the first agent's share.
    share = share_interval(own[:, 0] * players, players)
    return Comparison(
        title=plan.ruleset.spec.title,
        players=players,
        name=name or plan.entrants[0].name,
        baseline=plan.entrants[1].name,
        games=len(own) * players,
        win_share=share.value,
        difference=float((own - baseline)[:, 0].mean()),
        interval=(share.low - 1 / players, share.high - 1 / players),
        decisions=changes.decisions,
        changed=changes.changed_share,
        unmet=dict(changes.shortfalls),
        events=_event_frame(plan, own[:, 1:], baseline[:, 1:]),
        examples=list(changes.examples.values()),
    )
