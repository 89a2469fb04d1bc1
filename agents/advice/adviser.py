"""One way to ask any judge: a planning policy looks ahead by its network, and any other agent plays rollouts."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.advice.wins import sure_wins
from zoogym.agents.loading import as_search, built_in_agents, load_agent
from zoogym.agents.planning.planner import MAX_LINES
from zoogym.agents.planning.policy import Plan, PlanningPolicy
from zoogym.agents.profile import profile_of
from zoogym.agents.scripted import require_decision
from zoogym.envs.core.agent import compiled_core, name_of
from zoogym.envs.core.header import legal_actions
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.errors import InputError, printable
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.positions import Positions

CHAMPION = "champion"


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
        loss, low, high = 100 * (best.win_chance - self.win_chance), f"{self.low:.1%}", f"{self.high:.1%}"
        notes = [f"{loss:.2f} less" if loss < 1 else f"{loss:.1f} less"] if loss >= 0.005 else []
        notes += [f"95% interval {low} to {high}, {self.rollouts:,} rollouts"] * (low != high)
        if self.is_offer:
            notes.append(f"{self.chance_if_taken:.1%} if it is taken, which has a chance of {self.odds_taken:.1%}")
        return f"wins {min(self.win_chance, 0.999):.1%}" + f" ({'; '.join(notes)})" * bool(notes)


def _ranked(lines: list[Advice]) -> list[Advice]:
    return sorted(lines, key=lambda advice: (-advice.win_chance, len(advice.line) if advice.is_sure else math.inf))


@functools.cache
def champion_of(spec: GameSpec) -> PlanningPolicy:
    """For our own use; it is shared, so it must not be changed."""
    if CHAMPION not in built_in_agents(spec):
        raise InputError(f"{spec.name} has no champion")
    champion = load_agent(CHAMPION, spec.name, 0)
    assert isinstance(champion, PlanningPolicy)
    return champion


def _named(game: Game, actions: list[int]) -> tuple[str, ...]:
    """A line's moves that the seat is asked for. The engine plays the forced ones."""
    position, names = game.clone(0, "manual"), []
    for action in actions:
        if position.seat == game.seat and action in legal_actions(position.state):
            names.append(position.move_of(action))
            position.play_action(action)
    return tuple(names)


