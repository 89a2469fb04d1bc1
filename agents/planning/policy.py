"""A network that judges positions and searches whole turns, as an agent. `champion` is one."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from zoogym.agents.judges import Judge
from zoogym.agents.planning import planner
from zoogym.agents.planning.network import score, sum_inputs
from zoogym.agents.planning.search import advise, choose, expand, foresee, judge, judge_moves, weigh
from zoogym.agents.policies.lookahead import LookaheadPolicy
from zoogym.agents.policies.network import Network
from zoogym.agents.policies.policy import NetworkAgent, Shape
from zoogym.agents.profile import PlanningParts, link_narrow_race, profile_of
from zoogym.agents.scripted import hash_of
from zoogym.envs.core.agent import Script
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, one_of, real_number, whole_number
from zoogym.envs.kernel.rows import Array, dtype_of, fields_of, new_row
from zoogym.envs.positions import Positions

MAX_DEPTH = 4
CONFIDENCE_RANGE = 0.1, 10


class Plan(NamedTuple):
    actions: list[int]
    chances: list[float]  # [seat]
    odds_taken: float  # of an offer; else NaN
    gain_if_taken: float


def planning_parts(spec: GameSpec) -> PlanningParts:
    if (parts := profile_of(spec).planning) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


def _checked_layers(policy: "PlanningPolicy", layers: Any) -> Any:
    checked: Any = NetworkAgent.SETTINGS["layers"](policy, layers)
    widest = planning_parts(policy.spec).widest
    whole_number("the first layer's width", len((checked["shared"] or checked["value"])[0][1]), 1, widest)
    return checked


class PlanningPolicy(LookaheadPolicy):
    """It plays the whole turn that leaves it the best chance, looking `depth` turns ahead.

    `confidence` scales its log-odds: below 1 its win chances are less extreme.
    """

    SETTINGS: ClassVar = {
        **NetworkAgent.SETTINGS,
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
        self.depth, self.confidence = depth, confidence

    @staticmethod
    def shape_for(spec: GameSpec) -> Shape:
        parts = planning_parts(spec)
        apart = {"answer": parts.answer_inputs} if parts.answer_inputs else {}
        return Shape(parts.layout, parts.inputs, {"value": parts.outputs}, apart)

    @property
    def fingerprint(self) -> str:
        return hash_of(super().fingerprint, self.depth, self.confidence)

    def _link(self) -> Script:
        return Script(self.spec, choose, self.planner_row(), self.layers)

    def without_offers(self) -> Array:
        return self.planner_row(is_thorough=False, opens_trades=False)

    def judge_script(self) -> Judge:
        return Judge(judge, self.planner_row(opens_trades=False), knows_chances=True, keeps=self.layers)

    def chances_after(self, positions: Positions, actions: Array) -> Array:
        """[row, seat], for legal actions."""
        chances, board = np.empty((len(positions), positions.players)), positions.ruleset.board.ctypes.data
        judge_moves(positions.state_bytes(), actions, board, self.script.weights, chances)
        return chances

    def plans(self, ruleset: Ruleset, state: Array, most: int, opens_trades: bool) -> list[Plan]:
        """The best few lines at a decision, the best first."""
        row, weights = new_row(planner.Lines), self.script.weights.copy()
        fields_of(weights, planner.Planner).opens_trades = opens_trades
        advise(state, ruleset.board.ctypes.data, weights, most, row)
        lines = fields_of(row, planner.Lines)
        return [
            Plan(
                line.actions[: line.length].tolist(),
                line.chances.seats[: ruleset.players].tolist(),
                line.odds_taken,
                line.gain_if_taken,
            )
            for line in (lines.kept[place] for place in lines.order[: lines.found])
        ]

    def planner_row(self, is_thorough: bool = True, opens_trades: bool = True) -> Array:
        """For kernels. It points into `layers`, which must outlive it."""
        row, spec, parts = new_row(planner.Planner), self.spec, planning_parts(self.spec)
        own, rows = fields_of(row, planner.Planner), (spec.state, spec.board)
        own.engine[:], own.state_size = spec.addresses, dtype_of(spec.state).itemsize
        own.foresee, own.expand = foresee.link(planner.call_foresee), expand.link(planner.call_foresee)
        own.weigh = weigh.link(planner.call_weigh)
        own.sum_inputs, own.score = sum_inputs.link(planner.call_sum_inputs), score.link(planner.call_score)
        own.rest = parts.rest.link(planner.call_rest, spec.state)
        own.describe = parts.describe.link(planner.call_describe, *rows)
        own.appraise = parts.appraise.link(planner.call_appraise, *rows)
        own.list_lines = parts.list_lines.link(planner.call_list_lines, *rows)
        own.own_kernels[: len(parts.own_kernels)] = [
            kernel.link(call, *rows[: 2 * (call is planner.call_list_lines)]) for kernel, call in parts.own_kernels
        ]
        own.narrow_race = link_narrow_race(spec)
        own.further, own.is_thorough, own.opens_trades = self.depth - 1, is_thorough, opens_trades
        own.confidence, own.wobble, own.window = self.confidence, parts.wobble * self.temperature, parts.window
        own.network = fields_of(self.layer_row("value"), Network)
        if parts.describe_question:
            own.describe_question = parts.describe_question.link(planner.call_question, *rows)
            own.answers = fields_of(self.layer_row("answer"), Network)
        return row
