"""Means with 95% intervals, from the frames of many games."""

from collections.abc import Iterable, Sequence

import pandas as pd

from zoogym.agents.judging.estimates import mean_interval, share_interval
from zoogym.runtime.errors import InputError, known_keys, show


def require_columns(frame: pd.DataFrame, columns: Iterable[str | None]) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a pandas frame, not {show(frame)}")
    known_keys("column", (column for column in columns if column is not None), map(str, frame.columns))


def summarise(frame: pd.DataFrame, value: str, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """Give the mean of a column for each group of rows, with a 95% confidence interval.

    Rows of one game are not independent, and nor are games of one deal. So the interval is over deals, or over games in
    a frame that has no column `deal`.

    Args:
        frame: A frame from `events`, `rounds` or `outcomes`, or any other with a column `game`.
        value: The column to average. `win_share` or a column of bools gets Wilson's interval, and any other Student's.
        by: The column to group by, or a list of columns. By default all rows are one group.

    Returns:
        A frame with the columns in `by`, the mean under the name `value`, `low`, `high` and the number of `games`. For
        `win_share` it also has `wins`, `draws` and `losses`.

    Example:
        >>> from zoogym.benchmarks.analysis import outcomes, play_games, summarise
        >>> games = play_games("okavango", ["greedy", "random"], games=10)
        >>> summarise(outcomes(games), "win_share", by="agent")[["agent", "win_share", "games"]]
            agent  win_share  games
        0  greedy        1.0     10
        1  random        0.0     10
    """
    keys = [by] if isinstance(by, str) else list(by)
    require_columns(frame, [value, "game", *keys])
    if not pd.api.types.is_numeric_dtype(frame[value]):
        raise InputError(f"the column {show(value)} holds no numbers; compare it with something first")
    is_share = value == "win_share" or pd.api.types.is_bool_dtype(frame[value])
    unit = "deal" if "deal" in frame.columns else "game"
    groups = [frame[key] for key in dict.fromkeys([*keys, unit, "game"])]
    values = frame[value].astype(float)
    results = (
        {"wins": values == 1, "draws": (values > 0) & (values < 1), "losses": values == 0}
        if value == "win_share"
        else {}
    )
    columns = pd.DataFrame({"sum": values, "count": values.notna(), **results})
    totals = columns.groupby(groups, observed=True).sum().query("count > 0")
    rows = []
    for key, games in totals.groupby(keys, observed=True) if keys else [((), totals)] * bool(len(totals)):
        units = games.groupby(level=unit).sum()
        estimate = (share_interval if is_share else mean_interval)(units["sum"].to_numpy(), units["count"].to_numpy())
        rows.append((*key, *estimate, len(games), *(int(games[name].sum()) for name in results)))
    return pd.DataFrame(rows, columns=[*keys, value, "low", "high", "games", *results])
