"""What a match or a tournament found: a summary for JSON, and the same as pandas frames."""

import functools
import json
import math
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from zoogym.agents.arena import lineups_of
from zoogym.agents.core.estimates import Estimate, difference_interval, mean_interval, share_interval
from zoogym.benchmarks.contests.plan import RESULT, Plan
from zoogym.benchmarks.contests.playing import play_again
from zoogym.benchmarks.contests.report import report_page
from zoogym.benchmarks.statistics.outcomes import gather
from zoogym.benchmarks.statistics.ratings import find_cycles, fit_ratings
from zoogym.envs.core.header import CLOCK, seat_shares
from zoogym.envs.core.places import mean_places
from zoogym.envs.errors import InputError, whole_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.rows import Array
from zoogym.envs.storage.paths import PathLike
from zoogym.envs.storage.writing import write_atomically

if TYPE_CHECKING:
    import pandas as pd

FORMAT, ANCHOR = 1, "greedy"
CSV_BLOCK = 20_000
UNSEEN_DEALS = 0.5  # that could have gone the other way, however alike those that were played look
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _entry(name: str, estimate: Estimate, interval: str = "interval") -> dict[str, Any]:
    value, low, high = (None if math.isnan(number) else round(number, 10) for number in estimate)
    return {name: value, interval: [low, high]}


def _frame(entries: list[dict[str, Any]]) -> "pd.DataFrame":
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


def _deal_means(plan: Plan, rows: Array, values: Array) -> Iterator[Array]:
    """For each agent: its mean of values[game, seat] in each deal that it sat in."""
    lineups, deals = lineups_of(plan.matchups, rows["game"]), rows["game"] // plan.players
    for agent in range(len(plan.entrants)):
        games, seats = np.nonzero(lineups == agent)
        totals, counts = np.bincount(deals[games], values[games, seats]), np.bincount(deals[games])
        yield totals[counts > 0] / counts[counts > 0]


def place_estimates(plan: Plan, rows: Array) -> list[Estimate]:
    """[agent]: its mean place. Seats that share places get the mean of them."""
    means = _deal_means(plan, rows, mean_places(rows["places"]))
    return [Estimate(*np.clip(mean_interval(places), 1, plan.players).tolist()) for places in means]


def adjusted_estimates(plan: Plan, rows: Array) -> list[Estimate]:
    """[agent]: its win share less its luck. To have no bias it is not clipped, so it can pass 0 or 1."""
    estimates = []
    for shares in _deal_means(plan, rows, seat_shares(rows["winners"], plan.players) - rows["luck"]):
        mean, _, high = mean_interval(shares)
        half = math.hypot(high - mean, UNSEEN_DEALS / len(shares))
        estimates.append(Estimate(mean, mean - half, mean + half))
    return estimates


def write_games(path: PathLike, plan: Plan, rows: Array) -> None:
    """A CSV row for each game. A name that a spreadsheet would run as a formula gets an apostrophe in front."""
    labels = [f"'{label}" if label.lstrip(" ").startswith(FORMULA_STARTS) else label for label in plan.labels]
    blocks = (
        games_frame(plan, rows[start : start + CSV_BLOCK], labels).to_csv(index=False, header=start == 0)
        for start in range(0, max(len(rows), 1), CSV_BLOCK)
    )
    write_atomically(path, blocks)


