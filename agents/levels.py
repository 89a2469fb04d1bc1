"""Opponents for people. Each plays as `champion-2` does, but at some decisions looks no further than `greedy`."""

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.profile import LevelParts, profile_of
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError
from zoogym.runtime.intrinsics.bits import below, derive, has
from zoogym.runtime.rows import Row, field, new_row

LEVELS = 8
LEVEL_NAMES = tuple(f"level({number})" for number in range(1, LEVELS + 1))
CAREFUL = "champion-2(depth=1)"
CARELESS = "greedy"
LOWEST = CARELESS
HIGHEST = "champion-2"
GUESSING = "random"


class Lapses(Row):
    # The two players' addresses.
    careful: int = field("i8")
    careful_weights: int = field("i8")
    careless: int = field("i8")
    careless_weights: int = field("i8")
    per_thousand: int = field("i8")  # decisions
    steady_phases: int = field("i8")


@kernel
def choose(state: Header, board: Row, lapses: Lapses, noise: int) -> int:
    if not has(lapses.steady_phases, state.phase) and below(derive(noise, -1), 1000) < lapses.per_thousand:
        return call_choose(lapses.careless, (state, board, lapses.careless_weights, noise))
    return call_choose(lapses.careful, (state, board, lapses.careful_weights, noise))


def level_parts(spec: GameSpec) -> LevelParts:
    if (parts := profile_of(spec).levels) is None:
        raise InputError(f"{spec.name} has no levels")
    return parts


class Lapsing(CompiledAgent):
    """`careless` makes `per_thousand` of its decisions outside `steady_phases`, and `careful` the others."""

    def __init__(
        self,
        name: str,
        seed: int | None,
        careful: BaseAgent,
        careless: BaseAgent,
        per_thousand: int,
        steady_phases: int,
    ) -> None:
        super().__init__(name, careful.spec, seed)
        self._careful = careful
        self._careless = careless
        self._per_thousand = per_thousand
        self._steady_phases = steady_phases

    def _link(self) -> CompiledPolicy:
        careful = self._careful.compiled_policy
        careless = self._careless.compiled_policy
        assert careful
        assert careless
        row = new_row(
            Lapses,
            careful=careful.addresses[0],
            careful_weights=careful.addresses[1],
            careless=careless.addresses[0],
            careless_weights=careless.addresses[1],
            per_thousand=self._per_thousand,
            steady_phases=self._steady_phases,
        )
        return CompiledPolicy(self.spec, choose, row, (careful, careless))

    @property
    def fingerprint(self) -> str:
        return hash_of("lapsing", self._careful.fingerprint, self._careless.fingerprint, self._per_thousand)
