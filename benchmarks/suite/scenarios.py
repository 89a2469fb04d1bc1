"""The suites, as the TOML files beside this one give them."""

import functools
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from zoogym.envs.core.ruleset import key_of
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import InputError
from zoogym.runtime.files.reading import read_toml

FOLDER = Path(__file__).parent
SEEN = "seen"
UNSEEN = "unseen"
SPLITS = (SEEN, UNSEEN)
GAMES = 420  # in each scenario: whole deals at any table, and enough for a score to within 1.5 points
SUITE_SEEDS = 1 << 57


class Scenario(NamedTuple):
    name: str
    split: str
    against: list[str]
    options: dict[str, Any]

    @property
    def players(self) -> int:
        return len(self.against) + 1

    def seed_from(self, seed: int) -> int:
        """Each has luck of its own, so that the errors of their win shares are independent."""
        return key_of(seed, SUITE_SEEDS, zlib.crc32(self.name.encode())) % 2**52


class Suite(NamedTuple):
    name: str
    game: str
    scenarios: list[Scenario]
    players: dict[str, str]  # how each opponent and baseline plays, for a report


def suite_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


@functools.cache
def read_suite(name: str) -> Suite:
    tables = read_toml(FOLDER / f"{name}.toml", dict)
    scenarios = [
        Scenario(title, split, table["against"], table.get("options", {}))
        for split in SPLITS
        for title, table in tables[split].items()
    ]
    return Suite(name, tables["game"], scenarios, tables["players"])


def suite_for(name: str) -> Suite:
    """By its own name, or the latest of a game."""
    if name in suite_names():
        return read_suite(name)
    game = spec_of(name).name
    own = [suite for suite in map(read_suite, suite_names()) if suite.game == game]
    if not own:
        raise InputError(f"{game} has no suite; there are {', '.join(suite_names())}")
    return own[-1]
