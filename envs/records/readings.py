"""Checking the lines of a record's game against the rules.

A person may well write down a move that the engine has played for them. Where the next decision has a move of that
name too, the line can be read in two ways, and both are followed until later lines rule one out.
"""

import copy
import math
from collections.abc import Iterable
from typing import Any

from zoogym.envs.core.header import CHANCE, ENDINGS, NOBODY
from zoogym.envs.core.options import plain_word
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.authors import author_named
from zoogym.envs.records.first_line import JsonLine
from zoogym.envs.records.stepper import Stepper
from zoogym.runtime.errors import InputError, known_keys, nearest, show

REWARD_TOLERANCE = 1e-5
MOST_READINGS = 64
NumberedLines = Iterable[tuple[int, JsonLine]]


class Reading:
    """One way to read the lines so far. A strict one takes them as programs write them, with no forced move."""

    def __init__(self, ruleset: Ruleset, is_strict: bool) -> None:
        self.stepper = Stepper(ruleset)
        self.spec = ruleset.spec
        self.is_strict = is_strict
        self.log: list[int] = []
        self.authors: list[str | None] = []  # [entry]
        self.is_closed = False
        self.doubts: dict[int, str] = {}  # by line: why it could be the decision that this took for a forced move

    def read(self, number: int, line: JsonLine) -> list["Reading"]:
        """The readings that go on from this one."""
        if self.is_closed:
            raise InputError("the record goes on after its end line")
        if "move" in line:
            known_keys("key in a move's line", line, ("seat", "move", "by", "legal"))
            return self._move(number, line)
        if "chance" in line:
            known_keys("key in a chance line", line, ("chance",))
            self._chance(self._name(line["chance"]), line)
        elif "end" in line:
            known_keys("key in the end line", line, ("end", "rewards"))
            self._end(line)
        else:
            raise InputError(f"a line needs a move, a chance or an end, not {show(line)}")
        return [self]

    def _name(self, typed: Any) -> str:
        if not isinstance(typed, str):
            raise InputError(f"a move or chance event must be text, not {show(typed)}")
        return self.spec.spelling(typed)

    def _apply(self, code: int, line: JsonLine) -> None:
        self.log.append(code)
        self.authors.append(author_named(line["by"]) if "by" in line else None)
        self.stepper.follow(code)

    def _due(self) -> str:
        state = self.stepper.state
        if state.seat == CHANCE:
            return f"a chance event such as {next(iter(self.spec.chance_outcomes(state)))!r} is due"
        return "the game is over" if state.seat == NOBODY else f"seat {state.seat} has to decide"

    def _chance(self, name: str, line: JsonLine) -> None:
        if self.stepper.state.seat != CHANCE:
            raise InputError(f"found the chance event {show(name)}, but {self._due()}")
        outcomes = self.spec.chance_outcomes(self.stepper.state)
        if name not in outcomes:
            raise InputError(f"{show(name)} cannot happen here; possible: {nearest(name, list(outcomes))}")
        self._apply(~outcomes[name], line)

    def _move(self, number: int, line: JsonLine) -> list["Reading"]:
        name = self._name(line["move"])
        seat = line.get("seat")
        moves = self.stepper.moves()
        if (seat is not None or self.is_strict) and type(seat) is not int:
            raise InputError(f"seat must be a whole number, not {show(seat)}")
        is_its_turn = self.stepper.state.seat >= 0 and seat in (None, self.stepper.state.seat)
        is_decision = is_its_turn and name in moves
        forced = self._forced_through(seat, name)
        if is_decision and forced and "legal" not in line:
            other = self._copy()
            other.doubts[number] = f"{show(name)} may be a forced move, or seat {self.stepper.state.seat}'s decision"
            del other.stepper.forced[:forced]
            self._apply(moves[name], line)
            return [self, other]
        if forced and (not is_decision or self._listed(line) == {name}):
            self._check_legal(line, [name])
            del self.stepper.forced[:forced]
        elif is_decision:
            self._check_legal(line, list(moves))
            self._apply(moves[name], line)
        elif is_its_turn:
            raise InputError(f"{show(name)} is not legal here; nearest legal moves: {nearest(name, list(moves))}")
        else:
            by = "" if seat is None else f" by seat {show(seat)}"
            raise InputError(f"found the move {show(name)}{by}, but {self._due()}")
        return [self]

    def _forced_through(self, seat: int | None, name: str) -> int:
        """How many moves the engine has just played up to and with this one; 0 if it is none of them."""
        played = enumerate([] if self.is_strict else self.stepper.forced, 1)
        return next((count for count, (mover, move) in played if move == name and seat in (None, mover)), 0)

    def _copy(self) -> "Reading":
        twin = copy.copy(self)
        twin.stepper = self.stepper.copy()
        twin.log = list(self.log)
        twin.authors = list(self.authors)
        twin.doubts = dict(self.doubts)
        return twin

    def _listed(self, line: JsonLine) -> set[str]:
        if not _is_list_of(line["legal"], str):
            raise InputError(f"legal must be a list of moves, not {show(line['legal'])}")
        return set(map(self._name, line["legal"]))

    def _check_legal(self, line: JsonLine, moves: list[str]) -> None:
        if "legal" in line and (listed := self._listed(line)) != set(moves):
            missing = sorted(set(moves) - listed)
            extra = sorted(listed - set(moves))
            raise InputError(f"the legal moves differ: not listed {show(missing)}, not legal {show(extra)}")

    def _end(self, line: JsonLine) -> None:
        state = self.stepper.state
        if state.seat != NOBODY:
            raise InputError(f"the record ends the game, but {self._due()}")
        if plain_word(line["end"]) != ENDINGS[state.ending]:
            raise InputError(f"the game ended by {ENDINGS[state.ending]!r}, not {show(line['end'])}")
        rewards = self.stepper.rewards
        if not _same_rewards(line.get("rewards", rewards), rewards):
            raise InputError(f"the rewards are {rewards}, not {show(line['rewards'])}")
        self.is_closed = True


def only_reading(ruleset: Ruleset, lines: NumberedLines, is_strict: bool) -> Reading:
    """Its errors start with the line's number."""
    readings = [Reading(ruleset, is_strict)]
    for number, line in lines:
        going_on: list[Reading] = []
        errors = []
        for reading in readings:
            try:
                going_on += reading.read(number, line)
            except InputError as error:
                errors.append(error)
        if not going_on:
            raise InputError(f"line {number}: {errors[0]}", errors[0].key)
        readings = _distinct(going_on)
        if len(readings) > MOST_READINGS:
            break
    first = readings[0]
    for other in readings:
        if other.log != first.log:
            doubts = first.doubts | other.doubts
            number = min(first.doubts.keys() ^ other.doubts.keys())
            raise InputError(
                f"line {number}: ambiguous: {doubts[number]}, and what follows fits both; "
                'leave a forced move out, and give a decision its "legal" moves'
            )
    return first


def _distinct(readings: list[Reading]) -> list[Reading]:
    if len(readings) == 1:
        return readings
    kept: dict[Any, Reading] = {}
    for reading in readings:
        kept.setdefault((tuple(reading.log), len(reading.stepper.forced)), reading)
    return list(kept.values())


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list) and all(type(item) in kinds for item in value)


def _same_rewards(given: Any, rewards: list[float]) -> bool:
    if not _is_list_of(given, int, float) or len(given) != len(rewards):
        return False
    pairs = zip(given, rewards, strict=True)
    return all(abs(said) <= 2 and math.isclose(said, real, abs_tol=REWARD_TOLERANCE) for said, real in pairs)
