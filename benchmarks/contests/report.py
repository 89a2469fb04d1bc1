"""A contest's report: one HTML page that needs nothing else."""

import json
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.agents.advice.adviser import CHAMPION
from zoogym.benchmarks.contests.entrants import Entrant
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.text import (
    WIN_SHARE,
    Summary,
    findings,
    headline,
    percent,
    ranked,
    remarks,
    span,
    text_tables,
)
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.positions import positions_of
from zoogym.envs.records.setups import describe
from zoogym.envs.views import position_view, views_of
from zoogym.runtime.errors import printable

TEMPLATES = Path(__file__).parent.parent
MOST_STARTS = 50  # that are written out
MOST_RIVALS = 6  # side by side in one table, so that it fits a sheet of paper
NOTES = {
    "Agents": f"{WIN_SHARE} The dashed line is the fair share, which each of several equal players would win. "
    "The last figure is the mean time for a decision.",
    "Paired differences": "One agent's win share less another's, in percentage points, compared deal by deal.",
    "Ratings": f"Ratings are on the Elo scale: 400 points more means ten wins to one. {WIN_SHARE}",
    "Head to head": "Of what two agents won where they met, the part that went to the row's agent.",
    "Places": "The winner's place is 1. Players who share places get the mean of them.",
    "With the luck taken out": "Each result less what a judge says that the dice, cards and tiles were worth.",
    "Nash averaging": "The mix is the blend of these agents that none of them beats head to head.",
    "Seats": "Whoever sat there. Seat 0 moves first, and the dashed line is the fair share.",
}


def _chart(title: str, rows: list[tuple[str, float, list[float]]], reference: float, unit: str) -> dict[str, Any]:
    """Dots with intervals. Positions are percentages of the chart's width."""
    from matplotlib.ticker import MaxNLocator

    ends = [reference, *(end for _, _, interval in rows for end in interval)]
    ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(min(ends), max(max(ends), min(ends) + 1))

    def place(value: float) -> float:
        return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 2)

    return {
        "title": title,
        "reference": place(reference),
        "ticks": [(place(tick), f"{tick:g}{unit}") for tick in ticks],
        "rows": [(printable(name), place(value), place(low), place(high)) for name, value, (low, high) in rows],
    }


def _share_chart(title: str, entries: list[tuple[str, dict[str, Any]]], players: int) -> dict[str, Any]:
    rows = [(name, 100 * entry["win_share"], [100 * end for end in entry["interval"]]) for name, entry in entries]
    return _chart(title, rows, 100 / players, "%")


