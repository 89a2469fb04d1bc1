"""What each move is worth, by any judge. In goes a game at a decision, and out come its lines, the best first.

A judge that scores positions is asked for the one after each move, a planning policy ranks whole turns and offers by
its search, and any other judge plays rollouts.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.base import BaseAgent, require_decision
from zoogym.agents.judging.chances import among_racers, for_next_place, with_known_results
from zoogym.agents.judging.wins import sure_wins
from zoogym.agents.loading.load import as_search, built_in_names, load_agent
from zoogym.agents.profile import profile_of
from zoogym.agents.search.agent import SearchAgent
from zoogym.agents.search.planning.planner import MAX_LINES, Line
from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.envs.core.header import CHANCE, legal_actions
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, printable

CHAMPION = "champion"  # the usual opponent. It also weighs a contest's luck, whose results must stay as they are
USUAL_JUDGE = "champion-2"
HINTED_OFFERS = 2
LEAST_OFFER_GAIN = 0.0005  # in win chance
NEXT_PLACE = "once a seat has finished, a win chance is that of the best place still open"


class Advice(NamedTuple):
    """What a line is worth to the seat that decides."""

    move: str
    win_chance: float
    low: float  # the 95% interval of the rollouts; NaN where nothing was sampled
    high: float
    rollouts: int
    line: tuple[str, ...]  # the move, and the seat's further moves as the judge would make them
    odds_taken: float = math.nan  # of an offer
    chance_if_taken: float = math.nan

    @property
    def is_offer(self) -> bool:
        return not math.isnan(self.odds_taken)

    @property
    def is_sure(self) -> bool:
        return self.win_chance == 1 and math.isnan(self.low)

    def figures(self, best: "Advice") -> str:
        if self.is_sure:
            return "a sure win"
        loss = 100 * (best.win_chance - self.win_chance)
        low, high = f"{self.low:.1%}", f"{self.high:.1%}"
        notes = []
        if loss >= 0.005:
            notes.append(f"{loss:.2f} less" if loss < 1 else f"{loss:.1f} less")
        if low != high:
            notes.append(f"95% interval {low} to {high}, {self.rollouts:,} rollouts")
        if self.is_offer:
            notes.append(f"{self.chance_if_taken:.1%} if it is taken, which has a chance of {self.odds_taken:.1%}")
        wins = f"wins {min(self.win_chance, 0.999):.1%}"
        return f"{wins} ({'; '.join(notes)})" if notes else wins


def _ranked(lines: list[Advice]) -> list[Advice]:
    """The best first, and of sure wins the shortest."""
    return sorted(lines, key=lambda advice: (-advice.win_chance, len(advice.line) if advice.is_sure else math.inf))


def _advice(game: Game, actions: list[int], chance: float) -> Advice:
    """Its line has the moves that the seat is asked for. The engine plays the forced ones."""
    position = game.clone(0, "manual")
    names = []
    for action in actions:
        if position.seat == game.seat and action in legal_actions(position.state):
            names.append(position.move_of(action))
            position.play_action(action)
    return Advice(names[0], chance, math.nan, math.nan, 0, tuple(names))


def after_line(game: Game, moves: Sequence[str]) -> Game:
    """A copy that has played these, and waits at any chance event."""
    after = game.clone(0, "manual")
    for move in moves:
        after.play(move)
    return after


def _actions_of(line: Line) -> list[int]:
    return line.actions[: line.length].tolist()


def _goes_on(game: Game, after: Game) -> bool:
    """Whether the seat that decided has another decision in the same turn."""
    return after.seat == game.seat and after.state.turn == game.state.turn and after.round == game.round


@functools.cache
def champion_of(spec: GameSpec, name: str = CHAMPION) -> PlanningPolicy:
    """For our own use; it is shared, so it must not be changed."""
    if name not in built_in_names(spec):
        raise InputError(f"{spec.name} has no champion")
    champion = load_agent(name, spec.name, 0)
    assert isinstance(champion, PlanningPolicy)
    return champion


class Adviser:
    """It asks `judge` what the position after each move is worth."""

    search: SearchAgent | None = None  # what plays its rollouts, if it has any

    def __init__(self, judge: BaseAgent, name: str) -> None:
        self.judge = judge
        self.spec = judge.spec
        self.name = printable(name)

    def assumes(self, ruleset: Ruleset, game: Game | None = None) -> str:
        """What its figures mean; with a game, those for that decision."""
        basis = self._basis(ruleset, game)
        return f"{basis}; {NEXT_PLACE}" if ruleset.by_place else basis

    def _basis(self, ruleset: Ruleset, game: Game | None) -> str:
        return f"win chances as {self.name} judges the positions"

    def win_chances(self, positions: Positions, rollouts: int | None = None) -> Array:
        """[row, seat]"""
        return self.judged_chances(positions)

    def judged_chances(self, positions: Positions) -> Array:
        """[row, seat], with no rollouts."""
        return among_racers(positions, self.judge.next_place_chances(positions))

    def moves(self, game: Game, rollouts: int = 1) -> list[Advice]:
        """One for each legal move, the best first."""
        require_decision(game, self.spec)
        return self._by_chances(game, legal_actions(game.state))

    def hints(self, game: Game, most: int) -> list[Advice]:
        """The best lines."""
        return self.moves(game)[:most]

    def chances_after(self, game: Game, actions: list[int]) -> Array:
        """[action]: the deciding seat's chance, with no rollouts."""
        rows = Positions.of(game)[np.zeros(len(actions), np.int64)]
        chances = among_racers(rows, self.judge.chances_after(rows, np.array(actions)))
        is_sure = sure_wins(game.ruleset, rows.state_bytes(), np.array(actions))
        return np.where(is_sure, 1, chances[:, game.seat])

    def weighed_actions(self, game: Game) -> list[int]:
        """The legal ones that open no trade."""
        return [action for action in legal_actions(game.state) if not profile_of(self.spec).opens_offer(action)]

    def best_action(self, game: Game) -> int | None:
        """The one that no other may be rated above, if the judge has more to go by than `chances_after`."""
        return None

    def best_play(self, game: Game, most: int) -> list[str]:
        """The judge's next moves for all seats, up to a chance event. It opens no trade."""
        after = game.clone(0, "manual")
        moves: list[str] = []
        while after.seat not in (None, CHANCE) and len(moves) < most:
            moves.append(after.move_of(self._next_action(after)))
            after.play(moves[-1])
        return moves

    def _next_action(self, game: Game) -> int:
        if (action := self.best_action(game)) is not None:
            return action
        actions = self.weighed_actions(game)
        return actions[self.chances_after(game, actions).argmax()]

    def _by_chances(self, game: Game, actions: list[int]) -> list[Advice]:
        found = []
        for action, chance in zip(actions, self.chances_after(game, actions).tolist(), strict=True):
            after = game.clone(0, "manual")
            after.play_action(action)
            rest = self._rest_of_turn(after) if _goes_on(game, after) else []
            found.append(_advice(game, [action, *rest], chance))
        return _ranked(found)

    def _rest_of_turn(self, game: Game) -> list[int]:
        after = game.clone(0, "manual")
        actions: list[int] = []
        while _goes_on(game, after):
            legal = legal_actions(after.state)
            actions.append(legal[self.chances_after(after, legal).argmax()])
            after.play_action(actions[-1])
        return actions


