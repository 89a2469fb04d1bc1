"""What a Stable-Baselines3 model was trained on. It plays only on the observations that it learnt from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from zoogym.agents.methods import is_instance_of, is_sb3_model
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.layout import layout_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError

SAVE = "zoogym.agents.save_policy(model, 'model.onnx')"
NORMALIZED = (
    "the model was trained on observations that VecNormalize changed, and cannot play without its statistics. "
    f"While the model has that environment, {SAVE} keeps both in one file"
)
OWN = "If it saw an observation function of yours, give that as `observation`"
WRAPPED = (
    "the model was trained on observations that a wrapper changed: {}. "
    f"Play it through an object whose choose_batch(decisions) changes them in the same way. {OWN}"
)
REWARD_KEEPING_WRAPPERS = ("VecMonitor", "VecCheckNan", "VecTransposeImage", "VecVideoRecorder")


class Statistics(NamedTuple):
    """Of a `VecNormalize`."""

    mean: Array
    spread: Array
    bound: float


def _top(dtype: Any) -> int:
    return 255 if np.dtype(dtype) == np.uint8 else 1


def check_bounds(low: Any, high: Any, dtype: Any) -> None:
    """Of the model's observation space."""
    if np.any(np.not_equal(low, 0)) or np.any(np.not_equal(high, _top(dtype))):
        bounds = f"its space is from {np.min(low):g} to {np.max(high):g}, and ours from 0 to {_top(dtype)}"
        raise InputError(WRAPPED.format(bounds))


def check_last_observations(observations: Array, had_vec_normalize: bool) -> None:
    """A wrapper may change observations and leave their space as it was. Each of ours has both a 0 and a 1."""
    low, high = observations.min(), observations.max()
    if low == 0 and high == _top(observations.dtype):
        return
    if had_vec_normalize:
        raise InputError(NORMALIZED)
    raise InputError(WRAPPED.format(f"its last ones are from {low:g} to {high:g}, and ours from 0 to 1"))


def _gradients_show_raw_inputs(model: Any, spec: GameSpec) -> bool | None:
    """None if the optimiser's state does not tell.

    The one-hot `phase` sums to 1, so on raw observations the gradients of its weights sum to that of the bias. Adam
    keeps a running mean of both.
    """
    optimizer = model.policy.optimizer
    if any(group.get("weight_decay") for group in optimizer.param_groups):
        return None
    phase = layout_of(spec.name).split(np.arange(spec.observation_size))["phase"][:-1]  # the last says who decides
    for layer in model.policy.modules():
        if getattr(layer, "in_features", None) != spec.observation_size:
            continue
        weights, bias = (optimizer.state.get(part, {}).get("exp_avg") for part in (layer.weight, layer.bias))
        if weights is not None and bias is not None:
            gap = weights[:, phase].sum(dim=1) - bias
            return bool(gap.abs().max() <= 1e-3 * bias.abs().max())
    return None


def _vectors(observations: Any) -> Array:
    return observations["observation"] if isinstance(observations, dict) else observations


def observation_function_of(model: Any) -> Any:
    """That of the model's environment, if it has one."""
    if model.env is None or not model.env.has_attr("observation_function"):
        return None
    function = model.env.get_attr("observation_function", 0)[0]
    # Its space has no bounds, so that shows nothing of a wrapper.
    if function and any(model.env.env_is_wrapped(gymnasium.ObservationWrapper)):
        raise InputError(WRAPPED.format("it lies round the environment's own function"))
    return function


def check_own_observations(model: Any, space: Any) -> None:
    """That a model or a policy can have learnt from a user's function as it is."""
    if np.isfinite(space.low).any() or np.isfinite(space.high).any():
        raise InputError("the model did not learn from an observation function, as its observation space has bounds")
    if not is_sb3_model(model) or model.get_vec_normalize_env() is not None or model._last_original_obs is None:
        return
    if not _is_off_policy(model):
        raise InputError(NORMALIZED)
    if model._last_obs is not None and not np.array_equal(model._last_obs, model._last_original_obs):
        raise InputError(NORMALIZED)


def _is_off_policy(model: Any) -> bool:
    return is_instance_of(model, "stable_baselines3.common.off_policy_algorithm", "OffPolicyAlgorithm")


def check_observations(model: Any, space: Any, spec: GameSpec) -> None:
    """That a model or a policy learnt from ours, but for what its present `VecNormalize` does to them."""
    is_normalising = is_sb3_model(model) and bool(statistics_of(model))
    if not (is_normalising and len(space.shape) == 3):  # VecNormalize gives images a space of its own
        check_bounds(space.low, space.high, space.dtype)
    if not is_sb3_model(model):
        return
    # SB3 keeps these under VecNormalize, and in an off-policy model always.
    may_have_normalised = model._last_original_obs is not None
    last = model._last_original_obs if is_normalising else model._last_obs
    if last is not None:
        check_last_observations(_vectors(last), may_have_normalised and not is_normalising)
    elif may_have_normalised and not is_normalising:  # `load(path, env=env)` drops the last observations
        is_raw = _gradients_show_raw_inputs(model, spec)
        if is_raw is None:  # the environment that it was given must tell
            is_raw = _is_off_policy(model) or model.get_vec_normalize_env() is not None
        if not is_raw:
            raise InputError(NORMALIZED)


def statistics_of(model: Any) -> dict[str, Statistics]:
    """As they are now, by the key of the observation that they change."""
    normalizer = model.get_vec_normalize_env()
    if normalizer is None or not normalizer.norm_obs:
        return {}
    running = normalizer.obs_rms if isinstance(normalizer.obs_rms, dict) else {"observation": normalizer.obs_rms}
    return {
        key: Statistics(own.mean, np.sqrt(own.var + normalizer.epsilon), normalizer.clip_obs)
        for key, own in running.items()
    }


def _layers_of(env: Any) -> Iterator[Any]:
    """From the outermost wrapper to the environment itself."""
    while env is not None:
        yield env
        env = vars(env).get("venv")


def learns_games_own_reward(model: Any) -> bool:
    """True only where that is sure: on our own vector environment, with no shaping and no wrapper of rewards."""
    layers = list(_layers_of(model.env))
    if not layers or not type(layers[-1]).__module__.startswith("zoogym."):
        return False
    *wrappers, env = layers
    for wrapper in wrappers:
        kind = type(wrapper).__name__
        keeps_rewards = not wrapper.norm_reward if kind == "VecNormalize" else kind in REWARD_KEEPING_WRAPPERS
        if not keeps_rewards:
            return False
    return all(env.get_attr("has_games_own_reward"))