def _head_to_head(summary: Summary) -> list[dict[str, Any]]:
    """Tables of a few rivals each. An agent is its number and its name, and a cell is None against itself."""
    if "head_to_head" not in summary:
        return []
    order = ranked(summary)
    names = {index: f"{rank}. {printable(summary['agents'][index]['label'])}" for rank, index in enumerate(order, 1)}

    def cell(agent: int, rival: int) -> dict[str, Any] | None:
        met = summary["head_to_head"][agent][rival]
        figures = {"share": met["share"], "text": percent(met["share"]), "interval": span(met["interval"])}
        return None if agent == rival else {"rival": names[rival], **figures}

    return [
        {
            "rivals": [names[rival] for rival in rivals],
            "rows": [(names[agent], [cell(agent, rival) for rival in rivals]) for agent in order],
        }
        for rivals in np.array_split(order, -(-len(order) // MOST_RIVALS))
    ]


def options_in_words(ruleset: Ruleset) -> dict[str, str]:
    """By name, but for `players`."""
    if view := views_of(ruleset.spec).short_rules:
        return view.options_in_words(ruleset.options)
    return {name: f"{name} is {value}" for name, value in ruleset.options.items() if name != "players"}


def changed_options(ruleset: Ruleset) -> list[str]:
    """Those that are not the default, in words."""
    defaults = ruleset.spec.check_options({})
    return [words for name, words in options_in_words(ruleset).items() if ruleset.options[name] != defaults[name]]


def agent_words(entrants: list[Entrant]) -> tuple[list[str], list[str]]:
    """Their names on a command line, and a comment for each that has none."""
    words, comments = [], []
    for number, entrant in enumerate(entrants, 1):
        words.append(printable(entrant.typed or f"AGENT_{number}"))
        if entrant.typed is None:
            comments.append(
                f"# AGENT_{number} is {printable(entrant.name)}, a Python object: name its file or module:attribute"
            )
    return words, comments


def playing_words(plan: Plan) -> list[str]:
    words = ["--precision", str(plan.precision)] * bool(plan.precision) + ["--adjust-luck"] * plan.adjusts_luck
    if plan.luck_judge and plan.luck_judge.typed != CHAMPION:
        words += ["--luck-judge", printable(plan.luck_judge.typed or "JUDGE")]
    if plan.depends_on_batches:
        words += ["--batch-size", str(plan.batch_size)]
    return words


def sized_commands(plan: Plan, words: list[str]) -> list[str]:
    """One for each size that it has had, if its games depend on how it grew."""
    sizes = [plan.deals]
    if plan.earlier_deals and (plan.starts or not plan.is_compiled):
        sizes = [*plan.earlier_deals, plan.deals]
        words = [*words, "--out", "repeated"]
    return [shlex.join([*words, "--games", str(deals * plan.players)]) for deals in sizes]


def repeating_command(plan: Plan) -> list[str]:
    """Shell commands that give the same numbers, with a comment where something cannot be put in them."""
    spec = plan.ruleset.spec
    agents, lines = agent_words(plan.entrants)
    words = ["zoogym", plan.kind, spec.name, *agents, "--seed", str(plan.seed), *playing_words(plan)]
    words += ["--decide", str(plan.decide)] * bool(plan.decide) + ["--ranking"] * plan.ranking
    for name, value in plan.ruleset.options.items():
        if value != spec.check_options({})[name]:
            words += [
                "--option",
                f"{name}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}",
            ]
    if plan.starts:
        rows = plan.starts.rows
        if (
            len(rows) > MOST_STARTS
            or not position_view(spec).can_describe(positions_of(plan.ruleset, rows).state).all()
        ):
            lines.append(
                f"# It also needs its {len(rows):,} starts, as `starts=`; their hash is {plan.starts.digest()}"
            )
        else:
            for number, row in enumerate(rows, 1):
                lines.append(f"echo {shlex.quote(json.dumps(describe(plan.ruleset, row)))} > start-{number}.json")
                words += ["--start", f"start-{number}.json"]
    return [*lines, *sized_commands(plan, words)]


def render_page(template: str, **content: Any) -> str:
    import jinja2

    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True)
    return pages.get_template(template).render(content)


def report_page(summary: Summary, plan: Plan) -> str:
    agents, players = [summary["agents"][index] for index in ranked(summary)], summary["options"]["players"]
    charts = {"Seats": _share_chart("Win share by seat", [(f"seat {s['seat']}", s) for s in summary["seats"]], players)}
    if summary["kind"] == "match":
        charts["Agents"] = _share_chart("Win share by agent", [(agent["label"], agent) for agent in agents], players)
    else:
        rows = [(agent["label"], agent["rating"], agent["rating_interval"]) for agent in agents]
        charts["Ratings"] = _chart("Rating by agent", rows, 0, "")
    provenance = {
        "options": "; ".join(options_in_words(plan.ruleset).values()),
        "versions": ", ".join(f"{name} {version}" for name, version in summary["versions"].items()),
        **{f"hash of {printable(agent['label'])}": agent["hash"] for agent in agents},
    }
    return render_page(
        "contests/report.html",
        title=f"zoogym {summary['kind']}: {headline(summary)}",
        kind=summary["kind"],
        headline=headline(summary),
        findings=findings(summary),
        changed_options=changed_options(plan.ruleset),
        remarks=remarks(summary),
        tables=text_tables(summary),
        charts=charts,
        notes=NOTES,
        head_to_head=_head_to_head(summary),
        provenance=provenance,
        command="\n".join(repeating_command(plan)),
    )
