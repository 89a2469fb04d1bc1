"""What every network shares that is run outside the kernel: masking, temperature, and win chances from values."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.judging.chances import from_own_chances
from zoogym.agents.networks.mlp import chance_of, gumbel
from zoogym.envs.core.player import Request, agent_error
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.game import start_game
from zoogym.envs.layout import Form
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, DoubleRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, real_number, show

Outputs = tuple[Array, Array | None]  # logits [N, actions], and values [N] if it has any
AT_ONCE = 8192  # rows
CLOSE = 1e-5  # of the largest logit: well above what the size of a batch changes in float32
RARE_TIES = 2  # in a batch. More than that come from how the network is built, and are the same in any batch


@kernel
def add_gumbel(scores: DoubleRows, temperature: float, noise: Ints) -> None:
    for row in range(len(scores)):
        for action in range(scores.shape[1]):
            if scores[row, action] > -np.inf:
                scores[row, action] += temperature * gumbel(noise[row], action)


def sample_positions(spec: GameSpec, count: int) -> Positions:
    """Decisions from the first moves of random games, always the same."""
    generator = np.random.default_rng(0)
    game = start_game(Ruleset(spec, {}), 0)
    found: list[Positions] = []
    while len(found) < count:
        game = start_game(game.ruleset, len(found)) if game.over else game
        found.append(Positions.of(game))
        game.play_action(generator.choice(np.flatnonzero(game.action_mask())))
    return Positions.of(found)


class BatchedNetwork(BaseAgent):
    """At temperature 0 it plays its best legal move; at 1 it samples by the softmax of its logits."""

    FIXED: Collection[str] = ("spec", "observation")
    SETTINGS: ClassVar = {"temperature": lambda _, value: real_number("temperature", value, 0, 100)}
    _gives_odds = False  # in place of logits

    def __init__(self, name: str, spec: GameSpec, seed: int | None, observation: str, temperature: float) -> None:
        """A subclass calls this last, as it tries the network out."""
        super().__init__(name, spec, seed)
        self._form = Form(spec, observation, "float32")
        self.observation = self._form.kind
        self.temperature = temperature
        self._try_out()

    @abstractmethod
    def _forward(self, seen: Array, masks: Array) -> list[Array]:
        """The network's outputs, for vectors or planes."""

    def _try_out(self) -> None:
        sample = sample_positions(self.spec, 5)
        try:
            logits, values = self.outputs(sample.observation(), sample.action_mask())
        except InputError:
            raise
        except Exception as error:
            shape = ", ".join(map(str, self._form.shape))
            raise InputError(
                f"the network must take observations [N, {shape}], but raised {show(error, 200)}"
            ) from error
        self._has_values = values is not None
        self._gives_odds = bool((logits >= 0).all() and np.allclose(logits.sum(axis=1), 1, atol=1e-4))

    def outputs(self, vectors: Array, masks: Array) -> Outputs:
        rows = len(vectors)
        found = self._forward(self._form.numbers(vectors), masks)
        shapes = [output.shape for output in found]
        if shapes[:1] != [(rows, self.spec.actions)] or shapes[1:] not in ([], [(rows,)], [(rows, 1)]):
            raise InputError(
                f"a network for {self.spec.name} gives logits [N, {self.spec.actions}], and may give values [N] too; "
                f"for {rows} rows this gave {show(shapes)}"
            )
        logits = np.log(found[0].astype(float).clip(1e-300)) if self._gives_odds else found[0]
        return logits, found[1].reshape(rows) if len(found) > 1 else None

    def logits(self, observations: Array) -> Array:
        """[N, actions], before any mask, for vectors."""
        return self._unmasked(observations)[0]

    def values(self, observations: Array) -> Array:
        """[N]: the reward that it expects for the seat whose view each vector is."""
        if (values := self._unmasked(observations)[1]) is None:
            raise InputError(f"{show(self.name)} gives no values")
        return values

    def _unmasked(self, observations: Array) -> Outputs:
        vectors = np.asarray(observations, np.float32).reshape(-1, self.spec.observation_size)
        return self.outputs(vectors, np.ones((len(vectors), self.spec.actions), np.int8))

    def _decide(self, request: Request) -> Array:
        parts = [slice(first, first + AT_ONCE) for first in range(0, len(request.noise), AT_ONCE)]
        return np.concatenate([self._best(request.positions[part], request.noise[part]) for part in parts])

    def _best(self, positions: Positions, noise: Array) -> Array:
        """The last bits of a product depend on the size of its batch, so a close choice is made again by itself."""
        scores, largest = self._scores(positions, noise)
        actions = scores.argmax(axis=1)
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        is_tie = first == second
        is_close = (first - second <= CLOSE * largest) & ~(is_tie & (is_tie.sum() > RARE_TIES))
        for row in np.flatnonzero(is_close) if len(noise) > 1 else ():
            actions[row] = self._scores(positions[row], noise[row : row + 1])[0].argmax()
        return actions

    def _scores(self, positions: Positions, noise: Array) -> tuple[Array, Array]:
        """[row, action], with -inf where that is not legal; and the size of each row's largest legal logit."""
        is_legal = positions.action_mask() != 0
        logits = self._asked(positions, None, "logits")
        if len(unsound := np.flatnonzero((np.isnan(logits) & is_legal).any(axis=1))):
            raise agent_error(self.name, "gave a logit that is NaN", int(unsound[0]))
        finite = np.nan_to_num(logits.astype(float), posinf=1e300, neginf=-1e300)
        scores = np.where(is_legal, finite, -np.inf)
        if self.temperature:
            add_gumbel(scores, self.temperature, noise)
        return scores, np.abs(finite, where=is_legal & (finite > -1e6), out=np.zeros_like(finite)).max(axis=1)

    def _asked(self, positions: Positions, seat: int | None, output: str) -> Any:
        vectors = positions.observation(seat)
        try:
            if self.is_altered:
                return np.asarray(getattr(self, output)(vectors))
            masks = positions.action_mask() * (seat is None or (positions.seat == seat)[:, None])
            return self.outputs(vectors, masks)[output == "values"]
        except Exception as error:
            raise agent_error(self.name, f"raised {show(error, 200)}") from error

    def _judges(self) -> bool:
        return self._has_values

    def _chances(self, positions: Positions) -> Array:
        return from_own_chances(positions, self._own_chances)

    def _own_chances(self, positions: Positions, seat: int) -> Array:
        parts = [positions[first : first + AT_ONCE] for first in range(0, len(positions), AT_ONCE)]
        values = np.concatenate([self._asked(part, seat, "values") for part in parts])
        if np.isnan(values).any():
            raise agent_error(self.name, "gave a value that is NaN")
        return chance_of(values.astype(float), positions.players)
