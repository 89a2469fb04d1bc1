"""The scoreboard: a row for each agent, or for all the seeds of one way of training."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from zoogym.agents.judging.estimates import Estimate, mean_interval
from zoogym.benchmarks.suite.scenarios import SEEN, UNSEEN, suite_for
from zoogym.benchmarks.suite.scoring import Score, mean_of
from zoogym.benchmarks.suite.stored import Summary, read_scores, shipped_scores
from zoogym.runtime.errors import InputError, printable, show

if TYPE_CHECKING:
    import pandas as pd

METHOD_NAMES = {"ppo": "MaskablePPO"}
# They change what is measured or kept, and not what is learnt.
NO_PART_OF_LEARNING = {
    *("evaluation_games", "evaluate_every", "evaluate_against", "curve_games"),
    *("checkpoint_seconds", "checkpoint_steps", "keep_checkpoints"),
}
COLUMNS = ["agent", "budget", "seeds", "score", "low", "high", "worst", "worst_share", "seen", "games"]
COLUMNS += ["decisions", "cpu_seconds"]
HEADER = ["agent", "budget", "seeds", "score", "worst scenario", "seen", "games a scenario", "CPU minutes"]


def _kind(summary: Summary) -> tuple[str, float | None, str]:
    """Its label, its budget of decisions, and what else tells it from others. Runs of one kind differ by seed alone."""
    if not (training := summary.get("training")):
        return summary["agent"]["name"], None, str(summary["agent"].get("hash"))
    recipe = {name: value for name, value in training.get("recipe", {}).items() if name not in NO_PART_OF_LEARNING}
    budget = recipe.pop("decisions", None)
    if not training.get("recipe") and training.get("decisions"):  # a loop of the user's own names no limit
        budget = float(f"{training['decisions']:.2g}")
    changes = ", ".join(f"{name}={json.dumps(value)}" for name, value in recipe.items())
    method = METHOD_NAMES.get(training["method"], training["method"])
    return f"{method} ({changes})" if changes else method, budget, ""


def _estimate(runs: Sequence[Summary]) -> Estimate:
    """Student's interval over the seeds, but no narrower than the noise of their games."""
    found = [mean_of([Estimate(run["score"], *run["interval"]) for run in runs])]
    if len(runs) > 1:
        found.append(mean_interval(np.array([run["score"] for run in runs])))
    return Estimate(found[0].value, max(min(one.low for one in found), 0), min(max(one.high for one in found), 1))


def _mean_spent(runs: Sequence[Summary], name: str) -> float:
    return float(np.mean(np.array([(run.get("training") or {}).get(name) for run in runs], float)))


def _row(label: str, budget: float | None, runs: Sequence[Summary]) -> list[Any]:
    scenarios = runs[0]["scenarios"]
    shares = np.mean([[entry["win_share"] for entry in run["scenarios"]] for run in runs], axis=0)
    splits = np.array([entry["split"] for entry in scenarios])
    worst = int(np.where(splits == UNSEEN, shares, np.inf).argmin())
    games = min(entry["games"] for run in runs for entry in run["scenarios"])
    figures = [*_estimate(runs), scenarios[worst]["name"], shares[worst], shares[splits == SEEN].mean(), games]
    return [label, budget, len(runs), *figures, _mean_spent(runs, "decisions"), _mean_spent(runs, "cpu_seconds")]


def _summaries(results: Any) -> list[Summary]:
    listed = [results] if isinstance(results, Score | str | os.PathLike) else results
    if not isinstance(listed, Iterable):
        raise InputError(f"expected scores, or their files or folders, not {show(results)}")
    return [found for one in listed for found in ([one.summary] if isinstance(one, Score) else read_scores([one]))]


def scoreboard(game: str, results: Any = (), shipped: bool = True) -> "pd.DataFrame":
    """The scoreboard of a game's suite, the best first, with your own `results`: scores, or their files or folders.

    Runs that differ only in their seed are one row, with an interval over the seeds. Other suites' scores are left out.
    """
    import pandas as pd

    suite = suite_for(game).name
    kinds: dict[tuple[str, float | None, str], dict[Any, Summary]] = defaultdict(dict)
    for summary in [*(shipped_scores(suite) if shipped else ()), *_summaries(results)]:
        if summary["suite"] == suite:  # An agent that is scored twice is one seed still, and the later score counts.
            kinds[_kind(summary)][str(summary["agent"].get("hash"))] = summary
    rows = [_row(label, budget, list(runs.values())) for (label, budget, _), runs in kinds.items()]
    frame = pd.DataFrame(rows, columns=COLUMNS).astype({"budget": float})
    return frame.sort_values(["score", "agent"], ascending=[False, True], ignore_index=True)


def _markdown_cell(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(text))


def _latex_cell(text: str) -> str:
    spelt = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}"}
    return re.sub(r"[\\~^\[&%$#_{}]", lambda found: spelt.get(found[0], "\\" + found[0]), printable(text))


def _cells(row: Any) -> list[str]:
    is_trained = not np.isnan(row.decisions) or not np.isnan(row.cpu_seconds)
    return [
        row.agent,
        "" if np.isnan(row.budget) else f"{row.budget / 1e6:g}M",
        str(row.seeds) if is_trained else "",
        f"{100 * row.score:.1f} ({100 * row.low:.1f} to {100 * row.high:.1f})",
        f"{100 * row.worst_share:.1f}, {row.worst}",
        f"{100 * row.seen:.1f}",
        f"{row.games:,}",
        "" if np.isnan(row.cpu_seconds) else f"{row.cpu_seconds / 60:.1f}",
    ]


def scoreboard_text(board: "pd.DataFrame", form: str = "markdown") -> str:
    """A frame of `scoreboard` as a table in "markdown" or "latex" (with booktabs), with shares in percent."""
    rows = [HEADER, *map(_cells, board.itertuples())]
    if form == "markdown":
        lines = [" | ".join(["", *map(_markdown_cell, row), ""]).strip() for row in rows]
        return "\n".join([lines[0], "| --- " * len(HEADER) + "|", *lines[1:]])
    if form != "latex":
        raise InputError(f"form must be markdown or latex, not {show(form)}")
    head, *body = (" & ".join(map(_latex_cell, row)) + r" \\" for row in rows)
    start = r"\begin{tabular}{lrrllrrr}"
    return "\n".join([start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"])
