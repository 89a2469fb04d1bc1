"""Game records: JSON Lines that name every decision and chance event. docs/formats.md has the format."""

import gzip
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.header import CHANCE, ENDINGS, NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.errors import InputError, known_keys, located, nearest, show
from zoogym.envs.records.setups import describe, set_up
from zoogym.envs.records.stepper import Stepper
from zoogym.envs.storage.paths import PathLike
from zoogym.envs.storage.reading import MEGABYTE, parse_json_object, read_text
from zoogym.envs.storage.writing import json_text, write_atomically

FORMAT, SET_UP_FORMAT = 1, 2  # a record of the second kind starts from a position
MAX_RECORD_BYTES = 256 * MEGABYTE
REWARD_TOLERANCE = 1e-5
OWN_KEYS = ("format", "game", "options")  # of the first line; the others are notes
Line = dict[str, Any]


@dataclass
class Record:
    """A record that has been checked against the rules."""

    stepper: Stepper  # after the last line and the forced moves that follow it
    log: list[int]
    notes: dict[str, Any]  # the first line's further keys

    def summary(self) -> dict[str, Any]:
        state, ruleset = self.stepper.state, self.stepper.ruleset
        return {
            "game": ruleset.spec.name,
            "options": ruleset.options,
            "agents": self.notes.get("agents"),
            "decisions": sum(code >= 0 for code in self.log),
            "rounds": int(state.round_number),
            "end": ENDINGS.get(state.ending),
            "rewards": self.stepper.rewards,
        }


def record_lines(ruleset: Ruleset, log: Iterable[int], notes: Mapping[str, Any], legal: bool) -> list[Line]:
    options = json.loads(json.dumps(ruleset.options))  # the caller's own copy
    header = {"format": FORMAT, "game": ruleset.spec.name, "options": options}
    header |= {"format": SET_UP_FORMAT, "position": describe(ruleset, ruleset.opening)} if ruleset.is_set_up else {}
    if taken := [key for key in header if key in notes]:
        raise InputError(f"a game's notes cannot hold {taken[0]!r}, which the record itself sets")
    lines: list[Line] = [{**header, **notes}]
    stepper, spec = Stepper(ruleset), ruleset.spec
    for code in log:
        if code < 0:
            lines.append({"chance": spec.chance_name(stepper.state, ~code)})
        else:
            lines.append({"seat": int(stepper.state.seat), "move": spec.move_name(stepper.state, code)})
            lines[-1] |= {"legal": sorted(stepper.moves())} if legal else {}
        stepper.play(max(code, ~code))
    if stepper.state.seat == NOBODY:
        lines.append({"end": ENDINGS[stepper.state.ending], "rewards": stepper.rewards})
    return lines


def record_text(lines: Sequence[Line]) -> str:
    """Only what can be read again is written."""
    with located("the record's first line"):
        first = json_text(lines[0], indent=None)
        _check_names(json.loads(first).get("agents"), lines[0]["options"]["players"])
    text = first + "".join(json.dumps(line) + "\n" for line in lines[1:])
    if len(text) > MAX_RECORD_BYTES:
        raise InputError(
            f"the record would pass the limit of {MAX_RECORD_BYTES // MEGABYTE} MB; leave out the legal moves"
        )
    return text


def _check_names(names: Any, players: int) -> None:
    if names is not None and not (_is_list_of(names, str) and len(names) == players):
        raise InputError(f"agents must be a list of {players} names, not {show(names)}")


def write_record(path: PathLike, lines: Sequence[Line]) -> None:
    content = record_text(lines).encode()
    write_atomically(path, gzip.compress(content, mtime=0) if str(path).endswith(".gz") else content)


def read_record(path: PathLike) -> Record:
    reader = None
    for number, found in enumerate(re.finditer("^.*", read_text(path, MAX_RECORD_BYTES), re.MULTILINE), 1):
        if text := found[0].strip():
            with located(f"{path}, line {number}"):
                line = parse_json_object(text)
                if reader is None:
                    reader = _Reader(line)
                else:
                    reader.read(line)
    if reader is None:
        raise InputError(f"{path}, line 1: the file is empty, but a record starts with its format and game")
    return Record(reader.stepper, reader.log, reader.notes)


