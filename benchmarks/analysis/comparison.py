"""What `compare` found, in sentences, as a picture and for a notebook."""

import base64
import html
import io
import textwrap
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from zoogym.benchmarks.analysis.figures import Chart, plain_text, plot_intervals
from zoogym.benchmarks.analysis.shadowing import Example
from zoogym.benchmarks.contests.text import joined
from zoogym.envs.render.marks import MUTED
from zoogym.runtime.errors import printable
from zoogym.runtime.files.writing import png_of

EVENTS_TOLD, EVENTS_DRAWN, EXAMPLES_SHOWN = 4, 10, 3
EXAMPLE_WIDTH = 720  # pixels


def _points(share: float) -> str:
    return f"{round(100 * share, 1) + 0:+.1f}"


def _amount(number: float) -> str:
    return f"{number:,.1f}" if number >= 10 else f"{number:.2f}" if number >= 0.1 else f"{number:.2g}"


def _per_cent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _image(content: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img src="{source}" alt="{html.escape(description)}" style="max-width: 100%">'


def _folded(example: Example, name: str, baseline: str, index: int) -> str:
    """A line that opens to the position's picture."""
    game, move, baseline_move = example
    caption = f"Round {game.round}, player {game.seat}: {name} plays “{move}”, where {baseline} plays “{baseline_move}”"
    picture = io.BytesIO()
    Image.fromarray(game.picture(EXAMPLE_WIDTH)).save(picture, "WEBP", quality=60)  # a tenth of the size of a PNG
    return (
        f'<details><summary style="cursor: pointer; display: list-item">{html.escape(caption)} '
        f"(<code>examples[{index}]</code>)</summary>{_image(picture.getvalue(), 'webp', caption)}</details>"
    )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. It prints as sentences, and a notebook adds its picture and sample positions.

    Attributes:
        title: The title of the game.
        players: The number of seats.
        name: The first agent's name.
        baseline: The second agent's name.
        games: How many games the first agent played.
        win_share: The first agent's win share. The baseline's, in the same seats and deals, is 1 / players.
        difference: The first agent's win share less the baseline's.
        interval: The 95% confidence interval of the difference, as (low, high).
        decisions: How many decisions the first agent made. A move that is the only legal one is not a decision.
        changed: The share of those decisions in which the baseline would have chosen another move.
        unmet: A dict that counts, by reason, the decisions in which a `Habit` could not follow its rule, or a
            `TextAgent` played at random.
        events: A frame with a row for each `event` and its `meaning`, the clearest difference first. `per_game` is the
            first agent's count in a game, and `baseline` the second's. Their `difference` has an interval from `low` to
            `high`, and `is_clear` if that leaves out 0. All the intervals hold together with 95% confidence.
        examples: Up to ten of the changed decisions, drawn at random. Each has its `game`, with the record so far, the
            first agent's `move` and the `baseline_move`.

    Example:
        >>> from zoogym.benchmarks.analysis import compare
        >>> result = compare("okavango", "greedy", "expert", games=20)
        >>> example = result.examples[0]
        >>> {example.move, example.baseline_move} <= set(example.game.legal_moves())
        True
    """

    title: str
    players: int
    name: str
    baseline: str
    games: int
    win_share: float
    difference: float
    interval: tuple[float, float]
    decisions: int
    changed: float
    unmet: dict[str, int]
    events: pd.DataFrame
    examples: list[Example]

    @property
    def _names(self) -> tuple[str, str]:
        if self.name == self.baseline:
            return "the first agent", "the second"
        return f"“{printable(self.name)}”", f"“{printable(self.baseline)}”"

    @property
    def _played(self) -> str:
        return f"{self.games:,} games of {self.title} with {self.players} players"

    def sentences(self) -> list[str]:
        """Say in words what was found.

        Returns:
            A list of a few sentences. They call a difference clear only if its interval leaves out 0.
        """
        name, baseline = self._names
        unmet = [f"At {count:,} of its decisions {reason}." for reason, count in self.unmet.items()]
        if not self.changed:
            return [
                f"In {self._played}, {name} never moved otherwise than {baseline} would have, in "
                f"{self.decisions:,} decisions.",
                "A rule that never fired has not been tested, so these games do not show what it is worth.",
                *unmet,
            ]
        low, high = self.interval
        verdict = "clearly more" if low > 0 else "clearly less" if high < 0 else "no clear difference"
        return [
            f"In {self._played}, {name} won {self.win_share:.1%}, and {baseline} won {1 / self.players:.1%} "
            f"in the same seats and deals. That is {verdict}: {_points(self.difference)} points, "
            f"with a 95% interval from {_points(low)} to {_points(high)}.",
            f"It moved otherwise than {baseline} would have in {_per_cent(self.changed)} of its {self.decisions:,} "
            f"decisions, or {_amount(self.changed * self.decisions / self.games)} times a game.",
            *unmet,
            *self._event_sentences(),
        ]

    def _event_sentences(self) -> list[str]:
        clear = self.events[self.events.is_clear]
        sentences = []
        for word, rows in (("more", clear[clear.difference > 0]), ("fewer", clear[clear.difference < 0])):
            told = [
                f"{meaning} ({_amount(own)} against {_amount(baseline)})"
                for meaning, own, baseline in rows[["meaning", "per_game", "baseline"]].to_numpy()[:EVENTS_TOLD]
            ]
            if told:
                sentences.append(f"In a game it had {word} {joined(told)}.")
        return sentences or [f"None of the {len(self.events)} events that are counted clearly changed."]

    def plot(self) -> Figure:
        """Plot the difference in win share, and below it the events that changed most clearly.

        Returns:
            A matplotlib `Figure`.
        """
        name, baseline = map(plain_text, self._names)
        drawn = self.events[self.events.is_clear].head(EVENTS_DRAWN).sort_values("difference", ascending=False)
        heights = [1.0, 0.6 + 0.27 * len(drawn)] if len(drawn) else [1.0]
        figure = Chart((8, 1.4 + sum(heights)), layout="constrained")
        axes = figure.subplots(len(heights), squeeze=False, height_ratios=[height - 0.55 for height in heights])[:, 0]
        heading = textwrap.fill(f"What changes with {name} in place of {baseline}", 80, max_lines=2)
        figure.suptitle(f"{heading}\n{self._played}", x=0.01, ha="left")
        low, high = self.interval
        wins = pd.DataFrame({"figure": ["win share"], "difference": self.difference, "low": low, "high": high})
        plot_intervals(wins, "figure", "difference", reference=0, ax=axes[0])
        axes[0].set(ylabel="", xlabel="change in win share, in points, with its 95% interval")
        axes[0].xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6) + 0:g}")
        if len(drawn):
            self._plot_events(drawn, axes[1])
        return figure

    def _plot_events(self, drawn: pd.DataFrame, ax: Axes) -> None:
        plot_intervals(drawn.rename(columns={"difference": "change"}), "meaning", "change", reference=0, ax=ax)
        ax.set(ylabel="", xlabel=f"change in a game, with a 95% interval that allows for {len(self.events)} events")
        counts = ax.secondary_yaxis("right")
        labels = [f"{_amount(row.baseline)} → {_amount(row.per_game)}" for row in drawn.itertuples()]  # type: ignore[arg-type]
        counts.set_yticks(range(len(drawn)), labels, color=MUTED)
        counts.tick_params(length=0)
        counts.spines["right"].set_visible(False)

    def __str__(self) -> str:
        return "\n".join(self.sentences())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        parts = [f"<p>{html.escape(sentence)}</p>" for sentence in self.sentences()]
        if self.changed:
            parts.append(_image(png_of(self.plot()), "png", "the change in win share, and in the events of a game"))
        parts += [_folded(example, *self._names, index) for index, example in enumerate(self.examples[:EXAMPLES_SHOWN])]
        # The classes keep a notebook from reading a name's dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
