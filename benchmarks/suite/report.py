"""A score as a table of text, and as one HTML page that needs nothing else."""

import math
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.report import agent_words, changed_options, playing_words, render_page
from zoogym.benchmarks.contests.text import WIN_SHARE, TextTable, fallbacks_line, joined, percent, span
from zoogym.benchmarks.suite.scenarios import SEEN, UNSEEN, Scenario, Suite
from zoogym.benchmarks.suite.stored import Summary, shipped_scores, worst_scenarios
from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.errors import printable

BASELINES = ("greedy", "expert", "pretrained", "champion", "champion-2")
UNSEEN_PREFIX = "unseen-"


class ScoreArguments(NamedTuple):
    """What `score` was given, and its matches' plans do not tell."""

    seed: int
    games: int | None  # None if only a precision bounds them
    name: str | None


def _baselines(suite: str) -> dict[str, Summary]:
    shipped = {summary["agent"]["name"]: summary for summary in shipped_scores(suite)}
    return {name: shipped[name] for name in BASELINES if name in shipped}


def _worst_line(summary: Summary) -> str:
    worst = summary["worst"]
    share = percent(worst["win_share"])
    names = worst_scenarios(summary["scenarios"], [entry["win_share"] for entry in summary["scenarios"]])
    if len(names) > 1:
        return f"Its worst unseen scenarios are {joined(names)}, with {share} each."
    return (
        f"Its worst unseen scenario is {names[0]}, with {share} ({span(worst['interval'])}) "
        f"where the fair share is {percent(worst['fair_share'])}."
    )


def _is_clearly_above(higher: Summary, lower: Summary) -> bool:
    """By the 95% interval of the difference, as of independent scores."""
    doubt = math.hypot(higher["score"] - higher["interval"][0], lower["interval"][1] - lower["score"])
    return higher["score"] - lower["score"] > doubt


def _comparison_line(summary: Summary) -> str:
    above, level, below = "is clearly above", "cannot be told apart from", "is clearly below"
    groups: dict[str, list[str]] = {above: [], level: [], below: []}
    for name, baseline in sorted(_baselines(summary["suite"]).items(), key=lambda item: item[1]["score"]):
        standing = above if _is_clearly_above(summary, baseline) else level
        standing = below if _is_clearly_above(baseline, summary) else standing
        groups[standing].append(f"{name} ({percent(baseline['score'])})")
    return " ".join(f"It {standing} {joined(names)}." for standing, names in groups.items() if names)


def score_lines(summary: Summary) -> list[str]:
    name = printable(summary["agent"]["name"])
    lines = [
        f"{name} scores {percent(summary['score'])} ({span(summary['interval'])}) on {summary['suite']}: "
        "its mean win share over the unseen scenarios.",
        _comparison_line(summary),
        _worst_line(summary),
    ]
    if summary.get("text_decisions"):
        lines.insert(1, fallbacks_line(name, summary))
    if "adjusted_score" in summary:
        adjusted = f"{percent(summary['adjusted_score'])} ({span(summary['adjusted_interval'])})"
        lines.append(f"With the luck taken out it scores {adjusted}.")
    return lines


def score_table(summary: Summary) -> TextTable:
    baselines = _baselines(summary["suite"])
    rows = []
    for index, entry in enumerate(summary["scenarios"]):
        name = f"{entry['name']} (seen)" if entry["split"] == SEEN else entry["name"]
        about = [name, f"{entry['games']:,}", percent(entry["fair_share"])]
        others = [percent(baseline["scenarios"][index]["win_share"]) for baseline in baselines.values()]
        rows.append([*about, percent(entry["win_share"]), span(entry["interval"]), *others])
    scores = [percent(baseline["score"]) for baseline in baselines.values()]
    rows.append(["the score", "", "", percent(summary["score"]), span(summary["interval"]), *scores])

    header = ["scenario", "games", "fair share", "win share", "95% interval", *baselines]
    baselines_games = {entry["games"] for baseline in baselines.values() for entry in baseline["scenarios"]}
    played = " or ".join(f"{games:,}" for games in sorted(baselines_games))
    return TextTable(f"Scenarios, beside the baselines' stored win shares from {played} games each", header, rows)


def _short_name(opponent: str) -> str:
    return opponent.removeprefix(UNSEEN_PREFIX)


