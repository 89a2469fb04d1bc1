"""A contest's summary as tables of text, for the terminal and the report alike."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from zoogym.agents.judging.estimates import RESULTS
from zoogym.benchmarks.statistics.sequential import BETTER, EQUAL, OPEN, WORSE
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.errors import printable

Summary = dict[str, Any]
WIN_SHARE = "A win share is the part of its games that a player wins, where a draw or a shared win counts as a part."


class TextTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}%"


def span(interval: list[Any], form: Any = percent) -> str:
    return f"{form(interval[0])} to {form(interval[1])}"


def joined(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _counts(entry: dict[str, Any]) -> list[str]:
    return [f"{entry[name]:,}" for name in RESULTS]


def results_text(entry: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} {entry[name]:,}" for name in RESULTS)


def _signed(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:+z.1f}"


def _pair_name(pair: Mapping[str, Any]) -> str:
    return printable(f"{pair['first']} less {pair['second']}")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def headline(summary: Summary) -> str:
    title, players = spec_of(summary["game"]).title, summary["options"]["players"]
    return (
        f"{title}, {players} players: {summary['games']:,} games in {summary['deals']:,} deals, seed {summary['seed']}"
    )


def ranked(summary: Summary) -> list[int]:
    """A tournament's agents by rating; a match's as they were given."""
    return sorted(range(len(summary["agents"])), key=lambda index: -summary["agents"][index].get("rating", 0))


def _match_tables(summary: Summary) -> list[TextTable]:
    agents = [
        [
            printable(agent["label"]),
            percent(agent["win_share"]),
            span(agent["interval"]),
            *_counts(agent),
            _duration(time),
        ]
        for agent, time in zip(summary["agents"], (t["seconds_per_decision"] for t in summary["timing"]), strict=True)
    ]
    pairs = [
        [_pair_name(pair), _signed(pair["difference"]), span(pair["interval"], _signed)]
        for pair in summary["differences"]
    ]
    return [
        TextTable("Agents", ["agent", "win share", "95% interval", *RESULTS, "a decision"], agents),
        TextTable("Paired differences", ["pair", "points", "95% interval"], pairs),
    ]


def _tournament_tables(summary: Summary) -> list[TextTable]:
    order, whole = ranked(summary), "{:+z.0f}".format
    agents = [summary["agents"][index] for index in order]
    names = [f"{rank}. {printable(agent['label'])}" for rank, agent in enumerate(agents, 1)]
    ratings = [
        [
            name,
            whole(agent["rating"]),
            "the anchor" if agent["label"] == summary["anchor"] else span(agent["rating_interval"], whole),
            percent(agent["win_share"]),
            span(agent["interval"]),
            *_counts(agent),
            f"{agent['games']:,}",
        ]
        for name, agent in zip(names, agents, strict=True)
    ]
    pairs = [
        [name, *(percent(summary["head_to_head"][row][column]["share"]) for column in order)]
        for name, row in zip(names, order, strict=True)
    ]
    return [
        TextTable("Ratings", ["agent", "Elo", "95% interval", "win share", "95% interval", *RESULTS, "games"], ratings),
        TextTable("Head to head", ["row's share against", *(f"{rank + 1}." for rank in range(len(order)))], pairs),
    ]


def _places_table(summary: Summary) -> TextTable:
    def place(number: float | None) -> str:
        return "-" if number is None else f"{number:.2f}"

    agents = [summary["agents"][index] for index in ranked(summary)]
    rows = [[printable(a["label"]), place(a["mean_place"]), span(a["mean_place_interval"], place)] for a in agents]
    return TextTable("Places", ["agent", "mean place", "95% interval"], rows)


def _adjusted_table(summary: Summary) -> TextTable:
    agents = [(summary["agents"][index]["label"], summary["agents"][index]) for index in ranked(summary)]
    seats = [(f"seat {seat['seat']}", seat) for seat in summary["seats"]]
    rows = [
        [printable(name), percent(entry["adjusted_win_share"]), span(entry["adjusted_interval"])]
        for name, entry in agents + seats
    ]
    rows += [
        [_pair_name(pair), _signed(pair["adjusted_difference"]), span(pair["adjusted_interval"], _signed)]
        for pair in summary.get("differences", ())
    ]
    return TextTable("With the luck taken out", ["of", "win share", "95% interval"], rows)


def _ranking_table(summary: Summary) -> TextTable:
    rows = [[printable(one["label"]), percent(one["share"]), percent(one["weight"])] for one in summary["ranking"]]
    return TextTable("Nash averaging", ["agent", "share against the mix", "weight in the mix"], rows)


def fallbacks_line(name: str, entry: Mapping[str, Any]) -> str:
    """For an entry with a text agent's counts."""
    decisions, fallbacks = entry["text_decisions"], entry["fallbacks"]
    if not fallbacks:
        return printable(f"{name} gave a legal move in each of its {decisions:,} decisions, and played none at random.")
    return printable(
        f"{name} played at random in {fallbacks:,} of its {decisions:,} decisions ({percent(fallbacks / decisions)}), "
        "as no reply gave a legal move."
    )


