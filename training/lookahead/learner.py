"""TD(λ) from whole games, for a value network under a search by turns, as in TD-Gammon.

In: `LookaheadSettings`. Out: a `PlanningPolicy`. A rollout is `num_envs` whole games, and a step is one position.

The next rollout is played while the last is learnt from, so the games lag the weights by one update. A rollout counts
towards the run only once it has been learnt from. One that is still waiting when the run stops is never counted.

With `exploiter_share`, a second player is trained, as in AlphaStar's league. It starts as the learner at each
snapshot, plays only against the learner, and joins the pool at the next snapshot.
"""

import copy
import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple

import numpy as np
import torch

from zoogym.agents.loading.files import load_policy
from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.policy import MlpAgent
from zoogym.agents.search.planning.policy import PlanningPolicy, TrainsByLookahead, planning_parts
from zoogym.envs.core.player import Player
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.runtime.arrays import Array
from zoogym.training.learner import Learner
from zoogym.training.lookahead.games import PlayedGroup, TrainingSamples, joined
from zoogym.training.lookahead.league import League, Pairing
from zoogym.training.lookahead.pruning import pruned
from zoogym.training.lookahead.settings import LookaheadSettings
from zoogym.training.lookahead.value_trainer import ValueTrainer
from zoogym.training.lookahead.workers import Assignment, play_while
from zoogym.training.opponent_pool import PoolOpponent
from zoogym.training.progress import RolloutReport, TrainingProgress

PRUNING_GAMES = 128  # that show which units of a wider network matter
RESETTING_SHARE = 0.8  # of the run: a dead unit that was reset later would have no time to learn
LARGEST_HALF = 6e4  # about the largest float16


class RolloutSchedule(NamedTuple):
    """The games of a rollout."""

    own: Sequence[Assignment] = ()
    yardstick: Sequence[Assignment] = ()  # for the training curve alone
    exploiter: Sequence[Assignment] = ()
    is_imitation: bool = False


class PlayedRollout(NamedTuple):
    samples: list[TrainingSamples]
    exploiters_samples: list[TrainingSamples]
    report: RolloutReport