def _caption(scenario: Scenario, game: str) -> str:
    # Single ones go first, so that a count is not read as theirs too.
    seats = sorted(Counter(map(_short_name, scenario.against)).items(), key=lambda seat: seat[1])
    opponents = joined([name if count == 1 else f"{count} copies of {name}" for name, count in seats])
    return "; ".join([f"against {opponents}", *changed_options(Ruleset(game, scenario.options))])


def _players(suite: Suite) -> dict[str, dict[str, str]]:
    """By heading and name, how they play."""
    built_in = {name: words for name, words in suite.players.items() if not name.startswith(UNSEEN_PREFIX)}
    unseen = {_short_name(name): words for name, words in suite.players.items() if name not in built_in}
    return {"The baselines, and the opponents of the seen scenarios": built_in, "The test opponents": unseen}


def _chart_row(
    name: str, about: str, share: float, interval: list[float], fair: float, baselines: list[float]
) -> dict[str, Any]:
    """Its shares are in percent."""

    def place(number: float) -> float:
        return round(100 * number, 2)

    low, high = interval
    return {
        "name": name,
        "about": about,
        "share": place(share),
        "low": place(low),
        "high": place(high),
        "fair": place(fair),
        "marks": [place(number) for number in baselines],
    }


def _chart(summary: Summary, suite: Suite) -> dict[str, list[dict[str, Any]]]:
    """By heading, its rows."""
    baselines = _baselines(suite.name).values()
    fair_shares = [entry["fair_share"] for entry in summary["scenarios"] if entry["split"] == UNSEEN]
    mean_fair = sum(fair_shares) / len(fair_shares)
    scores = [baseline["score"] for baseline in baselines]
    total = _chart_row(
        "the score", "the mean of the unseen scenarios", summary["score"], summary["interval"], mean_fair, scores
    )

    groups = {"": [total], UNSEEN: [], SEEN: []}
    for index, (scenario, entry) in enumerate(zip(suite.scenarios, summary["scenarios"], strict=True)):
        others = [baseline["scenarios"][index]["win_share"] for baseline in baselines]
        about = _caption(scenario, suite.game)
        row = _chart_row(scenario.name, about, entry["win_share"], entry["interval"], entry["fair_share"], others)
        groups[scenario.split].append(row)
    return groups


def _earlier_games(plans: Sequence[Plan]) -> list[int]:
    """The values of --games with which a stored score grew to its size. Scenarios round them up to whole deals."""

    def deals_for(games: int) -> list[int]:
        return [-(-games // plan.players) for plan in plans]

    def was_asked_for(games: int) -> bool:
        pairs = zip(deals_for(games), plans, strict=True)
        return all(deals in (*plan.earlier_deals, plan.deals) for deals, plan in pairs)

    candidates = {deals * plan.players for plan in plans for deals in plan.earlier_deals}
    return sorted(filter(was_asked_for, candidates))


def _command(suite: Suite, plans: Sequence[Plan], arguments: ScoreArguments) -> str:
    """Shell commands that give the same numbers."""
    plan = plans[0]
    (agent,), lines = agent_words(plan.entrants[:1])
    words = ["zoogym", "score", suite.name, agent, "--seed", str(arguments.seed), *playing_words(plan)]
    if arguments.name is not None:
        words += ["--name", printable(arguments.name)]
    earlier_games = [] if plan.is_compiled else _earlier_games(plans)  # a Python agent's games depend on these
    if earlier_games:
        words += ["--out", "repeated"]
    for games in earlier_games:
        lines.append(shlex.join([*words, "--games", str(games)]))
    if arguments.games is not None:
        words += ["--games", str(arguments.games)]
    return "\n".join([*lines, shlex.join(words)])


def score_page(summary: Summary, suite: Suite, plans: Sequence[Plan], arguments: ScoreArguments) -> str:
    """`plans` are those of its scenarios."""
    name = printable(summary["agent"]["name"])
    return render_page(
        "suite/report.html",
        title=f"zoogym score: {name} on {suite.name}",
        name=name,
        lines=score_lines(summary),
        groups=_chart(summary, suite),
        baselines=list(_baselines(suite.name)),
        win_share=WIN_SHARE,
        players=_players(suite),
        table=score_table(summary),
        command=_command(suite, plans, arguments),
        provenance={
            "versions": ", ".join(f"{library} {version}" for library, version in summary["versions"].items()),
            f"hash of {name}": summary["agent"]["hash"],
        },
    )
