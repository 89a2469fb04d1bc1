"""A network that judges positions and searches whole turns, as an agent. `champion` is one."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.networks.mlp import Network
from zoogym.agents.networks.policy import Architecture, MlpAgent
from zoogym.agents.profile import PlanningParts, link_narrow_race, profile_of
from zoogym.agents.search.planning import float_network, integer_network, planner
from zoogym.agents.search.planning.cache import new_cache
from zoogym.agents.search.planning.search import advise, choose, expand, expectimax, judge, judge_moves, weigh
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.ahead import compile_together
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.errors import InputError, one_of, real_number, whole_number
from zoogym.runtime.rows import dtype_of, fields_of, new_row

MAX_DEPTH = 4
CONFIDENCE_RANGE = 0.1, 10
THOROUGH, QUICK, HASTY = EFFORTS = "thorough", "quick", "hasty"
HASTY_REMEMBERED = 64  # clearing more of a memo's keys would take longer than a hasty decision


def planning_parts(spec: GameSpec) -> PlanningParts:
    if (parts := profile_of(spec).planning) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


def _checked_layers(policy: "PlanningPolicy", layers: Any) -> Any:
    checked: Any = MlpAgent.SETTINGS["layers"](policy, layers)
    widest = planning_parts(policy.spec).widest
    whole_number("the first layer's width", len((checked["shared"] or checked["value"])[0][1]), 1, widest)
    depths = len(checked["shared"] + checked["value"]), len(checked.get("answer", ()))
    if 1 in depths and not policy.IS_OLDER:
        raise InputError(f"a network of the layout {policy.layout} needs at least two layers")
    return checked


class Compiled(NamedTuple):
    """What a policy's rows point into."""

    layers: Any
    integers: dict[str, integer_network.IntegerNetwork]  # by head
    cache: Array | None