class LookaheadLearner(Learner[LookaheadSettings]):
    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        settings = self.settings
        self._generator = np.random.default_rng(seed)
        self._league = League(settings, self.progress.pool, self._load, self._generator)
        self.progress.pool = self._league.pool.opponents
        self._waiting: PlayedRollout | None = None  # played, and not yet learnt from
        self._losses: dict[str, float] = {}
        # After Ctrl-C the learning thread may run on, but the weights must hold still to be saved.
        self._weights_lock = threading.Lock()
        self._is_stopped = False

        torch.manual_seed(seed)
        self._trainer = ValueTrainer(settings, device, self._generator)
        module = torch.nn.ModuleDict(self._trainer.networks)
        self._exploiter: ValueTrainer | None = None
        if settings.league and settings.exploiter_share:
            self._exploiter = ValueTrainer(settings, device, self._generator)
            module["exploiter"] = torch.nn.ModuleDict(self._exploiter.networks)
        return module.to(device), torch.optim.Adam(module.parameters(), fused=device.type == "cpu")

    def _load(self, opponent: PoolOpponent) -> Player:
        if not opponent.is_snapshot:
            return load_agent(opponent.name, self.settings.game, self.settings.seed)
        snapshot = load_policy(self.folder / opponent.name, self.spec, name=opponent.name)
        snapshot.effort = self.settings.training_effort
        snapshot.depth = 1
        return snapshot

    def _take_weights(self, policy: MlpAgent) -> bool:
        if not isinstance(policy, TrainsByLookahead):
            return False
        widths = self.settings.widths
        layers = policy.planning_layers()
        value_layers = [*layers["shared"], *layers["value"]]
        is_wider = len(policy.widths) == len(widths) and np.greater(policy.widths, widths).any()
        if is_wider and isinstance(policy, PlanningPolicy):
            pairings = self._league.pairings(PRUNING_GAMES, policy)
            samples = joined([Assignment(policy, pairing).play().samples for pairing in pairings])
            value_layers = pruned(value_layers, widths, samples.inputs)
        given = {"value": value_layers, "answer": layers.get("answer", ())}
        return all(network.take_weights(given[name]) for name, network in self._trainer.networks.items())

    def _restore(self, tensors: dict[str, Array]) -> None:
        upgrade = planning_parts(self.spec).training.upgrade_checkpoint
        super()._restore(upgrade(tensors, self.settings.widths[0]))

    def _prepare(self) -> None:
        if self.settings.league and not self._league.pool.snapshots():
            self._take_snapshot()
        (pairing,) = self._league.pairings(1)
        Assignment(self._acting_policy(self._trainer, self.progress), pairing).play()

    # Playing and learning.

    def _learn_from_rollout(self) -> RolloutReport:
        rollout = self._waiting or self._play_and_learn(self.progress, None)
        assert rollout is not None
        afterwards = copy.copy(self.progress)
        afterwards.count(rollout.report)
        self._waiting = self._play_and_learn(afterwards, rollout)
        losses = {f"train/{name}_loss": loss for name, loss in self._losses.items()}
        return rollout.report._replace(figures=rollout.report.figures | losses)

    def _play_and_learn(self, progress: TrainingProgress, last: PlayedRollout | None) -> PlayedRollout | None:
        """Plays the rollout that follows `progress`, if the run has one, while it learns from `last`."""
        started = time.perf_counter()
        is_over = progress.is_finished(self.settings)
        schedule = RolloutSchedule() if is_over else self._schedule(progress)
        assignments = [*schedule.own, *schedule.yardstick, *schedule.exploiter]
        try:
            played, learning_seconds = play_while(lambda: self._learn(last, progress), assignments, self.ray)
        except BaseException:
            with self._weights_lock:
                self._is_stopped = True
            raise
        if is_over:
            return None
        playing_seconds = sum(group.seconds for group in played)
        playing_share = playing_seconds / (playing_seconds + learning_seconds)
        return self._rollout_of(schedule, played, progress, playing_share * (time.perf_counter() - started))

    def _schedule(self, progress: TrainingProgress) -> RolloutSchedule:
        settings = self.settings
        policy = self._acting_policy(self._trainer, progress)
        teacher = self._teacher_at(progress)
        if teacher:
            pairings = self._league.teachers_pairings(settings.num_envs, teacher)
            return RolloutSchedule(own=_assigned(policy, pairings), is_imitation=True)
        own = _assigned(policy, self._league.pairings(settings.num_envs))
        exploiter = []
        if self._exploiter:
            games = math.ceil(settings.num_envs * settings.exploiter_share)
            exploiter = _assigned(self._acting_policy(self._exploiter, progress), self._league.pairings(games, policy))
        yardstick = _assigned(policy, [self._league.yardstick_pairing()]) if settings.yardstick else []
        return RolloutSchedule(own, yardstick, exploiter)

    def _rollout_of(
        self, schedule: RolloutSchedule, played: list[PlayedGroup], progress: TrainingProgress, seconds: float
    ) -> PlayedRollout:
        results = iter(played)
        own = [next(results) for _ in schedule.own]
        against_yardstick = [next(results) for _ in schedule.yardstick]
        exploiting = [next(results) for _ in schedule.exploiter]
        for assignment, group in zip(schedule.own, own, strict=True):
            self._league.note_results(assignment.pairing, group.win_shares)

        samples = [group.samples for group in own]
        exploiters_samples = [group.samples for group in exploiting]
        if schedule.is_imitation and self.settings.steps:  # one rollout of whole games can be longer than a short run
            steps_left = self.settings.imitation_share * self.settings.steps - progress.steps
            steps_so_far = np.cumsum([len(part.targets) for part in samples])
            samples = samples[: np.searchsorted(steps_so_far, steps_left) + 1]

        if schedule.yardstick:
            win_shares = _win_shares_with_one_seat(schedule.yardstick, against_yardstick)
        else:
            win_shares = _win_shares_with_one_seat(schedule.own, own)
        figures = {}
        if exploiting:
            exploiters_shares = _win_shares_with_one_seat(schedule.exploiter, exploiting)
            figures["league/exploiter_win_share"] = float(np.mean(exploiters_shares))
        report = RolloutReport(
            steps=sum(len(part.targets) for part in samples + exploiters_samples),
            decisions=sum(group.decisions for group in own + exploiting),
            games=0 if schedule.is_imitation else sum(len(group.win_shares) for group in own + exploiting),
            is_imitation=schedule.is_imitation,
            win_shares=win_shares,
            seconds_in_environment=seconds,
            figures=figures,
            remote_cpu_seconds=sum(group.seconds for group in played) if self.ray else 0.0,
        )
        return PlayedRollout(samples, exploiters_samples, report)

    def _learn(self, rollout: PlayedRollout | None, afterwards: TrainingProgress) -> float:
        """In a thread beside the games. Gives the seconds that it took."""
        if rollout is None:
            return 0.0
        started = time.perf_counter()
        settings = self.settings
        self._optimizer.param_groups[0]["lr"] = self._annealed(settings.learning_rate, settings.final_learning_rate)
        self._losses = self._trainer.fit(rollout.samples, self._optimizer_step)
        if self._exploiter:
            self._exploiter.fit(rollout.exploiters_samples, self._optimizer_step)
        with self._weights_lock:
            if afterwards.fraction(settings) < RESETTING_SHARE and not self._is_stopped:
                for network in self._trainer.networks.values():
                    network.reset_dead_units(self._optimizer, self._generator)
        return time.perf_counter() - started

    def _optimizer_step(self) -> None:
        with self._weights_lock:
            if self._is_stopped:
                raise CancelledError
            self._optimizer.step()
        self._optimizer.zero_grad()

    # The league's snapshots.

    def _update_pool(self) -> None:
        steps_since = self.progress.steps - self.progress.last_snapshot
        if self.settings.league and steps_since >= self.settings.snapshot_steps:
            self._take_snapshot()

    def _take_snapshot(self) -> None:
        pool = self._league.pool
        exploiter_has_trained = bool(pool.snapshots())
        self._add_snapshot(pool, self.policy(), "step")
        if self._exploiter:
            if exploiter_has_trained:
                self._add_snapshot(pool, self._saved_policy(self._exploiter), "exploiter")
            self._exploiter.copy_weights_from(self._trainer)

    # The networks as policies.

    def _acting_policy(self, trainer: ValueTrainer, progress: TrainingProgress) -> PlanningPolicy:
        """As it plays in training."""
        settings = self.settings
        is_last_part = settings.thorough_share > 0 and progress.fraction(settings) >= 1 - settings.thorough_share
        effort = settings.effort if is_last_part else settings.training_effort
        return trainer.policy(str(self.folder), temperature=settings.temperature, effort=effort)

    def _saved_policy(self, trainer: ValueTrainer) -> PlanningPolicy:
        """Its first layer is rounded to float16, which halves the file."""
        settings = self.settings
        first_weights = trainer.first_weights().clip(-LARGEST_HALF, LARGEST_HALF).astype(np.float16)
        if not self._league.meets_rivals:  # after pure self-play it takes every seat for a copy of itself
            first_weights[list(planning_parts(self.spec).layout.rival_inputs)] = 0
        return trainer.policy(
            str(self.folder),
            first_weights,
            about={"steps": self.progress.steps, "recipe": self.recipe.in_effect()},
            confidence=settings.confidence,
            effort=settings.effort,
            depth=settings.depth,
        )

    def policy(self) -> PlanningPolicy:
        return self._saved_policy(self._trainer)


def _assigned(policy: PlanningPolicy, pairings: Sequence[Pairing]) -> list[Assignment]:
    return [Assignment(policy, pairing) for pairing in pairings]


def _win_shares_with_one_seat(assignments: Sequence[Assignment], played: Sequence[PlayedGroup]) -> list[float]:
    """The learner's. Where it has several seats it plays against itself, which shows nothing."""
    win_shares = []
    for assignment, group in zip(assignments, played, strict=True):
        is_learner = assignment.pairing.group.lineups == LEARNER  # [game, seat]
        has_one_seat = is_learner.sum(axis=1, keepdims=True) == 1
        win_shares += group.win_shares[is_learner & has_one_seat].tolist()
    return win_shares