def _plain(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _ruleset_of(header: Line) -> Ruleset:
    version, options = header.get("format"), header.get("options", {})
    if type(version) is not int:
        raise InputError('a record starts with a line like {"format": 1, "game": "zoo", "options": {}}')
    if version not in (FORMAT, SET_UP_FORMAT):
        raise InputError(
            f"the record has format {show(version)}, but this zoogym reads format {FORMAT} or {SET_UP_FORMAT}"
        )
    if not isinstance(options, dict):
        raise InputError(f"options must be an object, not {show(options)}")
    if isinstance(options.get("board"), str):  # a record must not make its reader open other files
        raise InputError("board must be null or the board's whole content, not a path")
    spec, options = spec_of(_plain(header.get("game"))), {name: _plain(value) for name, value in options.items()}
    if version == FORMAT:
        return Ruleset(spec, options)
    if not isinstance(header.get("position"), dict):
        raise InputError(f"a record of format {SET_UP_FORMAT} has the position that it starts from, as an object")
    return set_up(spec, options, header["position"])


class _Reader:
    def __init__(self, header: Line) -> None:
        self.stepper = Stepper(_ruleset_of(header))
        self.spec = self.stepper.ruleset.spec
        own = (*OWN_KEYS, "position") if self.stepper.ruleset.is_set_up else OWN_KEYS
        self.notes = {key: value for key, value in header.items() if key not in own}
        self.log: list[int] = []
        self.closed = False
        _check_names(self.notes.get("agents"), self.stepper.ruleset.players)

    def read(self, line: Line) -> None:
        if self.closed:
            raise InputError("the record goes on after its end line")
        if "move" in line:
            known_keys("key in a move's line", line, ("seat", "move", "legal"))
            self._move(line)
        elif "chance" in line:
            known_keys("key in a chance line", line, ("chance",))
            self._chance(self._name(line["chance"]))
        elif "end" in line:
            known_keys("key in the end line", line, ("end", "rewards"))
            self._end(line)
        else:
            raise InputError(f"a line needs a move, a chance or an end, not {show(line)}")

    def _name(self, typed: Any) -> str:
        if not isinstance(typed, str):
            raise InputError(f"a move or chance event must be text, not {show(typed)}")
        return self.spec.spelling(typed)

    def _apply(self, code: int) -> None:
        self.log.append(code)
        self.stepper.play(max(code, ~code))

    def _due(self) -> str:
        state = self.stepper.state
        if state.seat == CHANCE:
            return f"a chance event such as {next(iter(self.spec.chance_outcomes(state)))!r} is due"
        return "the game is over" if state.seat == NOBODY else f"seat {state.seat} has to decide"

    def _chance(self, name: str) -> None:
        if self.stepper.state.seat != CHANCE:
            raise InputError(f"found the chance event {show(name)}, but {self._due()}")
        outcomes = self.spec.chance_outcomes(self.stepper.state)
        if name not in outcomes:
            raise InputError(f"{show(name)} cannot happen here; possible: {nearest(name, list(outcomes))}")
        self._apply(~outcomes[name])

    def _move(self, line: Line) -> None:
        name, seat, moves = self._name(line["move"]), line.get("seat"), self.stepper.moves()
        if seat is not None and type(seat) is not int:
            raise InputError(f"seat must be a whole number, not {show(seat)}")
        is_its_turn = self.stepper.state.seat >= 0 and seat in (None, self.stepper.state.seat)
        if is_its_turn and name in moves:
            self._check_legal(line, list(moves))
            self._apply(moves[name])
            return
        # A person may well write down a move that the engine has played for them.
        for index, (mover, move) in enumerate(self.stepper.forced):
            if move == name and seat in (None, mover):
                self._check_legal(line, [name])
                del self.stepper.forced[: index + 1]
                return
        if not is_its_turn:
            by = "" if seat is None else f" by seat {show(seat)}"
            raise InputError(f"found the move {show(name)}{by}, but {self._due()}")
        raise InputError(f"{show(name)} is not legal here; nearest legal moves: {nearest(name, list(moves))}")

    def _check_legal(self, line: Line, moves: list[str]) -> None:
        if "legal" not in line:
            return
        if not _is_list_of(line["legal"], str):
            raise InputError(f"legal must be a list of moves, not {show(line['legal'])}")
        listed = set(map(self._name, line["legal"]))
        if listed != set(moves):
            missing, extra = sorted(set(moves) - listed), sorted(listed - set(moves))
            raise InputError(f"the legal moves differ: not listed {show(missing)}, not legal {show(extra)}")

    def _end(self, line: Line) -> None:
        state = self.stepper.state
        if state.seat != NOBODY:
            raise InputError(f"the record ends the game, but {self._due()}")
        if _plain(line["end"]) != ENDINGS[state.ending]:
            raise InputError(f"the game ended by {ENDINGS[state.ending]!r}, not {show(line['end'])}")
        rewards = self.stepper.rewards
        if not _same_rewards(line.get("rewards", rewards), rewards):
            raise InputError(f"the rewards are {rewards}, not {show(line['rewards'])}")
        self.closed = True


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)


def _same_rewards(given: Any, rewards: list[float]) -> bool:
    if not _is_list_of(given, int, float) or len(given) != len(rewards):
        return False
    pairs = zip(given, rewards, strict=True)
    return all(abs(said) <= 2 and math.isclose(said, real, abs_tol=REWARD_TOLERANCE) for said, real in pairs)
