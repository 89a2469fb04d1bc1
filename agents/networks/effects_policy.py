"""MaskablePPO's policy for observations with effects. All its work is on the legal actions alone."""

from collections.abc import Sequence
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from torch import Tensor

from zoogym.agents.networks.divergence import check_not_diverged
from zoogym.agents.networks.effects_module import EffectsModule, Scores, as_table
from zoogym.agents.networks.widths import SCORER_WIDTHS, TRUNK_WIDTHS, layer_widths
from zoogym.envs.core.spec import GAMES, GameSpec, spec_of
from zoogym.runtime.errors import InputError, show

# SB3's keywords for a policy's network, none of which this one reads.
UNREAD = ("net_arch", "activation_fn", "ortho_init", "features_extractor_class", "features_extractor_kwargs")


def game_of(space: Any) -> GameSpec:
    if isinstance(space, spaces.Dict) and "effects" in space.spaces:
        for spec in map(spec_of, GAMES):
            if spec.effects and space["effects"].shape == (spec.actions, spec.effects.size):
                return spec
    raise InputError(f"an EffectsPolicy needs an environment with observation='effects', not {show(space)}")


def _log_softmax(scores: Scores) -> Tensor:
    """Over the legal actions of each row."""
    lowest = torch.full_like(scores.values, -torch.inf).detach()
    largest = lowest.scatter_reduce(0, scores.rows, scores.logits.detach(), "amax")
    shifted = scores.logits - largest.index_select(0, scores.rows)
    totals = torch.zeros_like(largest).index_add(0, scores.rows, shifted.exp())
    return shifted - totals.log().index_select(0, scores.rows)


class EffectsPolicy(MaskableMultiInputActorCriticPolicy):
    """A policy for MaskablePPO that scores each legal action by its effects: the numbers that say what it does.

    One small MLP, shared by all actions, reads an action's effects, its number and a summary of the observation. It
    learns from far fewer games than "MlpPolicy" does. Pass the class to MaskablePPO, with an environment that has
    `observation="effects"`. MaskablePPO supplies the first three arguments, and takes the others in `policy_kwargs`.

    Args:
        observation_space: The environment's observation space.
        action_space: The environment's action space.
        lr_schedule: The schedule of the learning rate.
        widths: The sizes of the hidden layers that read the observation vector.
        scorer_widths: The sizes of the hidden layers that read one action's effects.
        **settings: Stable-Baselines3's `optimizer_class` and `optimizer_kwargs`. Its keywords for the network, such as
            `net_arch`, are refused.

    Example:
        >>> from sb3_contrib import MaskablePPO
        >>> from zoogym.training import EffectsPolicy, make_vec_env
        >>> envs = make_vec_env("okavango", 4, observation="effects", shaping=1.0)
        >>> model = MaskablePPO(EffectsPolicy, envs, n_steps=16, policy_kwargs={"widths": [32]})
        >>> model.learn(64).num_timesteps
        64
    """

    def __init__(
        self,
        observation_space: spaces.Dict,
        action_space: spaces.Space[Any],
        lr_schedule: Any,
        widths: Sequence[int] = TRUNK_WIDTHS,
        scorer_widths: Sequence[int] = SCORER_WIDTHS,
        **settings: Any,
    ) -> None:
        if unread := [name for name in (*UNREAD, "share_features_extractor") if name in settings]:
            raise InputError(f"an EffectsPolicy has no {unread[0]}; give its widths and scorer_widths")
        self._spec = game_of(observation_space)
        self._widths = layer_widths("widths", widths)
        self._scorer_widths = layer_widths("scorer_widths", scorer_widths)
        super().__init__(observation_space, action_space, lr_schedule, **settings)

    def _build(self, lr_schedule: Any) -> None:
        self.network = EffectsModule(self._spec, self._widths, self._scorer_widths)
        self.network.initialise()
        own = dict(self.optimizer_kwargs)
        if self.optimizer_class is torch.optim.Adam and "foreach" not in own:
            own.setdefault("fused", True)  # on a network this small, the plain one costs as much as the gradient
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **own)  # type: ignore[call-arg]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        unread = {*UNREAD, "share_features_extractor"}
        own = {name: value for name, value in super()._get_constructor_parameters().items() if name not in unread}
        return own | {"widths": self._widths, "scorer_widths": self._scorer_widths}

    def _scores(self, observations: Any, masks: Any) -> Scores:
        given = observations["action_mask"] if masks is None else torch.as_tensor(masks, device=self.device)
        scores = self.network.scores(observations, given.reshape(observations["action_mask"].shape))
        check_not_diverged(scores.logits)
        return scores

    def heads(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """Log-probabilities of all actions, and values."""
        scores = self._scores(observations, masks)
        return as_table(_log_softmax(scores), scores, observations["action_mask"].shape), scores.values[:, None]

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        scores = self._scores(obs, action_masks)
        log_probabilities = _log_softmax(scores)
        keys = log_probabilities.detach()
        if not deterministic:  # with Gumbel noise, the largest is a sample
            keys = keys - torch.empty_like(keys).exponential_().clamp_min(1e-30).log()
        actions = as_table(keys, scores, obs["action_mask"].shape).argmax(1)
        return actions, scores.values[:, None], _of_chosen(log_probabilities, scores, actions)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        scores = self._scores(obs, action_masks)
        log_probabilities = _log_softmax(scores)
        surprises = -log_probabilities.exp() * log_probabilities
        entropies = torch.zeros_like(scores.values).index_add(0, scores.rows, surprises)
        return scores.values[:, None], _of_chosen(log_probabilities, scores, actions), entropies

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(action_logits=self.heads(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.values(obs)[:, None]


def _of_chosen(log_probabilities: Tensor, scores: Scores, actions: Tensor) -> Tensor:
    """[row]: that of each row's action."""
    is_chosen = scores.actions == actions.index_select(0, scores.rows)
    return torch.zeros_like(scores.values).index_add(0, scores.rows, log_probabilities * is_chosen)
