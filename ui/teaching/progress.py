"""How people play, over their saved games. It is worked out from the records each time, and nothing is stored."""

import math
import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.costs import CostlyMove, move_at
from zoogym.agents.judging.estimates import Estimate, mean_interval
from zoogym.agents.profile import profile_of
from zoogym.envs.core.text import counted
from zoogym.envs.game import history_of
from zoogym.envs.records.first_line import YOU, people_in
from zoogym.envs.records.history import History
from zoogym.runtime.errors import InputError, printable, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.ui.naming import Naming, given_names
from zoogym.ui.session.autosave import games_folder
from zoogym.ui.teaching.judging import weigh

MOST_DRILLS = 20
LEAST_TOLERANCE = 0.005  # of win chance
BEGUN = re.compile(r"\d{4}-\d\d-\d\d-\d{6}")  # in the name of a game that was given no file


class Drill(NamedTuple):
    """A position in which a person went wrong."""

    path: Path
    history: History
    move: CostlyMove

    @property
    def tolerance(self) -> float:
        """A move that loses no more than this is right."""
        return max(self.move.cost / 4, LEAST_TOLERANCE)


class JudgedGame(NamedTuple):
    """One person's part in a game."""

    person: str
    path: Path
    history: History
    moves: list[CostlyMove]  # every decision that was weighed

    @property
    def loss(self) -> float:
        return max(sum(move.cost for move in self.moves), 0.0)


@dataclass
class PersonProgress:
    """Of one person, in one of the games."""

    person: str
    games: list[JudgedGame] = field(default_factory=list)  # the earliest first

    @property
    def losses(self) -> list[float]:
        """[game]: win chance lost a decision."""
        return [game.loss / len(game.moves) for game in self.games]

    @property
    def decisions(self) -> int:
        return sum(len(game.moves) for game in self.games)

    @property
    def mean_loss(self) -> Estimate:
        """Its interval is over the games, as the decisions of one game are not independent."""
        sums, counts = np.array([(game.loss, len(game.moves)) for game in self.games]).T
        mean, low, high = mean_interval(sums, counts)
        return Estimate(mean, float(np.maximum(low, 0)), high)

    @property
    def trend(self) -> Estimate | None:
        """The change in the loss a decision from one game to the next, by least squares. It needs three games."""
        from scipy.special import stdtrit

        count = len(self.games)
        if count < 3:
            return None
        weights = np.sqrt([len(game.moves) for game in self.games])
        (slope, _), covariance = np.polyfit(np.arange(count), self.losses, 1, w=weights, cov=True)
        margin = float(stdtrit(count - 2, 0.975)) * math.sqrt(max(covariance[0, 0], 0))
        return Estimate(float(slope), slope - margin, slope + margin)

    @property
    def drills(self) -> list[Drill]:
        """The costliest first. The last step of an offer makes no drill, as its terms are all but set."""
        found = [
            Drill(game.path, game.history, move)
            for game in self.games
            for move in game.moves
            if move.is_clear
            if not profile_of(game.history.ruleset.spec).is_offering(game.history.trace.state(move.position))
        ]
        return sorted(found, key=lambda drill: -drill.move.cost)[:MOST_DRILLS]

    def summary(self) -> list[str]:
        mean, low, high = (100 * figure for figure in self.mean_loss)
        interval = "" if math.isnan(high) else f" (95% interval {low:.2f} to {high:.2f})"
        games = counted(len(self.games), "game")
        lost = f"{mean:.2f} points{interval} of win chance lost a decision, over {self.decisions:,} in {games}"
        return [lost, self._trend_words()]

    def _trend_words(self) -> str:
        if self.trend is None:
            return "a trend needs three games"
        slope, low, high = (100 * figure for figure in self.trend)
        verdict = "no clear trend"
        if high < 0:
            verdict = "the loss is falling"
        elif low > 0:
            verdict = "the loss is rising"
        return f"{verdict}: {slope:+z.2f} points a game ({low:+z.2f} to {high:+z.2f})"


def places_of_games(further: Sequence[PathLike]) -> list[PathLike]:
    """The user's data folder, and the records and folders that they name."""
    for place in further:
        if not as_path(place).exists():
            raise InputError(f"there is no record or folder {show(os.fspath(place))}")
    return [games_folder(), *further]


def records_in(places: Iterable[PathLike]) -> list[Path]:
    """Of files and folders: each record once, the earliest first."""
    paths: set[Path] = set()
    for place in map(as_path, places):
        found = [*place.rglob("*.jsonl"), *place.rglob("*.jsonl.gz")] if place.is_dir() else [place]
        paths |= {path.resolve() for path in found if path.is_file()}
    return sorted(paths, key=lambda path: (_when(path), path))


def _when(path: Path) -> str:
    begun = BEGUN.search(path.name)
    return begun[0] if begun else time.strftime("%Y-%m-%d-%H%M%S", time.localtime(path.stat().st_mtime))


class Archive:
    """Judges people's games. It remembers each verdict for as long as it lives, and the file stays as it is."""

    def __init__(self, adviser: Adviser) -> None:
        self._adviser = adviser
        self._judged: dict[tuple[Path, int, int], list[JudgedGame]] = {}  # by the file, its time and its size
        self.problems: list[str] = []  # with files that were left out

    def progress(self, places: Iterable[PathLike], between: Callable[[], None] = lambda: None) -> list[PersonProgress]:
        """For each person who has played the adviser's game. `between` is called after each decision."""
        games = defaultdict(list)
        self.problems = []
        for path in records_in(places):
            try:
                key = path, path.stat().st_mtime_ns, path.stat().st_size
                if key not in self._judged:
                    self._judged[key] = self._judge(path, between)
            except (InputError, OSError) as error:
                self.problems.append(printable(f"left out: {error}"))
                continue
            for game in self._judged[key]:
                games[game.person.casefold()].append(game)
        return [PersonProgress(own[-1].person, own) for own in games.values()]

    def _judge(self, path: Path, between: Callable[[], None]) -> list[JudgedGame]:
        history = history_of(path)
        if history.ruleset.spec is not self._adviser.spec:
            return []
        trace = history.trace
        people = people_in(history.notes)
        judged = []
        for seat in people:
            moves: list[CostlyMove] = []
            for position in trace.decisions[trace.states.seat[trace.decisions] == seat].tolist():
                if move := weigh(self._adviser, move_at(history, position)):
                    moves.append(move)
                between()
            is_alone = len(people) == 1 and not given_names(history)[seat]
            person = YOU if is_alone else Naming.of(history).names[seat]
            if moves:
                judged.append(JudgedGame(person, path, history, moves))
        return judged
