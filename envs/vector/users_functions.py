"""A user's own observation and reward, as functions of `Positions`. Each is called once for a variant's games."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.forms import Form
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

ObservationFunction = Callable[[Positions, Array], Any]  # (positions, seat [N]) -> [N, F]
RewardFunction = Callable[[Positions, Positions, Array], Any]  # (before, after, seat [N]) -> [N]


def _as_numbers(keyword: str, found: Any) -> Array:
    """A copy, as the function may fill one buffer again and again."""
    try:
        numbers = np.asarray(found)
    except (TypeError, ValueError, RuntimeError):
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "biuf":
        raise InputError(f"the {keyword} function must give an array of numbers, not {show(found)}", keyword)
    with np.errstate(over="ignore"):
        numbers = np.array(numbers, np.float32, order="C")
    if not np.isfinite(numbers).all():
        raise InputError(f"the {keyword} function gave a number that is NaN or infinite", keyword)
    return numbers


def own_observations(function: ObservationFunction, positions: Positions, seats: Array, size: int | None) -> Array:
    """float32 [N, size]. `size` is None until the first call has shown it."""
    observations = _as_numbers("observation", function(positions[:], seats.astype(np.int64)))
    rows = len(positions)
    is_table = observations.ndim == 2 and len(observations) == rows and observations.shape[1] > 0
    if not is_table or size not in (None, observations.shape[1]):
        wanted = f"({rows}, {size or 'F'})"
        raise InputError(f"the observation function must give shape {wanted}, not {observations.shape}", "observation")
    return observations


def _by_variant(rulesets: Sequence[Ruleset], variants: Array) -> list[tuple[Ruleset, Array]]:
    """Positions share their options, so each variant's rows go by themselves."""
    return [(rulesets[variant], np.flatnonzero(variants == variant)) for variant in np.unique(variants)]


def observe_variants(
    function: ObservationFunction, size: int, rulesets: Sequence[Ruleset], variants: Array, states: Array, seats: Array
) -> Array:
    observations = np.empty((len(states), size), np.float32)
    for ruleset, rows in _by_variant(rulesets, variants):
        observations[rows] = own_observations(function, positions_of(ruleset, states[rows]), seats[rows], size)
    return observations


def reward_variants(
    function: RewardFunction, rulesets: Sequence[Ruleset], variants: Array, before: Array, after: Array, seats: Array
) -> Array:
    """float32 [N], from two arrays of states."""
    rewards = np.empty(len(before), np.float32)
    for ruleset, rows in _by_variant(rulesets, variants):
        found = function(positions_of(ruleset, before[rows]), positions_of(ruleset, after[rows]), seats[rows])
        numbers = _as_numbers("reward", found)
        if numbers.shape != rows.shape:
            raise InputError(f"the reward function must give shape {rows.shape}, not {numbers.shape}", "reward")
        rewards[rows] = numbers
    return rewards


def function_and_form(
    spec: GameSpec, observation: str | ObservationFunction, dtype: Any
) -> tuple[ObservationFunction | None, Form]:
    """What the keyword `observation` asks for. Beside a function, the form is the plain vector's."""
    if callable(observation):
        return observation, Form(spec, "vector", dtype)
    return None, Form(spec, observation, dtype)
