"""The first release's module paths still lead to the same things."""

import importlib
import json

import pytest

from tests.support import DATA
from zoogym.compat import MOVED


def test_the_table_lists_only_modules_of_the_release_and_homes_that_exist():
    assert {f"zoogym.{old}" for old in MOVED} <= set(
        json.loads((DATA / "release" / "modules.json").read_text())["modules"]
    )
    assert all(importlib.import_module(f"zoogym.{home}").__file__ for homes in MOVED.values() for home in homes.split())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("envs.ruleset:Ruleset", "envs.core.ruleset:Ruleset"),
        ("envs.status:Status", "envs.core.header:Header"),
        ("envs.files:write_atomically", "envs.storage.writing:write_atomically"),
        ("envs.files:InputError", "envs:InputError"),
        ("envs.records:read_record", "envs.records.format:read_record"),
        ("envs.zoo.state:ANSWER", "envs.zoo.phases:ANSWER"),
        ("agents.search:SearchAgent", "agents:SearchAgent"),
        ("benchmarks.contests:match", "benchmarks:match"),
        ("benchmarks.replays.replay:Replay", "ui:Replay"),
    ],
)
def test_an_old_name_is_the_very_thing(old, new):
    first, second = (
        getattr(importlib.import_module(f"zoogym.{name.split(':')[0]}"), name.split(":")[1]) for name in (old, new)
    )
    assert first is second


def test_a_star_import_works_and_an_unknown_name_fails():
    names = {}
    exec("from zoogym.envs.zoo.tables import *\nfrom zoogym.envs.zoo.state import *", names)
    assert {"SPECIES_NAMES", "State", "AUCTION", "BID"} <= set(names)
    with pytest.raises(ImportError):
        exec("from zoogym.envs.status import nothing")
