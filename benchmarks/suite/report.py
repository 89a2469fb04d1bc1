"""A score as a table of text, and as one HTML page that needs nothing else."""

import json
from typing import Any

from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.report import agent_words, playing_words, render_page, sized_commands
from zoogym.benchmarks.contests.text import TextTable, percent, span
from zoogym.benchmarks.suite.scenarios import SPLITS, Scenario, Suite
from zoogym.benchmarks.suite.stored import Summary, shipped_scores
from zoogym.runtime.errors import printable

BASELINES = ("greedy", "expert", "pretrained", "champion", "champion-2")


def _baselines(suite: str) -> dict[str, Summary]:
    shipped = {summary["agent"]["name"]: summary for summary in shipped_scores(suite)}
    return {name: shipped[name] for name in BASELINES if name in shipped}


def score_lines(summary: Summary) -> list[str]:
    name, worst = printable(summary["agent"]["name"]), summary["worst"]
    lines = [
        f"{name} scores {percent(summary['score'])} ({span(summary['interval'])}) on {summary['suite']}: "
        "its mean win share over the unseen scenarios.",
        f"Its worst is {worst['name']}, with {percent(worst['win_share'])} ({span(worst['interval'])}) "
        f"where the fair share is {percent(worst['fair_share'])}.",
    ]
    if "adjusted_score" in summary:
        adjusted = f"{percent(summary['adjusted_score'])} ({span(summary['adjusted_interval'])})"
        lines.append(f"With the luck taken out it scores {adjusted}.")
    return lines


def score_table(summary: Summary) -> TextTable:
    baselines = _baselines(summary["suite"])
    rows = [
        [entry["name"], entry["split"], f"{entry['games']:,}", percent(entry["fair_share"])]
        + [percent(entry["win_share"]), span(entry["interval"])]
        + [percent(baseline["scenarios"][index]["win_share"]) for baseline in baselines.values()]
        for index, entry in enumerate(summary["scenarios"])
    ]
    total = ["the score", "", "", "", percent(summary["score"]), span(summary["interval"])]
    rows.append(total + [percent(baseline["score"]) for baseline in baselines.values()])
    header = ["scenario", "split", "games", "fair share", "win share", "95% interval", *baselines]
    return TextTable("Scenarios, beside the baselines", header, rows)


def _table_of(scenario: Scenario) -> str:
    rules = [f"{name} = {json.dumps(value)}" for name, value in scenario.options.items()]
    return "; ".join([", ".join(name.removeprefix("unseen-") for name in scenario.against), *rules])


def _picture(summary: Summary, suite: Suite) -> dict[str, list[dict[str, Any]]]:
    """By heading, its rows. Shares are in percent."""
    baselines = list(_baselines(suite.name).values())

    def row(name: str, about: str, share: float, interval: list[float], fair: float, others: list[float]) -> Any:
        own, low, high, fair, *marks = (round(100 * number, 2) for number in (share, *interval, fair, *others))
        return {"name": name, "about": about, "share": own, "low": low, "high": high, "fair": fair, "marks": marks}

    groups: dict[str, list[dict[str, Any]]] = {split: [] for split in reversed(SPLITS)}
    for index, (scenario, entry) in enumerate(zip(suite.scenarios, summary["scenarios"], strict=True)):
        others = [baseline["scenarios"][index]["win_share"] for baseline in baselines]
        shares = entry["win_share"], entry["interval"], entry["fair_share"]
        groups[scenario.split].append(row(scenario.name, _table_of(scenario), *shares, others))
    unseen = next(iter(groups.values()))
    fair = sum(one["fair"] for one in unseen) / len(unseen) / 100
    scores = [baseline["score"] for baseline in baselines]
    return {
        "": [row("the score", "the mean of the unseen", summary["score"], summary["interval"], fair, scores)]
    } | groups


def _command(summary: Summary, plan: Plan) -> str:
    (agent,), comments = agent_words(plan.entrants[:1])
    words = ["zoogym", "score", summary["suite"], agent, "--seed", str(summary["seed"]), *playing_words(plan)]
    return "\n".join([*comments, *sized_commands(plan, words)])


def score_page(summary: Summary, suite: Suite, plan: Plan) -> str:
    """`plan` is that of any of its scenarios."""
    name = printable(summary["agent"]["name"])
    return render_page(
        "suite/report.html",
        title=f"zoogym score: {name} on {suite.name}",
        name=name,
        lines=score_lines(summary),
        groups=_picture(summary, suite),
        baselines=list(_baselines(suite.name)),
        table=score_table(summary),
        command=_command(summary, plan),
        provenance={
            "versions": ", ".join(f"{library} {version}" for library, version in summary["versions"].items()),
            f"hash of {name}": summary["agent"]["hash"],
        },
    )
