"""Learning a planning policy by temporal differences. It studies one rollout's games while it plays the next."""

import functools
import threading
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from zoogym.agents.loading.files import load_policy
from zoogym.agents.loading.load import load_agent
from zoogym.agents.networks.policy import MlpAgent
from zoogym.agents.profile import profile_of
from zoogym.agents.search.lookahead import LookaheadPolicy, lookahead_parts
from zoogym.agents.search.planning.policy import QUICK, THOROUGH, PlanningPolicy, planning_parts
from zoogym.envs.core.player import Player
from zoogym.envs.vector.seated_kernel import LEARNER
from zoogym.runtime.arrays import Array
from zoogym.training.base_learner import BaseLearner
from zoogym.training.lookahead.games import Played, joined, play
from zoogym.training.lookahead.league import League, Table
from zoogym.training.lookahead.network import inherited_layer, migrated, narrowed, with_more_inputs
from zoogym.training.lookahead.student import Student
from zoogym.training.pool import Member

NARROWING_GAMES = 128  # that show which units of a wider network matter
REVIVING_SHARE = 0.8  # of the run: a unit that came back later would have no time to learn


class LookaheadLearner(BaseLearner):
    """An exploiter starts as the learner at each snapshot, plays only against it, and joins the pool at the next."""

    def _build(self, device: torch.device, seed: int) -> tuple[torch.nn.Module, torch.optim.Optimizer]:
        recipe = self.recipe
        self._generator = np.random.default_rng(seed)
        self._parts = planning_parts(self.spec)
        self._stepping, self._is_stopped = threading.Lock(), False
        self._league = League(recipe, self.progress.pool, self._load, self._generator)
        self.progress.pool = self._league.pool.members
        torch.manual_seed(seed)
        self._main = Student(self.spec, recipe, device, self._generator)
        self._students = [self._main]
        module = torch.nn.ModuleDict(self._main.networks)
        self._exploiter_games = int(np.ceil(recipe.num_envs * recipe.exploiter_share)) * recipe.league
        if self._exploiter_games:
            self._students.append(Student(self.spec, recipe, device, self._generator))
            module["exploiter"] = torch.nn.ModuleDict(self._students[1].networks)
        return module.to(device), torch.optim.Adam(module.parameters(), fused=device.type == "cpu")

    def _prepare(self) -> None:
        if self.recipe.league and not any(member.is_snapshot for member in self.progress.pool):
            self._take_snapshots(is_first=True)
        (table,) = self._league.tables(1)
        play(table.job, self._playing_policy(self._main), *table.agents)

    def _learn(self, teacher: Player | None) -> int:
        recipe, league, started = self.recipe, self._league, time.perf_counter()
        policies = [self._playing_policy(student) for student in self._students]
        own = league.tables(recipe.num_envs, teacher)
        if teacher:  # It takes every seat: one that always beat the others would show nothing about positions.
            own = [Table(job._replace(lineups=0 * job.lineups, rivals=0 * job.rivals), [teacher]) for job, _, _ in own]
        exploiting = [] if teacher else league.tables(self._exploiter_games, policies[0])
        measured = [league.yardstick_table()] if recipe.yardstick and not teacher else []
        seated = [(policies[0], table) for table in own + measured] + [(policies[-1], table) for table in exploiting]

        played, studying = self._play_and_study(seated)

        in_order = iter(played)
        own_results, measures, exploits = ([next(in_order) for _ in tables] for tables in (own, measured, exploiting))
        for student, results in zip(self._students, (own_results, exploits), strict=False):
            student.samples = [result.samples for result in results]
        if teacher and recipe.steps:  # one rollout of whole games can be longer than a short run
            room = recipe.imitation_share * recipe.steps - self.progress.steps
            counts = np.cumsum([len(samples.targets) for samples in self._main.samples])
            del self._main.samples[np.searchsorted(counts, room) + 1 :]
        self.progress.steps += sum(len(samples.targets) for student in self._students for samples in student.samples)
        playing = sum(result.seconds for result in played)
        self.progress.seconds_in_environment += (time.perf_counter() - started) * playing / (playing + studying)
        self.progress.games += 0 if teacher else recipe.num_envs + self._exploiter_games
        if self.cluster:
            self.progress.spend(0, playing)  # in other processes

        for table, result in zip(own, own_results, strict=True):
            league.note(table, result.shares)
        self._shares = _lone_shares(measured, measures) if measured else _lone_shares(own, own_results)
        if exploiting:
            self.figures["league/exploiter_win_share"] = float(np.mean(_lone_shares(exploiting, exploits)))
        if recipe.league and self.progress.steps - self.progress.last_snapshot >= recipe.snapshot_steps:
            self.check_health()
            self._take_snapshots()
        return sum(result.decisions for result in own_results + exploits)

    def _take_snapshots(self, is_first: bool = False) -> None:
        self._add_to_pool(self._league.pool, self.policy(), "step")
        for exploiter in self._students[1:]:
            if not is_first:
                self._add_to_pool(self._league.pool, self._finished(exploiter), "exploiter")
            exploiter.copy_weights(self._main)

    def _load(self, member: Member) -> Player:
        if not member.is_snapshot:
            return load_agent(member.name, self.recipe.game, self.recipe.seed)
        snapshot = load_policy(self.folder / member.name, self.spec, name=member.name)
        snapshot.effort, snapshot.depth = self._training_effort(), 1
        return snapshot

    def _play_and_study(self, seated: Sequence[tuple[PlanningPolicy, Table]]) -> tuple[list[Played], float]:
        """The games use the weights from before the studying, so no result depends on where or when they run."""
        players = {id(player): player for policy, table in seated for player in (policy, *table.agents)}
        # Linked here, and not by two threads at once.
        policies = [player.compiled_policy for player in players.values()]
        # The long jobs first, so that workers finish together.
        order = sorted(range(len(seated)), key=lambda index: -seated[index][1].job.lineups.size)
        calls = [(table.job, policy, *table.agents) for policy, table in map(seated.__getitem__, order)]
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        workers = ThreadPoolExecutor(threads if all(policies) else 1)
        try:
            studied = workers.submit(self._study)
            if self.cluster:
                shared = {key: self.cluster.put(player) for key, player in players.items()}
                played = self.cluster.get(
                    [self._task.remote(job, *(shared[id(player)] for player in needed)) for job, *needed in calls]
                )
            else:
                played = list(workers.map(lambda call: play(*call), calls))
            return [played[place] for place in np.argsort(order)], studied.result()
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

    def _study(self) -> float:
        """Gives the seconds that it took."""
        recipe, started = self.recipe, time.perf_counter()
        self._optimizer.param_groups[0]["lr"] = self._faded(recipe.learning_rate, recipe.final_learning_rate)
        losses = [student.study(self._step) for student in self._students]
        self.figures |= {f"train/{name}_loss": loss for name, loss in losses[0].items()}
        with self._stepping:
            if self.progress.fraction(recipe) < REVIVING_SHARE and not self._is_stopped:
                for network in self._main.networks.values():
                    network.revive(self._optimizer, self._generator)
        return time.perf_counter() - started

    def _step(self) -> None:
        with self._stepping:
            if self._is_stopped:
                raise CancelledError
            self._optimizer.step()
        self._optimizer.zero_grad()

    def _training_effort(self) -> str:
        return QUICK if self.recipe.effort == THOROUGH else self.recipe.effort

    def _playing_policy(self, student: Student) -> PlanningPolicy:
        recipe = self.recipe
        is_last_part = recipe.thorough_share > 0 and self.progress.fraction(recipe) >= 1 - recipe.thorough_share
        effort = recipe.effort if is_last_part else self._training_effort()
        return student.policy(str(self.folder), temperature=recipe.temperature, effort=effort)

    def policy(self) -> PlanningPolicy:
        return self._finished(self._main)

    def _finished(self, student: Student) -> PlanningPolicy:
        """Its largest table is rounded, which halves the file. After pure self-play it takes all for its equals."""
        recipe = self.recipe
        table = student.networks["value"].arrays()[0][0].clip(-6e4, 6e4).astype(np.float16)
        if not self._league.meets_rivals:
            table[list(self._parts.rival_inputs)] = 0
        about = {"steps": self.progress.steps, "recipe": recipe.in_effect()}
        settings = {"confidence": recipe.confidence, "effort": recipe.effort, "depth": recipe.depth}
        return student.policy(str(self.folder), table, about=about, **settings)

    def _take_weights(self, policy: MlpAgent) -> bool:
        if not isinstance(policy, LookaheadPolicy | PlanningPolicy):
            return False
        value = [*policy.layers["shared"], *policy.layers["value"]]
        if not isinstance(policy, PlanningPolicy):
            value[0] = inherited_layer(lookahead_parts(self.spec), *value[0])
        elif len(policy.widths) == len(self.recipe.widths) and np.greater(policy.widths, self.recipe.widths).any():
            games = [play(table.job, policy, *table.agents) for table in self._league.tables(NARROWING_GAMES, policy)]
            value = narrowed(value, self.recipe.widths, joined([played.samples for played in games]).inputs)
        given = {"value": value, "answer": policy.layers.get("answer", ())}
        return all(network.fill(given[name]) for name, network in self._main.networks.items())

    def _restore(self, tensors: dict[str, Array]) -> None:
        first, table = profile_of(self.spec).lookahead, tensors.get("value.0.weight:weights", np.empty(0))
        if first and table.shape == (self.recipe.widths[0], first.inputs):
            tensors = with_more_inputs(self._parts, migrated(first, tensors))
        elif table.shape[:1] == (self._parts.older.inputs,):
            tensors = with_more_inputs(self._parts, tensors)
        super()._restore(tensors)


def _lone_shares(tables: Sequence[Table], results: Sequence[Played]) -> list[float]:
    """The learner's, in games in which it had one seat. Against itself it gets the fair share, which shows nothing."""
    shares = []
    for table, result in zip(tables, results, strict=True):
        is_own = table.job.lineups == LEARNER
        shares += result.shares[is_own & (is_own.sum(axis=1, keepdims=True) == 1)].tolist()
    return shares
