"""What a release offers, as plain data: signatures, flags, JSON keys and frame columns."""

import contextlib
import importlib
import inspect
import io
import json
import re
from pathlib import Path

import click

from tests.test_reference import LISTED, NEEDS
from zoogym.benchmarks import analysis, match, tournament
from zoogym.cli.main import main, zoogym
from zoogym.envs import new_game

NEVER_CALLED = ("Results", "Score")  # users are given these, and do not make them
TINY = 'num_envs = 16\nrollout_steps = 16\nminibatch = 128\nwidths = [8]\nevaluation_games = 4\ngame = "okavango"\n'
COMMANDS = {
    "match": "match zoo greedy random --games 2 --out match --record games",
    "only": "match zoo greedy random --games 2 --only 1 --record games",
    "tournament": "tournament okavango greedy random expert --games 12",
    "replay": "replay game.jsonl --judge greedy",
    "train": "train --recipe tiny.toml --steps 1 --out run",
    "score": "score okavango random --games 1",
    "exploit": "exploit okavango greedy --recipe tiny.toml --steps 1",
}
FILES = ["match/contest.json", "match/results.json", "run/run.json", "run/policy.json", "run/result.json"]


def _parameters(function):
    def default(parameter):
        is_plain = isinstance(parameter.default, str | int | float | tuple | None)
        return "required" if parameter.default is parameter.empty else repr(parameter.default) if is_plain else "given"

    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # a class with a built-in constructor
        return []
    return [[parameter.name, parameter.kind.name, default(parameter)] for parameter in parameters]


def parameters_by_name(dotted):
    """Of a function, a class or a method; [] for a constant, a field or a property; None if there is no such name."""
    module, path = dotted.split(":")
    thing = importlib.import_module(module)
    for name in path.split("."):
        if name in getattr(thing, "__dataclass_fields__", ()):
            return []
        if not hasattr(thing, name):
            return None
        thing = getattr(thing, name)
    return _parameters(thing) if callable(thing) and path not in NEVER_CALLED else []


def signatures():
    """Of each name and member that the reference lists, but for those that need another trainer."""
    found = {}
    for module in LISTED.keys() - NEEDS.keys():
        for name, text in LISTED[module].items():
            members = [f"{name}.{member}" for member in re.findall(r"`(\w+)`", text.partition(": ")[2])]
            found |= {f"{module}:{path}": parameters_by_name(f"{module}:{path}") for path in (name, *members)}
    return {name: found[name] for name in sorted(found) if found[name] is not None}


def flags():
    """By command and flag, what it takes."""
    context, found = click.Context(zoogym), {}
    for command in zoogym.list_commands(context):
        for parameter in zoogym.get_command(context, command).params:
            default = parameter.default if isinstance(parameter.default, str | int | float) else None
            facts = {"multiple": parameter.multiple, "nargs": parameter.nargs, "default": default or None}
            facts |= {"required": parameter.required, "is_flag": getattr(parameter, "is_flag", False)}
            found |= {f"{command} {name}": facts for name in parameter.opts + parameter.secondary_opts}
    return found


def _keys(value, path=""):
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in {f"{path}.{key}", *_keys(item, f"{path}.{key}")}}
    return {found for item in value for found in _keys(item, f"{path}[]")} if isinstance(value, list) else set()


def json_keys():
    """Of what each command prints and leaves. It writes in the working folder."""
    Path("tiny.toml").write_text(TINY)
    lines = [{"format": 1, "game": "zoo", "options": {"players": 2, "max_rounds": 1, "offers_per_turn": 0}}]
    for name in ("route asia cw", "roll", "dice 1", "pay", "route asia cw", "roll", "dice 2", "pass"):
        lines.append({"chance" if name.startswith("dice") else "move": name})
    Path("game.jsonl").write_text("\n".join(map(json.dumps, lines)))
    found = {}
    for name, command in COMMANDS.items():
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert main([*command.split(), "--json"]) == 0
        found[name] = json.loads(printed.getvalue())
    found |= {name: json.loads(Path(name).read_text()) for name in FILES}
    found["record"] = [json.loads(line) for line in min(Path("games").iterdir()).read_text().splitlines()]
    return {name: sorted(_keys(value)) for name, value in found.items()}


def columns():
    contests = {"match": match("zoo", ["greedy", "random"], 2), "tournament": tournament("zoo", ["greedy"] * 2, 3)}
    frames = {
        f"{kind} {name}": getattr(results, name)
        for kind, results in contests.items()
        for name in ("agents", "seats", "timing", "differences", "games")
    }
    frames["sweep"] = analysis.sweep("zoo", "greedy", options={"max_rounds": [2]}, games=3)
    frames["move_chances"] = analysis.move_chances(new_game("okavango", seed=0, max_rounds=1), "greedy", rollouts=1)
    found = {}
    for game in ("okavango", "zoo"):
        games = analysis.play_games(game, ["greedy"] * 2, 2, max_rounds=3)
        frames |= {f"{game} {name}": getattr(analysis, name)(games) for name in ("events", "rounds", "outcomes")}
        found[f"{game} state"] = list(games[0].state.dtype.names)
    found["zoo state.zoos"] = list(games[0].state.zoos.dtype.names)
    frames["summarise"] = analysis.summarise(frames["zoo outcomes"], "win_share", "seat")
    return found | {name: list(frame.columns) for name, frame in frames.items()}