class PlanningAdviser(Adviser):
    """It ranks whole turns and whole offers, and rates none above what its policy plays.

    The policy's play allows for more than its figures show: that its rivals are other players, and that an offer may
    have been picked where its network errs.
    """

    judge: PlanningPolicy

    def _basis(self, ruleset: Ruleset, game: Game | None) -> str:
        turns = "1 turn" if self.judge.depth == 1 else f"{self.judge.depth} turns"
        return (
            f"win chances if every seat plays as well as {printable(self.judge.name)}, "
            f"by its network and a search of {turns}"
        )

    def moves(self, game: Game, rollouts: int = 1) -> list[Advice]:
        """A step of an offer stands for the best offer that it leads to."""
        lines = self._lines(game, rollouts)
        best_by_move: dict[str, Advice] = {}
        for advice in lines:
            best_by_move.setdefault(advice.move, advice)
        plain = next(advice for advice in lines if not advice.is_offer)
        cancelled = plain._replace(low=math.nan, high=math.nan, rollouts=0)  # an offer can always be called off
        others = [
            cancelled._replace(move=move, line=(move,)) for move in game.legal_moves() if move not in best_by_move
        ]
        return _ranked([*best_by_move.values(), *others])

    def hints(self, game: Game, most: int) -> list[Advice]:
        """The decision at hand comes first. After it stand the best offers, if they gain anything."""
        lines = self._lines(game, 1)
        if self._is_in_trade(game):
            return lines[:most]
        moves = [advice for advice in lines if not advice.is_offer]
        offers = [advice for advice in lines if advice.win_chance - moves[0].win_chance >= LEAST_OFFER_GAIN]
        offers = offers[: min(HINTED_OFFERS, most - 1)]
        return [*moves[: most - len(offers)], *offers]

    def best_action(self, game: Game) -> int | None:
        return self._rest_of_turn(game)[0]

    def _lines(self, game: Game, rollouts: int) -> list[Advice]:
        require_decision(game, self.spec)
        plain = self._plain_moves(game, rollouts)
        offers = self._offers(game, plain[0])
        lines = _ranked([*plain, *offers])
        own = self.judge.own_line(game)
        if not math.isnan(own.odds_taken):
            return _led_by(self._offer(game, own, plain[0]), lines)
        # Someone who has opened a trade that it would not have wants the best offers all the same.
        return lines if self._is_in_trade(game) else _led_by(plain[0], lines)

    def _is_in_trade(self, game: Game) -> bool:
        return not game.over and profile_of(self.spec).is_offering(game.state)

    def _plain_moves(self, game: Game, rollouts: int) -> list[Advice]:
        if self._is_in_trade(game):
            (best,) = self.judge.best_lines(game, 1)  # the way out is worth what its offer is if that is refused
            from_offer = np.nan_to_num(best.odds_taken * best.gain_if_taken)
            chance = best.chances.seats[game.seat or 0] - from_offer
            return [_advice(game, self._way_out(game), float(chance))]
        found = self._by_chances(game, self.weighed_actions(game))
        own = game.move_of(self._rest_of_turn(game)[0])
        return _led_by(next(advice for advice in found if advice.move == own), found)

    def _rest_of_turn(self, game: Game) -> list[int]:
        return _actions_of(self.judge.own_line(game, opens_trades=False))

    def _way_out(self, game: Game) -> list[int]:
        """Of a trade: its first action is to cancel, once the cards are named."""
        position = game.clone(0, "manual")
        actions = []
        while self._is_in_trade(position):
            actions.append(legal_actions(position.state)[0])
            position.play_action(actions[-1])
        return actions

    def _offers(self, game: Game, usual: Advice) -> list[Advice]:
        may_offer = self._is_in_trade(game) or len(self.weighed_actions(game)) < len(game.legal_moves())
        lines = self.judge.best_lines(game, MAX_LINES) if may_offer else []
        return [self._offer(game, line, usual) for line in lines if not math.isnan(line.odds_taken)]

    def _offer(self, game: Game, line: Line, usual: Advice) -> Advice:
        """After an offer, taken or not, the seat still has its best other move."""
        if_taken = float(np.clip(usual.win_chance + line.gain_if_taken, 0, 1))
        chance = usual.win_chance + line.odds_taken * (if_taken - usual.win_chance)
        advice = _advice(game, _actions_of(line), float(chance))
        return advice._replace(odds_taken=float(line.odds_taken), chance_if_taken=if_taken)


