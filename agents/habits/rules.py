"""A habit's patterns as tables, and the kernels that apply them to actions and to the sets of legal ones."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.habits.codes import call_move_code, listed, matching, matching_any, move_code_address, strategy_parts
from zoogym.envs.core.compiled_policy import call_choose
from zoogym.envs.core.header import HEADER, WORDS, Header, count_legal, random_legal
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array, Bools, ByteRows, Bytes, Doubles, IntRows, Ints
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.intrinsics.bits import derive, has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import as_row, bytes_at, copy_of, ints_at
from zoogym.runtime.rows import Row, dtype_of, field, new_row

PREFERENCES = 4  # the most replacements of one move
ANY_ANIMAL = -1
STANDS = 0  # the group of the moves that nothing replaces

call_concerns = by_address(Header, int, returns=int)  # the state and an animal


class Tables(NamedTuple):
    groups: Array  # int32 [code]: moves of one group have the same replacements
    replacements: Array  # uint8 [group, code]: the set of preferences at which that move is a replacement
    is_avoided: Array  # uint8 [code]


class Rules(Row):
    # Addresses: of the agent's own kernel and weights, if it is compiled,
    kernel: int = field("i8")
    weights: int = field("i8")
    # of the game's kernels,
    move_code: int = field("i8")
    concerns: int = field("i8")
    # and of the tables.
    groups: int = field("i8")
    replacements: int = field("i8")
    is_avoided: int = field("i8")

    codes: int = field("i8")
    group_count: int = field("i8")
    actions: int = field("i8")
    animal: int = field("i8")
    # What the kernels note.
    unreplaced: int = field("i8")  # how many moves had no legal replacement
    last_unreplaced: int = field("i8")  # a code


RULES = dtype_of(Rules)


def tables_of(spec: GameSpec, instead: Mapping[Any, Any], avoid: Any) -> Tables:
    codes = len(strategy_parts(spec).moves)
    # The last column is a move that no key names, so that the group STANDS is never empty.
    is_key = np.zeros((len(instead), codes + 1), np.bool_)
    preferences = np.zeros((len(instead), codes), np.uint8)
    for rule, (usual, replacements) in enumerate(instead.items()):
        if isinstance(replacements, set | frozenset) or len(listed(replacements)) > PREFERENCES:
            raise InputError(f"a move has at most {PREFERENCES} replacements, in a list; not {show(replacements)}")
        is_key[rule, :codes] = matching_any(spec, usual) & bool(listed(replacements))
        for preference, pattern in enumerate(listed(replacements)):
            preferences[rule, matching(spec, pattern)] |= 1 << preference
    rules_by_group, groups = np.unique(is_key.T, axis=0, return_inverse=True)
    by_group = np.array([np.bitwise_or.reduce(preferences[rules], axis=0) for rules in rules_by_group])
    return Tables(groups.ravel()[:codes].astype(np.int32), by_group, matching_any(spec, avoid).astype(np.uint8))


def new_rules(spec: GameSpec, tables: Tables, animal: int) -> Array:
    """A `Rules` row. It points into `tables`, which must outlive it."""
    parts = strategy_parts(spec)
    return new_row(
        Rules,
        move_code=move_code_address(spec),
        concerns=parts.concerns.link(call_concerns, spec.state) if parts.concerns else 0,
        **{name: table.ctypes.data for name, table in tables._asdict().items()},
        codes=len(parts.moves),
        group_count=len(tables.replacements),
        actions=spec.actions,
        animal=animal,
    )


@helper
def is_concerned(state: Header, rules: Rules) -> bool:
    return rules.animal == ANY_ANIMAL or call_concerns(rules.concerns, (state, rules.animal)) != 0


@helper
def keep_marked(state: Header, rules: Rules, legal: Array, marks: Array, bit: int, kept_value: int) -> None:
    """Leaves those actions in `legal` whose code's mark has that value at that bit."""
    for word in range(WORDS):
        actions = legal[word]
        while actions:
            code = call_move_code(rules.move_code, (state, 64 * word + lowest(actions)))
            if has(marks[code], bit) != kept_value:
                legal[word] ^= 1 << lowest(actions)
            actions = without_lowest(actions)


@helper
def replacement(state: Header, rules: Rules, legal: Array, action: int, noise: int) -> int:
    code = call_move_code(rules.move_code, (state, action))
    group = ints_at(rules.groups, (rules.codes,))[code]
    if group == STANDS:
        return action
    marks = bytes_at(rules.replacements, (rules.group_count, rules.codes))[group]
    fitting = copy_of(state).legal
    for preference in range(PREFERENCES):
        for word in range(WORDS):
            fitting[word] = legal[word]
        keep_marked(state, rules, fitting, marks, preference, 1)
        if count_legal(fitting):
            return random_legal(fitting, derive(noise, rules.actions))
    rules.unreplaced += 1
    rules.last_unreplaced = code
    return action


@kernel
def choose(state: Header, board: Row, rules: Rules, noise: int) -> int:
    """For a habit that only replaces moves, over a compiled agent."""
    usual = call_choose(rules.kernel, (state, board, rules.weights, noise))
    return replacement(state, rules, state.legal, usual, noise) if is_concerned(state, rules) else usual


# In the kernels below, `holds` says in which rows the habit applies, and `legal` has a set of actions for each row.


@kernel
def keep_concerned(states: ByteRows, rules: Bytes, holds: Bools) -> None:
    for row in range(len(states)):
        holds[row] &= is_concerned(as_row(states[row], HEADER), as_row(rules, RULES))


@kernel
def drop_avoided(states: ByteRows, rules_row: Bytes, holds: Bools, legal: IntRows) -> int:
    """Gives the number of rows in which every action is avoided. There they all stay."""
    rules = as_row(rules_row, RULES)
    is_avoided = bytes_at(rules.is_avoided, (rules.codes,))
    cornered = 0
    for row in range(len(states)):
        if not holds[row]:
            continue
        state = as_row(states[row], HEADER)
        others = copy_of(state).legal
        for word in range(WORDS):
            others[word] = legal[row, word]
        keep_marked(state, rules, others, is_avoided, 0, 0)
        if count_legal(others) == 0:
            cornered += 1
            continue
        for word in range(WORDS):
            legal[row, word] = others[word]
    return cornered


@kernel
def keep_best(rows: Ints, actions: Ints, scores: Doubles, best: Doubles, legal: IntRows) -> None:
    """Leaves the actions with the highest score in their row. `best` is [row] of minus infinity."""
    for entry in range(len(rows)):
        if has(legal[rows[entry], actions[entry] >> 6], actions[entry] & 63):
            best[rows[entry]] = max(best[rows[entry]], scores[entry])
    for entry in range(len(rows)):
        if scores[entry] < best[rows[entry]]:
            legal[rows[entry], actions[entry] >> 6] &= ~(1 << (actions[entry] & 63))


@kernel
def replace_actions(states: ByteRows, rules: Bytes, holds: Bools, legal: IntRows, noise: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        if holds[row]:
            state = as_row(states[row], HEADER)
            actions[row] = replacement(state, as_row(rules, RULES), legal[row], actions[row], noise[row])
