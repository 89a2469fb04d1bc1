"""Okavango's part of a `Planner`: its own kernels, and its search options for each effort."""

from zoogym.agents.search.planning.planner import HASTY, QUICK, THOROUGH, Planner
from zoogym.runtime.rows import field


class OkavangoPlanner(Planner):
    # Addresses of kernels in `features`
    survey: int = field("i8")
    describe_pawn: int = field("i8")
    describe_rivals: int = field("i8")
    # and in `turns`.
    add_pawn_moves: int = field("i8")
    evaluate_targets: int = field("i8")
    find_order: int = field("i8")

    # What the network is told.
    pushes_foreseen: int = field("i8")  # 1, or 2 to tell the mover of a second push of each river
    describes_replies: int = field("i8")  # what each side gains by each push, and the mover's lead after the worst

    # What is left out of a turn.
    most_targets: int = field("i8")  # squares for each pawn beside its own, the nearest to the goal; 0 for all
    skips_like_faces: int = field("i8")  # of a river's faces that leave the pawns the same squares, all but the first
    widens_beam_in_mid_turn: int = field("i8")  # after its insertion, real play keeps as many lines as advice does


THOROUGH_OPTIONS = {
    "beam_width": 8,
    "window": 0.5,
    "is_thorough": True,
    "pushes_foreseen": 2,
    "describes_replies": True,
    "most_targets": 0,
    "skips_like_faces": False,
    "widens_beam_in_mid_turn": False,
}
QUICK_OPTIONS = {**THOROUGH_OPTIONS, "is_thorough": False}
HASTY_OPTIONS = {
    **QUICK_OPTIONS,
    "pushes_foreseen": 1,
    "describes_replies": False,
    "most_targets": 3,
    "skips_like_faces": True,
}
OPTIONS_BY_EFFORT = {THOROUGH: THOROUGH_OPTIONS, QUICK: QUICK_OPTIONS, HASTY: HASTY_OPTIONS}
