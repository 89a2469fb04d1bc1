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
    """The mean of a column for each group, with `low`, `high` and the number of `games`.

    Rows of one game are not independent, nor are games of one `deal`, so the interval is over those. A column of
    truth values, or `win_share`, is a share and gets Wilson's interval. `win_share` also gets `wins`, `draws` and
    `losses`.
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
