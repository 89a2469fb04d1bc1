"""The scoreboard as a table in Markdown or LaTeX, and such tables in a page."""

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from zoogym.benchmarks.suite.scenarios import suite_names
from zoogym.runtime.errors import InputError, printable, show

if TYPE_CHECKING:
    import pandas as pd

HEADER = ["agent", "budget", "seeds", "score", "worst scenario", "seen", "games a scenario", "CPU minutes"]
MOST_TIED_NAMES = 2  # more names of scenarios would push a table off the page
LATEX_SPELLINGS = str.maketrans(
    {
        **{letter: "\\" + letter for letter in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        # LaTeX's default fonts have other glyphs in the places of these.
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        # At the start of a row, the line break before it would take these as its own.
        "[": "{[}",
        "*": "{*}",
    }
)
LIGATURE = re.compile(r"([-,])(?=\1)")  # "--" would be a dash, and ",," a quotation mark

# In a page, a suite's table stands between two such lines.
START_MARK = re.compile(r"<!-- scoreboard: ([\w-]+) -->")
END_MARK = "<!-- end of the scoreboard -->"


def _markdown_cell(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(text))


def _latex_cell(text: str) -> str:
    return LIGATURE.sub(r"\1{}", printable(text).translate(LATEX_SPELLINGS))


def _budget_text(row: Any) -> str:
    if math.isnan(row.budget):
        return ""
    millions = f"{row.budget / 1e6:f}".rstrip("0").rstrip(".")
    return f"{millions}M steps" if getattr(row, "budget_unit", "") == "steps" else f"{millions}M"


def _worst_text(row: Any) -> str:
    tied = len(row.worst.split(", "))
    scenarios = f"{tied} scenarios" if tied > MOST_TIED_NAMES else row.worst
    return f"{100 * row.worst_share:.1f}, {scenarios}"


def _cells(row: Any, name: str) -> list[str]:
    has_seeds = row.seeds > 1 or not math.isnan(row.budget)
    return [
        name,
        _budget_text(row),
        str(row.seeds) if has_seeds else "",
        f"{100 * row.score:.1f} ({100 * row.low:.1f} to {100 * row.high:.1f})",
        _worst_text(row),
        f"{100 * row.seen:.1f}",
        f"{row.games:,}",
        "" if math.isnan(row.cpu_seconds) else f"{row.cpu_seconds / 60:.1f}",
    ]


def _body(board: "pd.DataFrame") -> list[list[str]]:
    """A user's row that has the name of a shipped one says whose it is."""
    rows: list[Any] = list(board.itertuples())
    shipped_names = {row.agent for row in rows if getattr(row, "shipped", False)}
    body = []
    for row in rows:
        is_namesake = row.agent in shipped_names and not row.shipped
        body.append(_cells(row, f"{row.agent} (yours)" if is_namesake else row.agent))
    return body


def _markdown_table(body: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(_markdown_cell, cells))} |"

    return "\n".join([line(HEADER), line(["---"] * len(HEADER)), *map(line, body)])


def _latex_table(body: list[list[str]]) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(map(_latex_cell, cells)) + r" \\"

    head = [r"\begin{tabular}{lrrllrrr}", r"\toprule", line(HEADER), r"\midrule"]
    return "\n".join([*head, *map(line, body), r"\bottomrule", r"\end{tabular}"])


def scoreboard_text(board: "pd.DataFrame", form: str = "markdown") -> str:
    r"""Write a scoreboard as a table for a page or a paper, with shares in percent.

    Args:
        board: A frame from `scoreboard`, or some of its rows.
        form: "markdown", or "latex" for a table that uses the package booktabs.

    Returns:
        The text of the table.

    Example:
        >>> from zoogym.benchmarks import scoreboard, scoreboard_text
        >>> scoreboard_text(scoreboard("zoo"), "latex").splitlines()[1]
        '\\toprule'
    """
    if form == "markdown":
        return _markdown_table(_body(board))
    if form == "latex":
        return _latex_table(_body(board))
    raise InputError(f"form must be markdown or latex, not {show(form)}")


def _end_of_table(lines: list[str], start: int) -> int:
    """The index of the end mark for the start mark at `start`. All between them is to be replaced."""
    unended = f"the table that is marked in line {start + 1} must end with a line {END_MARK}"
    for index in range(start + 1, len(lines)):
        if lines[index].strip() == END_MARK:
            is_table_row = {line.lstrip().startswith("|") for line in lines[start + 1 : index] if line.strip()}
            if is_table_row == {True, False}:
                raise InputError(
                    f"{unended}, right after its rows; the other text before line {index + 1} would be lost"
                )
            return index
        if "<!--" in lines[index] or "-->" in lines[index]:
            raise InputError(f"{unended}, but line {index + 1} is {show(lines[index])}")
    raise InputError(unended)


def with_tables(page: str, table_of: Callable[[str], str]) -> str:
    """A Markdown page in which each marked table is replaced by its suite's."""
    lines = page.split("\n")
    marks = {index: START_MARK.fullmatch(line.strip()) for index, line in enumerate(lines)}
    suites = {start: mark[1] for start, mark in marks.items() if mark}
    if not suites:
        example = f"<!-- scoreboard: {suite_names()[0]} --> and {END_MARK}"
        raise InputError(f"it has no place for a table; mark one with two lines, as in {example}")
    ends = {start: _end_of_table(lines, start) for start in suites}
    for index, line in enumerate(lines):
        if line.strip() == END_MARK and index not in ends.values():  # its table would silently stay out of date
            raise InputError(f"line {index + 1} ends a table, but no line <!-- scoreboard: SUITE --> begins it")
    for start in reversed(suites):
        lines[start + 1 : ends[start]] = [table_of(suites[start])]
    return "\n".join(lines)
