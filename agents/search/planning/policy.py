"""A value network and the search over whole turns, as an agent. `champion-2` is one."""

import threading
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.judging.scratch_states import link_narrow_race
from zoogym.agents.networks.mlp import Network
from zoogym.agents.networks.policy import Architecture, Layers, MlpAgent
from zoogym.agents.profile import PlanningLayout, PlanningParts, profile_of
from zoogym.agents.search.planning import integer_network, planner
from zoogym.agents.search.planning.cache import new_cache
from zoogym.agents.search.planning.planner import EFFORTS, THOROUGH
from zoogym.agents.search.planning.search import advise, choose, expand, expectimax, judge, judge_moves, rank_lines
from zoogym.envs.core.compiled_policy import CompiledPolicy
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
# Or else two threads could each make a policy's memory, and one be left with addresses in a copy that is freed.
_PREPARING = threading.Lock()


def planning_parts(spec: GameSpec) -> PlanningParts:
    if (parts := profile_of(spec).planning) is None:
        raise InputError(f"{spec.name} has no lookahead policies")
    return parts


def architecture_of(layout: PlanningLayout) -> Architecture:
    apart = {"answer": layout.answer_inputs} if layout.answer_inputs else {}
    return Architecture(layout.name, layout.inputs, {"value": layout.outputs}, apart)


def checked_layers(policy: "PlanningPolicy", layers: Any) -> Any:
    checked: Any = MlpAgent.SETTINGS["layers"](policy, layers)
    _, first_bias = (checked["shared"] + checked["value"])[0]
    whole_number("the first layer's width", len(first_bias), 1, planning_parts(policy.spec).layout.widest)
    return checked


def _quantisable_layers(policy: "PlanningPolicy", layers: Any) -> Any:
    checked = checked_layers(policy, layers)
    value_depth = len(checked["shared"] + checked["value"])
    answer_depth = len(checked.get("answer", ()))
    if 1 in (value_depth, answer_depth):
        raise InputError(f"a network of the layout {policy.layout} needs at least two layers")
    return checked


@runtime_checkable
class TrainsByLookahead(Protocol):
    """A policy that the training method `lookahead` can go on from, whatever its layout."""

    def planning_layers(self) -> Mapping[str, Sequence[tuple[Array, Array]]]:
        """Its layers as a new `PlanningPolicy` takes them."""


class KernelMemory(NamedTuple):
    """What a policy's `Planner` points into."""

    layers: Any  # that the rest was made from
    networks: Mapping[str, Any]  # by head: something whose `row` is a `Network`
    line_cache: Array | None


