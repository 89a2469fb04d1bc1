"""Learning a lookahead policy by temporal differences. It studies one rollout's games while it plays the next."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from zoogym.agents.arena import Arena
from zoogym.agents.policies.lookahead import LookaheadPolicy, lookahead_parts
from zoogym.agents.profile import Samples
from zoogym.agents.scripted import CompiledAgent
from zoogym.envs.core.agent import Agent
from zoogym.envs.core.header import MAX_SEATS, seat_shares
from zoogym.envs.core.ruleset import Ruleset, rulesets_of
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector.seated import runs_in_python
from zoogym.training.base_learner import BaseLearner, check_sane

GAMES_A_JOB = 4  # with the same options
ANSWER_WIDTH = 64
NO_SEAT = -1e4  # a score
ANCHOR = 1e-5  # chances fix only the differences between scores, so the scores are pulled gently to 0


class Job(NamedTuple):
    ruleset: Ruleset
    lineups: Array  # [game, seat]: a place in the pool, or one past its end for the learner
    own_seats: Array  # [game]: the learner's seat
    key: int


def _stack(*widths: int) -> torch.nn.Sequential:
    """From that many inputs, through ReLU layers, to one output."""
    hidden = [part for shape in pairwise(widths) for part in (torch.nn.Linear(*shape), torch.nn.ReLU(inplace=True))]
    return torch.nn.Sequential(*hidden, torch.nn.Linear(widths[-1], 1))


class LookaheadLearner(BaseLearner):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        recipe, self._device, self._generator = self.recipe, device, np.random.default_rng(seed)
        self._rulesets = rulesets_of(recipe.game, recipe.options, recipe.variants)
        self._parts, self._samples = lookahead_parts(self.spec), list[Samples]()
        self._stepping, self._is_stopped = threading.Lock(), False
        torch.manual_seed(seed)
        self._values, self._answers = (
            _stack(self._parts.inputs, *recipe.widths),
            _stack(self._parts.answer_inputs, ANSWER_WIDTH),
        )
        network = torch.nn.ModuleDict({"value": self._values, "answer": self._answers}).to(device)
        return network, torch.optim.Adam(network.parameters(), fused=device.type == "cpu")

    def _prepare(self) -> None:
        agents = [*self.pool.agents, self.policy()]
        self._play(self._job(1), agents, self.policy())
        _ = self._parts.write_inputs.compiled, self._parts.write_offers.compiled

    def policy(self, temperature: float = 0.0) -> LookaheadPolicy:
        own = [(layer.weight.numpy(force=True).T, layer.bias.numpy(force=True)) for layer in self._linear_layers()]
        layers = {"shared": own[:-3], "value": own[-3:-2], "answer": own[-2:]}
        about = {"steps": self.progress.steps, "recipe": self.recipe.as_dict()}
        return LookaheadPolicy(self.spec, layers, "relu", str(self.folder), temperature=temperature, about=about)

    def _learn(self, teacher: CompiledAgent | None) -> None:
        recipe, policy, threads = self.recipe, self.policy(temperature=1.0), torch.get_num_threads()
        # A teacher takes every seat: one that always beat the others would show nothing about positions.
        agents = [teacher or agent for agent in (*self.pool.agents, policy)]
        jobs = [self._job(min(left, GAMES_A_JOB)) for left in range(recipe.num_envs, 0, -GAMES_A_JOB)]
        jobs.sort(key=lambda job: -job.ruleset.players)  # the long jobs first, so that threads finish together
        in_python = [runs_in_python(agent) for agent in (policy, *agents)]  # this links each script, before threads can
        started = time.perf_counter()
        torch.set_num_threads(1)
        workers = ThreadPoolExecutor(1 if any(in_python) else threads)
        try:
            studied = workers.submit(self._study, self._samples)
            played = list(workers.map(lambda job: self._play(job, agents, policy), jobs))
            studied.result()
        except BaseException:
            with self._stepping:  # Games may run on, but the weights must hold still to be saved.
                self._is_stopped = True
            raise
        finally:
            workers.shutdown(wait=False, cancel_futures=True)
            torch.set_num_threads(threads)
        self._samples = [samples for samples, _, _ in played]
        playing = sum(seconds for _, _, seconds in played)
        self.progress.seconds_in_environment += (time.perf_counter() - started) * playing / (playing + studied.result())
        self.progress.steps += sum(len(samples.states) for samples in self._samples)
        if teacher is None:
            for job, (_, shares, _) in zip(jobs, played, strict=True):
                for lineup, own_seat, share in zip(job.lineups, job.own_seats, shares, strict=True):
                    self._note_game(np.delete(lineup, own_seat).tolist(), float(share[own_seat]))
        self.logger.dump(self.progress.steps)

    def _job(self, games: int) -> Job:
        generator, odds = self._generator, np.array(self.pool.odds())
        ruleset = self._rulesets[generator.integers(len(self._rulesets))]
        lineups = generator.choice(len(odds), (games, ruleset.players), p=odds / odds.sum())
        own_seats = generator.integers(ruleset.players, size=games)
        lineups[np.arange(games), own_seats] = len(odds)
        return Job(ruleset, lineups, own_seats, int(generator.integers(2**63)))

    def _play(self, job: Job, agents: Sequence[Agent], policy: LookaheadPolicy) -> tuple[Samples, Array, float]:
        """Also gives each seat's win shares, and the seconds that it took."""
        numbers, started = np.arange(len(job.lineups)), time.perf_counter()
        arena = Arena(job.ruleset, agents, job.lineups, job.key, numbers, numbers, logged=True)
        arena.play()
        samples = self._parts.samples_from(arena, job.own_seats, policy.script.weights, self.recipe.gae_lambda)
        return samples, seat_shares(arena.headers["winners"], job.ruleset.players), time.perf_counter() - started

    def _study(self, samples: Sequence[Samples]) -> float:
        """Gives the seconds that it took."""
        if not samples:
            return 0.0
        recipe, started = self.recipe, time.perf_counter()
        joined = Samples(*map(np.concatenate, zip(*samples, strict=True)))
        self._optimizer.param_groups[0]["lr"] = self._faded(recipe.learning_rate, recipe.final_learning_rate)
        for _ in range(recipe.epochs):
            for chosen in self._minibatches(len(joined.states)):
                self._study_positions(joined, chosen)
            for chosen in self._minibatches(len(joined.offers)):
                self._study_offers(joined, chosen)
        return time.perf_counter() - started

    def _minibatches(self, size: int) -> list[Array]:
        return np.array_split(self._generator.permutation(size), -(-size // self.recipe.minibatch)) if size else []

    def _tensors_of(self, *arrays: Array) -> list[torch.Tensor]:
        return [torch.as_tensor(array, device=self._device) for array in arrays]

    def _descend(self, logits: torch.Tensor, errors: torch.Tensor, name: str) -> None:
        """A chance less its target is the cross-entropy's gradient, also for a target outside 0 to 1."""
        check_sane(logits)
        self._optimizer.zero_grad()
        logits.backward((errors + ANCHOR * logits.detach()) / self.recipe.minibatch)
        with self._stepping:
            if self._is_stopped:
                raise CancelledError
            self._optimizer.step()
        self.logger.record_mean(f"train/{name}_loss", float(errors.square().mean()))

    def _study_positions(self, samples: Samples, chosen: Array) -> None:
        rows = len(chosen) * MAX_SEATS
        inputs, places = np.empty((rows, self._parts.inputs), np.float32), np.empty(rows, np.int64)
        seats = self._parts.write_inputs(samples.states, samples.own_seats, chosen, samples.boards, inputs, places)
        seen, where, targets = self._tensors_of(inputs[:seats], places[:seats], samples.targets[chosen])
        scores = self._values(seen)[:, 0]
        by_seat = torch.full_like(targets, NO_SEAT).put_(where, scores.detach())
        self._descend(scores, (by_seat.softmax(1) - targets).take(where), "value")

    def _study_offers(self, samples: Samples, chosen: Array) -> None:
        inputs = np.empty((len(chosen), self._parts.answer_inputs), np.float32)
        self._parts.write_offers(samples.offers, chosen, samples.offer_boards, inputs)
        seen, accepted = self._tensors_of(inputs, samples.accepted[chosen])
        logits = self._answers(seen)[:, 0]
        self._descend(logits, logits.detach().sigmoid() - accepted, "answer")