def findings(summary: Summary) -> list[str]:
    """The verdict, and how much of each text agent's play was its own."""
    asked = [agent for agent in summary["agents"] if agent.get("text_decisions")]
    return [verdict(summary), *(fallbacks_line(agent["label"], agent) for agent in asked)]


def text_tables(summary: Summary) -> list[TextTable]:
    seats = [
        [str(seat["seat"]), percent(seat["win_share"]), span(seat["interval"]), *_counts(seat)]
        for seat in summary["seats"]
    ]
    own = _match_tables(summary) if summary["kind"] == "match" else _tournament_tables(summary)
    if "ranking" in summary:
        own.append(_ranking_table(summary))
    if "mean_place" in summary["agents"][0]:
        own.insert(1, _places_table(summary))
    if "adjusted_win_share" in summary["agents"][0]:
        own.insert(1, _adjusted_table(summary))
    return [*own, TextTable("Seats", ["seat", "win share", "95% interval", *RESULTS], seats)]


def _decision_line(summary: Summary) -> str:
    first, margin = summary["agents"][0]["label"], f"{100 * summary['margin']:g} points"
    finding = {
        BETTER: f"{first} wins more than its fair share",
        WORSE: f"{first} wins less than its fair share",
        EQUAL: f"{first} is within {margin} of its fair share",
        OPEN: "the games ran out before it was clear",
    }[summary["decision"]]
    return f"The decision is {summary['decision']}: {finding}. The agents' intervals allow for stopping early."


def verdict(summary: Summary) -> str:
    """Who did best, and whether that is beyond doubt."""
    agents = summary["agents"]
    if summary["kind"] == "match":
        order = sorted(agents, key=lambda agent: -agent["win_share"])
        figures = [percent(agent["win_share"]) for agent in order]
        leads = [
            pair["interval"] for pair in summary["differences"] if order[0]["label"] in (pair["first"], pair["second"])
        ]
        is_clear = all(None not in lead and not lead[0] <= 0 <= lead[1] for lead in leads)
        best = f"{figures[0]} of the games"
    else:
        ranks = ranked(summary)
        order = [agents[index] for index in ranks]
        figures = [f"{agent['rating']:+z.0f}" for agent in order]
        is_clear = all(_can_tell_apart(summary, ranks[0], lower) for lower in ranks[1:])
        best = f"a rating of {figures[0]}"
    first, second, *_ = names = [agent["label"] for agent in order]
    level = [name for name, figure in zip(names, figures, strict=True) if figure == figures[0]]
    if len(level) > 1:
        return printable(f"There is no clear winner. {joined(level)} are level, each with {best}.")
    if is_clear:
        return printable(f"{first} is the clear winner, ahead of {second} with {best} to {figures[1]}.")
    return printable(f"There is no clear winner. {first} leads {second} with {best} to {figures[1]}.")


def _can_tell_apart(summary: Summary, higher: int, lower: int) -> bool:
    agents, met = summary["agents"], summary["head_to_head"][higher][lower]
    return agents[lower]["rating_interval"][1] < agents[higher]["rating_interval"][0] or met["interval"][0] > 0.5


def _close_call(summary: Summary, higher: int, lower: int) -> str:
    first, second = (summary["agents"][index]["label"] for index in (higher, lower))
    met = summary["head_to_head"][higher][lower]
    if met["share"] is None:
        return f"{first} and {second} cannot be told apart, and never met."
    return (
        f"{first} and {second} cannot be told apart: head to head, "
        f"{first} took {percent(met['share'])} ({span(met['interval'])})."
    )


def remarks(summary: Summary) -> list[str]:
    fair, clock = percent(1 / summary["options"]["players"]), summary["clock"]
    lines = [
        f"The fair share is {fair}. A game took {summary['rounds']['mean']:.1f} rounds on average, "
        f"and the clock ended {percent(clock['share'])} ({span(clock['interval'])})."
    ]
    if "luck" in summary and summary["luck"]["share"] is not None:
        luck = summary["luck"]
        lines.append(
            f"Luck that the judge can see is {percent(luck['share'])} of the result ({span(luck['interval'])})."
        )
    if "decision" in summary:
        lines.append(_decision_line(summary))
    if "anchor" in summary:
        lines.append(f"Ratings are anchored at {summary['anchor']} = 0.")
        neighbours = pairwise(ranked(summary))
        lines += [_close_call(summary, *pair) for pair in neighbours if not _can_tell_apart(summary, *pair)]
    for cycle in summary.get("cycles", []):
        lines.append(f"One rating hides a cycle: {' beats '.join([*cycle, cycle[0]])}, each beyond its interval.")
    return [printable(line) for line in lines]
