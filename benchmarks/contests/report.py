"""A contest's report: one HTML page that needs nothing else."""

import json
from pathlib import Path
from typing import Any

from zoogym.benchmarks.contests.text import Summary, headline, ranked, remarks, text_tables
from zoogym.envs.errors import printable

TEMPLATE = Path(__file__).with_name("report.html")


def _chart(title: str, rows: list[tuple[str, float, list[float]]], reference: float, unit: str) -> dict[str, Any]:
    """Dots with intervals. Positions are percentages of the chart's width."""
    from matplotlib.ticker import MaxNLocator

    ends = [reference, *(end for _, _, interval in rows for end in interval)]
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(ends), max(max(ends), min(ends) + 1))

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


def report_page(summary: Summary) -> str:
    import jinja2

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
        **{f"hash of {printable(agent['label'])}": agent["hash"] or "unknown" for agent in agents},
    }
    return (
        jinja2.Environment(autoescape=True, trim_blocks=True)
        .from_string(TEMPLATE.read_text("utf-8"))
        .render(
            kind=summary["kind"],
            headline=headline(summary),
            remarks=remarks(summary),
            tables=text_tables(summary),
            charts=charts,
            provenance=provenance,
        )
    )
