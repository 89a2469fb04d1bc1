"""Finding people's own decisions in saved games, and judging each once. Nothing is stored."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from zoogym.agents.advice.adviser import USUAL_JUDGE, Adviser, adviser_for
from zoogym.agents.advice.costs import move_at
from zoogym.envs.game import history_of
from zoogym.envs.records.first_line import YOU, people_in
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import shared_start
from zoogym.runtime.errors import InputError, printable, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.ui.naming import Naming, given_names
from zoogym.ui.session.autosave import games_folder
from zoogym.ui.teaching.judging import weigh
from zoogym.ui.teaching.progress import JudgedGame, PersonProgress

BEGUN = re.compile(r"\d{4}-\d\d-\d\d-\d{6}")  # in the name of a game that was given no file
NO_COINCIDENCE = 8  # chance events. Two games that begin with so many alike are one game


def places_of_games(further: Sequence[PathLike]) -> list[PathLike]:
    """The user's data folder, and the records and folders that they name."""
    for place in further:
        if not as_path(place).exists():
            raise InputError(f"there is no record or folder {show(os.fspath(place))}")
    return [games_folder(), *further]


def records_in(places: Iterable[PathLike]) -> list[Path]:
    """Of files and folders: each record once."""
    paths: set[Path] = set()
    for place in map(as_path, places):
        found = [*place.rglob("*.jsonl"), *place.rglob("*.jsonl.gz")] if place.is_dir() else [place]
        paths |= {path.resolve() for path in found if path.is_file()}
    return sorted(paths)


def _played_at(path: Path) -> time.struct_time:
    if begun := BEGUN.search(path.name):
        with suppress(ValueError):
            return time.strptime(begun[0], "%Y-%m-%d-%H%M%S")
    return time.localtime(path.stat().st_mtime)


def _in_order(game: JudgedGame) -> tuple[time.struct_time, Path]:
    return game.played_at, game.path


def _shared_entries(longer: History, shorter: History) -> int:
    """How far two records are of one game. A short start that is alike may be a coincidence."""
    entries = shared_start(longer.log, shorter.log)
    is_one_game = entries == len(shorter.log) or sum(code < 0 for code in shorter.log[:entries]) >= NO_COINCIDENCE
    if not is_one_game or longer.ruleset.difference_from(shorter.ruleset):
        return 0
    return entries if (longer.ruleset.opening == shorter.ruleset.opening).all() else 0


def _each_once(games: Iterable[JudgedGame]) -> list[JudgedGame]:
    """A decision that stands in several records counts in the longest, and of copies in the earliest."""
    kept: list[JudgedGame] = []
    for game in sorted(games, key=lambda game: (-len(game.history.log), game.person == YOU, _in_order(game))):
        counted = set()
        for other in kept:
            if entries := _shared_entries(other.history, game.history):
                parting = (~game.history.trace.forced).nonzero()[0][entries]
                counted |= {move.position for move in other.moves if move.position < parting}
        if moves := [move for move in game.moves if move.position not in counted]:
            kept.append(replace(game, moves=moves))
    return sorted(kept, key=_in_order)


class Archive:
    """Judges people's games. It remembers each verdict for as long as it lives, and the file stays as it is."""

    def __init__(self, judge: str = USUAL_JUDGE, game: str | None = None) -> None:
        """Without a `game`, it looks at the records of every game."""
        self._judge = judge
        self._game = game
        self.advisers: dict[str, Adviser] = {}  # by game
        self._judged: dict[tuple[Path, int, int], list[JudgedGame]] = {}  # by the file, its time and its size
        self.problems: list[str] = []  # with files that were left out

    def adviser(self, game: str) -> Adviser:
        if game not in self.advisers:
            self.advisers[game] = adviser_for(self._judge, game)
        return self.advisers[game]

    def progress(self, places: Iterable[PathLike], between: Callable[[], None] = lambda: None) -> list[PersonProgress]:
        """For each game and person. `between` is called after each decision."""
        judged = []
        self.problems = []
        for path in records_in(places):
            try:
                key = path, path.stat().st_mtime_ns, path.stat().st_size
                if key not in self._judged:
                    self._judged[key] = self.judged(history_of(path), path, _played_at(path), between)
                judged += self._judged[key]
            except (InputError, OSError) as error:
                self.problems.append(printable(f"left out: {error}"))
        games = defaultdict(list)
        for game in _each_once(judged):
            games[game.history.ruleset.spec.name, game.person.casefold()].append(game)
        return [PersonProgress(own[-1].person, own) for own in games.values()]

    def judged(
        self, history: History, path: Path, played_at: time.struct_time, between: Callable[[], None]
    ) -> list[JudgedGame]:
        """One for each person who had a choice."""
        name = history.ruleset.spec.name
        if self._game not in (None, name):
            return []
        people = _people(history)
        by_person = defaultdict(list)
        for position in history.persons_decisions.tolist():
            if move := weigh(self.adviser(name), move_at(history, position)):
                by_person[people[move.seat]].append(move)
            between()
        return [JudgedGame(person, path, played_at, history, moves) for person, moves in by_person.items()]


def _people(history: History) -> list[str]:
    """[seat]: who a person in it is. Someone who plays alone is the same in every seat, and "you" if unnamed."""
    given = given_names(history)
    seats = people_in(history.notes)
    names = Naming.of(history).names
    own = [seat for seat in seats if history.names[seat] == YOU] or seats
    if len(own) > 1:
        return list(names)
    alone = names[own[0]] if own and given[own[0]] else YOU
    return [names[seat] if given[seat] else alone for seat in range(history.ruleset.players)]
