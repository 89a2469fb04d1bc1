"""A planning policy's networks, learning from the games that they played."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from zoogym.agents.search.planning.planner import NO_SEAT
from zoogym.agents.search.planning.policy import PlanningPolicy, planning_parts
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.training.base_learner import check_sane
from zoogym.training.lookahead.games import Samples, joined
from zoogym.training.lookahead.network import SparseNetwork
from zoogym.training.recipe import Recipe

ANSWER_WIDTH, ANSWER_MINIBATCH = 64, 32  # answers are few
ANCHOR = 1e-5  # chances fix only the differences between scores, so the scores are pulled gently to 0

Study = Callable[[Array], tuple[torch.Tensor, torch.Tensor]]  # some samples' numbers -> their outputs and errors


class Student:
    """`samples` are those of its last games, which it has yet to study."""

    def __init__(self, spec: GameSpec, recipe: Recipe, device: torch.device, generator: np.random.Generator) -> None:
        self._spec = spec
        self._recipe = recipe
        self._device = device
        self._generator = generator
        self.samples: list[Samples] = []
        parts = planning_parts(spec)
        self.networks = {"value": SparseNetwork(parts.inputs, *recipe.widths, parts.outputs)}
        self.networks["value"].layers[0].weight.data[list(parts.rival_inputs)] = 0
        if parts.answer_inputs:
            self.networks["answer"] = SparseNetwork(parts.answer_inputs, ANSWER_WIDTH, 1)

    def policy(self, name: str, table: Array | None = None, **settings: Any) -> PlanningPolicy:
        """`table` takes the place of the first layer's weights."""
        (own_table, bias), *later = self.networks["value"].arrays()
        *shared, last = [(own_table if table is None else table, bias), *later]
        answer = self.networks["answer"].arrays() if "answer" in self.networks else []
        return PlanningPolicy(
            self._spec, {"shared": shared, "value": [last], "answer": answer}, "relu", name, **settings
        )

    def copy_weights(self, other: "Student") -> None:
        for name, network in self.networks.items():
            network.load_state_dict(other.networks[name].state_dict())

    def study(self, step: Callable[[], None]) -> dict[str, float]:
        """`step` is the optimiser's, after each gradient. Gives each network's mean squared error."""
        losses: dict[str, float] = {}
        if self.samples:
            rollout = joined(self.samples)
            lessons = {
                "value": (len(rollout.targets), self._recipe.minibatch, self._study_positions),
                "answer": (len(rollout.answers), ANSWER_MINIBATCH, self._study_answers),
            }
            for _ in range(self._recipe.epochs):
                for name, (size, minibatch, study) in lessons.items():
                    if size:
                        losses[name] = self._in_minibatches(
                            name, size, minibatch, functools.partial(study, rollout), step
                        )
        return losses

    def _in_minibatches(self, name: str, size: int, minibatch: int, study: Study, step: Callable[[], None]) -> float:
        """A chance less its target is the cross-entropy's gradient, also for a target outside 0 to 1."""
        losses = []
        for chosen in np.array_split(self._generator.permutation(size), -(-size // minibatch)):
            logits, errors = study(chosen)
            check_sane(logits)
            self.networks[name].backward(logits, (errors + ANCHOR * logits.detach()) / minibatch)
            step()
            losses.append(float(errors.square().mean()))
        return sum(losses) / len(losses)

    def _study_positions(self, samples: Samples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        passes = samples.passes[chosen]
        positions = np.repeat(np.arange(len(chosen)), passes)  # [pass]
        rows = np.arange(len(positions)) + (samples.passes.cumsum()[chosen] - passes.cumsum())[positions]
        places = positions[:, None] * (NO_SEAT + 1) + samples.seats[rows]  # in a table with a column for nobody
        where, priors, targets = self._tensors_of([places.ravel(), samples.priors[chosen], samples.targets[chosen]])
        scores = self.networks["value"].outputs(samples.inputs[rows])
        table = priors.new_zeros(len(chosen) * (NO_SEAT + 1)).scatter(0, where, scores.detach().flatten())
        by_seat = priors + table.view(len(chosen), -1)[:, :NO_SEAT]
        errors = torch.nn.functional.pad(by_seat.softmax(1) - targets, (0, 1))
        return scores, errors.flatten().gather(0, where).view_as(scores)

    def _study_answers(self, samples: Samples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        logits = self.networks["answer"].outputs(samples.questions[chosen])
        return logits, logits.detach().sigmoid() - self._tensors_of([samples.answers[chosen, None]])[0]

    def _tensors_of(self, arrays: Sequence[Array]) -> list[torch.Tensor]:
        return [torch.as_tensor(array, device=self._device) for array in arrays]
