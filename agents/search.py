"""The `search` agent, and the win chances that it gives."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents import search_kernel
from zoogym.agents.estimates import Estimate, mean_interval, wilson
from zoogym.agents.policy import NetworkAgent, Policy
from zoogym.agents.scripted import CompiledAgent, Expert, require_decision
from zoogym.agents.zoo import lookahead
from zoogym.agents.zoo.lookahead_policy import LookaheadPolicy
from zoogym.envs.errors import InputError, real_number, show, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.loop import NO_ACTION
from zoogym.envs.players import Agent, Script, name_of
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.spec import GameSpec
from zoogym.envs.status import WORDS, legal_actions
from zoogym.envs.zoo import state as zoo

SEARCH_DEFAULTS: dict[str, dict[str, Any]] = {
    "okavango": {"guide": "expert", "judge": "expert", "rollouts": 400, "horizon": 2, "caution": 0.5},
    "zoo": {"guide": "pretrained", "judge": "pretrained", "rollouts": 96, "horizon": 1, "caution": 2.0},
}
# The steps of an offer: a rollout would show only what the guide takes, not what the real partner does.
UNSEARCHED = {"okavango": [], "zoo": [*range(zoo.GIVE, zoo.FIRST_CATCH), *range(zoo.SELL + 1, zoo.ACTIONS), zoo.CANCEL]}
MAX_ROLLOUTS, FEWEST_PER_MOVE = 10_000_000, 10


class MoveEstimate(NamedTuple):
    move: str
    win_chance: float  # if the guide plays every seat to the end, or as a lookahead judge sees it
    low: float  # the 95% interval
    high: float
    rollouts: int


class SearchAgent(CompiledAgent):
    """It tries each move in the same sampled futures, with `guide` playing all seats for `horizon` rounds.

    `judge` scores where that leads. Without one, a policy is its own judge, and a scripted guide's is the expert.
    """

    def __init__(
        self,
        name: str,
        spec: GameSpec,
        seed: int | None,
        guide: Agent,
        settings: Mapping[str, Any],
        judge: Agent | None = None,
    ) -> None:
        super().__init__(name, spec, seed)
        if not isinstance(guide, CompiledAgent) or isinstance(guide, SearchAgent):
            raise InputError(f"a guide is a scripted agent or a saved policy, not {show(name_of(guide))}")
        given = SEARCH_DEFAULTS[spec.name] | dict(settings)
        if judge is None:
            judge = guide if isinstance(guide, NetworkAgent) else Expert("expert", spec, seed, {})
        if not isinstance(judge, Expert | NetworkAgent):
            raise InputError(f"a judge is an expert or a saved policy, not {show(name_of(judge))}")
        self.guide, self.judge = guide, judge
        self.rollouts = whole_number("rollouts", given["rollouts"], 1, MAX_ROLLOUTS)
        self.horizon = whole_number("horizon", given["horizon"], 0, 10_000)
        self.caution = real_number("caution", given["caution"], 0, 100)

    def _link(self) -> Script:
        row, guide, rules = new_row(search_kernel.Search), self.guide.script, Ruleset(self.spec.name, {})
        search = fields_of(row, search_kernel.Search)
        search.engine[:], search.state_size = rules.engine, len(rules.opening)
        search.rollouts, search.horizon, search.caution = self.rollouts, self.horizon, self.caution
        search.roll_out = search_kernel.roll_out.address
        search.guide, search.guide_weights = guide.choose.address, guide.weights.ctypes.data
        self._in_rollouts = self.guide.without_offers() if isinstance(self.guide, LookaheadPolicy) else guide.weights
        search.rollout_weights = self._in_rollouts.ctypes.data
        is_unsearched = np.isin(np.arange(64 * WORDS), UNSEARCHED[self.spec.name])
        search.unsearched[:] = np.packbits(is_unsearched, bitorder="little").view(np.int64)
        if isinstance(judge := self.judge, Policy):
            search.value, search.shaping = judge.network_row("value").view(search.value.dtype)[0], judge.shaping
        elif isinstance(judge, Expert):
            search.standing, search.standing_weights = judge.standing.address, judge.script.weights.ctypes.data
        else:
            search.judge, search.judge_weights = lookahead.judge.address, judge.script.weights.ctypes.data
        return Script(self.spec, search_kernel.choose, row)

    @property
    def fingerprint(self) -> str:
        parts = (search_kernel.choose.source_hash, self.guide.fingerprint, self.judge.fingerprint)
        return hashlib.sha256(repr((*parts, self.rollouts, self.horizon, self.caution)).encode()).hexdigest()

    def analyse(self, game: Game, at_least: int = 1) -> list[MoveEstimate]:
        """Each legal move's win chance for the seat that decides, best first, from `at_least` rollouts or more."""
        require_decision(game, self.spec)
        actions = legal_actions(game.state)
        each = max(self.rollouts // len(actions), FEWEST_PER_MOVE)
        batches = range(0, whole_number("at_least", at_least, 1, MAX_ROLLOUTS), each)
        shares = np.hstack([self._shares(game, actions, each)[..., game.seat] for _ in batches]).astype(float)
        pairs = zip(actions, shares, strict=True)
        estimates = [MoveEstimate(game.move_of(action), *self._interval(row), len(row)) for action, row in pairs]
        return sorted(estimates, key=lambda estimate: -estimate.win_chance)

    def win_chances(self, game: Game) -> list[float]:
        """For each seat."""
        if game.ruleset.spec is not self.spec:
            require_decision(game, self.spec)
        chances = self._shares(game, [NO_ACTION], self.rollouts)[0].mean(axis=0, dtype=float).clip(0)
        return (chances / chances.sum()).tolist()

    @property
    def _analysis_horizon(self) -> int:
        """Only a lookahead policy gives every seat's chance well enough; other games are played to their ends."""
        return self.horizon if isinstance(self.judge, LookaheadPolicy) else 0

    def _interval(self, shares: Array) -> Estimate:
        if self._analysis_horizon:
            return Estimate(*np.clip(mean_interval(shares), 0, 1).tolist())
        return wilson(float(shares.mean()), len(shares))

    def _shares(self, game: Game, actions: list[int], rollouts: int) -> Array:
        shares, board = np.empty((len(actions), rollouts, game.players), np.float32), game.ruleset.board.ctypes.data
        start = game.state_bytes(), board, self.script.weights
        search_kernel.sample_outcomes(*start, np.array(actions), self.noise(), self._analysis_horizon, shares)
        return shares
