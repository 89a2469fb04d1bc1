"""The agents that play the layouts of earlier releases."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from zoogym.agents.frozen import float_network
from zoogym.agents.frozen.layouts import FrozenLayouts, LookaheadLayout, with_inputs
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.networks.policy import Architecture, Layers, MlpAgent
from zoogym.agents.profile import profile_of
from zoogym.agents.search.planning.planner import THOROUGH
from zoogym.agents.search.planning.policy import PlanningPolicy, architecture_of, checked_layers
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of


def _layouts(spec: GameSpec) -> FrozenLayouts:
    layouts = profile_of(spec).frozen
    if layouts is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return layouts


def _lookahead_layout(spec: GameSpec) -> LookaheadLayout:
    layout = _layouts(spec).lookahead
    if layout is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return layout


def _in_todays_layout(policy: MlpAgent, lookahead: LookaheadLayout | None = None) -> dict[str, Layers]:
    today = _layouts(policy.spec).today
    layers = {part: list(stack) for part, stack in policy.layers.items()}
    value = layers["shared"] or layers["value"]
    weight, bias = lookahead.upgraded_layer(*value[0]) if lookahead else value[0]
    value[0] = with_inputs(weight, today.inputs), bias
    if "answer" in layers:
        weight, bias = layers["answer"][0]
        layers["answer"][0] = with_inputs(weight, today.answer_inputs), bias
    return layers


class Float32Network(NamedTuple):
    row: Array  # it points into the policy's own layers


class Float32PlanningPolicy(PlanningPolicy):
    """Of the layouts `okavango-turn-1` and `zoo-seat-2`, as `champion` is."""

    SUM_INPUTS = float_network.sum_inputs
    FORWARD = float_network.forward
    SETTINGS: ClassVar = {
        **PlanningPolicy.SETTINGS,
        "layers": checked_layers,
        "effort": lambda _, value: one_of("effort", value, [THOROUGH]),
    }

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        return architecture_of(_layouts(spec).float32)

    def planning_layers(self) -> Mapping[str, Sequence[tuple[Array, Array]]]:
        return _in_todays_layout(self)

    def _search_options(self) -> Mapping[str, Any]:
        return _layouts(self.spec).float32_options

    def _network_for(self, head: str) -> Float32Network:
        return Float32Network(self.layer_row(head))


class LookaheadPolicy(MlpAgent):
    """An earlier kind of value network for ZOO, which looks one move ahead. ZOO's agent "pretrained" is one.

    The network scores each seat, and the softmax of the scores gives the probabilities of winning. A second network
    guesses whether an offer will be accepted. Training now makes a `PlanningPolicy` instead.

    Attributes:
        temperature: At 0 it plays its best move. Above 0 it also plays moves that are nearly as good.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.envs import Positions, new_game
        >>> load_agent("pretrained", "zoo").evaluate(Positions.of(new_game("zoo"))).shape
        (1, 3)
    """

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        layout = _lookahead_layout(spec)
        return Architecture(layout.name, layout.inputs, {"value": 1}, {"answer": layout.answer_inputs})

    def planning_layers(self) -> Mapping[str, Sequence[tuple[Array, Array]]]:
        return _in_todays_layout(self, _lookahead_layout(self.spec))

    def _link(self) -> CompiledPolicy:
        choose = _lookahead_layout(self.spec).choose
        return CompiledPolicy(self.spec, choose, self._evaluator(opens_trades=True), self.layers)

    def rollout_weights(self) -> Array:
        return self._evaluator(opens_trades=False)

    def _link_judge(self) -> CompiledJudge:
        judge = _lookahead_layout(self.spec).judge
        return CompiledJudge(judge, self._evaluator(opens_trades=False), knows_chances=True, keeps=self.layers)

    def _evaluator(self, opens_trades: bool) -> Array:
        return _lookahead_layout(self.spec).evaluator(self.layer_row("value"), self.layer_row("answer"), opens_trades)


def frozen_classes(spec: GameSpec) -> dict[str, type[MlpAgent]]:
    """By layout, the oldest first."""
    layouts = profile_of(spec).frozen
    classes: dict[str, type[MlpAgent]] = {}
    if layouts and layouts.lookahead:
        classes[layouts.lookahead.name] = LookaheadPolicy
    if layouts:
        classes[layouts.float32.name] = Float32PlanningPolicy
    return classes
