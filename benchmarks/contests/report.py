"""A contest's report: one HTML page that needs nothing else."""

import json
import shlex
from pathlib import Path
from typing import Any

from zoogym.agents.advice.adviser import CHAMPION
from zoogym.benchmarks.contests.entrants import Entrant
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.text import Summary, findings, headline, ranked, remarks, span, text_tables
from zoogym.envs.positions import positions_of
from zoogym.envs.records.setups import describe
from zoogym.envs.views import position_view
from zoogym.runtime.errors import printable

TEMPLATES = Path(__file__).parent.parent
MOST_STARTS = 50  # that are written out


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


def _head_to_head_intervals(summary: Summary) -> list[list[str]]:
    order = ranked(summary) if "head_to_head" in summary else []
    return [[span(summary["head_to_head"][row][column]["interval"]) for column in order] for row in order]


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
    options = summary["options"] | ({"board": "a board file"} if summary["options"].get("board") else {})
    provenance = {
        "options": ", ".join(f"{name} = {json.dumps(value)}" for name, value in options.items()),
        "versions": ", ".join(f"{name} {version}" for name, version in summary["versions"].items()),
        **{f"hash of {printable(agent['label'])}": agent["hash"] for agent in agents},
    }
    return render_page(
        "contests/report.html",
        title=f"zoogym {summary['kind']}: {headline(summary)}",
        kind=summary["kind"],
        headline=headline(summary),
        findings=findings(summary),
        names=[printable(agent["label"]) for agent in agents],
        remarks=remarks(summary),
        tables=text_tables(summary),
        charts=charts,
        intervals=_head_to_head_intervals(summary),
        provenance=provenance,
        command="\n".join(repeating_command(plan)),
    )
