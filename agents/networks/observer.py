"""What a network outside the kernel is given: one of the environments' kinds of observation, or a user's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.loop import BOARD
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.positions import Positions
from zoogym.envs.samples import sample_positions
from zoogym.envs.vector.users_functions import ObservationFunction, function_and_form, own_observations
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError

Inputs = dict[str, Array]  # "observation", "action_mask", and "effects" where the kind has them
TRIAL_ROWS = 8


class Observer:
    def __init__(self, spec: GameSpec, observation: str | ObservationFunction) -> None:
        self.spec = spec
        self.function, self.form = function_and_form(spec, observation, "float32")
        self.shape = self.own_sample().shape[1:] if self.function else self.form.shape

    def own_sample(self) -> Array:
        """The function's observations of fixed positions, by which a saved network knows it again."""
        assert self.function
        sample = sample_positions(self.spec, TRIAL_ROWS)
        return own_observations(self.function, sample, sample.seat, None)

    def as_given_to_logits(self, positions: Positions, seat: int | None = None) -> Any:
        """What an agent's `logits` and `values` take: vectors, unless those are not all that it sees."""
        if self.form.has_effects:
            return self.inputs(positions, seat)
        return self.inputs(positions, seat)["observation"] if self.function else positions.observation(seat)

    def inputs(self, positions: Positions, seat: int | None = None) -> Inputs:
        """For the deciding seats, or for one seat. A seat that does not decide has no legal action."""
        seats = positions.seat if seat is None else np.full(len(positions), seat)
        if self.function:
            observations = own_observations(self.function, positions, seats, self.shape[0])
        else:
            observations = self.form.numbers(positions.observation(seat))
        inputs = {"observation": observations, "action_mask": positions.action_mask()}
        if self.form.has_effects:
            boards = np.full(len(positions), positions.ruleset.engine[BOARD])
            inputs["effects"] = np.asarray(self.form.effects(positions.state_bytes(), boards))
        if seat is not None:
            for name in inputs.keys() - {"observation"}:
                inputs[name][positions.seat != seat] = 0
        return inputs

    def unmasked(self, observations: Any) -> Inputs:
        """From what `logits` and `values` take."""
        if self.form.has_effects:
            if not isinstance(observations, Mapping) or "effects" not in observations:
                raise InputError("this network sees effects, so it takes the dict that such an environment gives")
            vectors = np.asarray(observations["observation"], np.float32).reshape(-1, *self.shape)
            effects = np.asarray(observations["effects"], np.int8).reshape(len(vectors), self.spec.actions, -1)
            inputs: Inputs = {"observation": vectors, "effects": effects}
        else:
            size = self.shape[0] if self.function else self.spec.observation_size
            vectors = np.asarray(observations, np.float32).reshape(-1, size)
            inputs = {"observation": self.form.numbers(vectors)}
        return inputs | {"action_mask": np.ones((len(vectors), self.spec.actions), np.int8)}
