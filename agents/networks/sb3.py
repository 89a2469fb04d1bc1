"""A Stable-Baselines3 model as an agent, from memory or from its .zip. Nothing is unpickled."""

import base64
import io
import pickletools
import re
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.policy import MAX_WEIGHTS_BYTES, Layers, Policy
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import MEGABYTE, parse_json_object, read_bytes

SAVE = "zoogym.agents.save_policy(model, 'model.onnx')"
ADVICE = (
    "Only an MlpPolicy with ReLU or Tanh can be rebuilt without running the file's code. "
    f"Load the model yourself, and use it as the agent or keep it with {SAVE}"
)
NORMALIZED = (
    "the model was trained on observations that VecNormalize changed, and cannot play without its statistics. "
    f"While the model has that environment, {SAVE} keeps both in one file"
)
POLICY_MODULES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
OWN_MODULES = ("zoogym.training.ppo.network", "zoogym.training.network")  # as saved models name it
TRUNK = "features_extractor.trunk"
PLAIN_SETTINGS = {"net_arch", "activation_fn", "ortho_init", "optimizer_class", "optimizer_kwargs"}
PLAIN_SETTINGS |= {"share_features_extractor", "normalize_images"}


class Statistics(NamedTuple):
    """Of a `VecNormalize`."""

    mean: Array
    spread: Array
    bound: float


class NormalizedPolicy(BatchedNetwork):
    """A policy that sees observations as `VecNormalize` changed them. That is done in numpy, outside the kernel."""

    def __init__(self, policy: Policy, statistics: Statistics, seed: int | None) -> None:
        self._policy = policy
        self._statistics = statistics
        super().__init__(policy.name, policy.spec, seed, "vector", policy.temperature)

    def _forward(self, seen: Array, masks: Array) -> list[Array]:
        mean, spread, bound = self._statistics
        normalized = np.clip((seen - mean) / spread, -bound, bound).astype(np.float32)
        return [self._policy.logits(normalized), self._policy.values(normalized)]

    @property
    def parts(self) -> tuple[Policy, Statistics]:
        return self._policy, self._statistics

    @property
    def fingerprint(self) -> str:
        statistics = [np.asarray(part).tolist() for part in self._statistics]
        return hash_of(self._policy.fingerprint, self.temperature, statistics)


def _read_statistics(path: PathLike, spec: GameSpec) -> Statistics:
    content, size = read_bytes(path, MEGABYTE), spec.observation_size
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as saved:
            mean, variance = (saved[name].astype(float).reshape(size) for name in ("mean", "var"))
            bound, epsilon = float(saved.get("clip", 10.0)), float(saved.get("epsilon", 1e-8))  # SB3's defaults
        if not (np.isfinite(mean).all() and (variance + epsilon > 0).all() and bound > 0):
            raise ValueError
    except (ValueError, TypeError, KeyError, OSError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} must be an .npz file with a `mean` and a `var` of {size} numbers each; a pickle is never read"
        ) from None
    return Statistics(mean, np.sqrt(variance + epsilon), bound)


def _is_unchanged(observations: Any) -> bool:
    """Whether a model's last observations lie from 0 to 1, as ours do."""
    parts = observations.values() if isinstance(observations, dict) else [observations]
    return all(part is not None and bool(((part >= 0) & (part <= 1)).all()) for part in parts)


def statistics_of(model: Any) -> dict[str, Statistics]:
    """By the key of the observation that they change."""
    normalizer = model.get_vec_normalize_env()
    # This much a model that was loaded again still knows of its training.
    if normalizer is None and model._last_original_obs is not None and not _is_unchanged(model._last_obs):
        raise InputError(NORMALIZED)
    if normalizer is None or not normalizer.norm_obs:
        return {}
    running = normalizer.obs_rms if isinstance(normalizer.obs_rms, dict) else {"observation": normalizer.obs_rms}
    return {
        key: Statistics(own.mean, np.sqrt(own.var + normalizer.epsilon), normalizer.clip_obs)
        for key, own in running.items()
    }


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
        return Policy(spec, layers, activation, **settings)


def policy_of_model(model: Any, spec: GameSpec, **settings: Any) -> Policy:
    """A snapshot of a plain MLP: further training does not change it."""
    if statistics_of(model):
        raise InputError("a model under VecNormalize is no plain MLP")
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


def _last_observations(data: Mapping[str, Any]) -> Array | None:
    """Their pickle is only scanned for its bytes."""
    try:
        parts = pickletools.genops(base64.b64decode(data["_last_obs"][":serialized:"]))
        return np.frombuffer(max((part for _, part, _ in parts if isinstance(part, bytes | bytearray)), key=len), "f4")
    except (ValueError, TypeError, KeyError):
        return None


def policy_of_zip(path: PathLike, spec: GameSpec, statistics: PathLike | None = None, **settings: Any) -> BaseAgent:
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
        space = data.get("observation_space")
        dtype = space.get("dtype") if isinstance(space, dict) else None
        policy = _policy_from(tensors, activation, spec, dtype, **settings)
        if statistics is None:
            if data.get("_last_original_obs") is not None and not _is_unchanged(_last_observations(data)):
                raise InputError(NORMALIZED)
            return policy
        if dtype == "uint8":
            raise InputError(f"statistics are for a model that saw float32 observations. {ADVICE}")
        return NormalizedPolicy(policy, _read_statistics(statistics, spec), settings.get("seed"))
