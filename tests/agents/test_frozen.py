"""`agents/frozen` builds on today's code, and nothing new builds on it."""

import re

import numpy as np
import pytest

from tests.support import played
from tests.test_layout import IMPORTS, SOURCES
from zoogym.agents import PlanningPolicy, load_agent
from zoogym.agents.frozen.policies import frozen_classes
from zoogym.agents.profile import profile_of
from zoogym.agents.search.planning.planner import EFFORTS
from zoogym.envs import Positions
from zoogym.envs.core.spec import spec_of
from zoogym.envs.zoo import phases

FROZEN = "zoogym.agents.frozen"
CURRENT = [module for module in SOURCES if not module.startswith(FROZEN)]


def test_only_the_loader_the_profiles_and_the_public_list_import_it():
    importers = {module for module in CURRENT if any(name.startswith(FROZEN) for name in IMPORTS[module])}
    assert importers == {
        "zoogym.agents",
        "zoogym.agents.loading.files",
        "zoogym.agents.okavango.profile",
        "zoogym.agents.zoo.profile",
    }


def test_nothing_else_asks_whether_a_layout_is_an_earlier_one():
    layouts = [layout for game in ("okavango", "zoo") for layout in frozen_classes(spec_of(game))]
    assert layouts == ["okavango-turn-1", "zoo-seat-1", "zoo-seat-2"]
    asking = re.compile("|".join([*layouts, "is_older", "LookaheadPolicy", "Float32PlanningPolicy", r"\)\.frozen\b"]))
    assert [module for module in CURRENT if asking.search(SOURCES[module].read_text())] == ["zoogym.agents"]


def test_every_effort_and_layout_sets_the_same_search_options(game):
    profile = profile_of(spec_of(game))
    efforts = profile.planning.search.efforts
    assert tuple(efforts) == EFFORTS
    (names,) = {frozenset(options) for options in efforts.values()}
    assert names < profile.frozen.float32_options.keys()


def test_the_first_layouts_layers_give_the_same_chances_in_todays():
    first = load_agent("pretrained", "zoo")
    today = PlanningPolicy(first.spec, first.planning_layers(), first.activation)
    positions = Positions.of([played("zoo", count, count) for count in range(10, 130, 3)])
    positions = positions[positions.state.phase <= phases.TRAVEL]
    expected = first.evaluate(positions)
    assert np.ptp(expected) > 0.05
    assert today.evaluate(positions) == pytest.approx(expected, abs=0.002)