class PlanningPolicy(MlpAgent):
    """A value network with an expectimax search over whole turns. It plays in compiled code, and needs no torch.

    It plays the turn that leaves it the highest probability of winning. `load_agent` gives one for "sparring",
    "champion", "champion-2" and any run of `zoogym train --method lookahead`. You can set its attributes at any time.

    In ZOO, a policy that lookahead trains remembers how each seat has answered offers in this game. It asks more of a
    partner that has taken a poor offer, and leaves one alone after five refusals in a row. "champion" has no such
    memory: it makes any offer that it gains by, if it puts the chance of acceptance at 25% or more. As a judge, the
    policy rates no move above the one that it would play.

    Attributes:
        depth: How many turns it searches, from 1 to 4. A name can set it, as in "champion-2(depth=1)".
        temperature: At 0 it plays its best turn. Above 0 it also plays turns that are nearly as good.
        confidence: A factor on its log-odds. Below 1 its probabilities are less extreme.
        effort: How many moves it weighs: "thorough" is nearly all of them. "quick" moves Okavango's pawns one at a
            time, and skips ZOO's vehicles that look poor. "hasty" weighs only a few moves and offers. It also changes
            the network's inputs, so it suits only a policy that was trained with it.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.envs import Positions, new_game
        >>> champion = load_agent("champion-2(depth=1)", "okavango")
        >>> champion.evaluate(Positions.of(new_game("okavango", seed=0))).shape
        (1, 2)
    """

    SUM_INPUTS: ClassVar[Kernel] = integer_network.sum_inputs
    FORWARD: ClassVar[Kernel] = integer_network.forward
    SETTINGS: ClassVar = {
        **MlpAgent.SETTINGS,
        "activation": lambda _, value: one_of("activation", value, ["relu"]),
        "layers": _quantisable_layers,
        "depth": lambda _, value: whole_number("depth", value, 1, MAX_DEPTH),
        "confidence": lambda _, value: real_number("confidence", value, *CONFIDENCE_RANGE),
        "effort": lambda _, value: one_of("effort", value, EFFORTS),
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
        return {name: value for name, value in super().__getstate__().items() if name != "_kept"}

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        return architecture_of(planning_parts(spec).layout)

    def planning_layers(self) -> Mapping[str, Sequence[tuple[Array, Array]]]:
        return self.layers

    @property
    def fingerprint(self) -> str:
        effort = [] if self.effort == THOROUGH else [self.effort]
        return hash_of(super().fingerprint, self.depth, self.confidence, *effort)

    def _link(self) -> CompiledPolicy:
        return CompiledPolicy(self.spec, choose, self._new_row(), self._prepared())

    def rollout_weights(self) -> Array:
        return self.planner_row(is_thorough=False, opens_trades=False)

    def _link_judge(self) -> CompiledJudge:
        return CompiledJudge(judge, self.planner_row(opens_trades=False), knows_chances=True, keeps=self._prepared())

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
        row = new_row(planner.Beam)
        advise(game.state_bytes(), game.ruleset.board.ctypes.data, weights, most, is_played, row)
        beam = fields_of(row, planner.Beam)
        return [beam.kept[place] for place in beam.order[: beam.found]]

    def planner_row(self, is_thorough: bool = True, opens_trades: bool = True) -> Array:
        """For kernels. It holds as long as the policy lives with the same `layers`."""
        row = (self.compiled_policy.weights if self.compiled_policy else self._new_row()).copy()
        fields = fields_of(row, planner.Planner)
        fields.is_thorough &= is_thorough
        fields.opens_trades = opens_trades
        return row

    def _search_options(self) -> Mapping[str, Any]:
        """By field of the game's `Planner`."""
        return planning_parts(self.spec).search.efforts[self.effort]

    def _network_for(self, head: str) -> Any:
        stack: Layers = self._stack(head)
        for weight, bias in stack:  # a change in place would not reach the quantised copy
            weight.flags.writeable = False
            bias.flags.writeable = False
        return integer_network.IntegerNetwork(stack)

    def _prepared(self) -> KernelMemory:
        with _PREPARING:
            kept = vars(self).get("_kept")
            if kept is None or kept.layers is not self.layers:
                networks = {head: self._network_for(head) for head in ("value", "answer") if head in self.layers}
                line_cache = new_cache() if planning_parts(self.spec).search.caches_lines else None
                kept = KernelMemory(self.layers, networks, line_cache)
                vars(self)["_kept"] = kept
            return kept

    def _kernel_addresses(self) -> dict[str, int]:
        """By field of the game's `Planner`."""
        game = planning_parts(self.spec).kernels
        rows = self.spec.state, self.spec.board, game.planner
        # Each kernel, with its call and the rows that it is really given.
        links: dict[str, tuple[Kernel, Any, Sequence[Any]]] = {
            **{name: (kernel, call, ()) for name, (kernel, call) in game.own.items()},
            "list_lines": (game.list_lines, planner.call_list_lines, rows),
            "evaluate": (game.evaluate, planner.call_evaluate, rows),
            "describe": (game.describe, planner.call_describe, rows),
            "quiescence": (game.quiescence, planner.call_quiescence, (self.spec.state, game.planner)),
            "expectimax": (expectimax, planner.call_expectimax, ()),
            "expand": (expand, planner.call_expectimax, ()),
            "rank_lines": (rank_lines, planner.call_rank_lines, ()),
            "sum_inputs": (self.SUM_INPUTS, planner.call_sum_inputs, ()),
            "forward": (self.FORWARD, planner.call_forward, ()),
        }
        if game.describe_question:
            links["describe_question"] = game.describe_question, planner.call_question, rows
        compile_together([*(kernel for kernel, _, _ in links.values()), choose])
        return {name: kernel.link(call, *given) for name, (kernel, call, given) in links.items()}

    def _new_row(self) -> Array:
        parts = planning_parts(self.spec)
        memory = self._prepared()
        row = new_row(parts.kernels.planner, **self._kernel_addresses(), **self._search_options())
        fields = fields_of(row, planner.Planner)
        fields.engine[:] = self.spec.addresses
        fields.narrow_race = link_narrow_race(self.spec)
        fields.state_size = dtype_of(self.spec.state).itemsize
        if memory.line_cache is not None:
            fields.line_cache = memory.line_cache.ctypes.data
            fields.settings_key = int(hash_of(self.confidence, self.effort), 16) % 2**63
        fields.network = fields_of(memory.networks["value"].row, Network)
        if "answer" in memory.networks:
            fields.answers = fields_of(memory.networks["answer"].row, Network)
        fields.depth = self.depth - 1
        fields.confidence = self.confidence
        fields.temperature = parts.search.temperature_scale * self.temperature
        fields.opens_trades = True
        return row
