"""A live Stable-Baselines3 model, whatever its extractor, as a plain torch module."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.agents.methods import is_sb3_model
from zoogym.agents.networks.sb3_environment import (
    Statistics,
    check_bounds,
    check_raw_observations,
    learns_games_own_reward,
    statistics_of,
)
from zoogym.agents.networks.torch_modules import in_eval_mode
from zoogym.agents.samples import sample_positions
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.layout import Form
from zoogym.runtime.errors import InputError, show

ADVICE = "Wrap it in an object with choose_batch(decisions)"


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
        if hasattr(policy, "q_net"):
            self.actor = nn.Sequential(policy.q_net.features_extractor, policy.q_net.q_net)
            self.critic = None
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
        return {key: part.float() for key, part in parts.items()} if is_masked else parts["observation"]

    def forward(self, observations: Any) -> Any:
        seen = self.as_trained(observations)
        if self.is_image:
            seen = seen / 255
        if self.critic is None:
            return self.actor(seen)
        return self.actor(seen), self.critic(seen)


def module_of_model(model: Any, spec: GameSpec) -> tuple[Sb3Module, str]:
    """From a model or its policy; with the observation that it takes."""
    policy = model.policy if is_sb3_model(model) else model
    if hasattr(policy, "lstm_actor") or not (hasattr(policy, "q_net") or hasattr(policy, "mlp_extractor")):
        raise InputError(f"a {type(policy).__name__} is no plain actor and critic, nor a Q-network. {ADVICE}")
    is_masked = hasattr(policy.observation_space, "spaces")
    space = policy.observation_space.get("observation") if is_masked else policy.observation_space
    shape = getattr(space, "shape", ())
    kind = "planes" if len(shape) == 3 else "vector"
    form = Form(spec, "masked" if is_masked else kind, "float32")
    is_transposed = len(shape) == 3 and shape == (form.shape[2], *form.shape[:2])
    if (shape != form.shape and not is_transposed) or getattr(policy.action_space, "n", 0) != spec.actions:
        raise InputError(f"the model does not fit {spec.name}: it observes {show(policy.observation_space)}")
    is_normalising = is_sb3_model(model) and bool(statistics_of(model))
    if not (is_normalising and len(shape) == 3):  # VecNormalize gives images a space of its own
        check_bounds(space.low, space.high, space.dtype)
    if is_sb3_model(model):
        check_raw_observations(model, spec)
    module = Sb3Module(policy, model if is_sb3_model(model) else None, space, is_transposed)
    _check_alike(module, policy, form)
    return module, form.kind


def _check_alike(module: Sb3Module, policy: Any, form: Form) -> None:
    """A policy class of the user's own may do more than its layers do."""
    sample = sample_positions(form.spec, 8)
    seen = form(sample.observation(), sample.action_mask())
    if isinstance(seen, dict):
        inputs: Any = {key: torch.as_tensor(part, device=policy.device) for key, part in seen.items()}
    else:
        inputs = torch.as_tensor(seen, device=policy.device)
    with in_eval_mode(policy), in_eval_mode(module):
        trained = module.as_trained(inputs)
        if module.critic is None:
            scores = module(inputs)
            is_alike = torch.allclose(scores, policy.q_net(trained), atol=1e-4, equal_nan=True)
        else:
            scores = module(inputs)[0].log_softmax(1)
            own = policy.get_distribution(trained).distribution.logits
            is_alike = torch.allclose(scores, own, atol=1e-4, equal_nan=True)
        predicted = policy._predict(trained, deterministic=True).reshape(-1, 1)
        shortfall = scores.max(dim=1).values - scores.gather(1, predicted)[:, 0]
    if not is_alike or (shortfall > 1e-4).any():
        raise InputError(f"a {type(policy).__name__} does more than its layers do. {ADVICE}")
