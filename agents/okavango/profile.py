"""Okavango, to the general code in `agents` and `training`."""

from typing import Any

from zoogym.agents.okavango import expert, greedy
from zoogym.agents.okavango.expert_weights import DEFAULTS, SIGNED, Weights, derived
from zoogym.agents.profile import ExpertParts, Profile

TUNING: list[dict[str, Any]] = [{}, {}, {}, {"players": 3, "variant": "medium"}, {}, {"players": 4}]
PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, Weights, DEFAULTS, derived, SIGNED, TUNING),
    search={"guide": "expert", "judge": "expert", "rollouts": 400, "horizon": 2, "caution": 0.5},
)
