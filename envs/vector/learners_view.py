"""What a learner is shown and paid, where that goes beyond the kernel's own vectors and rewards."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from zoogym.envs.core.loop import BOARD
from zoogym.envs.samples import sample_decisions
from zoogym.envs.vector.openings import Openings
from zoogym.envs.vector.users_functions import (
    ObservationFunction,
    RewardFunction,
    function_and_form,
    observe_variants,
    own_observations,
    reward_variants,
)
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.threads import ThreadTeam

TRIAL_ROWS = 3


class Learners(NamedTuple):
    """Some games, a row for each."""

    states: Array
    variants: Array
    seats: Array  # the learner's


Seen = tuple[Array, Array, Learners]  # the kernel's vectors and masks, and the games that they are of


class LearnersView:
    def __init__(
        self,
        openings: Openings,
        team: ThreadTeam,
        observation: str | ObservationFunction,
        dtype: Any,
        reward: RewardFunction | None,
    ) -> None:
        if reward is not None and not callable(reward):
            raise InputError(f"reward must be a function of (before, after, seat), not {show(reward)}", "reward")
        self._rulesets = openings.rulesets
        self.reward = reward
        self.function, self.form = function_and_form(self._rulesets[0].spec, observation, dtype)
        self.form.serve(team)
        self.needs_states = bool(self.form.has_effects or self.function or reward)
        if self.function:
            if self.form.dtype != np.float32:
                raise InputError("an observation function gives float32, so leave dtype out", "dtype")
            sample = sample_decisions(self._rulesets[0], TRIAL_ROWS)
            self._size = own_observations(self.function, sample, sample.seat, None).shape[1]

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(-np.inf, np.inf, (self._size,), np.float32) if self.function else self.form.space()

    def observe(self, vectors: Array, masks: Array, games: Learners) -> Any:
        if self.function:
            return observe_variants(
                self.function, self._size, self._rulesets, games.variants, games.states, games.seats
            )
        if not self.form.has_effects:
            return self.form(vectors, masks)
        boards = np.array([ruleset.engine[BOARD] for ruleset in self._rulesets])
        return self.form(vectors, masks, self.form.effects(games.states, boards[games.variants]))

    def observe_with_finals(self, now: Seen, finals: Seen) -> tuple[Any, Any]:
        """Also of the games that have just ended. A user's function gets both in one call."""
        vectors, masks, games = now
        _, _, ended = finals
        if not len(ended.states):
            return self.observe(*now), None
        if not self.function:
            return self.observe(*now), self.observe(*finals)
        joined = Learners(*(np.concatenate(columns) for columns in zip(games, ended, strict=True)))
        observations = self.observe(vectors, masks, joined)
        return observations[: len(vectors)], observations[len(vectors) :]

    def rewards(self, before: Learners, after: Array, has_moved: Array) -> Array:
        """[slot]: the user's reward, where the learner has moved from one state to the other."""
        assert self.reward
        rewards = np.zeros(len(after), np.float32)
        moved = Learners(*(column[has_moved] for column in before))
        rewards[has_moved] = reward_variants(
            self.reward, self._rulesets, moved.variants, moved.states, after[has_moved], moved.seats
        )
        return rewards
