"""The scoreboard. Scores with the same label and the same budget make one row, as the seeds of one agent."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from zoogym.agents.judging.estimates import Estimate, mean_interval
from zoogym.benchmarks.suite.scenarios import SEEN, UNSEEN, suite_for
from zoogym.benchmarks.suite.scoring import Score, mean_of
from zoogym.benchmarks.suite.stored import Summary, read_scores, shipped_scores, worst_scenarios
from zoogym.runtime.errors import InputError, show

if TYPE_CHECKING:
    import pandas as pd

SAME_BUDGET = 1.1  # a run stops at the end of a rollout, so the seeds of one budget spend up to this factor more


class ScoreboardRow(NamedTuple):
    agent: str
    budget: float | None
    seeds: int
    score: float
    low: float
    high: float
    worst: str  # with commas between several that are tied
    worst_share: float
    seen: float
    games: int
    decisions: float
    cpu_seconds: float
    budget_unit: str  # "decisions", "steps" for runs that counted none, or "" without a budget
    shipped: bool


def _training(summary: Summary) -> dict[str, Any]:
    return summary.get("training") or {}


def _budget_unit(summary: Summary) -> str:
    counted = [unit for unit in ("decisions", "steps") if _training(summary).get(unit) is not None]
    return counted[0] if counted else ""


def _by_budget(summaries: Sequence[Summary], unit: str) -> list[list[Summary]]:
    """In groups that spent about the same. Each keeps the order in which they were given."""
    if not unit:
        return [list(summaries)]
    groups = []
    left = list(summaries)
    while left:
        most = SAME_BUDGET * min(_training(summary)[unit] for summary in left)
        groups.append([summary for summary in left if _training(summary)[unit] <= most])
        left = [summary for summary in left if _training(summary)[unit] > most]
    return groups


def _deals_of(summary: Summary) -> list[Any]:
    return [summary.get("seed"), *(entry["games"] for entry in summary["scenarios"])]


def _is_same_seed(first: Summary, second: Summary) -> bool:
    """Of one label and budget. A hash of an agent in Python is weak evidence, so its play counts where it can."""
    if _training(first).get("seed") is not None:
        return _training(first)["seed"] == _training(second).get("seed")
    can_compare_play = "play" in first["agent"] and "play" in second["agent"] and _deals_of(first) == _deals_of(second)
    evidence = "play" if can_compare_play else "hash"
    return first["agent"].get(evidence) == second["agent"].get(evidence)


def _distinct_seeds(summaries: Sequence[Summary]) -> list[Summary]:
    """Of a seed that was scored twice, the later score counts."""
    distinct: list[Summary] = []
    for summary in summaries:
        distinct = [earlier for earlier in distinct if not _is_same_seed(earlier, summary)]
        distinct.append(summary)
    return distinct


def _estimate(seeds: Sequence[Summary]) -> Estimate:
    """Student's interval over the seeds, but no narrower than the noise of their games."""
    over_games = mean_of([Estimate(seed["score"], *seed["interval"]) for seed in seeds])
    intervals = [over_games]
    if len(seeds) > 1:
        intervals.append(mean_interval(np.array([seed["score"] for seed in seeds])))
    low = max(min(interval.low for interval in intervals), 0)
    high = min(max(interval.high for interval in intervals), 1)
    return Estimate(over_games.value, low, high)


def _mean_spent(seeds: Sequence[Summary], name: str) -> float:
    """NaN unless all of them counted it."""
    return float(np.mean(np.array([_training(seed).get(name) for seed in seeds], float)))


def _budget(seeds: Sequence[Summary], unit: str) -> float | None:
    """What they spent, as a round number: their limit of decisions if they stopped just past it, or else two digits."""
    if not unit:
        return None
    spent = _mean_spent(seeds, unit)
    limit = _training(seeds[0]).get("recipe", {}).get("decisions") or 0
    return limit if limit <= spent <= SAME_BUDGET * limit else float(f"{spent:.2g}")


def _row(label: str, seeds: Sequence[Summary], unit: str, shipped: bool) -> ScoreboardRow:
    scenarios = seeds[0]["scenarios"]
    splits = np.array([entry["split"] for entry in scenarios])
    shares = np.mean([[entry["win_share"] for entry in seed["scenarios"]] for seed in seeds], axis=0)  # [scenario]
    score = _estimate(seeds)
    return ScoreboardRow(
        agent=label,
        budget=_budget(seeds, unit),
        seeds=len(seeds),
        score=score.value,
        low=score.low,
        high=score.high,
        worst=", ".join(worst_scenarios(scenarios, shares)),
        worst_share=shares[splits == UNSEEN].min(),
        seen=shares[splits == SEEN].mean(),
        games=min(entry["games"] for seed in seeds for entry in seed["scenarios"]),
        decisions=_mean_spent(seeds, "decisions"),
        cpu_seconds=_mean_spent(seeds, "cpu_seconds"),
        budget_unit=unit,
        shipped=shipped,
    )


def _rows(summaries: Iterable[Summary], shipped: bool) -> list[ScoreboardRow]:
    by_label: dict[tuple[str, str], list[Summary]] = defaultdict(list)
    for summary in summaries:
        by_label[summary["label"], _budget_unit(summary)].append(summary)
    rows = []
    for (label, unit), with_that_label in by_label.items():
        for with_that_budget in _by_budget(with_that_label, unit):
            rows.append(_row(label, _distinct_seeds(with_that_budget), unit, shipped))
    return rows


def _summaries(results: Any) -> list[Summary]:
    listed = [results] if isinstance(results, Score | str | os.PathLike) else results
    if not isinstance(listed, Iterable):
        raise InputError(f"expected scores, or their files or folders, not {show(results)}")
    summaries = []
    for result in listed:
        summaries += [result.summary] if isinstance(result, Score) else read_scores([result])
    return summaries


def scoreboard(game: str, results: Any = (), shipped: bool = True) -> "pd.DataFrame":
    """Give the scoreboard of a game's suite, with the published baselines and any scores of your own.

    Scores with the same name and training budget are taken as seeds of one method, and make one row. Your scores never
    join a published row, and scores on other suites are left out.

    Args:
        game: "okavango" or "zoo", or a suite's name.
        results: Your own scores: a `Score`, the path of its JSON file or of a folder with such files, or a list.
        shipped: Whether to include the baselines that come with zoogym.

    Returns:
        A frame with a row for each `agent` and `budget`, the best first. `score` is the mean over its `seeds`, with a
        95% interval from `low` to `high`. `worst` names the weakest unseen scenarios, and `worst_share` is the win
        share there. `seen` is the mean over the seen scenarios, and `games` the number in a scenario. `decisions` and
        `cpu_seconds` say what training cost, `budget_unit` what the budget counts, and `shipped` whose row it is.

    Example:
        >>> from zoogym.benchmarks import scoreboard
        >>> scores = scoreboard("zoo").set_index("agent").score
        >>> bool(scores["champion"] > scores["greedy"])
        True
    """
    import pandas as pd

    suite = suite_for(game).name
    rows = _rows(shipped_scores(suite), shipped=True) if shipped else []
    rows += _rows([summary for summary in _summaries(results) if summary["suite"] == suite], shipped=False)
    frame = pd.DataFrame(rows, columns=list(ScoreboardRow._fields)).astype({"budget": float, "shipped": bool})
    return frame.sort_values(["score", "agent"], ascending=[False, True], ignore_index=True)
