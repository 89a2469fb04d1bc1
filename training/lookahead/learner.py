"""Learning a planning policy by temporal differences. It studies one rollout's games while it plays the next."""

import functools
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from zoogym.agents.core.profile import profile_of
from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.policy import MlpAgent
from zoogym.agents.search.lookahead import LookaheadPolicy, lookahead_parts
from zoogym.agents.search.planning.planner import NO_SEAT
from zoogym.agents.search.planning.policy import PlanningPolicy, planning_parts
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.player import Player
from zoogym.envs.kernel.rows import Array
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.training.base_learner import BaseLearner, check_sane
from zoogym.training.lookahead.games import Job, Played, Samples, joined, play
from zoogym.training.lookahead.network import SparseNetwork, inherited_layer, migrated
from zoogym.training.recipe import SELF

GAMES_A_JOB = 4  # with the same options
ANSWER_WIDTH, ANSWER_MINIBATCH = 64, 32  # answers are few
ANCHOR = 1e-5  # chances fix only the differences between scores, so the scores are pulled gently to 0


class LookaheadLearner(BaseLearner):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        recipe, self._device, self._generator = self.recipe, device, np.random.default_rng(seed)
        self._parts, self._samples = planning_parts(self.spec), list[Samples]()
        self._stepping, self._is_stopped = threading.Lock(), False
        met = recipe.all_opponents()
        names = [name for name in dict.fromkeys([*met, recipe.yardstick]) if name not in (SELF, "")]
        self._agents = [load_agent(name, recipe.game, recipe.seed) for name in names]
        self._index_of = {SELF: LEARNER} | {name: index for index, name in enumerate(names)}
        self.progress.pool, self._meets_rivals = [], set(met) != {SELF}
        torch.manual_seed(seed)
        self._networks = {"value": SparseNetwork(self._parts.inputs, *recipe.widths, self._parts.outputs)}
        self._networks["value"].layers[0].weight.data[list(self._parts.rival_inputs)] = 0
        if self._parts.answer_inputs:
            self._networks["answer"] = SparseNetwork(self._parts.answer_inputs, ANSWER_WIDTH, 1)
        module = torch.nn.ModuleDict(self._networks).to(device)
        return module, torch.optim.Adam(module.parameters(), fused=device.type == "cpu")

    def _prepare(self) -> None:
        play(self._job(1, self.recipe.opponents), self._playing_policy(), self._agents)

    def _learn(self, teacher: Player | None) -> int:
        recipe, started = self.recipe, time.perf_counter()
        sizes = [min(left, GAMES_A_JOB) for left in range(recipe.num_envs, 0, -GAMES_A_JOB)]
        jobs = [self._job(games, recipe.opponents) for games in sizes]
        jobs.sort(key=lambda job: -job.lineups.size)  # the long jobs first, so that workers finish together
        if teacher:  # It takes every seat: one that always beat the others would show nothing about positions.
            jobs = [job._replace(lineups=0 * job.lineups, rivals=0 * job.rivals) for job in jobs]
        measured = (
            [self._job(GAMES_A_JOB, [recipe.yardstick], is_test=True)] if recipe.yardstick and not teacher else []
        )

        played, studying = self._play_and_study(measured + jobs, [teacher] if teacher else self._agents)

        self._samples = [result.samples for result in played[len(measured) :]]
        if teacher and recipe.steps:  # one rollout of whole games can be longer than a short run
            room = recipe.imitation_share * recipe.steps - self.progress.steps
            counts = np.cumsum([len(samples.targets) for samples in self._samples])
            del self._samples[np.searchsorted(counts, room) + 1 :]
        self.progress.steps += sum(len(samples.targets) for samples in self._samples)
        playing = sum(result.seconds for result in played)
        self.progress.seconds_in_environment += (time.perf_counter() - started) * playing / (playing + studying)
        self.progress.games += 0 if teacher else recipe.num_envs
        for job, result in zip(measured or jobs, played, strict=False):
            is_own = job.lineups == LEARNER  # Against itself a learner gets the fair share, which shows nothing.
            self._shares += result.shares[is_own & (is_own.sum(axis=1, keepdims=True) == 1)].tolist()
        if self.cluster:
            self.progress.spend(0, playing)  # in other processes
        return sum(result.decisions for result in played[len(measured) :])

    def _job(self, games: int, opponents: Sequence[str], is_test: bool = False) -> Job:
        recipe, generator = self.recipe, self._generator
        variants = [{}] if is_test else recipe.variants or [{}]
        options = overlaid(recipe.options, variants[generator.integers(len(variants))])
        if generator.random() < recipe.house_rules and not is_test:
            options = recipe.options | self._parts.house_rules(generator)
            opponents = recipe.house_opponents or opponents
        seats = np.arange(options["players"])
        lineups = generator.choice([self._index_of[name] for name in opponents], (games, len(seats)))
        lineups[np.arange(games), generator.choice(seats, games)] = LEARNER
        rivals = (lineups != LEARNER) @ (1 << seats) * self._meets_rivals
        exploration = 0.0 if is_test else recipe.exploration
        is_thorough = recipe.thorough_share > 0 and self.progress.fraction(recipe) >= 1 - recipe.thorough_share
        return Job(
            options, lineups, rivals, int(generator.integers(2**63)), exploration, recipe.gae_lambda, is_thorough
        )

    def _play_and_study(self, jobs: Sequence[Job], agents: Sequence[Player]) -> tuple[list[Played], float]:
        """The games use the weights from before the studying, so no result depends on where or when they run."""
        policy, threads = self._playing_policy(), torch.get_num_threads()
        torch.set_num_threads(1)
        workers = ThreadPoolExecutor(1 if any(agent.script is None for agent in agents) else threads)
        try:
            studied = workers.submit(self._study, self._samples)
            if self.cluster:
                shared = self.cluster.put(policy), self.cluster.put(agents)
                played = self.cluster.get([self._task.remote(job, *shared) for job in jobs])
            else:
                played = list(workers.map(lambda job: play(job, policy, agents), jobs))
            return played, studied.result()
        except BaseException:
            with self._stepping:  # Games may run on, but the weights must hold still to be saved.
                self._is_stopped = True
            raise
        finally:
            workers.shutdown(wait=False, cancel_futures=True)
            torch.set_num_threads(threads)

    @functools.cached_property
    def _task(self) -> Any:
        return self.cluster.remote(max_retries=8)(play)  # a job whose worker is lost is played again

    def _study(self, samples: Sequence[Samples]) -> float:
        """Gives the seconds that it took."""
        recipe, started = self.recipe, time.perf_counter()
        self._optimizer.param_groups[0]["lr"] = self._faded(recipe.learning_rate, recipe.final_learning_rate)
        if samples:
            rollout = joined(samples)
            for _ in range(recipe.epochs):
                self._in_minibatches("value", len(rollout.targets), functools.partial(self._study_positions, rollout))
                self._in_minibatches("answer", len(rollout.answers), functools.partial(self._study_answers, rollout))
        return time.perf_counter() - started

    def _in_minibatches(
        self, name: str, size: int, study: Callable[[Array], tuple[torch.Tensor, torch.Tensor]]
    ) -> None:
        """A chance less its target is the cross-entropy's gradient, also for a target outside 0 to 1."""
        order, losses = self._generator.permutation(size), []
        minibatch = self.recipe.minibatch if name == "value" else ANSWER_MINIBATCH
        for chosen in np.array_split(order, -(-size // minibatch)) if size else ():
            logits, errors = study(chosen)
            check_sane(logits)
            self._optimizer.zero_grad()
            self._networks[name].backward(logits, (errors + ANCHOR * logits.detach()) / minibatch)
            with self._stepping:
                if self._is_stopped:
                    raise CancelledError
                self._optimizer.step()
            losses.append(float(errors.square().mean()))
            self.figures[f"train/{name}_loss"] = sum(losses) / len(losses)

    def _study_positions(self, samples: Samples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        passes = samples.passes[chosen]
        positions = np.repeat(np.arange(len(chosen)), passes)  # [pass]
        rows = np.arange(len(positions)) + (samples.passes.cumsum()[chosen] - passes.cumsum())[positions]
        places = positions[:, None] * (NO_SEAT + 1) + samples.seats[rows]  # in a table with a column for nobody
        where, priors, targets = self._tensors_of(places.ravel(), samples.priors[chosen], samples.targets[chosen])
        scores = self._networks["value"].outputs(samples.inputs[rows])
        table = priors.new_zeros(len(chosen) * (NO_SEAT + 1)).scatter(0, where, scores.detach().flatten())
        by_seat = priors + table.view(len(chosen), -1)[:, :NO_SEAT]
        errors = torch.nn.functional.pad(by_seat.softmax(1) - targets, (0, 1))
        return scores, errors.flatten().gather(0, where).view_as(scores)

    def _study_answers(self, samples: Samples, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        logits = self._networks["answer"].outputs(samples.questions[chosen])
        return logits, logits.detach().sigmoid() - self._tensors_of(samples.answers[chosen, None])[0]

    def _tensors_of(self, *arrays: Array) -> list[torch.Tensor]:
        return [torch.as_tensor(array, device=self._device) for array in arrays]

    def _policy_of(self, value: Sequence[tuple[Array, Array]], **settings: Any) -> PlanningPolicy:
        answer = self._networks["answer"].arrays() if "answer" in self._networks else []
        layers = {"shared": value[:-1], "value": value[-1:], "answer": answer}
        return PlanningPolicy(self.spec, layers, "relu", str(self.folder), **settings)

    def _playing_policy(self) -> PlanningPolicy:
        return self._policy_of(self._networks["value"].arrays(), temperature=self.recipe.temperature)

    def policy(self) -> PlanningPolicy:
        """Its largest table is rounded, which halves the file. After pure self-play it takes all for its equals."""
        (table, bias), *later = self._networks["value"].arrays()
        table = table.clip(-6e4, 6e4).astype(np.float16)
        if not self._meets_rivals:
            table[list(self._parts.rival_inputs)] = 0
        about = {"steps": self.progress.steps, "recipe": self.recipe.in_effect()}
        return self._policy_of([(table, bias), *later], about=about, confidence=self.recipe.confidence)

    def _take_weights(self, policy: MlpAgent) -> bool:
        if not isinstance(policy, LookaheadPolicy | PlanningPolicy):
            return False
        value = [*policy.layers["shared"], *policy.layers["value"]]
        if not isinstance(policy, PlanningPolicy):
            value[0] = inherited_layer(lookahead_parts(self.spec), *value[0])
        given = {"value": value, "answer": policy.layers.get("answer", ())}
        return all(network.fill(given[name]) for name, network in self._networks.items())

    def _restore(self, tensors: dict[str, Array]) -> None:
        older, first = profile_of(self.spec).lookahead, tensors.get("value.0.weight:weights", np.empty(0))
        is_older = older is not None and first.shape == (self.recipe.widths[0], older.inputs)
        super()._restore(migrated(older, self._parts, tensors) if older and is_older else tensors)
