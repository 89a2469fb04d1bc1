"""The layout `okavango-turn-1`, which `champion` has."""

from zoogym.agents.frozen.layouts import FrozenLayouts
from zoogym.agents.okavango.planning import features
from zoogym.agents.okavango.planning.planner import THOROUGH_OPTIONS
from zoogym.agents.search.planning.planner import MAX_LINES, SYSTEM_MATH

FROZEN = FrozenLayouts(
    today=features.LAYOUT,
    float32=features.LAYOUT._replace(name="okavango-turn-1", inputs=features.RIVER_GAIN),  # all before that input
    float32_options={
        **THOROUGH_OPTIONS,
        "math": SYSTEM_MATH,
        "beam_width": MAX_LINES,
        "describes_replies": False,
        "widens_beam_in_mid_turn": True,
    },
)
