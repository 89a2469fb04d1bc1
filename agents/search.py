"""The `search` agent, and the win chances that it gives."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents import search_kernel
from zoogym.agents.policy import Policy
from zoogym.agents.scripted import CompiledAgent, Expert, require_decision
from zoogym.agents.wilson import wilson
from zoogym.envs.errors import InputError, real_number, show, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.loop import NO_ACTION
from zoogym.envs.players import Agent, Script, name_of
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.spec import GameSpec
from zoogym.envs.status import legal_actions

SEARCH_DEFAULTS: dict[str, dict[str, Any]] = {
    "okavango": {"rollouts": 400, "horizon": 2, "caution": 0.5},
    "zoo": {"rollouts": 200, "horizon": 3, "caution": 1.5},
}
MAX_ROLLOUTS, FEWEST_PER_MOVE = 10_000_000, 10


class MoveEstimate(NamedTuple):
    move: str
    win_chance: float  # if the guide plays every seat from there on
    low: float  # the 95% interval
    high: float
    rollouts: int


class SearchAgent(CompiledAgent):
    """It tries each move in the same sampled futures, with `guide` playing all seats for `horizon` rounds."""

    def __init__(self, name: str, spec: GameSpec, seed: int | None, guide: Agent, settings: Mapping[str, Any]) -> None:
        super().__init__(name, spec, seed)
        if not isinstance(guide, CompiledAgent) or isinstance(guide, SearchAgent):
            raise InputError(f"a guide is a scripted agent or a saved policy, not {show(name_of(guide))}")
        given = SEARCH_DEFAULTS[spec.name] | dict(settings)
        self.guide, self._judge = guide, Expert("expert", spec, seed, {})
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
        if isinstance(self.guide, Policy):
            search.value = self.guide.network_row("value").view(search.value.dtype)[0]
            search.shaping = self.guide.shaping
        else:
            search.standing = self._judge.standing.address
            search.standing_weights = self._judge.script.weights.ctypes.data
        return Script(self.spec, search_kernel.choose, row)

    @property
    def fingerprint(self) -> str:
        parts = (search_kernel.choose.source_hash, self.guide.fingerprint, self._judge.fingerprint)
        return hashlib.sha256(repr((*parts, self.rollouts, self.horizon, self.caution)).encode()).hexdigest()

    def analyse(self, game: Game) -> list[MoveEstimate]:
        """Each legal move's win chance for the seat that decides, best first, from games played to their ends."""
        require_decision(game, self.spec)
        actions = legal_actions(game.state)
        each = max(self.rollouts // len(actions), FEWEST_PER_MOVE)
        chances = self._shares(game, actions, each)[..., game.seat].mean(axis=1, dtype=float).tolist()
        pairs = zip(actions, chances, strict=True)
        estimates = [MoveEstimate(game.move_of(action), *wilson(chance, each), each) for action, chance in pairs]
        return sorted(estimates, key=lambda estimate: -estimate.win_chance)

    def win_chances(self, game: Game) -> list[float]:
        """For each seat."""
        if game.ruleset.spec is not self.spec:
            require_decision(game, self.spec)
        return self._shares(game, [NO_ACTION], self.rollouts)[0].mean(axis=0, dtype=float).tolist()

    def _shares(self, game: Game, actions: list[int], rollouts: int) -> Array:
        shares, board = np.empty((len(actions), rollouts, game.players), np.float32), game.ruleset.board.ctypes.data
        search_kernel.sample_outcomes(
            game.state_bytes(), board, self.script.weights, np.array(actions), self.noise(), shares
        )
        return shares