class PlanningPolicy(MlpAgent):
    """It plays the whole turn that leaves it the best chance, looking `depth` turns ahead.

    `confidence` scales its log-odds: below 1 its win chances are less extreme. `effort` is how many moves it weighs.
    """

    IS_OLDER = False
    SETTINGS: ClassVar = {
        **MlpAgent.SETTINGS,
        "activation": lambda _, value: one_of("activation", value, ["relu"]),
        "layers": _checked_layers,
        "depth": lambda _, value: whole_number("depth", value, 1, MAX_DEPTH),
        "confidence": lambda _, value: real_number("confidence", value, *CONFIDENCE_RANGE),
        "effort": lambda policy, value: one_of("effort", value, [THOROUGH] if policy.IS_OLDER else EFFORTS),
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
        effort: str = THOROUGH,
    ) -> None:
        super().__init__(spec, layers, activation, name, seed, temperature, about)
        self.depth = depth
        self.confidence = confidence
        self.effort = effort

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_compiled"}

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        parts = planning_parts(spec)
        apart = {"answer": parts.answer_inputs} if parts.answer_inputs else {}
        return Architecture(parts.layout, parts.inputs, {"value": parts.outputs}, apart)

    @property
    def fingerprint(self) -> str:
        effort = [] if self.effort == THOROUGH else [self.effort]
        return hash_of(super().fingerprint, self.depth, self.confidence, *effort)

    def _link(self) -> CompiledPolicy:
        return CompiledPolicy(self.spec, choose, self._new_row(), self._kept())

    def rollout_weights(self) -> Array:
        return self.planner_row(is_thorough=False, opens_trades=False)

    def _link_judge(self) -> CompiledJudge:
        return CompiledJudge(judge, self.planner_row(opens_trades=False), knows_chances=True, keeps=self._kept())

    def chances_after(self, positions: Positions, actions: Array) -> Array:
        if self.replaces("evaluate"):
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
        """For kernels. It holds as long as the policy lives with the same `layers`."""
        row = (self.compiled_policy.weights if self.compiled_policy else self._new_row()).copy()
        own = fields_of(row, planner.Planner)
        own.is_thorough &= is_thorough
        own.opens_trades = opens_trades
        return row

    def _kept(self) -> Compiled:
        kept = vars(self).get("_compiled")
        if kept is None or kept.layers is not self.layers:
            heads = [] if self.IS_OLDER else [head for head in ("value", "answer") if head in self.layers]
            for weight, bias in (layer for head in heads for layer in self._stack(head)):
                weight.flags.writeable = bias.flags.writeable = False  # a change would not reach the integers
            integers = {head: integer_network.IntegerNetwork(self._stack(head)) for head in heads}
            cache = new_cache() if planning_parts(self.spec).caches_lines else None
            kept = vars(self)["_compiled"] = Compiled(self.layers, integers, cache)
        return kept

    def _network(self, head: str) -> Any:
        return fields_of(self.layer_row(head) if self.IS_OLDER else self._kept().integers[head].row, Network)

    def _kernels(self) -> list[Kernel]:
        parts, arithmetic = planning_parts(self.spec), float_network if self.IS_OLDER else integer_network
        search = [expectimax, expand, weigh, arithmetic.sum_inputs, arithmetic.score]
        features = [parts.list_lines, parts.appraise, parts.describe, parts.rest]
        return [*(kernel for kernel, _ in parts.own_kernels), *features, *search, choose]

    def _new_row(self) -> Array:
        spec = self.spec
        parts = planning_parts(spec)
        compile_together(self._kernels())
        row = new_row(planner.Planner)
        own = fields_of(row, planner.Planner)
        own.engine[:] = spec.addresses
        own.state_size = dtype_of(spec.state).itemsize
        own.expectimax = expectimax.link(planner.call_expectimax)
        own.expand = expand.link(planner.call_expectimax)
        own.weigh = weigh.link(planner.call_weigh)
        arithmetic = float_network if self.IS_OLDER else integer_network
        own.sum_inputs = arithmetic.sum_inputs.link(planner.call_sum_inputs)
        own.score = arithmetic.score.link(planner.call_score)

        rows = spec.state, spec.board
        own.rest = parts.rest.link(planner.call_rest, spec.state)
        own.describe = parts.describe.link(planner.call_describe, *rows)
        own.appraise = parts.appraise.link(planner.call_appraise, *rows)
        own.list_lines = parts.list_lines.link(planner.call_list_lines, *rows)
        for slot, (kernel, call) in enumerate(parts.own_kernels):
            own.own_kernels[slot] = kernel.link(call, *(rows if call.parameters[0] is Header else ()))
        own.narrow_race = link_narrow_race(spec)

        own.further = self.depth - 1
        own.opens_trades = True
        own.is_older = self.IS_OLDER
        own.is_thorough = self.effort == THOROUGH
        own.is_hasty = self.effort == HASTY
        own.most_lines = planner.MAX_LINES if self.IS_OLDER else parts.most_lines
        own.cache = 0 if (cache := self._kept().cache) is None else cache.ctypes.data
        own.remembered = parts.remembers_seats * (HASTY_REMEMBERED if own.is_hasty else planner.REMEMBERED)
        own.confidence = self.confidence
        own.temperature = parts.temperature_scale * self.temperature
        own.window = parts.window
        own.network = self._network("value")
        if parts.describe_question:
            own.describe_question = parts.describe_question.link(planner.call_question, *rows)
            own.answers = self._network("answer")
        return row


class OlderPlanningPolicy(PlanningPolicy):
    """Of the layouts `okavango-turn-1` and `zoo-seat-2`, as `champion` is."""

    IS_OLDER = True

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        layout, inputs, answer_inputs = planning_parts(spec).older
        heads = PlanningPolicy.architecture_for(spec).heads
        return Architecture(layout, inputs, heads, {"answer": answer_inputs} if answer_inputs else {})
