"""A network that judges positions and searches whole turns, as an agent. `champion` is one."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.core.judges import JudgeScript
from zoogym.agents.core.profile import PlanningParts, link_narrow_race, profile_of
from zoogym.agents.interface.base import hash_of
from zoogym.agents.interface.methods import is_ours
from zoogym.agents.networks.mlp import Network
from zoogym.agents.networks.policy import Architecture, MlpAgent
from zoogym.agents.search.planning import planner
from zoogym.agents.search.planning.network import score, sum_inputs
from zoogym.agents.search.planning.search import advise, choose, expand, expectimax, judge, judge_moves, weigh
from zoogym.envs.core.script import Script
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, one_of, real_number, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array, dtype_of, fields_of, new_row
from zoogym.envs.positions import Positions

MAX_DEPTH = 4
CONFIDENCE_RANGE = 0.1, 10


def planning_parts(spec: GameSpec) -> PlanningParts:
    if (parts := profile_of(spec).planning) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


def _checked_layers(policy: "PlanningPolicy", layers: Any) -> Any:
    checked: Any = MlpAgent.SETTINGS["layers"](policy, layers)
    widest = planning_parts(policy.spec).widest
    whole_number("the first layer's width", len((checked["shared"] or checked["value"])[0][1]), 1, widest)
    return checked


class PlanningPolicy(MlpAgent):
    """It plays the whole turn that leaves it the best chance, looking `depth` turns ahead.

    `confidence` scales its log-odds: below 1 its win chances are less extreme.
    """

    SETTINGS: ClassVar = {
        **MlpAgent.SETTINGS,
        "activation": lambda _, value: one_of("activation", value, ["relu"]),
        "layers": _checked_layers,
        "depth": lambda _, value: whole_number("depth", value, 1, MAX_DEPTH),
        "confidence": lambda _, value: real_number("confidence", value, *CONFIDENCE_RANGE),
    }

    def __init__(
        self,
        spec: GameSpec,
        layers: Mapping[str, Sequence[tuple[Array, Array]]],
        activation: str,
        name: str = "policy",
        seed: int | None = None,
        temperature: float = 0.0,
        about: Mapping[str, Any] | None = None,
        depth: int = 1,
        confidence: float = 1.0,
    ) -> None:
        super().__init__(spec, layers, activation, name, seed, temperature, about)
        self.depth = depth
        self.confidence = confidence

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        parts = planning_parts(spec)
        apart = {"answer": parts.answer_inputs} if parts.answer_inputs else {}
        return Architecture(parts.layout, parts.inputs, {"value": parts.outputs}, apart)

    @property
    def fingerprint(self) -> str:
        return hash_of(super().fingerprint, self.depth, self.confidence)

    def _link(self) -> Script:
        return Script(self.spec, choose, self._new_row(), self.layers)

    def rollout_weights(self) -> Array:
        return self.planner_row(is_thorough=False, opens_trades=False)

    def _link_judge(self) -> JudgeScript:
        return JudgeScript(judge, self.planner_row(opens_trades=False), knows_chances=True, keeps=self.layers)

    def chances_after(self, positions: Positions, actions: Array) -> Array:
        if not is_ours(self.evaluate):
            return super().chances_after(positions, actions)
        chances = np.empty((len(positions), positions.players))
        board = positions.ruleset.board.ctypes.data
        judge_moves(positions.state_bytes(), actions, board, self.planner_row(), chances)
        return chances

    def best_lines(self, game: Game, most: int, opens_trades: bool = True) -> list[planner.Line]:
        """At a decision, the best first, if every seat plays as well as it does."""
        return self._lines(game, self.planner_row(opens_trades=opens_trades), most, False)

    def own_line(self, game: Game, opens_trades: bool = True) -> planner.Line:
        """What it plays at temperature 0."""
        row = self.planner_row(opens_trades=opens_trades)
        fields_of(row, planner.Planner).temperature = 0
        return self._lines(game, row, 1, True)[0]

    def _lines(self, game: Game, weights: Array, most: int, is_played: bool) -> list[planner.Line]:
        row = new_row(planner.Lines)
        advise(game.state_bytes(), game.ruleset.board.ctypes.data, weights, most, is_played, row)
        lines = fields_of(row, planner.Lines)
        return [lines.kept[place] for place in lines.order[: lines.found]]

    def planner_row(self, is_thorough: bool = True, opens_trades: bool = True) -> Array:
        """For kernels. It points into `layers`, which must outlive it."""
        row = (self.script.weights if self.script else self._new_row()).copy()
        own = fields_of(row, planner.Planner)
        own.is_thorough = is_thorough
        own.opens_trades = opens_trades
        return row

    def _new_row(self) -> Array:
        spec = self.spec
        parts = planning_parts(spec)
        row = new_row(planner.Planner)
        own = fields_of(row, planner.Planner)
        own.engine[:] = spec.addresses
        own.state_size = dtype_of(spec.state).itemsize
        own.expectimax = expectimax.link(planner.call_expectimax)
        own.expand = expand.link(planner.call_expectimax)
        own.weigh = weigh.link(planner.call_weigh)
        own.sum_inputs = sum_inputs.link(planner.call_sum_inputs)
        own.score = score.link(planner.call_score)

        rows = spec.state, spec.board
        own.rest = parts.rest.link(planner.call_rest, spec.state)
        own.describe = parts.describe.link(planner.call_describe, *rows)
        own.appraise = parts.appraise.link(planner.call_appraise, *rows)
        own.list_lines = parts.list_lines.link(planner.call_list_lines, *rows)
        for slot, (kernel, call) in enumerate(parts.own_kernels):
            own.own_kernels[slot] = kernel.link(call, *(rows if call is planner.call_list_lines else ()))
        own.narrow_race = link_narrow_race(spec)

        own.further = self.depth - 1
        own.is_thorough = own.opens_trades = True
        own.confidence = self.confidence
        own.temperature = parts.temperature_scale * self.temperature
        own.window = parts.window
        own.network = fields_of(self.layer_row("value"), Network)
        if parts.describe_question:
            own.describe_question = parts.describe_question.link(planner.call_question, *rows)
            own.answers = fields_of(self.layer_row("answer"), Network)
        return row