class Adviser:
    """With `by_rollouts`, a planning policy plays rollouts too."""

    def __init__(self, judge: Any, game: str, seed: int | None = 0, by_rollouts: bool = False) -> None:
        self.spec, agent = spec_of(game), load_agent(judge, game, seed)
        self.name = printable(name_of(agent))
        self._policy = core if isinstance(core := compiled_core(agent), PlanningPolicy) else None
        self.search = None if self._policy and not by_rollouts else as_search(agent, game, seed)

    @property
    def policy(self) -> PlanningPolicy:
        """It weighs offers and luck, which rollouts cannot."""
        return self._policy or champion_of(self.spec)

    def assumes(self, game: Game | None = None) -> str:
        """What its figures mean; with a game, those for that decision."""
        if self.search and not (game and self._is_in_trade(game)):
            return f"win chances if {self.search.assumes}; an interval covers the sampling alone"
        turns = self.policy.depth
        return (
            f"win chances if every seat plays as well as {printable(self.policy.name)}, "
            f"by its network and a search of {turns} turn{'s' * (turns > 1)}"
        )

    def win_chances(self, positions: Positions, rollouts: int | None = None) -> Array:
        """[row, seat]"""
        if self.search:
            return self.search.sampled_chances(positions, rollouts or self.search.rollouts)
        return self.policy.evaluate(positions)

    def moves(self, game: Game, rollouts: int = 1) -> list[Advice]:
        """One for each legal move, the best first. A step of an offer stands for the best offer that it leads to."""
        plain, offers = self._plain_moves(game, rollouts), self._offers(game)
        found = {advice.move: advice for advice in [*plain, *reversed(self._on_top_of(plain, offers))]}
        fallback = plain[0]._replace(low=math.nan, high=math.nan, rollouts=0)  # an offer can always be cancelled
        others = [fallback._replace(move=move, line=(move,)) for move in game.legal_moves() if move not in found]
        return _ranked([*found.values(), *others])

    def hints(self, game: Game, most: int) -> list[Advice]:
        """The best lines, with whole offers among them."""
        plain = self._plain_moves(game, 1)
        return _ranked([*plain, *self._on_top_of(plain, self._offers(game))])[:most]

    def chances_after(self, game: Game, actions: list[int]) -> Array:
        """[action]: the deciding seat's chance, by the network. Under `play_on` it is that of the next place."""
        rows = Positions.of(game)[np.zeros(len(actions), np.int64)]
        chances = self.policy.chances_after(rows, np.array(actions))[:, game.seat]
        return np.where(sure_wins(game.ruleset, rows.state_bytes(), np.array(actions)), 1, chances)

    def _is_in_trade(self, game: Game) -> bool:
        return not game.over and profile_of(self.spec).is_offering(game.state)

    def _plain_moves(self, game: Game, rollouts: int) -> list[Advice]:
        require_decision(game, self.spec)
        if self._is_in_trade(game):
            (best,) = self._plans(game, 1)  # the way out is worth what its offer is if that is refused
            chance = best.chances[game.seat or 0] - np.nan_to_num(best.odds_taken * best.gain_if_taken)
            return [self._advice(game, self._way_out(game), float(chance))]
        actions = self.weighed_actions(game)
        if self.search:
            names = set(map(game.move_of, actions))
            return [
                Advice(*found, (found.move,)) for found in self.search.analyse(game, rollouts) if found.move in names
            ]
        found = []
        for action, chance in zip(actions, self.chances_after(game, actions).tolist(), strict=True):
            after = game.clone(0, "manual")
            after.play_action(action)
            goes_on = after.seat == game.seat and (after.state.turn, after.round) == (game.state.turn, game.round)
            found.append(
                self._advice(game, [action, *(self._plans(after, 1, False)[0].actions if goes_on else ())], chance)
            )
        return _ranked(found)

    def _way_out(self, game: Game) -> list[int]:
        """Of a trade: its first action is to cancel, once the cards are named."""
        position, actions = game.clone(0, "manual"), []
        while self._is_in_trade(position):
            actions.append(legal_actions(position.state)[0])
            position.play_action(actions[-1])
        return actions

    def weighed_actions(self, game: Game) -> list[int]:
        """The legal ones that open no trade."""
        legal = legal_actions(game.state)
        return [action for action in legal if not profile_of(self.spec).opens_offer(action)]

    def _plans(self, game: Game, most: int, opens_trades: bool = True) -> list[Plan]:
        return self.policy.plans(game.ruleset, game.state_bytes(), most, opens_trades)

    def _advice(self, game: Game, actions: list[int], chance: float) -> Advice:
        line = _named(game, actions)
        return Advice(line[0], chance, math.nan, math.nan, 0, line)

    def _offers(self, game: Game) -> list[tuple[tuple[str, ...], Plan]]:
        may_offer = self._is_in_trade(game) or len(self.weighed_actions(game)) < len(game.legal_moves())
        plans = self._plans(game, MAX_LINES) if may_offer else []
        return [(_named(game, plan.actions), plan) for plan in plans if not math.isnan(plan.odds_taken)]

    def _on_top_of(self, plain: list[Advice], offers: list[tuple[tuple[str, ...], Plan]]) -> list[Advice]:
        """After an offer, taken or not, the seat still has its best other move."""
        usual, found = plain[0].win_chance, []
        for line, plan in offers:
            if_taken = min(max(usual + plan.gain_if_taken, 0), 1)
            chance = usual + plan.odds_taken * (if_taken - usual)
            found.append(Advice(line[0], chance, math.nan, math.nan, 0, line, plan.odds_taken, if_taken))
        return _ranked(found)
