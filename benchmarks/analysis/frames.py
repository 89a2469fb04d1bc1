"""Many games as tidy frames. Each takes a game, a record file, a list of either, or a folder of records."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from zoogym.benchmarks.analysis.games import Games, batches
from zoogym.envs.core.header import PLAYING, seat_shares
from zoogym.envs.records.accounts import event_columns
from zoogym.envs.records.events import NO_SEAT, names
from zoogym.envs.records.history import History
from zoogym.envs.records.trace import Trace, trace_logs
from zoogym.envs.views import event_view
from zoogym.runtime.arrays import Array

Columns = dict[str, Array]  # with "game", counted from a trace's first, and "seat"
ENDING_WORDS, RESULT_WORDS = names([None, "win", "clock"]), names([None, "win", "draw", "loss"])


def _packed(values: Array) -> Any:
    """Words as categories, and numbers in 32 bits, because there may be millions of rows."""
    if values.dtype != object:
        return values.astype(np.int32) if values.dtype.kind in "iu" else values
    codes, words = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(list(words), dtype="str"))


def _deal_of(history: History) -> tuple[int, int] | None:
    """Of a contest's game. The games of one deal meet the same luck."""
    seed, number = history.notes.get("seed"), history.notes.get("game_number")
    return (seed, number // history.ruleset.players) if type(seed) is int and type(number) is int else None


def _frame(games: Games, tabulate: Callable[[Trace], Iterable[Columns]], order: list[str]) -> pd.DataFrame:
    parts = []
    first_of_deal: dict[Any, int] = {}
    for first, histories in batches(games):
        trace = trace_logs(histories[0].ruleset, [history.log for history in histories])
        agents = names([*(name or None for name in history.names), None] for history in histories)  # last: NO_SEAT
        numbered = enumerate(histories, first)
        deals = np.array([first_of_deal.setdefault(_deal_of(history) or game, game) for game, history in numbered])
        for columns in tabulate(trace):
            own = columns["game"]
            columns |= {"game": own + first, "agent": agents[own, columns["seat"]], "deal": deals[own]}
            parts.append({name: _packed(values) for name, values in columns.items()})

    def joined(name: str) -> Any:
        pieces = [part[name] for part in parts]
        is_words = isinstance(pieces[0], pd.Categorical)
        return union_categoricals(pieces, sort_categories=True) if is_words else np.concatenate(pieces)

    frame = pd.DataFrame({name: joined(name) for name in dict.fromkeys([*order, "seat", "agent", *parts[0]])})
    return frame if "step" in order else frame.sort_values([*order, "seat"], ignore_index=True)


def events(games: Games, kinds: str | Iterable[str] | None = None) -> pd.DataFrame:
    """List all that happened in some games, as a frame.

    Args:
        games: A `Game`, the path of a record, a list of either, or a folder of records. All must be of one game.
        kinds: The kind of event to keep, such as "buy", or a list of kinds. The default is all.

    Returns:
        A frame with a row for each event, in order. It has the columns `game`, `step`, `round`, `seat`, `agent`,
        `deal`, `event` and `forced`, and details such as `item` and `square`. See docs/study.md for each game's events.

    Example:
        >>> from zoogym.benchmarks.analysis import events, play_games
        >>> games = play_games("okavango", ["greedy", "random"], games=4)
        >>> events(games, "win").agent.tolist()
        ['greedy', 'greedy', 'greedy', 'greedy']
    """
    wanted = None if kinds is None else [kinds] if isinstance(kinds, str) else list(kinds)

    def tabulate(trace: Trace) -> Iterator[Columns]:
        columns = event_columns(trace, wanted)
        game, starts = np.searchsorted(trace.ends, columns["step"]), np.append(0, trace.ends + 1)
        yield columns | {"game": game, "step": columns["step"] - starts[game]}

    frame = _frame(games, tabulate, ["game", "step", "round"])
    frame["forced"] = frame.pop("forced")
    frame["other"] = frame["other"].astype("Int8").mask(frame["other"] == NO_SEAT)
    return frame


def _standings(trace: Trace, positions: Array, shared: Columns) -> Iterator[Columns]:
    chosen = Trace(trace.ruleset, trace.rows[positions], trace.codes[positions], trace.forced[positions])
    places = trace.ruleset.places(chosen.rows)
    for seat in range(trace.ruleset.players):
        standing = event_view(trace.ruleset.spec).standings(chosen, seat)
        yield shared | {"seat": np.full(len(positions), seat)} | standing | {"place": places[:, seat]}


def rounds(games: Games) -> pd.DataFrame:
    """Give how each seat stood at the end of each round, as a frame.

    Args:
        games: Games or records, as for `events`.

    Returns:
        A frame with a row for each `game`, `round` and `seat`, with the `agent`, the `deal` and the seat's `place`.
        Okavango adds `corner`, `at_start`, `on_logs`, `arrived` and `distance`. ZOO adds `species`, `cards`, `worth`,
        `cash`, `debt`, `route`, `trip`, `position`, `vehicle` and `guides`.

    Example:
        >>> from zoogym.benchmarks.analysis import play_games, rounds
        >>> games = play_games("zoo", ["expert", "greedy"], games=2, max_rounds=5)
        >>> len(rounds(games))  # 2 games, 5 rounds and 2 seats
        20
    """

    def tabulate(trace: Trace) -> Iterator[Columns]:
        ends, numbers = trace.ends, trace.states.round_number.astype(np.int64)
        first = max(numbers[0], 1)  # all of a trace's games have one start
        lengths = np.maximum(numbers[ends], 1) - first + 1
        game = np.repeat(np.arange(len(ends)), lengths)
        number = np.arange(len(game)) - np.append(0, np.cumsum(lengths))[game] + first
        # Each position's game and round as one number that never falls.
        clock = np.searchsorted(ends, np.arange(len(numbers))) << 16 | numbers
        positions = np.minimum(np.searchsorted(clock, game << 16 | number, "right"), ends[game])
        return _standings(trace, positions, {"game": game, "round": number})

    return _frame(games, tabulate, ["game", "round"])


def outcomes(games: Games) -> pd.DataFrame:
    """Give how each game ended for each seat, as a frame.

    Args:
        games: Games or records, as for `events`.

    Returns:
        A frame with a row for each `game` and `seat`. It has the `agent`, the `deal`, the seat's `win_share` and
        `result` ("win", "draw" or "loss"), the game's `rounds` and `ending`, and the seat's last standing, as in the
        frame of `rounds`. An unfinished game has no win share.

    Example:
        >>> from zoogym.benchmarks.analysis import outcomes, play_games
        >>> games = play_games("okavango", ["greedy", "random"], games=2)
        >>> outcomes(games).result.tolist()
        ['win', 'loss', 'loss', 'win']
    """

    def tabulate(trace: Trace) -> Iterator[Columns]:
        ends, states = trace.ends, trace.states
        shares = seat_shares(states.winners[ends], trace.ruleset.players)
        shares[states.ending[ends] == PLAYING] = np.nan
        facts = {"rounds": np.maximum(states.round_number[ends], 1), "ending": ENDING_WORDS[states.ending[ends]]}
        for seat, columns in enumerate(_standings(trace, ends, {"game": np.arange(len(ends))} | facts)):
            result = RESULT_WORDS[
                np.select([shares[:, seat] == 1, shares[:, seat] > 0, shares[:, seat] == 0], [1, 2, 3])
            ]
            yield {"win_share": shares[:, seat]} | columns | {"result": result}

    return _frame(games, tabulate, ["game"])
