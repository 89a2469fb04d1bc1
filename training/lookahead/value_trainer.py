"""Fitting a planning policy's networks to samples, by minibatch gradient descent on the cross-entropy.

The value network's softmax over the seats is fitted to the TD(λ) targets. In a game with offers, the answer network's
sigmoid is fitted to the answers that were given.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from zoogym.agents.networks.divergence import check_not_diverged
from zoogym.agents.search.planning.planner import NO_SEAT
from zoogym.agents.search.planning.policy import PlanningPolicy, planning_parts
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.training.lookahead.games import TrainingSamples, joined
from zoogym.training.lookahead.network import SparseNetwork
from zoogym.training.lookahead.settings import LookaheadSettings

ANSWER_WIDTH = 64
ANSWER_MINIBATCH = 32  # answers are few
LOGIT_DECAY = 1e-5  # win chances fix only the differences between logits, so the logits are pulled gently to 0


class ValueTrainer:
    """The networks of one player: the learner, or its exploiter."""

    def __init__(self, settings: LookaheadSettings, device: torch.device, generator: np.random.Generator) -> None:
        self._spec = spec_of(settings.game)
        self._settings = settings
        self._device = device
        self._generator = generator
        parts = planning_parts(self._spec)
        self.networks = {"value": SparseNetwork(parts.layout.inputs, *settings.widths, parts.layout.outputs)}
        self.networks["value"].layers[0].weight.data[list(parts.layout.rival_inputs)] = 0
        if parts.layout.answer_inputs:
            self.networks["answer"] = SparseNetwork(parts.layout.answer_inputs, ANSWER_WIDTH, 1)

    def first_weights(self) -> Array:
        """Of the value network's first layer: [input, unit]."""
        return self.networks["value"].layers[0].weight.numpy(force=True)

    def policy(self, name: str, first_weights: Array | None = None, **settings: Any) -> PlanningPolicy:
        """`first_weights` take the place of its own."""
        *hidden, output = self.networks["value"].arrays()
        if first_weights is not None:
            _, first_bias = hidden[0]
            hidden[0] = (first_weights, first_bias)
        answer = self.networks["answer"].arrays() if "answer" in self.networks else []
        layers = {"shared": hidden, "value": [output], "answer": answer}
        return PlanningPolicy(self._spec, layers, "relu", name, **settings)

    def copy_weights_from(self, other: "ValueTrainer") -> None:
        for name, network in self.networks.items():
            network.load_state_dict(other.networks[name].state_dict())

    def fit(self, groups: Sequence[TrainingSamples], optimizer_step: Callable[[], None]) -> dict[str, float]:
        """Gives each network's mean squared error in the last epoch."""
        losses: dict[str, float] = {}
        if not groups:
            return losses
        samples = joined(groups)
        for _ in range(self._settings.epochs):
            if len(samples.targets):
                losses["value"] = self._epoch("value", samples, optimizer_step)
            if len(samples.answers):
                losses["answer"] = self._epoch("answer", samples, optimizer_step)
        return losses

    def _epoch(self, network: str, samples: TrainingSamples, optimizer_step: Callable[[], None]) -> float:
        if network == "value":
            size = len(samples.targets)
            minibatch = self._settings.minibatch
            logits_and_errors = self._value_errors
        else:
            size = len(samples.answers)
            minibatch = ANSWER_MINIBATCH
            logits_and_errors = self._answer_errors
        minibatches = -(-size // minibatch)
        losses = []
        for chosen in np.array_split(self._generator.permutation(size), minibatches):
            logits, errors = logits_and_errors(samples, chosen)
            check_not_diverged(logits)
            # A probability less its target is the cross-entropy's gradient, also for a target outside 0 to 1.
            gradient = (errors + LOGIT_DECAY * logits.detach()) / minibatch
            self.networks[network].backward(logits, gradient)
            optimizer_step()
            losses.append(float(errors.square().mean()))
        return sum(losses) / len(losses)

    def _value_errors(self, samples: TrainingSamples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """For the passes of the `chosen` positions. Both are [pass, output]."""
        passes = samples.passes[chosen]
        position_of = np.repeat(np.arange(len(chosen)), passes)  # [pass]
        row_offsets = samples.passes.cumsum()[chosen] - passes.cumsum()  # from the minibatch's rows to the samples'
        rows = np.arange(len(position_of)) + row_offsets[position_of]
        logits = self.networks["value"].outputs(samples.inputs[rows])

        # The outputs are laid out as [position, seat], with a last column for those that score no seat.
        columns = NO_SEAT + 1
        cells = self._tensor((position_of[:, None] * columns + samples.seats[rows]).ravel())
        priors = self._tensor(samples.priors[chosen])
        by_seat = priors.new_zeros(len(chosen) * columns).scatter(0, cells, logits.detach().flatten())
        by_seat = by_seat.view(len(chosen), columns)[:, :NO_SEAT]

        win_chances = (priors + by_seat).softmax(1)
        errors = torch.nn.functional.pad(win_chances - self._tensor(samples.targets[chosen]), (0, 1))
        return logits, errors.flatten().gather(0, cells).view_as(logits)

    def _answer_errors(self, samples: TrainingSamples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        logits = self.networks["answer"].outputs(samples.questions[chosen])
        return logits, logits.detach().sigmoid() - self._tensor(samples.answers[chosen, None])

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.as_tensor(array, device=self._device)
