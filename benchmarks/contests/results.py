"""What a match or a tournament found: a summary for JSON, and the same as pandas frames."""

import functools
import json
import math
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from zoogym.agents.arena import lineups_of
from zoogym.agents.judging.estimates import Estimate, difference_interval, mean_interval, share_interval
from zoogym.benchmarks.contests import deals as by_deal
from zoogym.benchmarks.contests.plan import RESULT, Plan
from zoogym.benchmarks.contests.playing import play_again
from zoogym.benchmarks.contests.report import report_page
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS
from zoogym.benchmarks.statistics.nash import nash_averages
from zoogym.benchmarks.statistics.outcomes import gather
from zoogym.benchmarks.statistics.ratings import find_cycles, fit_ratings
from zoogym.envs.core.header import CLOCK, seat_shares
from zoogym.envs.game import Game
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.writing import write_atomically

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
ANCHOR = "greedy"
CSV_BLOCK = 20_000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\n")


def entry_of(name: str, estimate: Estimate, interval: str = "interval") -> dict[str, Any]:
    value, low, high = (None if math.isnan(number) else round(number, 10) for number in estimate)
    return {name: value, interval: [low, high]}


def frame_of(entries: list[dict[str, Any]]) -> "pd.DataFrame":
    """Each interval becomes two columns."""
    import pandas as pd

    def columns(entry: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in entry.items():
            if name.endswith("interval"):
                yield from zip((name.replace("interval", end) for end in ("low", "high")), value, strict=True)
            else:
                yield name, value

    return pd.DataFrame([dict(columns(entry)) for entry in entries])


def games_frame(plan: Plan, rows: Array, labels: list[str]) -> "pd.DataFrame":
    import pandas as pd

    lineups, shares = lineups_of(plan.matchups, rows["game"]), seat_shares(rows["winners"], plan.players)
    deals, rotations = np.divmod(rows["game"], plan.players)
    names = np.array(labels, dtype=object)
    places = rows["places"].T.astype(np.int64) if plan.ruleset.by_place else ()
    return pd.DataFrame(
        {"game": rows["game"], "seed": plan.seed, "deal": deals, "rotation": rotations}
        | {f"agent_{seat}": names[lineups[:, seat]] for seat in range(plan.players)}
        | {f"share_{seat}": shares[:, seat] for seat in range(plan.players)}
        | {"ending": np.where(rows["ending"] == CLOCK, "clock", "win")}
        | {"rounds": rows["rounds"], "decisions": rows["decisions"]}
        | {f"place_{seat}": column for seat, column in enumerate(places)}
        | {f"luck_{seat}": column for seat, column in enumerate(rows["luck"].T if plan.adjusts_luck else ())}
        | ({"start": plan.fixtures(rows["game"]).starts} if plan.starts else {})
    )


def as_cell(text: str) -> str:
    """For a CSV file. A carriage return would end the row, and so is spelt out. Text that a spreadsheet would run as a
    formula gets an apostrophe in front."""
    cell = text.replace("\r", "\\r")
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def safe_labels(plan: Plan) -> list[str]:
    return [as_cell(label) for label in plan.labels]


def write_games(path: PathLike, plan: Plan, rows: Array) -> None:
    """A CSV row for each game."""
    labels = safe_labels(plan)
    blocks = (
        games_frame(plan, rows[start : start + CSV_BLOCK], labels).to_csv(index=False, header=start == 0)
        for start in range(0, max(len(rows), 1), CSV_BLOCK)
    )
    write_atomically(path, blocks)


class Results:
    """What `match` and `tournament` found, as pandas frames, JSON and a report.

    A *win share* is a win rate in which a win shared by k seats counts 1/k. The columns `low` and `high` are the ends
    of a 95% confidence interval, which allows for the games of one deal sharing their luck.

    Example:
        >>> from zoogym.benchmarks import match
        >>> results = match("okavango", ["expert", "greedy"], games=20)
        >>> results.differences.columns.tolist()
        ['first', 'second', 'difference', 'low', 'high']
        >>> results.replay(0).over
        True
    """

    def __init__(self, plan: Plan, rows: Array, effort: Array, text_counts: Array | None = None) -> None:
        self.plan = plan
        self.rows = rows
        self._effort = effort
        self._text_counts = text_counts
        self.outcomes = gather(plan.matchups, len(plan.entrants), rows["winners"])

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """A dict of the results, ready for JSON, with the options, seed and versions that repeat them.

        Only a match's "timing" differs between two runs with the same seed.
        """
        plan, players = self.plan, self.plan.players
        clocked = np.bincount((self.rows["ending"] == CLOCK).reshape(-1, players).sum(axis=1))
        identity = plan.identity
        summary: dict[str, Any] = {
            "format": FORMAT,
            **{name: identity[name] for name in ("kind", "game", "options", "seed")},
            **({"starts": identity["starts"]} if plan.starts else {}),
            "versions": plan.versions,
            "games": len(self.rows),
            "deals": len(self.rows) // players,
            "agents": self._agents(),
            "seats": self._seats(),
            "rounds": entry_of("mean", mean_interval(self.rows["rounds"].reshape(-1, players).mean(axis=1))),
            "clock": entry_of("share", share_interval(np.arange(len(clocked)), players, clocked)),
        }
        if plan.adjusts_luck:
            summary["luck"] = entry_of("share", by_deal.luck_share(plan, self.rows))
        if plan.decide:
            summary |= {"margin": plan.decide, "decision": by_deal.decision_of(plan, self.rows)}
        if plan.ranking:
            summary["ranking"] = self._ranking
        if plan.kind == "match":
            return summary | {"differences": self._differences(), "timing": self._timing()}
        return summary | self._ratings(summary["agents"])

    @property
    def agents(self) -> "pd.DataFrame":
        """A frame with a row for each agent: `label`, `win_share`, `low`, `high`, `games`, `wins`, `draws`, `losses`.

        A shared win counts as a draw. The frame also has each agent's `name` and `hash`. A tournament adds `rating`,
        the option `play_on` adds `mean_place`, and `adjust_luck` adds `adjusted_win_share`, each with its interval. If
        a `TextAgent` plays, `text_decisions` counts its moves, and `fallbacks` the random ones among them.
        """
        return frame_of(self.summary["agents"])

    @property
    def seats(self) -> "pd.DataFrame":
        """A frame with a row for each `seat`: its `win_share`, `low`, `high`, `wins`, `draws` and `losses`."""
        return frame_of(self.summary["seats"])

    @property
    def timing(self) -> "pd.DataFrame":
        """A frame with a row for each agent: its `label`, its `decisions` and its mean `seconds_per_decision`."""
        return frame_of(self._timing())

    @property
    def differences(self) -> "pd.DataFrame":
        """A frame with a row for each pair of agents, `first` and `second`.

        `difference` is the first one's win share less the second one's, paired deal by deal where they met.
        """
        return frame_of(self._differences())

    @property
    def head_to_head(self) -> "pd.DataFrame":
        """A square frame of agents by agents. Of what two agents won where they met, it has the row's share."""
        import pandas as pd

        return pd.DataFrame(self._pairs[..., 0], index=self.plan.labels, columns=self.plan.labels)

    @property
    def lineups(self) -> "pd.DataFrame":
        """A frame with a row for each agent at each table, or `lineup`, with its `win_share` for one seat there.

        It shows whether an agent's lead depends on who else is playing.
        """
        labels, entries = self.plan.labels, []
        for members, table in self.outcomes.by_lineup():
            # A match has one table.
            shares = self._win_shares if self.plan.decide else table.win_shares(sorted(set(members)))
            for agent, share in zip(sorted(set(members)), shares, strict=True):
                entries.append(
                    {"lineup": ", ".join(labels[member] for member in members), "label": labels[agent]}
                    | {"seats": members.count(agent), "games": int(table.counts.sum()) * self.plan.players}
                    | entry_of("win_share", share)
                    | table.results(agent)
                )
        return frame_of(entries)

    @property
    def ranking(self) -> "pd.DataFrame":
        """A frame that ranks the agents by Nash averaging, the best first. It needs the extra "openspiel".

        `weight` is an agent's part in the mix of agents that none of them beats head to head, and `share` is its result
        against that mix. Cycles of wins do not mislead this ranking, which has no intervals. With three or more seats,
        entering an agent twice can change the others' shares.
        """
        return frame_of(self._ranking)

    @property
    def games(self) -> "pd.DataFrame":
        """A frame with a row for each `game`: its `deal`, `rotation`, `ending`, `rounds` and `decisions`.

        For each seat i, `agent_i` names who sat there, and `share_i` is its share of the win.
        """
        return games_frame(self.plan, self.rows, self.plan.labels)

    def replay(self, game: int) -> Game:
        """Play one of the games again, to watch it or to save it.

        Args:
            game: The game's number, as in the frame `games`.

        Returns:
            The finished `Game`, which `Replay` can show.

        Raises:
            InputError: If an agent does not play repeatably, or is a `TextAgent`. Use the keyword `record` for those.
        """
        played, row = play_again(self.plan, whole_number("the game's number", game, 0, len(self.rows) - 1))
        if any(row[name] != self.rows[game][name] for name in RESULT.names or ()):
            raise InputError(
                f"game {game} went otherwise this time, as an agent does not play repeatably; record= keeps every game"
            )
        return played

    def to_json(self, path: PathLike) -> None:
        """Write `summary` as JSON.

        Args:
            path: The file to write.
        """
        write_atomically(path, json.dumps(self.summary, indent=2) + "\n")

    def to_csv(self, path: PathLike) -> None:
        """Write the frame `games` as CSV. A name that a spreadsheet would run as a formula gets an apostrophe first.

        Args:
            path: The file to write.
        """
        write_games(path, self.plan, self.rows)

    def to_html(self, path: PathLike) -> None:
        """Write a report as one web page, which needs no other file.

        Args:
            path: The file to write.
        """
        write_atomically(path, report_page(self.summary, self.plan))

    @functools.cached_property
    def _shares_by_deal(self) -> list[tuple[Array, Array]]:
        return by_deal.agents_means(self.plan, self.rows, seat_shares(self.rows["winners"], self.plan.players))

    @functools.cached_property
    def _win_shares(self) -> list[Estimate]:
        if not self.plan.decide:
            return self.outcomes.win_shares()
        return [by_deal.stopped_share(self.plan, shares) for _, shares in self._shares_by_deal]

    def _agents(self) -> list[dict[str, Any]]:
        played = self.plan.players * self.outcomes.counts @ (self.outcomes.seated > 0)
        places = by_deal.place_estimates(self.plan, self.rows) if self.plan.ruleset.by_place else []
        adjusted = by_deal.adjusted_estimates(self.plan, self.rows) if self.plan.adjusts_luck else []
        counts = [] if self._text_counts is None else self._text_counts.tolist()
        facts = zip(self.plan.entrants, self.plan.labels, self._win_shares, played, strict=True)
        return [
            {"name": entrant.name, "label": label, **entry_of("win_share", share), "games": int(games)}
            | {"hash": entrant.fingerprint, **self.outcomes.results(index)}
            | (entry_of("mean_place", places[index], "mean_place_interval") if places else {})
            | (entry_of("adjusted_win_share", adjusted[index], "adjusted_interval") if adjusted else {})
            | (dict(zip(TEXT_COUNTS, counts[index], strict=True)) if counts else {})
            for index, (entrant, label, share, games) in enumerate(facts)
        ]

    def _seats(self) -> list[dict[str, Any]]:
        plan, outcomes, entries = self.plan, self.outcomes, []
        for seat, won in enumerate(outcomes.by_seat.T):
            share = share_interval(won, plan.players, outcomes.counts)
            entries.append({"seat": seat, **entry_of("win_share", share), **outcomes.seat_results(seat)})
        if plan.adjusts_luck:
            adjusted = by_deal.seats_means(plan, by_deal.adjusted_shares(plan, self.rows))
            for entry, shares in zip(entries, adjusted, strict=True):
                entry |= entry_of("adjusted_win_share", by_deal.adjusted_interval(shares), "adjusted_interval")
        return entries

    def _differences(self) -> list[dict[str, Any]]:
        plan, outcomes, labels, entries = self.plan, self.outcomes, self.plan.labels, []
        adjusted = plan.adjusts_luck and by_deal.agents_means(plan, self.rows, by_deal.adjusted_shares(plan, self.rows))
        for first, second in combinations(range(len(labels)), 2):
            own, other, counts = outcomes.per_seat(first, second)
            difference = difference_interval((own - other) / outcomes.players, counts)
            if plan.decide:
                leads = self._shares_by_deal[first][1] - self._shares_by_deal[second][1]
                difference = by_deal.stopped_difference(plan, leads, 1)
            entries.append({"first": labels[first], "second": labels[second], **entry_of("difference", difference)})
            if adjusted:
                paired = by_deal.paired_difference(plan, adjusted[first], adjusted[second])
                entries[-1] |= entry_of("adjusted_difference", paired, "adjusted_interval")
        return entries

    def _timing(self) -> list[dict[str, Any]]:
        return [
            {
                "label": label,
                "decisions": int(decisions),
                "seconds_per_decision": spent / timed / 1e9 if timed else None,
            }
            for label, (decisions, timed, spent) in zip(self.plan.labels, self._effort.tolist(), strict=True)
        ]

    @functools.cached_property
    def _pairs(self) -> Array:
        """[agent, rival, Estimate]"""
        agents = len(self.plan.entrants)
        pairs = np.full((agents, agents, 3), np.nan)
        pairs[~np.eye(agents, dtype=bool), 1:] = 0, 1  # for those that never met
        for agent, rival in self.outcomes.meetings:
            value, low, high = pairs[agent, rival] = self.outcomes.head_to_head(agent, rival)
            pairs[rival, agent] = 1 - value, 1 - high, 1 - low
        return pairs

    @functools.cached_property
    def _ranking(self) -> list[dict[str, Any]]:
        labels = self.plan.labels
        self.plan.require_all_to_meet(len(self.rows) // self.plan.players)
        weights, shares = nash_averages(self._pairs[..., 0])
        order = sorted(range(len(labels)), key=lambda agent: (-shares[agent], -weights[agent]))
        return [{"label": labels[agent], "weight": weights.item(agent), "share": shares.item(agent)} for agent in order]

    def _ratings(self, agents: list[dict[str, Any]]) -> dict[str, Any]:
        """Adds each agent's rating to its entry."""
        labels, entrants = self.plan.labels, self.plan.entrants
        anchors = [index for index, entry in enumerate(agents) if entry["name"] == ANCHOR]
        relabelled = [index for index, entrant in enumerate(entrants) if entrant.typed == ANCHOR]
        anchor = (anchors or relabelled or [0])[0]
        for entry, rating in zip(agents, fit_ratings(self.outcomes, anchor, self.plan.seed), strict=True):
            # Rounded to where the fit is exact on any machine.
            entry |= entry_of("rating", Estimate(*(round(end, 2) for end in rating)), "rating_interval")
        return {
            "anchor": labels[anchor],
            "head_to_head": [[entry_of("share", Estimate(*pair)) for pair in row] for row in self._pairs.tolist()],
            "cycles": [[labels[index] for index in cycle] for cycle in find_cycles(self._pairs[..., 1] > 0.5)],
        }