def _led_by(best: Advice, ranked: list[Advice]) -> list[Advice]:
    """Only a win that is proved may stand above it."""
    if ranked[0].is_sure and not best.is_sure:
        return ranked
    others = (advice for advice in ranked if advice.line != best.line)
    return [best, *(advice._replace(win_chance=min(advice.win_chance, best.win_chance)) for advice in others)]


class RolloutAdviser(PlanningAdviser):
    """Rollouts cannot weigh an offer or a roll, so a planning policy does that."""

    search: SearchAgent

    def __init__(self, search: SearchAgent, policy: PlanningPolicy, name: str) -> None:
        super().__init__(policy, name)
        self.search = search

    def _basis(self, ruleset: Ruleset, game: Game | None) -> str:
        if game and self._is_in_trade(game):
            return super()._basis(ruleset, game)
        return f"win chances if {self.search.assumes(ruleset)}; an interval covers the sampling alone"

    def win_chances(self, positions: Positions, rollouts: int | None = None) -> Array:
        count = rollouts or self.search.rollouts
        return with_known_results(for_next_place(positions), lambda rows: self.search.sampled_chances(rows, count))

    def _lines(self, game: Game, rollouts: int) -> list[Advice]:
        if self._is_in_trade(game):
            return super()._lines(game, rollouts)
        names = set(map(game.move_of, self.weighed_actions(game)))
        estimates = self.search.analyse(game, rollouts)
        plain = [Advice(*estimate, line=(estimate.move,)) for estimate in estimates if estimate.move in names]
        return _ranked([*plain, *self._offers(game, plain[0])])


def adviser_for(judge: Any, game: str, seed: int | None = 0, by_rollouts: bool = False) -> Adviser:
    """With `by_rollouts`, even a judge that scores positions plays rollouts."""
    agent = load_agent(judge, game, seed)
    policy = agent if isinstance(agent, PlanningPolicy) and agent.compiled_judge() else None
    if policy and not by_rollouts:
        return PlanningAdviser(policy, agent.name)
    if agent.scores_positions and not by_rollouts:
        return Adviser(agent, agent.name)
    return RolloutAdviser(as_search(agent, game, seed), policy or champion_of(agent.spec, USUAL_JUDGE), agent.name)
