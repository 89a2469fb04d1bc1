"""What every network shares that is run outside the kernel: masking, temperature, and win chances from values."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.asking import FAILURES, as_numpy, blaming
from zoogym.agents.base import BaseAgent
from zoogym.agents.judging.chances import from_own_chances
from zoogym.agents.networks.mlp import chance_of, gumbel
from zoogym.agents.networks.observer import Inputs, Observer
from zoogym.envs.core.player import AgentError, Request, agent_error
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.positions import Positions
from zoogym.envs.samples import sample_positions
from zoogym.runtime.arrays import Array, DoubleRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, real_number, show

Outputs = tuple[Array, Array | None]  # logits [N, actions], and values [N] if it has any
AT_ONCE = 8192  # rows
CLOSE = 1e-5  # of the largest logit: well above what the size of a batch changes in float32
HALF_PRECISION = 0.02  # by which probabilities in bfloat16 may miss a sum of 1
LOWEST = -1e300  # in place of a logit of minus infinity
MASKING = -1e6  # a logit below this is the network's own way to rule a move out
RARE_TIES = 2  # in a batch. More than that come from how the network is built, and are the same in any batch


@kernel
def add_gumbel(scores: DoubleRows, temperature: float, noise: Ints) -> None:
    for row in range(len(scores)):
        for action in range(scores.shape[1]):
            if scores[row, action] > -np.inf:
                scores[row, action] += temperature * gumbel(noise[row], action)


def _are_probabilities(scores: Array) -> bool:
    return bool((scores >= 0).all() and np.allclose(scores.sum(axis=1), 1, atol=HALF_PRECISION))


class BatchedNetwork(BaseAgent):
    """At temperature 0 it plays its best legal move; at 1 it samples by the softmax of its logits."""

    FIXED: Collection[str] = ("spec", "observation", "observer")
    SETTINGS: ClassVar = {"temperature": lambda _, value: real_number("temperature", value, 0, 100)}
    gives_probabilities = False  # in place of logits

    def __init__(self, name: str, spec: GameSpec, seed: int | None, observation: Any, temperature: float) -> None:
        """A subclass calls this last, as it tries the network out."""
        super().__init__(name, spec, seed)
        self.observer = Observer(spec, observation)
        self.observation = self.observer.function or self.observer.form.kind
        self.temperature = temperature
        self._try_out()

    @abstractmethod
    def _forward(self, inputs: Inputs) -> list[Array]:
        """The network's outputs."""

    @property
    def users_objects(self) -> list[Any]:
        return super().users_objects or list(filter(None, [self.observer.function]))

    @property
    def observation_name(self) -> Any:
        """For a hash. A function is known by what it gives."""
        return self.observer.own_sample().tolist() if self.observer.function else self.observation

    def _try_out(self) -> None:
        logits, values = self.sample_outputs(5)
        self._has_values = values is not None
        self.gives_probabilities = _are_probabilities(logits)
        self.sample_outputs(1)  # a contest's last game is asked alone

    def sample_outputs(self, rows: int) -> Outputs:
        """For fixed positions. A network that cannot play those is refused."""
        sample = sample_positions(self.spec, rows)
        masks = sample.action_mask()
        try:
            logits, values = self.outputs(self.observer.inputs(sample))
        except InputError:
            raise
        except FAILURES as error:
            shape = ", ".join(map(str, self.observer.shape))
            raise InputError(
                f"the network must take observations [N, {shape}], but with N = {rows} it raised {show(error, 200)}"
            ) from error
        if np.isnan(logits[masks != 0]).any() or (values is not None and np.isnan(values).any()):
            raise InputError("the network gives NaN in ordinary positions, as one does whose training has diverged")
        return logits, values

    def outputs(self, inputs: Inputs) -> Outputs:
        rows = len(inputs["observation"])
        actions = self.spec.actions
        found = self._forward(inputs)
        shapes = [output.shape for output in found]
        logits_shapes: list[tuple[int, ...]] = [(rows, actions)]
        values_shapes: list[tuple[int, ...]] = [(rows,), (rows, 1)]
        if rows == 1:  # as `squeeze()` leaves them
            logits_shapes.append((actions,))
            values_shapes.append(())
        has_logits = len(shapes) in (1, 2) and shapes[0] in logits_shapes
        if not has_logits or any(shape not in values_shapes for shape in shapes[1:]):
            raise InputError(
                f"a network for {self.spec.name} gives logits [N, {actions}], and may give values [N] too; "
                f"for {rows} rows this gave {show(shapes)}"
            )
        logits = found[0].reshape(rows, actions)
        if self.gives_probabilities:
            with np.errstate(divide="ignore", invalid="ignore"):
                logits = np.log(logits.astype(float))
        return logits, found[1].reshape(rows) if len(found) > 1 else None

    def logits(self, observations: Any) -> Array:
        """Run the network, and give its logits.

        Args:
            observations: Observation vectors [N, observation size], also for a network on planes. For a network on
                effects or on an observation function, pass what its environment gives.

        Returns:
            A numpy array [N, actions], in which illegal actions are not yet masked.
        """
        return self.outputs(self.observer.unmasked(observations))[0]

    def values(self, observations: Any) -> Array:
        """Run the network, and give its values.

        Args:
            observations: The same as for `logits`.

        Returns:
            A numpy array [N] with the reward that the observing seat expects.

        Raises:
            InputError: If the network gives no values.
        """
        values = self.outputs(self.observer.unmasked(observations))[1]
        if values is None:
            raise InputError(f"{show(self.name)} gives no values")
        return values

    def _decide(self, request: Request) -> Array:
        actions = np.empty(len(request.noise), np.int64)
        for first in range(0, len(actions), AT_ONCE):
            part = slice(first, first + AT_ONCE)
            try:
                actions[part] = self._best(request.positions[part], request.noise[part])
            except AgentError as error:
                error.row = None if error.row is None else first + error.row
                raise
        return actions

    def _best(self, positions: Positions, noise: Array) -> Array:
        """The last bits of a product depend on the size of its batch, so a close choice is made again by itself."""
        scores, largest = self._scores(positions, noise)
        actions = scores.argmax(axis=1)
        if len(actions) == 1:
            return actions
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        is_close = first - second <= CLOSE * largest
        is_tie = first == second
        if is_tie.sum() > RARE_TIES:
            is_close &= ~is_tie
        for row in np.flatnonzero(is_close):
            scores_alone, _ = self._scores(positions[row], noise[row : row + 1])
            actions[row] = scores_alone.argmax()
        return actions

    def _scores(self, positions: Positions, noise: Array) -> tuple[Array, Array]:
        """[row, action], with -inf where that is not legal; and the size of each row's largest legal logit."""
        is_legal = positions.action_mask() != 0
        with blaming(self.name):
            if self.replaces("logits"):
                logits = as_numpy(self.logits(self.observer.as_given_to_logits(positions)))
            else:
                logits, _ = self.outputs(self.observer.inputs(positions))
        self._check_logits(np.asarray(logits), is_legal)
        finite = np.nan_to_num(np.asarray(logits, float), posinf=-LOWEST, neginf=LOWEST)
        scores = np.where(is_legal, finite, -np.inf)
        if self.temperature:
            add_gumbel(scores, self.temperature, noise)
        largest = np.where(is_legal & (finite > MASKING), np.abs(finite), 0).max(axis=1)
        return scores, largest

    def _check_logits(self, logits: Array, is_legal: Array) -> None:
        has_nan = (np.isnan(logits) & is_legal).any(axis=1)
        if has_nan.any():
            raise agent_error(self.name, "gave a logit that is NaN", int(has_nan.argmax()))
        has_choice = ((logits > -np.inf) & is_legal).any(axis=1)
        if not has_choice.all():
            raise agent_error(
                self.name,
                "gave every legal move a probability of 0. Let it give logits, which do not round to 0",
                int(has_choice.argmin()),
            )

    def _values_for(self, positions: Positions, seat: int) -> Array:
        with blaming(self.name):
            if self.replaces("values"):
                return np.asarray(as_numpy(self.values(self.observer.as_given_to_logits(positions, seat))))
            return np.asarray(self.outputs(self.observer.inputs(positions, seat))[1])

    def _judges(self) -> bool:
        return self._has_values

    def _chances(self, positions: Positions) -> Array:
        return from_own_chances(positions, self._own_chances)

    def _own_chances(self, positions: Positions, seat: int) -> Array:
        parts = [positions[first : first + AT_ONCE] for first in range(0, len(positions), AT_ONCE)]
        values = np.concatenate([self._values_for(part, seat) for part in parts])
        if np.isnan(values).any():
            raise agent_error(self.name, "gave a value that is NaN")
        return chance_of(values.astype(float), positions.players)
