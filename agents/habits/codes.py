"""Moves as codes. An action's number names another move in each position, but a code stands for one name."""

import fnmatch
import functools
import re
from typing import Any

import numpy as np

from zoogym.agents.profile import StrategyParts, profile_of
from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array, ByteRows, Ints
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, nearest, show

call_move_code = by_address(Header, int, returns=int)  # the state and a legal action


@kernel
def write_codes(move_code: int, states: ByteRows, rows: Ints, actions: Ints, codes: Ints) -> None:
    for entry in range(len(rows)):
        codes[entry] = call_move_code(move_code, (states[rows[entry]], actions[entry]))


@functools.cache
def strategy_parts(spec: GameSpec) -> StrategyParts:
    if (parts := profile_of(spec).strategies) is None:
        raise InputError(f"{spec.name} has no habits")
    return parts


@functools.cache
def move_code_address(spec: GameSpec) -> int:
    return strategy_parts(spec).move_code.link(call_move_code, spec.state)


def codes_of(spec: GameSpec, states: Array, rows: Array, actions: Array) -> Array:
    """[entry], for a row of `states` and a legal action in each entry."""
    codes = np.empty(len(rows), np.int64)
    write_codes(move_code_address(spec), states, rows, actions, codes)
    return codes


def listed(patterns: Any) -> list[Any]:
    return list(patterns) if isinstance(patterns, list | tuple | set | frozenset) else [patterns]


def matching(spec: GameSpec, pattern: Any) -> Array:
    """bool [code]: the moves that a pattern names, in any letter case and spacing."""
    if not isinstance(pattern, str):
        raise InputError(f"a habit names moves as text, such as 'borrow *', not {show(pattern)}")
    parts = strategy_parts(spec)
    spelt = spec.spelling(pattern)
    is_like = re.compile(fnmatch.translate(spelt), re.IGNORECASE).match
    # A bare "*" leaves offers out: to open one is no way to settle the decision at hand.
    left_out = (parts.offer_word,) if parts.offer_word and not spelt.startswith(parts.offer_word) else ()
    matches = np.array([bool(is_like(move)) and not move.startswith(left_out) for move in parts.moves])
    if not matches.any():
        verbs = {move.partition(" ")[0] + " *" * (" " in move) for move in parts.moves}
        raise InputError(
            f"no move of {spec.title} is like {show(pattern)}; "
            f"nearest: {nearest(spelt, list({*verbs, *parts.moves}), 3)}"
        )
    return matches


def matching_any(spec: GameSpec, patterns: Any) -> Array:
    matches = np.zeros(len(strategy_parts(spec).moves), np.bool_)
    for pattern in listed(patterns):
        matches |= matching(spec, pattern)
    return matches
