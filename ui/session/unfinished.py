"""The saved games that can be played on. Their moves are not checked until one is opened."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zoogym.envs.core.text import counted
from zoogym.envs.records.first_line import people_in, read_first_line
from zoogym.envs.records.format import MAX_LINE_BYTES, read_record_text
from zoogym.envs.records.history import History
from zoogym.envs.render.scripts import isolated, legible
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.reading import parse_json_object
from zoogym.ui.naming import Naming
from zoogym.ui.session.autosave import games_folder


class UnfinishedGame(NamedTuple):
    changed: float  # seconds since the epoch
    path: Path
    words: str


def unfinished_games(further: Iterable[Path]) -> list[UnfinishedGame]:
    """Of people, in the data folder or among `further`. The latest is first."""
    found = []
    for path in {path.resolve() for path in (*games_folder().glob("*.jsonl*"), *further)}:
        with suppress(InputError, OSError):
            if game := _unfinished(path):
                found.append(game)
    return sorted(found, reverse=True)


def _unfinished(path: Path) -> UnfinishedGame | None:
    header, _, rest = read_record_text(path).strip().partition("\n")
    if rest and "end" in parse_json_object(rest.rpartition("\n")[2]):
        return None
    first = read_first_line(parse_json_object(header, MAX_LINE_BYTES))
    people = people_in(first.notes)
    if not people:
        return None
    history = History(first.ruleset, (), first.notes)
    seats = zip(Naming.of(history).names, history.names, strict=True)
    players = (name if seat in people else legible(agent) for seat, (name, agent) in enumerate(seats))
    facts = [counted(rest.count('"move"'), "move")]
    if first.ruleset.is_set_up:
        facts.append("set up")
    if first.is_table:
        facts.append("at a real table")
    changed = path.stat().st_mtime
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(changed))
    title = f"{first.ruleset.spec.title}: {', '.join(map(isolated, players))}"
    return UnfinishedGame(changed, path, f"{title}; {', '.join(facts)}; {when}")
