"""A Stable-Baselines3 MLP as a policy, rebuilt from its weights or from its .zip. Nothing is unpickled."""

import base64
import io
import pickletools
import re
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent, hash_of
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.observer import Inputs, Observer
from zoogym.agents.networks.policy import MAX_WEIGHTS_BYTES, Layers, Policy
from zoogym.agents.networks.sb3_environment import NORMALIZED, SAVE, Statistics, check_bounds, check_last_observations
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import MEGABYTE, parse_json_object, read_bytes

ADVICE = (
    "Only an MlpPolicy with ReLU or Tanh can be rebuilt without running the file's code. "
    f"Load the model yourself, and use it as the agent or keep it with {SAVE}"
)
POLICY_MODULES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")
OWN_MODULES = ("zoogym.training.ppo.network", "zoogym.training.network")  # as saved models name it
NUMBER = re.compile(r"-?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?)")
EFFECTS_MODULE = "zoogym.agents.networks.effects_policy"
TRUNK = "features_extractor.trunk"
PLAIN_SETTINGS = {"net_arch", "activation_fn", "ortho_init", "optimizer_class", "optimizer_kwargs"}
PLAIN_SETTINGS |= {"share_features_extractor", "normalize_images"}


class NormalizedPolicy(BatchedNetwork):
    """A policy that sees observations as `VecNormalize` changed them. That is done in numpy, outside the kernel."""

    def __init__(self, policy: Policy, statistics: Statistics, seed: int | None) -> None:
        self._policy = policy
        self._statistics = statistics
        super().__init__(policy.name, policy.spec, seed, "vector", policy.temperature)

    def _forward(self, inputs: Inputs) -> list[Array]:
        mean, spread, bound = self._statistics
        normalized = np.clip((inputs["observation"] - mean) / spread, -bound, bound).astype(np.float32)
        return [self._policy.logits(normalized), self._policy.values(normalized)]

    @property
    def has_unshaped_values(self) -> bool:
        return self._policy.has_unshaped_values

    @property
    def policy(self) -> Policy:
        return self._policy

    @property
    def statistics(self) -> Statistics:
        return self._statistics

    @property
    def fingerprint(self) -> str:
        statistics = [np.asarray(part).tolist() for part in self._statistics]
        return hash_of(self._policy.fingerprint, self.temperature, statistics)


def _read_statistics(path: PathLike, spec: GameSpec) -> Statistics:
    content = read_bytes(path, MEGABYTE)
    size = spec.observation_size
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as saved:
            mean, variance = (saved[name].astype(float).reshape(size) for name in ("mean", "var"))
            bound = float(saved.get("clip", 10.0))  # SB3's defaults
            epsilon = float(saved.get("epsilon", 1e-8))
        if not (np.isfinite(mean).all() and (variance + epsilon > 0).all() and bound > 0):
            raise ValueError
    except (ValueError, TypeError, KeyError, OSError, EOFError, zipfile.BadZipFile):
        raise InputError(
            f"{path} must be an .npz file with a `mean` and a `var` of {size} numbers each; a pickle is never read"
        ) from None
    return Statistics(mean, np.sqrt(variance + epsilon), bound)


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


def _layers_from(weights: Mapping[str, Any], dtype: Any) -> dict[str, Layers]:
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
    return layers


def _policy_from(weights: Mapping[str, Any], activation: str, spec: GameSpec, dtype: Any, **settings: Any) -> Policy:
    layers = _layers_from(weights, dtype)
    with located(f"the model does not fit {spec.name}"):
        return Policy(spec, layers, activation, **settings)


def _network_from(weights: Mapping[str, Any], activation: str, spec: GameSpec, **settings: Any) -> TorchAgent:
    """For a model that saw a user's own observation."""
    from zoogym.agents.networks.torch_mlp import PolicyModule

    module = PolicyModule(_layers_from(weights, "float32"), activation, has_values=False)
    return TorchAgent(module, spec.name, **settings)


def _effects_agent_from(weights: Mapping[str, Any], spec: GameSpec, **settings: Any) -> EffectsAgent:
    from zoogym.agents.networks.effects_module import EffectsModule

    own = {name.removeprefix("network."): tensor for name, tensor in weights.items()}

    def widths(stack: str) -> list[int]:
        return [len(tensor) for name, tensor in own.items() if re.fullmatch(rf"{stack}\.\d+\.bias", name)]

    try:
        module = EffectsModule(spec, widths("trunk"), [len(own["context.bias"]), *widths("scorer")])
        module.load_state_dict(own)
    except (KeyError, IndexError, RuntimeError):
        raise InputError(f"the model does not fit {spec.name}") from None
    return EffectsAgent(spec, module.layers(), "relu", **settings)


