"""Okavango, to the general code in `agents` and `training`."""

from typing import Any

from zoogym.agents.frozen.okavango.layouts import FROZEN
from zoogym.agents.frozen.okavango.unseen import UNSEEN
from zoogym.agents.okavango import expert, greedy
from zoogym.agents.okavango.expert_weights import DEFAULTS, SIGNED, OkavangoWeights, derived
from zoogym.agents.okavango.planning import features, turns
from zoogym.agents.okavango.planning.house_rules import house_rules
from zoogym.agents.okavango.planning.planner import OPTIONS_BY_EFFORT, OkavangoPlanner
from zoogym.agents.okavango.strategies import STRATEGIES
from zoogym.agents.profile import (
    ExpertParts,
    LevelParts,
    PlanningKernels,
    PlanningParts,
    PlanningSearch,
    PlanningTraining,
    Profile,
)

TUNING: list[dict[str, Any]] = [{}, {}, {}, {"players": 3, "variant": "medium"}, {}, {"players": 4}]

PLANNING = PlanningParts(
    layout=features.LAYOUT,
    kernels=PlanningKernels(
        planner=OkavangoPlanner,
        quiescence=features.quiescence,
        describe=features.describe,
        evaluate=features.evaluate,
        list_lines=turns.list_lines,
        own={
            "survey": (features.survey_board, features.call_survey),
            "describe_pawn": (features.describe_pawn, features.call_describe_pawn),
            "describe_rivals": (features.describe_rivals, features.call_describe_rivals),
            "add_pawn_moves": (turns.add_pawn_moves, turns.call_add_pawn_moves),
            "evaluate_targets": (turns.evaluate_targets, turns.call_evaluate_targets),
            "find_order": (turns.find_order, turns.call_find_order),
        },
    ),
    search=PlanningSearch(OPTIONS_BY_EFFORT, temperature_scale=0.05, caches_lines=True),
    training=PlanningTraining(
        recipe={
            "opponents": ["self"],
            "yardstick": "pretrained",
            "imitate": "",
            "temperature": 0.0,
            "exploration": 0.02,
            "num_envs": 64,
            "minibatch": 512,
            "gae_lambda": 0.6,
            "learning_rate": 2e-3,
            "thorough_share": 0.4,
        },
        house_rules=house_rules,
        averages_luck=False,
        upgrade_checkpoint=FROZEN.upgraded_checkpoint,
    ),
)
PROFILE = Profile(
    scripted={"greedy": (1, greedy.choose)},
    expert=ExpertParts(1, expert.choose, expert.standing, OkavangoWeights, DEFAULTS, derived, SIGNED, TUNING),
    planning=PLANNING,
    frozen=FROZEN,
    unseen=UNSEEN,
    levels=LevelParts(lapses=(805, 595, 420, 280, 152, 52)),
    strategies=STRATEGIES,
    may_win=turns.may_win,
    search={"guide": "expert", "judge": "expert", "rollouts": 400, "horizon": 2, "caution": 0.5},
    effects_recipe={
        "opponents": ["greedy", "expert", "sparring"],
        "variants": [
            {},
            {"variant": "medium", "safe_homes": False},
            {"players": 3},
            {"players": 3, "variant": "easy"},
            {"players": 4},
            {"players": 4, "draw": 2},
        ],
        "learning_rate": 2e-3,
        "entropy": 0.04,
    },
)
