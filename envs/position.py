"""A position in words."""

from zoogym.envs.kernel.bits import members
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.status import CHANCE, CLOCK, NOBODY, Status


def headline(ruleset: Ruleset, state: Status) -> str:
    if state.seat == NOBODY:
        winners = " and ".join(f"player {seat}" for seat in members(state.winners))
        standing = (f"won by {winners}" if winners else "drawn") + (" on the clock" if state.ending == CLOCK else "")
    else:
        standing = "a chance event is due" if state.seat == CHANCE else f"player {state.seat} decides"
    return f"{ruleset.spec.title}, round {max(state.round_number, 1)}: {standing}"


def position_text(ruleset: Ruleset, state: Status) -> str:
    return "\n".join([headline(ruleset, state), *ruleset.spec.as_text(state, ruleset.options)])
