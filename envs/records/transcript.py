"""A line of play in a record's words."""

from collections.abc import Sequence

from zoogym.envs.core.header import ENDINGS, NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.authors import Authors
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.stepper import stepper_after
from zoogym.envs.records.variations import Log, shared_start


class Transcript:
    """It remembers the last line that it was given, and names only the entries that are new."""

    def __init__(self, lists_legal: bool = False) -> None:
        self._lists_legal = lists_legal
        self._frame: tuple[Ruleset, int, Sequence[str]] | None = None  # what all the lines depend on
        self._log: Log = ()
        self._authors: Authors = ()
        self.lines: list[JsonLine] = []  # one for each entry after the start
        self.ending: list[JsonLine] = []  # the end line, once the game is over
        self.first_author_line: int | None = None  # the first that has `by`

    def follow(self, ruleset: Ruleset, log: Log, start: int, authors: Authors, seats: Sequence[str]) -> None:
        """The log after its first `start` entries. `seats` has each seat's usual author."""
        authors = (*authors[: len(log)], *(None,) * (len(log) - len(authors)))
        kept = start
        if self._frame == (ruleset, start, seats):
            if (log, authors) == (self._log, self._authors):
                return
            kept = max(min(shared_start(self._log, log), shared_start(self._authors, authors)), start)
        self._frame = ruleset, start, seats
        self._log = log
        self._authors = authors
        del self.lines[kept - start :]
        if self.first_author_line is not None and self.first_author_line >= len(self.lines):
            self.first_author_line = None
        stepper = stepper_after(ruleset, log[:kept])
        for code, author in zip(log[kept:], authors[kept:], strict=True):
            if code < 0:
                line: JsonLine = {"chance": stepper.name_of(code)}
            else:
                line = {"seat": int(stepper.state.seat), "move": stepper.name_of(code)}
                if author is not None and author != seats[line["seat"]]:
                    line["by"] = author or None
                    if self.first_author_line is None:
                        self.first_author_line = len(self.lines)
                if self._lists_legal:
                    line["legal"] = sorted(stepper.moves())
            self.lines.append(line)
            stepper.follow(code)
        is_over = stepper.state.seat == NOBODY
        self.ending = [{"end": ENDINGS[stepper.state.ending], "rewards": stepper.rewards}] if is_over else []

    def as_variation(self) -> list[str | JsonLine]:
        """What a variation's `then` holds."""
        return [
            {"move": line["move"], "by": line["by"]} if "by" in line else line.get("move") or line["chance"]
            for line in self.lines
        ]
