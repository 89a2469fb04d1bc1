"""A Stable-Baselines3 model as a policy, from memory or from its .zip. Nothing is unpickled."""

import base64
import functools
import io
import pickletools
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from zoogym.agents.policies.files import MAX_WEIGHTS_BYTES
from zoogym.agents.policies.policy import Layers, Policy
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, located, show
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.paths import PathLike
from zoogym.envs.storage.reading import MEGABYTE, parse_json_object, read_bytes

ADVICE = (
    "Only an MlpPolicy with ReLU or Tanh can be rebuilt. Load the model yourself and pass "
    "`lambda observation, mask: model.predict(observation, action_masks=mask, deterministic=True)[0]` as the agent"
)
NORMALIZED = (
    "the model was trained on observations that VecNormalize changed, and plays badly without its statistics. Save "
    "them beside it with `numpy.savez('stats.npz', mean=env.obs_rms.mean, var=env.obs_rms.var, clip=env.clip_obs, "
    "epsilon=env.epsilon)` and name the agent `model.zip(statistics='stats.npz')`. Or: Load the model yourself and "
    "pass `lambda observation, mask: model.predict(env.normalize_obs(observation), action_masks=mask, "
    "deterministic=True)[0]` as the agent"
)
POLICY_MODULES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
OWN_MODULES = ("zoogym.training.ppo.network", "zoogym.training.network")  # as saved models name it
TRUNK = "features_extractor.trunk"
PLAIN_SETTINGS = {"net_arch", "activation_fn", "ortho_init", "optimizer_class", "optimizer_kwargs"}
PLAIN_SETTINGS |= {"share_features_extractor", "normalize_images"}


class NormalizedPolicy(Policy):
    """It sees observations as `VecNormalize` changed them. That is done in numpy, so it plays outside the kernel."""

    def __init__(self, statistics: tuple[Array, Array, float], *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._statistics = statistics  # the mean, the spread, and the bound

    def logits(self, observations: Array) -> Array:
        return super().logits(self._normalized(observations))

    def values(self, observations: Array) -> Array:
        return super().values(self._normalized(observations))

    def _normalized(self, observations: Array) -> Array:
        mean, spread, bound = self._statistics
        return np.clip((observations - mean) / spread, -bound, bound).astype(np.float32)


def _read_statistics(path: PathLike, spec: GameSpec) -> tuple[Array, Array, float]:
    content, size = read_bytes(path, MEGABYTE), spec.observation_size
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as saved:
            mean, variance = (saved[name].astype(float).reshape(size) for name in ("mean", "var"))
            bound, epsilon = float(saved.get("clip", 10.0)), float(saved.get("epsilon", 1e-8))  # SB3's defaults
        if not (np.isfinite(mean).all() and (variance + epsilon > 0).all() and bound > 0):
            raise ValueError
    except (ValueError, TypeError, KeyError, OSError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} must be an .npz file with a `mean` and a `var` of {size} numbers each (a pickle is never read): "
            f"{NORMALIZED}"
        ) from None
    return mean, np.sqrt(variance + epsilon), bound


def is_sb3_model(thing: Any) -> bool:
    return hasattr(getattr(thing, "policy", None), "state_dict") and hasattr(thing, "policy_kwargs")


def _activation(policy_module: Any, settings: Any) -> str:
    """`settings` are the model's policy_kwargs, live or as the text that its .zip keeps beside their pickle."""
    if policy_module in OWN_MODULES:
        return "relu"
    if policy_module not in POLICY_MODULES or not isinstance(settings, Mapping):
        raise InputError(f"the model's policy class comes from {show(policy_module)}. {ADVICE}")
    if unknown := [name for name in settings if name not in PLAIN_SETTINGS and not name.startswith(":")]:
        raise InputError(f"the model's policy sets {show(unknown[0])}. {ADVICE}")
    function = str(settings.get("activation_fn", "<class 'torch.nn.modules.activation.Tanh'>"))
    known = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(ReLU|Tanh)'>", function)
    if not known:
        raise InputError(f"the model's activation is {show(function)}. {ADVICE}")
    return known[1].lower()


