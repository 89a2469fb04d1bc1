"""A live Stable-Baselines3 model, whatever its extractor, as a plain torch module."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.agents.methods import is_sb3_model
from zoogym.agents.networks.effects_module import EffectsModule
from zoogym.agents.networks.observer import Observer
from zoogym.agents.networks.sb3_environment import (
    OWN,
    Statistics,
    check_observations,
    check_own_observations,
    learns_games_own_reward,
    observation_function_of,
    statistics_of,
)
from zoogym.agents.networks.torch_modules import in_eval_mode
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.samples import sample_positions
from zoogym.runtime.errors import InputError, show

ADVICE = "Wrap it in an object with choose_batch(decisions)"


def _scores_effects(policy: Any) -> bool:
    return isinstance(getattr(policy, "network", None), EffectsModule)


class Normalize(nn.Module):
    """As `VecNormalize` does."""

    mean: Tensor
    spread: Tensor

    def __init__(self, statistics: Statistics) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor(statistics.mean, dtype=torch.float32))
        self.register_buffer("spread", torch.tensor(statistics.spread, dtype=torch.float32))
        self.bound = statistics.bound

    def forward(self, seen: Tensor) -> Tensor:
        return ((seen - self.mean) / self.spread).clamp(-self.bound, self.bound)


class Sb3Module(nn.Module):
    """It shares the policy's layers, and turns our float32 observations into what that was trained on."""

    def __init__(self, policy: Any, model: Any, space: Any, is_transposed: bool) -> None:
        """`model` is None for a policy that was given by itself."""
        from stable_baselines3.common.preprocessing import is_image_space

        super().__init__()
        self.in_bytes = space.dtype == np.uint8
        self.is_image = bool(is_image_space(space) and policy.normalize_images)
        self.is_transposed = is_transposed
        self.has_unshaped_values = False
        self.normalize = nn.ModuleDict()
        self._model = model
        self.actor: nn.Module
        self.critic: nn.Module | None = None
        if _scores_effects(policy):
            self.actor = policy.network  # it gives the values too
        elif hasattr(policy, "q_net"):
            self.actor = nn.Sequential(policy.q_net.features_extractor, policy.q_net.q_net)
        else:
            hidden = policy.mlp_extractor
            self.actor = nn.Sequential(policy.pi_features_extractor, hidden.policy_net, policy.action_net)
            self.critic = nn.Sequential(policy.vf_features_extractor, hidden.value_net, policy.value_net)

        self.follow_model()

    def follow_model(self) -> None:
        """Takes up what the model's environment does now, as its statistics change while it trains."""
        if self._model is not None:
            layers = {key: Normalize(own) for key, own in statistics_of(self._model).items()}
            self.normalize = nn.ModuleDict(layers).to(self._model.device).eval()
            self.has_unshaped_values = learns_games_own_reward(self._model)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the weights and the statistics of this moment."""
        self.follow_model()
        return super().__getstate__() | {"_model": None}

    def as_trained(self, observations: Any) -> Any:
        """What the model's environment would have given."""
        is_masked = isinstance(observations, dict)
        parts = dict(observations) if is_masked else {"observation": observations}
        if self.in_bytes:
            parts["observation"] = (255 * parts["observation"]).round()
        for key, normalize in self.normalize.items():
            parts[key] = normalize(parts[key].float())
        if self.is_transposed:
            parts["observation"] = parts["observation"].permute(0, 3, 1, 2)
        if not is_masked:
            return parts["observation"]
        return parts if isinstance(self.actor, EffectsModule) else {key: part.float() for key, part in parts.items()}

    def forward(self, observations: Any) -> Any:
        seen = self.as_trained(observations)
        if self.is_image:
            seen = seen / 255
        if self.critic is None:
            return self.actor(seen)
        return self.actor(seen), self.critic(seen)


def _observation_kind(space: Any) -> str:
    if hasattr(space, "spaces"):
        return "effects" if "effects" in space.spaces else "masked"
    return "planes" if len(space.shape or ()) == 3 else "vector"


def _observer_for(model: Any, policy: Any, spec: GameSpec, given: Any) -> Observer:
    """What the model was trained on, which what the user has `given` must agree with."""
    trained_on = observation_function_of(model) if is_sb3_model(model) else None
    if callable(given):
        observer = Observer(spec, given)
        if trained_on and not np.array_equal(Observer(spec, trained_on).own_sample(), observer.own_sample()):
            raise InputError("the function gives other observations than that of the model's environment does")
        return observer
    trained_on = trained_on or _observation_kind(policy.observation_space)
    if given not in (None, trained_on):
        raise InputError(f"the model takes the observation {trained_on!r}, not {show(given)}")
    return Observer(spec, trained_on)


def module_of_model(model: Any, spec: GameSpec, observation: Any) -> tuple[Sb3Module, Any]:
    """From a model or its policy; with the observation that it takes."""
    policy = model.policy if is_sb3_model(model) else model
    is_known = hasattr(policy, "q_net") or hasattr(policy, "mlp_extractor") or _scores_effects(policy)
    if hasattr(policy, "lstm_actor") or not is_known:
        raise InputError(f"a {type(policy).__name__} is no plain actor and critic, nor a Q-network. {ADVICE}")
    observer = _observer_for(model, policy, spec, observation)
    space = policy.observation_space.get("observation") if observer.form.is_dict else policy.observation_space
    shape = getattr(space, "shape", None) or ()
    is_transposed = len(shape) == len(observer.shape) == 3 and shape == (observer.shape[2], *observer.shape[:2])
    if (shape != observer.shape and not is_transposed) or getattr(policy.action_space, "n", 0) != spec.actions:
        advice = f"The function gives {observer.shape[0]} numbers" if observer.function else OWN
        raise InputError(f"the model does not fit {spec.name}: it observes {show(policy.observation_space)}. {advice}")
    if observer.function:
        check_own_observations(model, space)
    else:
        check_observations(model, space, spec)
    module = Sb3Module(policy, model if is_sb3_model(model) else None, space, is_transposed)
    _check_alike(module, policy, observer)
    return module, observer.function or observer.form.kind


def _check_alike(module: Sb3Module, policy: Any, observer: Observer) -> None:
    """A policy class of the user's own may do more than its layers do."""
    sample = observer.inputs(sample_positions(observer.spec, 8))
    tensors = {key: torch.as_tensor(part, device=policy.device) for key, part in sample.items()}
    inputs = tensors if observer.form.is_dict else tensors["observation"]
    with in_eval_mode(policy), in_eval_mode(module):
        trained = module.as_trained(inputs)
        if hasattr(policy, "q_net"):
            scores = module(inputs)
            own = policy.q_net(trained)
        else:
            scores = module(inputs)[0].log_softmax(1)
            own = policy.get_distribution(trained).distribution.logits
        predicted = policy._predict(trained, deterministic=True).reshape(-1, 1)
        shortfall = scores.max(dim=1).values - scores.gather(1, predicted)[:, 0]
    if not torch.allclose(scores, own, atol=1e-4, equal_nan=True) or (shortfall > 1e-4).any():
        raise InputError(f"a {type(policy).__name__} does more than its layers do. {ADVICE}")
