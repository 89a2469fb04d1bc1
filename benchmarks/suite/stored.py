"""Files of scores, as `zoogym score --json` writes them. Those of the scoreboard lie in `results`."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from zoogym.benchmarks.contests.store import RESULT_FILES
from zoogym.benchmarks.contests.text import percent
from zoogym.benchmarks.suite.scenarios import FOLDER, UNSEEN, read_suite, suite_names
from zoogym.runtime.errors import InputError, located, one_of, real_number, show, whole_number
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.reading import read_json
from zoogym.training.curves import SPENT
from zoogym.training.limits import LIMITS
from zoogym.training.ppo.settings import EFFECTS
from zoogym.training.settings import PPO

FORMAT = 2  # format 1 lacks the `label` and the agent's `play`
RESULTS = FOLDER / "results"
# The limits are the budget's to tell. The others change what is measured or kept, and not what is learnt.
NO_PART_OF_A_LABEL = {
    *LIMITS,
    *("evaluation_games", "evaluate_every", "evaluate_against", "curve_games"),
    *("checkpoint_seconds", "checkpoint_steps", "keep_checkpoints"),
}
Summary = dict[str, Any]


def default_label(agent_name: str, training: dict[str, Any] | None) -> str:
    """The scoreboard's name for an agent that the user has not named. The seeds of one way of training share it."""
    if not training:
        return agent_name
    if not training.get("recipe"):  # a RunLog, whose method the user has named
        return training["method"]
    method = training["method"]
    fields = dict(training["recipe"])
    if method == PPO:
        sees_effects = fields.pop("observation", None) == EFFECTS  # scores of format 1 are all of the vector
        method = "MaskablePPO on effects" if sees_effects else "MaskablePPO on the vector"
    changes = [f"{name}={json.dumps(value)}" for name, value in fields.items() if name not in NO_PART_OF_A_LABEL]
    return f"{method} ({', '.join(changes)})" if changes else method


def worst_scenarios(scenarios: Sequence[dict[str, Any]], shares: Iterable[float]) -> list[str]:
    """The unseen ones with the lowest share. They are tied if a table shows the same figure for them."""
    unseen = {entry["name"]: share for entry, share in zip(scenarios, shares, strict=True) if entry["split"] == UNSEEN}
    return [name for name, share in unseen.items() if percent(share) == percent(min(unseen.values()))]


def _table(name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{name} must be an object, not {show(value)}")
    return value


def _check_share(entry: dict[str, Any], name: str) -> None:
    interval = entry.get("interval")
    if not isinstance(interval, list) or len(interval) != 2:
        raise InputError(f"the interval of {name} must be two numbers, not {show(interval)}")
    for number in (entry.get(name), *interval):
        real_number(name, number, -1e-6, 1 + 1e-6)


def _check_training(training: dict[str, Any]) -> None:
    if not isinstance(training.get("method"), str):
        raise InputError(f"the method must be a name, not {show(training.get('method'))}")
    limit = _table("recipe", training.get("recipe", {})).get("decisions", 0)
    for name, amount in {"the recipe's decisions": limit, **{name: training.get(name) for name in SPENT}}.items():
        real_number(name, amount or 0, 0, 1e18)


def _check(summary: Summary) -> None:
    if summary.get("format") not in (1, FORMAT) or "suite" not in summary:
        raise InputError(f"not a score of format 1 or {FORMAT}; `zoogym score GAME AGENT --json` writes one")
    suite = read_suite(one_of("suite", summary["suite"], suite_names()))
    if not isinstance(_table("agent", summary.get("agent")).get("name"), str):
        raise InputError("the agent has no name")
    if not isinstance(summary.get("label", ""), str):
        raise InputError(f"the label must be a name, not {show(summary['label'])}")
    listed = summary.get("scenarios")
    entries = [_table("a scenario", entry) for entry in listed] if isinstance(listed, list) else []
    expected = [(scenario.name, scenario.split) for scenario in suite.scenarios]
    if [(entry.get("name"), entry.get("split")) for entry in entries] != expected:
        raise InputError(f"its scenarios are not those of {suite.name}")
    for entry in entries:
        _check_share(entry, "win_share")
        whole_number("games", entry.get("games"), 1, 10**9)
    _check_share(summary, "score")
    unseen = [entry["win_share"] for entry in entries if entry["split"] == UNSEEN]
    if abs(summary["score"] - sum(unseen) / len(unseen)) > 1e-6:
        raise InputError("its score is not the mean of its unseen scenarios")
    if summary.get("training") is not None:
        _check_training(_table("training", summary["training"]))


def read_score(path: PathLike) -> Summary:
    summary = read_json(path)
    with located(path):
        _check(summary)
    summary.setdefault("label", default_label(summary["agent"]["name"], summary.get("training")))
    return summary


def _files(source: PathLike) -> Iterator[Path]:
    """A file, the --out folder of a score, or a folder of either."""
    path = as_path(source)
    if not os.path.isdir(path):
        yield path
    elif (path / RESULT_FILES["json"]).exists():
        yield path / RESULT_FILES["json"]
    else:
        found = sorted([*path.glob("*.json"), *path.glob(f"*/{RESULT_FILES['json']}")])
        if not found:
            raise InputError(f"there is no score in {source}")
        yield from found


def read_scores(sources: Iterable[PathLike]) -> list[Summary]:
    return [read_score(path) for source in sources for path in _files(source)]


def shipped_scores(suite: str) -> list[Summary]:
    return [read_score(path) for path in sorted((RESULTS / suite).glob("*.json"))]
