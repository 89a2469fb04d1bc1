"""Okavango, to the general code in `agents` and `training`."""

from typing import Any

from zoogym.agents.okavango import expert, greedy
from zoogym.agents.okavango.expert_weights import DEFAULTS, SIGNED, Weights, derived
from zoogym.agents.okavango.planning import features, turns
from zoogym.agents.okavango.planning.house_rules import house_rules
from zoogym.agents.okavango.unseen import UNSEEN
from zoogym.agents.profile import ExpertParts, LevelParts, OlderLayout, PlanningParts, Profile
from zoogym.agents.search.planning.planner import SUMS
from zoogym.envs.okavango.board import CORNERS
from zoogym.envs.okavango.state import PLACE

TUNING: list[dict[str, Any]] = [{}, {}, {}, {"players": 3, "variant": "medium"}, {}, {"players": 4}]

PLANNING = PlanningParts(
    layout=features.LAYOUT,
    inputs=features.INPUTS,
    older=OlderLayout(features.OLDER_LAYOUT, features.OLDER_INPUTS),
    outputs=CORNERS,
    rival_inputs=range(features.IS_RIVAL, features.IS_RIVAL + CORNERS),
    widest=SUMS // turns.PARTS,
    rest=features.rest,
    describe=features.describe,
    appraise=features.appraise,
    list_lines=turns.list_lines,
    own_kernels=[
        (features.survey, features.call_survey),
        (features.describe_pawn, features.call_describe_pawn),
        (features.describe_rivals, features.call_describe_rivals),
        (turns.weigh_moves, turns.call_weigh_moves),
        (turns.rate, turns.call_rate),
        (turns.find_order, turns.call_find_order),
    ],
    temperature_scale=0.05,
    window=0.5,
    most_lines=8,
    caches_lines=True,
    remembers_seats=False,
    averages_luck=False,
    house_rules=house_rules,
    recipe={
        **{"opponents": ["self"], "yardstick": "pretrained", "imitate": "", "temperature": 0.0, "exploration": 0.02},
        **{"num_envs": 64, "minibatch": 512, "gae_lambda": 0.6, "learning_rate": 2e-3, "thorough_share": 0.4},
    },
)
PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, Weights, DEFAULTS, derived, SIGNED, TUNING),
    planning=PLANNING,
    unseen=UNSEEN,
    levels=LevelParts((805, 595, 420, 280, 152, 52)),
    interrupts_turn=lambda state: state.phase == PLACE,
    may_win=turns.may_win,
    search={"guide": "expert", "judge": "expert", "rollouts": 400, "horizon": 2, "caution": 0.5},
)