class Results:
    """What `match` and `tournament` give. Intervals are 95%, over deals."""

    def __init__(self, plan: Plan, rows: Array, effort: Array) -> None:
        self.plan, self.rows, self._effort = plan, rows, effort
        self.outcomes = gather(plan.matchups, len(plan.entrants), rows["winners"])

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """All of it for JSON. Only a match's "timing" differs between two runs with one seed."""
        plan, outcomes, players = self.plan, self.outcomes, self.plan.players
        seats = [share_interval(won, players, outcomes.counts) for won in outcomes.by_seat.T]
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
            "seats": [
                {"seat": seat, **_entry("win_share", share), **outcomes.seat_results(seat)}
                for seat, share in enumerate(seats)
            ],
            "rounds": _entry("mean", mean_interval(self.rows["rounds"].reshape(-1, players).mean(axis=1))),
            "clock": _entry("share", share_interval(np.arange(len(clocked)), players, clocked)),
        }
        if plan.kind == "match":
            return summary | {"differences": self._differences(), "timing": self._timing()}
        return summary | self._ranking(summary["agents"])

    @property
    def agents(self) -> "pd.DataFrame":
        """A row for each agent: its win share, wins, draws and losses; with `play_on` its mean place; its rating."""
        return _frame(self.summary["agents"])

    @property
    def seats(self) -> "pd.DataFrame":
        """A row for each seat: its win share, wins, draws and losses."""
        return _frame(self.summary["seats"])

    @property
    def timing(self) -> "pd.DataFrame":
        """A row for each agent: its decisions and their mean time."""
        return _frame(self._timing())

    @property
    def differences(self) -> "pd.DataFrame":
        """For each pair, one's win share less the other's, deal by deal where they met."""
        return _frame(self._differences())

    @property
    def head_to_head(self) -> "pd.DataFrame":
        """Of what two agents won where they met, the part that went to the row's."""
        import pandas as pd

        return pd.DataFrame(self._pairs[..., 0], index=self.plan.labels, columns=self.plan.labels)

    @property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        return games_frame(self.plan, self.rows, self.plan.labels)

    def replay(self, game: int) -> Game:
        """Play one of the games again, to look at or to save."""
        played, row = play_again(self.plan, whole_number("the game's number", game, 0, len(self.rows) - 1))
        if any(row[name] != self.rows[game][name] for name in RESULT.names or ()):
            raise InputError(
                f"game {game} went otherwise this time, as an agent does not play repeatably; record= keeps every game"
            )
        return played

    def to_json(self, path: PathLike) -> None:
        """Write `summary`."""
        write_atomically(path, json.dumps(self.summary, indent=2) + "\n")

    def to_csv(self, path: PathLike) -> None:
        """Write `games`."""
        write_games(path, self.plan, self.rows)

    def to_html(self, path: PathLike) -> None:
        """Write a report that needs no other file."""
        write_atomically(path, report_page(self.summary, self.plan))

    def _agents(self) -> list[dict[str, Any]]:
        played = self.plan.players * self.outcomes.counts @ (self.outcomes.seated > 0)
        places = place_estimates(self.plan, self.rows) if self.plan.ruleset.by_place else []
        adjusted = adjusted_estimates(self.plan, self.rows) if self.plan.adjusts_luck else []
        facts = zip(self.plan.entrants, self.plan.labels, self.outcomes.win_shares(), played, strict=True)
        return [
            {"name": entrant.name, "label": label, **_entry("win_share", share), "games": int(games)}
            | {"hash": entrant.fingerprint, **self.outcomes.results(index)}
            | (_entry("mean_place", places[index], "mean_place_interval") if places else {})
            | (_entry("adjusted_win_share", adjusted[index], "adjusted_interval") if adjusted else {})
            for index, (entrant, label, share, games) in enumerate(facts)
        ]

    def _differences(self) -> list[dict[str, Any]]:
        outcomes, labels, entries = self.outcomes, self.plan.labels, []
        for first, second in combinations(range(len(labels)), 2):
            own, other, counts = outcomes.per_seat(first, second)
            difference = difference_interval((own - other) / outcomes.players, counts)
            entries.append({"first": labels[first], "second": labels[second], **_entry("difference", difference)})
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

    def _ranking(self, agents: list[dict[str, Any]]) -> dict[str, Any]:
        """Adds each agent's rating to its entry."""
        labels, entrants = self.plan.labels, self.plan.entrants
        anchors = [index for index, entry in enumerate(agents) if entry["name"] == ANCHOR]
        relabelled = [index for index, entrant in enumerate(entrants) if entrant.typed == ANCHOR]
        anchor = (anchors or relabelled or [0])[0]
        for entry, rating in zip(agents, fit_ratings(self.outcomes, anchor, self.plan.seed), strict=True):
            # Rounded to where the fit is exact on any machine.
            entry |= _entry("rating", Estimate(*(round(end, 2) for end in rating)), "rating_interval")
        return {
            "anchor": labels[anchor],
            "head_to_head": [[_entry("share", Estimate(*pair)) for pair in row] for row in self._pairs.tolist()],
            "cycles": [[labels[index] for index in cycle] for cycle in find_cycles(self._pairs[..., 1] > 0.5)],
        }
