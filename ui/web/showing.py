"""A session as the data that `board.js` shows."""

import functools
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from zoogym.agents.advice.adviser import Advice
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import headline
from zoogym.envs.errors import printable
from zoogym.envs.game import Game
from zoogym.envs.pictures.controls import Choice
from zoogym.envs.pictures.marks import Layer, Picture, stamp
from zoogym.envs.records.variations import MOST_VARIATIONS, Log, names_from, shared_start
from zoogym.ui.replay import Replay
from zoogym.ui.session.lines import PLAYED, game_after
from zoogym.ui.session.session import Session
from zoogym.ui.web.drawings import colour_of, drawings, marked_moves

Data = dict[str, Any]
MOST_NEWS = 40  # steps


class Hints(NamedTuple):
    marks: Layer
    rows: list[Data]  # none where nobody decides
    assumes: str


class Layers:
    """Names layers by their content, and packs those that the page does not have."""

    def __init__(self, known: Collection[str]) -> None:
        self._known, self._fresh = known, dict[str, Layer]()

    def keys(self, picture: Picture) -> list[str]:
        keys = [f"{hash(layer) % 2**64:x}" for layer in picture]
        self._fresh |= {key: layer for key, layer in zip(keys, picture, strict=True) if key not in self._known}
        return keys

    def packed(self) -> Data:
        return drawings([list(self._fresh.values())]) | {"keys": list(self._fresh)}


def _choice(choice: Choice, layers: Layers) -> Data:
    icon = layers.keys([stamp(choice.icon, (50, 50), 96)])[0] if choice.icon else None  # type: ignore[arg-type]
    return choice._asdict() | {"icon": icon, "children": [_choice(child, layers) for child in choice.children]}


def controls(session: Session, layers: Layers) -> Data | None:
    game = session.game
    if game.over or session.waiting_agent is not None:
        return None
    found = session.view.controls(game)
    return {
        "seat": None if game.seat == CHANCE else game.seat,
        "prompt": found.prompt,
        "notes": [] if game.seat == CHANCE else session.view.notes(game),
        "turns": found.turns,
        "choices": [_choice(choice, layers) for choice in found.choices],
        "offers": found.offers,
    }


def peek(session: Session, key: str, layers: Layers) -> Data:
    found, picture = session.view.peek(session.game, key), None
    if found.move:
        after = session.game.clone(0, "manual")
        after.play(found.move)
        after.notes, told = session.notes, len(Replay(session.game).history.trace.rows)
        picture = layers.keys(Replay(after).drawing_at(told))  # before any forced move
    return {"note": found.note, "marks": layers.keys([found.marks]), "picture": picture}


def hints(game: Game, best: Sequence[Advice], assumes: str) -> Hints:
    losses = [best[0].win_chance - advice.win_chance for advice in best]
    texts = ["wins" if advice.is_sure else f"{min(advice.win_chance, 0.999):.1%}" for advice in best]
    marks = marked_moves(game, [(advice.line, *shown) for advice, *shown in zip(best, texts, losses, strict=True)])  # type: ignore[misc]
    rows = [
        {"moves": advice.line if advice.is_offer else advice.line[:1], "line": ", ".join(advice.line)}
        | {"figures": advice.figures(best[0]), "colour": colour_of(loss)}
        for advice, loss in zip(best, losses, strict=True)
    ]
    return Hints(marks, rows, assumes)


def _line_label(session: Session, line: int) -> str:
    if line == PLAYED:
        return "the game"
    log = session.lines.logs[line]
    return f"variation {line}, {_parting(session.ruleset, log, shared_start(session.lines.logs[PLAYED], log))}"


@functools.lru_cache(maxsize=4 * MOST_VARIATIONS)
def _parting(ruleset: Ruleset, log: Log, start: int) -> str:
    first_move = "".join(names_from(ruleset, log[: start + 1], start))
    return f"round {game_after(ruleset, log[:start]).round}: {first_move or 'it ends here'}"


def position(session: Session, replay: Replay, layers: Layers) -> Data:
    game, positions, stops = session.game, session.positions, session.stops
    here, own = positions[game.log_length], session.last_own_stop()
    step = replay.last_step_by(here)
    since = max(replay.last_step_by(0 if own is None else positions[own]) + 1, step + 1 - MOST_NEWS)
    colours = game.ruleset.spec.view("drawing").seat_colours(game.ruleset.options)
    return {
        "title": headline(game.ruleset, game.state),
        "game": game.name,
        "picture": layers.keys(replay.drawing_at(here)),
        "controls": controls(session, layers),
        "seats": [
            {"name": printable(name), "colour": colour, "isHuman": agent is None, "refuses": seat in session.refusing}
            for seat, (name, colour, agent) in enumerate(
                zip(session.history.names, colours, session.agents, strict=True)
            )
        ],
        "hasOffers": bool(game.ruleset.options.get("offers_per_turn")),
        "step": step,
        "since": since,
        "stop": stops.index(game.log_length),
        "stops": len(stops) - 1,
        "lines": [_line_label(session, line) for line in range(len(session.lines.logs))],
        "line": session.lines.shown,
        "canRedo": bool(session.undone),
        "canRestore": bool(session.deleted),
        "isOver": game.over,
        "standings": session.standings(),
        "topics": list(session.view.TOPICS),
        "saved": printable(session.autosave.place),
    }