def policy_of_model(model: Any, spec: GameSpec, **settings: Any) -> Policy:
    """A snapshot of a model of `zoogym train`. A user's model goes through `snapshot_of`, which checks it."""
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


def _pickled_numbers(entry: Any, dtype: str) -> Array | None:
    """The largest array in one of the file's pickles, which is only scanned for its bytes."""
    try:
        operations = pickletools.genops(base64.b64decode(entry[":serialized:"]))
        contents = [argument for _, argument, _ in operations if isinstance(argument, bytes | bytearray)]
        return np.frombuffer(max(contents, key=len), dtype)
    except (ValueError, TypeError, KeyError):
        return None


def _check_function(space: Any, spec: GameSpec, function: Any) -> None:
    """Only a function's observations have a space without bounds, unless a wrapper changed ours."""
    shape = space.get("_shape") if isinstance(space, dict) else None
    if not isinstance(shape, list) or len(shape) != 1:
        return
    if function is None:
        if shape != [spec.observation_size] and "inf" in str(space.get("high")):
            raise InputError(
                f"the model sees {shape[0]} numbers from an observation function of yours, and a file holds no code; "
                "load it with load_agent(path, game, observation=function)"
            )
    elif callable(function) and (given := Observer(spec, function).shape[0]) != shape[0]:
        raise InputError(f"the model sees {shape[0]} numbers, but the function that is its observation gives {given}")


def _check_observations(data: Mapping[str, Any], has_statistics: bool) -> None:
    space = data.get("observation_space")
    space = space if isinstance(space, dict) else {}
    dtype = space["dtype"] if space.get("dtype") in ("uint8", "float64") else "float32"
    if has_statistics and dtype == "uint8":
        raise InputError(f"statistics are for a model that saw float32 observations. {ADVICE}")
    low, high = (np.array(NUMBER.findall(str(space.get(key, ""))), float) for key in ("low", "high"))
    check_bounds(low, high, dtype)
    had_vec_normalize = data.get("_last_original_obs") is not None
    last = _pickled_numbers(data.get("_last_original_obs" if has_statistics else "_last_obs"), dtype)
    if last is not None:
        check_last_observations(last, had_vec_normalize and not has_statistics)
    elif had_vec_normalize and not has_statistics:
        raise InputError(NORMALIZED)


def _read_weights(content: bytes) -> Mapping[str, Any]:
    try:
        import torch
    except ImportError:
        raise InputError("reading an SB3 model needs torch: install zoogym's extra [train]") from None
    try:
        tensors = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
    except Exception as error:
        raise InputError(f"policy.pth is damaged or holds more than weights ({type(error).__name__})") from None
    if not isinstance(tensors, Mapping) or not all(isinstance(item, torch.Tensor) for item in tensors.values()):
        raise InputError("policy.pth holds more than weights")
    return tensors


def policy_of_zip(
    path: PathLike, spec: GameSpec, statistics: PathLike | None = None, observation: Any = None, **settings: Any
) -> BaseAgent:
    content = read_bytes(path, 4 * MAX_WEIGHTS_BYTES)
    with located(path):
        data, weights = _unzip(content)
        policy_class = data.get("policy_class")
        module = policy_class.get("__module__") if isinstance(policy_class, dict) else None
        about = {"unshaped_values": False}  # the file does not say what rewards it learnt from
        is_special = module == EFFECTS_MODULE or observation is not None
        if is_special and (statistics is not None or data.get("_last_original_obs") is not None):
            raise InputError(NORMALIZED)
        if module == EFFECTS_MODULE and observation is None:
            return _effects_agent_from(_read_weights(weights), spec, about=about, **settings)
        activation = _activation(module, data.get("policy_kwargs"))
        space = data.get("observation_space")
        _check_function(space, spec, observation)
        if observation is not None:
            return _network_from(_read_weights(weights), activation, spec, observation=observation, **settings)
        dtype = space.get("dtype") if isinstance(space, dict) else None
        policy = _policy_from(_read_weights(weights), activation, spec, dtype, about=about, **settings)
        _check_observations(data, statistics is not None)
        if statistics is None:
            return policy
        return NormalizedPolicy(policy, _read_statistics(statistics, spec), settings.get("seed"))