def _policy_from(
    weights: Mapping[str, Any],
    activation: str,
    spec: GameSpec,
    dtype: Any,
    kind: Callable[..., Policy] = Policy,
    **settings: Any,
) -> Policy:
    # A shared feature extractor is listed three times.
    left = {name: tensor for name, tensor in weights.items() if not name.startswith((f"pi_{TRUNK}", f"vf_{TRUNK}"))}

    def layer(name: str) -> Layers:
        if not {f"{name}.weight", f"{name}.bias"} <= left.keys():
            return []
        weight, bias = (left.pop(f"{name}.{kind}").detach().cpu().float().numpy() for kind in ("weight", "bias"))
        return [(weight.T, bias)]

    def stack(prefix: str) -> Layers:
        return [pair for index in range(0, 2 * len(weights), 2) for pair in layer(f"{prefix}.{index}")]

    layers = {
        "shared": stack(TRUNK),
        "policy": stack("mlp_extractor.policy_net") + layer("action_net"),
        "value": stack("mlp_extractor.value_net") + layer("value_net"),
    }
    if str(dtype) == "uint8":  # it saw 255 times the vector
        for part in ["shared"] if layers["shared"] else ["policy", "value"]:
            layers[part][:1] = [(255 * weight, bias) for weight, bias in layers[part][:1]]
    if left:
        raise InputError(f"the model has the weights {show(min(left))}. {ADVICE}")
    with located(f"the model does not fit {spec.name}"):
        return kind(spec, layers, activation, **settings)


def policy_of_model(model: Any, spec: GameSpec, **settings: Any) -> Policy:
    """A snapshot: further training does not change it."""
    normalizer = model.get_vec_normalize_env()
    if normalizer is not None and normalizer.norm_obs:
        raise InputError(NORMALIZED)
    original = getattr(model, "_last_original_obs", None)  # all that a model which was loaded again still knows
    if normalizer is None and original is not None and not np.array_equal(original, model._last_obs):
        warnings.warn(NORMALIZED, stacklevel=2)
    activation = _activation(type(model.policy).__module__, model.policy_kwargs)
    return _policy_from(model.policy.state_dict(), activation, spec, model.observation_space.dtype, **settings)


def _unzip(content: bytes) -> tuple[dict[str, Any], bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(archive.getinfo(name).file_size > MAX_WEIGHTS_BYTES for name in ("data", "policy.pth")):
                raise InputError("the model is too large")
            return parse_json_object(archive.read("data").decode(errors="replace")), archive.read("policy.pth")
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, OSError) as error:
        raise InputError(f"damaged, or not a Stable-Baselines3 model ({show(error, 120)})") from None


def _is_unchanged(observations: Any) -> bool:
    """Whether a model's last observations lie from 0 to 1, as ours do. Their pickle is only scanned for its bytes."""
    try:
        parts = pickletools.genops(base64.b64decode(observations[":serialized:"]))
        numbers = np.frombuffer(
            max((part for _, part, _ in parts if isinstance(part, bytes | bytearray)), key=len), "f4"
        )
    except (ValueError, TypeError, KeyError):
        return False
    return bool(((numbers >= 0) & (numbers <= 1)).all())


def policy_of_zip(path: PathLike, spec: GameSpec, statistics: PathLike | None = None, **settings: Any) -> Policy:
    content = read_bytes(path, 4 * MAX_WEIGHTS_BYTES)
    with located(path):
        data, weights = _unzip(content)
        policy_class = data.get("policy_class")
        module = policy_class.get("__module__") if isinstance(policy_class, dict) else None
        activation = _activation(module, data.get("policy_kwargs"))
        try:
            import torch
        except ImportError:
            raise InputError("reading an SB3 model needs torch: install zoogym's extra [train]") from None
        try:
            tensors = torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True)
        except Exception as error:
            raise InputError(f"policy.pth is damaged or holds more than weights ({type(error).__name__})") from None
        if not isinstance(tensors, Mapping) or not all(isinstance(item, torch.Tensor) for item in tensors.values()):
            raise InputError("policy.pth holds more than weights")
        if statistics is not None:
            settings["kind"] = functools.partial(NormalizedPolicy, _read_statistics(statistics, spec))
        elif data.get("_last_original_obs") is not None and not _is_unchanged(data.get("_last_obs")):
            warnings.warn(f"{path}: {NORMALIZED}", stacklevel=2)
        space = data.get("observation_space")
        dtype = space.get("dtype") if isinstance(space, dict) else None
        if statistics is not None and dtype == "uint8":
            raise InputError(f"statistics are for a model that saw float32 observations. {ADVICE}")
        return _policy_from(tensors, activation, spec, dtype, **settings)
