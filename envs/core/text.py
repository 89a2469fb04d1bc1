"""A position in words."""

from zoogym.envs.core.header import CHANCE, CLOCK, NOBODY, Header
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.intrinsics.bits import members


def counted(count: int, noun: str) -> str:
    """As in "1 round" and "1,000 rounds"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def headline(ruleset: Ruleset, state: Header) -> str:
    if state.seat == NOBODY:
        winners = " and ".join(f"player {seat}" for seat in members(state.winners))
        status = (f"won by {winners}" if winners else "drawn") + (" on the clock" if state.ending == CLOCK else "")
        if ruleset.by_place:  # the winner may have finished long before this round
            status = f"played {'to the clock' if state.ending == CLOCK else 'out'}; {winners} came first"
    else:
        status = "a chance event is due" if state.seat == CHANCE else f"player {state.seat} decides"
    return f"{ruleset.spec.title}, round {max(state.round_number, 1)}: {status}"


def position_text(ruleset: Ruleset, state: Header) -> str:
    return "\n".join([headline(ruleset, state), *ruleset.spec.as_text(state, ruleset.options)])
