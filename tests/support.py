"""What many test files share."""

import gzip
import json
import os
import re
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import numpy as np

from zoogym.agents.frozen.policies import LookaheadPolicy
from zoogym.agents.frozen.zoo.features import INPUTS, OFFER_INPUTS
from zoogym.agents.networks.policy import Policy
from zoogym.envs import new_game
from zoogym.envs.core.loop import NO_ACTION, step_once
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.spec import spec_of
from zoogym.envs.records.stepper import Stepper

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
RECORDS = sorted((DATA / "records").glob("*.jsonl.gz"))
ZOOGYM = [sys.executable, "-m", "zoogym.cli"]


def lines_of(name):
    return [json.loads(line) for line in gzip.decompress((DATA / "records" / name).read_bytes()).splitlines()]


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def played(game, moves, seed=0, **options):
    """A game after that many random moves."""
    started, generator = new_game(game, seed=seed, **options), np.random.default_rng(seed)
    for _ in range(moves):
        if not started.over:
            started.play_action(generator.choice(np.flatnonzero(started.action_mask())))
    return started


def pick(masks, generator):
    """A random legal action for each row."""
    return (np.asarray(masks) * (1 + generator.random(np.shape(masks)))).argmax(axis=-1)


def random_policy(game, seed=0, activation="relu", **settings):
    spec, generator = spec_of(game), np.random.default_rng(seed)

    def layer(inputs, outputs):
        return generator.normal(0, 0.2, (inputs, outputs)), generator.normal(0, 0.1, outputs)

    layers = {
        "shared": [layer(spec.observation_size, 18)],
        "policy": [layer(18, 9), layer(9, spec.actions)],
        "value": [layer(18, 1)],
    }
    return Policy(spec, layers, activation, **settings)


def random_lookahead(seed=0, **settings):
    generator = np.random.default_rng(seed)

    def layers(*widths):
        return [(generator.normal(0, 0.2, shape), generator.normal(0, 0.1, shape[1])) for shape in pairwise(widths)]

    parts = {"shared": layers(INPUTS, 107), "value": layers(107, 5, 1), "answer": layers(OFFER_INPUTS, 4, 1)}
    return LookaheadPolicy(spec_of("zoo"), parts, "relu", **settings)


def python(code, *arguments, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=cwd or ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


class Position:
    """A game that a test sets up by hand and steps by name. Forced moves are played, as in a real game."""

    def __init__(self, game, **options):
        self.stepper = Stepper(Ruleset(game, options))
        self.state = self.stepper.state

    def moves(self):
        if self.state.seat >= 0:
            step_once(self.stepper.ruleset.engine, self.stepper.row, NO_ACTION)
        return set(self.stepper.moves())

    def outcomes(self):
        return self.stepper.ruleset.spec.chance_outcomes(self.state)

    def do(self, *names):
        for name in names:
            if self.state.seat == -1:
                self.stepper.play(self.outcomes()[name])
            else:
                assert name in self.moves(), f"{name} is not among {self.moves()}"
                self.stepper.play(self.stepper.moves()[name])
        return self


def assert_alike(ours, theirs):
    """The same structure, keys and values, and in arrays the same kind of number."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        ours, theirs = [ours[key] for key in theirs], list(theirs.values())
    if isinstance(theirs, list | tuple) or getattr(theirs, "dtype", None) == np.dtype(object):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    elif isinstance(theirs, np.ndarray):
        assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
        assert np.array_equal(ours, theirs)
    else:
        assert ours == theirs, (ours, theirs)


def declared_bounds():
    """The oldest version of each library that pyproject.toml accepts for users."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        line
        for extra, lines in project["optional-dependencies"].items()
        if extra not in ("dev", "docs")
        for line in lines
    ]
    return dict(re.match(r"([\w-]+)>=([\d.]+)", line).groups() for line in project["dependencies"] + extras)


SMALL_BOARD = json.loads(gzip.decompress((DATA / "records" / "zoo-small-board.jsonl.gz").read_bytes()).splitlines()[0])[
    "options"
]["board"]
