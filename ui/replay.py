"""One game, step by step."""

import functools
import html
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import groupby
from typing import Any

from zoogym.agents.advice.adviser import USUAL_JUDGE, adviser_for
from zoogym.agents.advice.costs import CostlyMove
from zoogym.envs.core.text import headline
from zoogym.envs.game import Game, game_at, history_of
from zoogym.envs.records.format import Record
from zoogym.envs.render.marks import Layer, Picture
from zoogym.envs.render.scripts import legible
from zoogym.envs.views import drawing_view, rules_view
from zoogym.runtime.errors import InputError, real_number, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.writing import write_atomically
from zoogym.ui.game_ui import ui_of
from zoogym.ui.naming import Naming
from zoogym.ui.story import Story, story_of
from zoogym.ui.teaching.judging import Judgement, judge_game

MAX_FRAMES = 400  # of a GIF, unless more are asked for


class Replay:
    """One game, step by step, to watch as a web page or a GIF, or to search for mistakes.

    Step 0 is the opening, and each later step is something that happened. A notebook shows a replay as a viewer.

    Args:
        game: A `Game`, or the path of a record.
        judge: An agent that estimates who will win, or True for "champion-2". The replay then also has a chart of those
            probabilities, the costliest moves and each seat's luck. A judge that plays rollouts can take minutes. It
            picks the best move on one sample and measures the cost on another, so that noise adds no cost.
        seed: The seed of the judge's rollouts.
        on_progress: A function that is called while the judge works, with how much is done and the total.

    Attributes:
        steps: A list of the steps. Each has its `round`, and the `sentences` that tell it.
        judgement: None without a judge, and otherwise a dataclass. `judge` is the judge's name, and `assumes` says what
            its figures mean. `chances` is a dict with each seat's probability of winning, by the `position` of a step.
            `moves` lists every decision that was weighed, with the move `played` and the `better` one, and `costliest`
            lists up to five of the worst, each with a `reason` or else the better move's `sequel`. `seats` has each
            seat's `loss_per_decision` and `luck`.

    Example:
        >>> from zoogym.benchmarks import match
        >>> from zoogym.ui import Replay
        >>> replay = Replay(match("okavango", ["expert", "greedy"], games=2).replay(0))
        >>> replay.to_html("game.html")
        >>> replay.account[:3]
        ['player 0 is expert', 'player 1 is greedy', 'round 1']
    """

    def __init__(
        self,
        game: Game | Record | PathLike | Story,
        judge: Any = None,
        seed: int = 0,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self.story = game if isinstance(game, Story) else story_of(history_of(game))
        self.history, self._events, self.steps, _ = self.story
        self.naming = Naming.of(self.history)
        self.judgement: Judgement | None = None
        if judge is not None and judge is not False:
            adviser = adviser_for(USUAL_JUDGE if judge is True else judge, self.history.ruleset.spec.name, seed)
            self.judgement = judge_game(self.history, adviser, [step.position for step in self.steps], on_progress)

    @property
    def title(self) -> str:
        ruleset = self.history.ruleset
        last = self.history.trace.state(-1)
        wins = [event for event in self._events if event.event == "win"]
        if not wins or wins[0].round == last.round_number:
            return headline(ruleset, last)
        winners = " and ".join(f"player {event.seat}" for event in wins)
        won = f"won by {winners} in round {wins[0].round}"
        return f"{ruleset.spec.title}: {won}, and played on to round {last.round_number}"

    @functools.cached_property
    def account(self) -> list[str]:
        """A list of lines of text that tell all that happened, round by round."""
        naming = Naming.by_number(self.history)
        seats = zip(naming.names, self.history.names, strict=True)
        lines = [f"{player} is {legible(agent)}" for player, agent in seats if agent]
        for number, events in groupby(self._events, key=lambda event: event.round):
            lines += [f"round {number}", *(f"  {naming.text(event.text)}" for event in events)]
        return lines

    def step_at(self, position: int) -> int:
        """The first step that shows this position of the trace or a later one."""
        return min(bisect_left(self.steps, position, key=lambda step: step.position), len(self.steps) - 1)

    def game_at(self, step: int, seed: int | None = None) -> Game:
        """Give the game as it stood after a step, to analyse or to play on.

        Args:
            step: An index into `steps`.
            seed: The seed of the chance events from there on. With None they differ each time.

        Returns:
            A new `Game`. If no seat decides at that step, it has gone on to its next decision.
        """
        return game_at(self.history, self.steps[whole_number("step", step, 0, len(self.steps) - 1)].position, seed)

    def drawing(self, step: int, naming: Naming | None = None) -> Picture:
        return (naming or self.naming).picture(self._drawn(self.steps[step].position, self.steps[step].told, True))

    def drawing_at(self, position: int) -> Picture:
        told = bisect_left(self._events, position, key=lambda event: event.step)
        return self.naming.picture(self._drawn(position, told, False))

    def _drawn(self, position: int, told: int, is_retold: bool) -> Picture:
        from zoogym.envs.render.scene import RECENT, draw_position

        recent = self._events[max(told - RECENT, 0) : told]
        state = self.history.trace.state(position)
        return draw_position(self.history.ruleset, state, recent, self.history.names, is_retold)

    def listed_steps(self, first: int = 0) -> list[tuple[int, list[str], list[str]]]:
        """For the web view: each one's round, sentences and topics."""
        topics = ui_of(self.history.ruleset.spec).guide.TOPICS
        listed = []
        for step in self.steps[first:]:
            kinds = {event.event for event in self._events[max(step.told - len(step.sentences), 0) : step.told]}
            touched = [topic for topic in topics if kinds.intersection(topics[topic])]
            listed.append((step.round, self.naming.texts(step.sentences), touched))
        return listed

    def page(self) -> str:
        from zoogym.ui.page import replay_page

        ruleset = self.history.ruleset
        costliest = self.judgement.costliest if self.judgement else []
        guide = ui_of(ruleset.spec).guide
        facts = {
            "steps": self.listed_steps(),
            "topics": list(guide.TOPICS),
            "names": [legible(name) for name in self.history.names],
            "players": self.naming.names,
            "aim": rules_view(ruleset.spec).aim(ruleset.options),
            "holdings": self.naming.texts(guide.holdings(self.history.trace.state(-1), ruleset.options)),
            "colours": drawing_view(ruleset.spec).seat_colours(ruleset.options),
            "judgement": self.judgement and self.charted(self.judgement),
        }
        pictures = [
            *map(self.drawing, range(len(self.steps))),
            *([*self.drawing_at(move.position), self.choice_marks(move)] for move in costliest),
        ]
        return replay_page(self.naming.text(self.title), pictures, facts)

    def choice_marks(self, move: CostlyMove) -> Layer:
        from zoogym.ui.web.drawings import costly_marks

        return self.naming.layer(costly_marks(game_at(self.history, move.position, 0), move))

    def charted(self, judged: Judgement) -> dict[str, Any]:
        """For the web view."""
        return {
            "assumes": judged.assumes,
            "chances": [[round(chance, 3) for chance in judged.chances[step.position]] for step in self.steps],
            "seats": self.naming.texts(list(map(str, judged.seats))),
            "costliest": [
                self.charted_move(move, judged.chances[move.position][move.seat]) for move in judged.costliest
            ],
        }

    def charted_move(self, move: CostlyMove, chance: float) -> dict[str, Any]:
        """Its `step` tells it, and its `before` is where it was chosen."""
        steps = {"step": self.step_at(move.position + 1), "before": self.last_step_by(move.position)}
        return steps | {"chance": chance, "text": self.naming.text(str(move))}

    def last_step_by(self, position: int) -> int:
        return max(bisect_right(self.steps, position, key=lambda step: step.position) - 1, 0)

    def to_html(self, path: PathLike) -> None:
        """Write the viewer as one web page, which needs no other file and no network.

        Args:
            path: The file to write.
        """
        write_atomically(path, self.page())

    def gif_steps(self, rounds: tuple[int, int] | None = None, frames: int = MAX_FRAMES) -> list[int]:
        """Every step if there are at most `frames`; else the ends of turns, and evenly fewer if need be."""
        frames = whole_number("frames", frames, 2, 5000)
        last_round = self.steps[-1].round
        if rounds is not None and not (isinstance(rounds, tuple | list) and len(rounds) == 2):
            raise InputError(f"rounds must be the first and the last round, not {show(rounds)}")
        first = whole_number("the first round", rounds[0], 1, last_round) if rounds else 1
        last = whole_number("the last round", rounds[1], first, 10_000) if rounds else last_round
        chosen = [index for index, step in enumerate(self.steps) if first <= step.round <= last]
        if not chosen:
            raise InputError(f"nobody had a turn in rounds {first} to {last}")
        if len(chosen) > frames:
            turns = self.history.trace.states.turn[[step.position for step in self.steps]]
            chosen = [chosen[0], *(index for index in chosen[1:-1] if turns[index] != turns[index - 1]), chosen[-1]]
        kept = min(frames, len(chosen))
        return [chosen[round(index * (len(chosen) - 1) / max(kept - 1, 1))] for index in range(kept)]

    def to_gif(
        self,
        path: PathLike,
        rounds: tuple[int, int] | None = None,
        frames: int = MAX_FRAMES,
        width: int = 900,
        seconds: float = 0.5,
    ) -> None:
        """Write the game as an animated GIF.

        Args:
            path: The file to write.
            rounds: The first and the last round to show. The default is the whole game.
            frames: The most frames. If there are more steps, it shows only the ends of turns, thinned evenly to fit.
            width: The width in pixels.
            seconds: How long each frame is shown.
        """
        from zoogym.ui.gif import animate

        width = whole_number("width", width, 64, 2880)
        seconds = real_number("seconds", seconds, 0.02, 60)
        naming = Naming.for_pixels(self.history)
        pictures = [self.drawing(step, naming) for step in self.gif_steps(rounds, frames)]
        write_atomically(path, animate(pictures, width, seconds))

    def _repr_html_(self) -> str:
        frame = f'<iframe title="replay" sandbox="allow-scripts" srcdoc="{html.escape(self.page())}"'
        return f'{frame} style="width: 100%; height: {780 if self.judgement else 640}px; border: 0"></iframe>'

    def __repr__(self) -> str:
        return f"<replay of {self.title}; {len(self.steps) - 1:,} steps>"
