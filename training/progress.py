"""How far a run has come: its counters, its curves and its opponent pool. All of it is saved with the weights."""

from dataclasses import dataclass, field
from typing import NamedTuple

from zoogym.training.curves import CurvePoint, Spent, merged, thinned, training_point
from zoogym.training.opponent_pool import PoolOpponent
from zoogym.training.settings import CommonSettings

MOST_POINTS = 4000  # of the training curve
RECENT_GAMES = 1000


class RolloutReport(NamedTuple):
    """What one rollout adds to a run, once it has been learnt from."""

    steps: int
    decisions: int  # of every seat
    games: int  # those that ended, but for a teacher's
    is_imitation: bool
    win_shares: list[float]  # the learner's, in the games that count for the training curve
    seconds_in_environment: float
    figures: dict[str, float]  # for TensorBoard
    remote_cpu_seconds: float = 0.0  # spent in other processes


@dataclass
class TrainingProgress:
    steps: int = 0  # that have been learnt from
    games: int = 0
    seconds: float = 0.0
    seconds_in_environment: float = 0.0
    last_snapshot: int = 0  # the steps when it last froze a copy of itself
    imitated_steps: int = 0  # the steps when it last imitated
    curve: list[CurvePoint] = field(default_factory=list)  # of its training games
    pool: list[PoolOpponent] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the checkpoints and snapshots that are ours to delete
    # A run that began before format 3 has not counted these two.
    decisions: int | None = 0  # of every seat, in the games that it learnt from
    cpu_seconds: float | None = 0.0
    evaluations: list[CurvePoint] = field(default_factory=list)  # the points of evaluations.json

    def spent(self) -> Spent:
        return Spent(steps=self.steps, decisions=self.decisions, seconds=self.seconds, cpu_seconds=self.cpu_seconds)

    def used(self) -> dict[str, float]:
        """How much of each limit, by its name."""
        return {"minutes": self.seconds / 60, "decisions": self.decisions or 0, "steps": self.steps}

    def fraction(self, settings: CommonSettings) -> float:
        """How much of the run is done, by the limit that is nearest."""
        limits = {name: getattr(settings, name) for name in self.used()}
        fractions = [used / limits[name] for name, used in self.used().items() if limits[name]]
        return min(max(fractions), 1)

    def is_imitating(self, settings: CommonSettings) -> bool:
        return self.steps < settings.imitation_steps and self.fraction(settings) < settings.imitation_share

    def is_finished(self, settings: CommonSettings) -> bool:
        """However short the run, at least one rollout against its opponents follows the imitation."""
        has_only_imitated = self.steps == self.imitated_steps and settings.imitation_share < 1
        return self.fraction(settings) >= 1 and not has_only_imitated

    def count(self, rollout: RolloutReport) -> None:
        self.steps += rollout.steps
        self.games += rollout.games
        self.seconds_in_environment += rollout.seconds_in_environment
        if self.decisions is not None:
            self.decisions += rollout.decisions
        if rollout.is_imitation:
            self.imitated_steps = self.steps

    def add_time(self, seconds: float, cpu_seconds: float) -> None:
        self.seconds += seconds
        if self.cpu_seconds is not None:
            self.cpu_seconds += cpu_seconds

    def add_point(self, win_shares: list[float]) -> None:
        self.curve.append(training_point(self.spent(), win_shares))
        if len(self.curve) > MOST_POINTS:
            self.curve = thinned(self.curve, MOST_POINTS // 2)

    def recent_games(self) -> CurvePoint | None:
        """About the last thousand games of the training curve, as one point."""
        first = len(self.curve)
        games = 0
        while first > 0 and games < RECENT_GAMES:
            first -= 1
            games += self.curve[first]["games"]
        return merged(self.curve[first:]) if self.curve else None
