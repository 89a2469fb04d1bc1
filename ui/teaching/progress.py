"""How one person's play goes, over their games.

The trend is in the share of mistakes. The win chance lost would not do: a game that is all but decided leaves little to
lose, so that figure moves with the opponents' strength.
"""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.costs import CostlyMove
from zoogym.agents.judging.estimates import Estimate, mean_interval
from zoogym.agents.profile import profile_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.core.text import counted
from zoogym.envs.records.history import History
from zoogym.ui.teaching.drills import Drill

MOST_DRILLS = 20
DECIDED = 0.02  # a game is open while the best move's win chance is further than this from 0 and 1
MISTAKE = 0.96  # a mistake leaves less than this part of the odds of winning: in an even game it costs a point
LEAST_STRETCH = 15  # decisions in open games
LEAST_CHANGE = 0.2  # of the share of mistakes. Other opponents bring other positions, which can shift it a little


def is_open(move: CostlyMove) -> bool:
    return DECIDED < move.better_chance < 1 - DECIDED


def is_mistake(move: CostlyMove) -> bool:
    """In an open game."""
    best_odds = move.better_chance / (1 - move.better_chance)
    return move.cost > (move.margin or 0) and move.played_chance < MISTAKE * best_odds * (1 - move.played_chance)


@dataclass
class JudgedGame:
    """One person's part in a game."""

    person: str
    path: Path
    played_at: time.struct_time
    history: History
    moves: list[CostlyMove]  # each decision of theirs that was weighed

    def __post_init__(self) -> None:
        self.loss = max(sum(move.cost for move in self.moves), 0.0)
        open_moves = list(filter(is_open, self.moves))
        self.open_decisions = len(open_moves)
        self.mistakes = sum(map(is_mistake, open_moves))


class Stretch(NamedTuple):
    """Games in a row that together have enough decisions for a share. Most games are a stretch by themselves."""

    middle: float  # as the number of a game, from 0
    decisions: int  # in open games
    share: float  # of mistakes


class Trend(NamedTuple):
    """A straight line through the share of mistakes."""

    per_game: Estimate
    first: float  # the share in the first stretch
    last: float
    direction: int  # -1 or 1 if the share has clearly fallen or risen, and else 0


@dataclass
class PersonProgress:
    """Of one person, in one of the games."""

    person: str
    games: list[JudgedGame]  # the earliest first

    @property
    def spec(self) -> GameSpec:
        return self.games[0].history.ruleset.spec

    @property
    def heading(self) -> str:
        return f"{self.person}, in {self.spec.title}"

    @property
    def decisions(self) -> int:
        return sum(len(game.moves) for game in self.games)

    @property
    def open_decisions(self) -> int:
        return sum(game.open_decisions for game in self.games)

    @property
    def mistakes(self) -> int:
        return sum(game.mistakes for game in self.games)

    @property
    def mean_loss(self) -> Estimate:
        """Its interval is over the games, as the decisions of one game are not independent."""
        sums, counts = np.array([(game.loss, len(game.moves)) for game in self.games]).T
        mean, low, high = mean_interval(sums, counts)
        return Estimate(mean, float(np.maximum(low, 0)), high)

    @property
    def stretches(self) -> list[Stretch]:
        """What is left over at the end joins the last one."""
        decisions, mistakes = np.array([(game.open_decisions, game.mistakes) for game in self.games]).T
        found = []
        first = 0
        for end in range(1, len(self.games) + 1):
            count = int(decisions[first:end].sum())
            rest = decisions[end:].sum()
            if count >= LEAST_STRETCH and (rest >= LEAST_STRETCH or end == len(self.games)):
                middle = float(np.average(range(first, end), weights=decisions[first:end]))
                found.append(Stretch(middle, count, float(mistakes[first:end].sum() / count)))
                first = end
        return found

    @property
    def trend(self) -> Trend | None:
        """By least squares, in which all decisions weigh alike. It needs three stretches."""
        from scipy.special import stdtrit

        stretches = self.stretches
        if len(stretches) < 3:
            return None
        middles, decisions, shares = np.array(stretches).T
        line, covariance = np.polyfit(middles, shares, 1, w=np.sqrt(decisions), cov="unscaled")
        mean = self.mistakes / self.open_decisions
        scatter = decisions @ (shares - np.polyval(line, middles)) ** 2 / (len(stretches) - 2)
        variance = max(scatter, mean * (1 - mean))  # a few games may lie on a line by chance
        margin = float(stdtrit(len(stretches) - 2, 0.975)) * math.sqrt(variance * covariance[0, 0])
        slope = float(line[0])
        sure_change = (abs(slope) - margin) * (middles[-1] - middles[0])
        direction = int(np.sign(slope)) if sure_change > LEAST_CHANGE * mean else 0
        first, last = np.polyval(line, middles[[0, -1]]).clip(0, 1).tolist()
        return Trend(Estimate(slope, slope - margin, slope + margin), first, last, direction)

    @property
    def drills(self) -> list[Drill]:
        """The costliest first. The last step of an offer makes no drill, as its terms are all but set."""
        found = [
            Drill(game.path, game.played_at, game.history, move)
            for game in self.games
            for move in game.moves
            if move.is_clear
            if not profile_of(game.history.ruleset.spec).is_offering(game.history.trace.state(move.position))
        ]
        return sorted(found, key=lambda drill: -drill.move.cost)[:MOST_DRILLS]

    def summary(self) -> list[str]:
        mean, low, high = (100 * figure for figure in self.mean_loss)
        interval = "" if math.isnan(high) else f" (95% interval {low:.2f} to {high:.2f})"
        games = counted(len(self.games), "game")
        weighed = counted(self.decisions, "decision")
        lost = f"{mean:.2f} points{interval} of win chance lost per decision, over {weighed} in {games}"
        if not self.open_decisions:
            return [lost]
        share = f"{self.mistakes / self.open_decisions:.0%}"
        decisions = counted(self.open_decisions, "decision")
        return [lost, f"mistakes: {share} of the {decisions} made while the game was open", self._trend_words()]

    def _trend_words(self) -> str:
        trend = self.trend
        if trend is None:
            return "a trend needs three whole games"
        if not trend.direction:
            return "no clear trend"
        way = "falling" if trend.direction < 0 else "rising"
        return f"the share of mistakes is {way}: from about {trend.first:.0%} to {trend.last:.0%}"
