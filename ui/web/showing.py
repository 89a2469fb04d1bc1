"""A session as the data that `board.js` shows."""

import functools
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from zoogym.agents.advice.adviser import Advice
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import headline
from zoogym.envs.game import Game
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import MOST_VARIATIONS, Log, shared_start
from zoogym.envs.render.marks import Layer, Picture, stamp
from zoogym.envs.render.scripts import legible
from zoogym.envs.views import drawing_view, narration_view, rules_view
from zoogym.runtime.errors import printable
from zoogym.ui.controls import Choice
from zoogym.ui.game_ui import ui_of
from zoogym.ui.naming import Naming, given_names
from zoogym.ui.replay import Replay
from zoogym.ui.session.lines import PLAYED, first_move_words, game_after
from zoogym.ui.session.session import Session
from zoogym.ui.story import story_of
from zoogym.ui.teaching.explaining import hint_headings
from zoogym.ui.web.drawings import colour_of, drawings, marked_moves
from zoogym.ui.words import line_words

Json = dict[str, Any]
LATELY = 12  # entries, where only agents play


class Hints(NamedTuple):
    best: Sequence[Advice]  # none where nobody decides
    reasons: Sequence[str]
    marks: Layer
    assumes: str


class Layers:
    """Names layers by their content, and packs those that the page does not have."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._fresh: dict[str, Layer] = {}

    def keys(self, picture: Picture) -> list[str]:
        keys = [f"{hash(layer) % 2**64:x}" for layer in picture]
        self._fresh |= {key: layer for key, layer in zip(keys, picture, strict=True) if key not in self._known}
        return keys

    def packed(self) -> Json:
        return drawings([list(self._fresh.values())]) | {"keys": list(self._fresh)}


def _icon(icon: Layer, layers: Layers) -> str | None:
    return layers.keys([stamp(icon, (50, 50), 96)])[0] if icon else None  # type: ignore[arg-type]


def shown_choices(choices: Sequence[Choice], naming: Naming, layers: Layers) -> list[Json]:
    return [
        {
            "label": naming.text(choice.label),
            "move": choice.move,
            "spot": choice.spot,
            "peek": choice.peek,
            "icon": _icon(choice.icon, layers),
            "isPicture": choice.is_picture,
            "caption": choice.caption,
            "children": shown_choices(choice.children, naming, layers),
        }
        for choice in choices
    ]


def controls(session: Session, naming: Naming, layers: Layers) -> Json | None:
    game = session.game
    if game.over or session.waiting_agent is not None:
        return None
    found = session.controls.controls(game)
    seat = None if game.seat == CHANCE else game.seat
    return {
        "seat": seat,
        "prompt": naming.text(found.prompt),
        "standing": "" if seat is None else session.guide.standing(game.state, seat),
        "notes": [] if seat is None else session.controls.notes(game),
        "turns": found.turns,
        "choices": shown_choices(found.choices, naming, layers),
        "offers": [offer._replace(partner=naming.text(offer.partner)) for offer in found.offers],
    }


def peek(session: Session, replay: Replay, key: str, layers: Layers) -> Json:
    found = session.controls.peek(session.game, key)
    picture = None
    if found.move:
        after = session.game.clone(0, "manual")
        after.play(found.move)
        history = History(session.ruleset, tuple(after.history.tolist()), session.notes)
        next_position = session.positions[session.game.log_length] + 1  # before any forced move
        picture = layers.keys(Replay(story_of(history, replay.story)).drawing_at(next_position))
    return {"note": found.note, "marks": layers.keys([found.marks]), "picture": picture}


def _losses(best: Sequence[Advice]) -> list[float]:
    return [max(best[0].win_chance - advice.win_chance, 0) for advice in best]


def hint_marks(game: Game, best: Sequence[Advice]) -> Layer:
    texts = ["wins" if advice.is_sure else f"{min(advice.win_chance, 0.999):.1%}" for advice in best]
    return marked_moves(game, list(zip((advice.line for advice in best), texts, _losses(best), strict=True)))


def hints(game: Game, found: Hints, naming: Naming, layers: Layers) -> Json:
    icon_of = ui_of(game.ruleset.spec).load_controls().icon
    rows = [
        {
            "moves": advice.line if advice.is_offer else advice.line[:1],
            "line": naming.text(line_words(game, advice.line)),
            "notation": ", ".join(advice.line),
            "icon": _icon(icon_of(game.state, advice.move), layers),
            "figures": advice.figures(found.best[0]),
            "reason": naming.text(reason),
            "colour": colour_of(loss),
            "heading": heading,
        }
        for advice, reason, loss, heading in zip(
            found.best, found.reasons, _losses(found.best), hint_headings(found.best), strict=True
        )
    ]
    return {"marks": layers.keys([naming.layer(found.marks)]), "rows": rows}


def _line_label(session: Session, line: int) -> str:
    """A variation is told by where it leaves the earlier line that it follows longest."""
    if line == PLAYED:
        return "the game"
    log = session.lines.logs[line]
    start = max(shared_start(other, log) for other in session.lines.logs[:line])
    return f"variation {line}, {_parting(session.ruleset, log, start)}"


@functools.lru_cache(maxsize=4 * MOST_VARIATIONS)
def _parting(ruleset: Ruleset, log: Log, start: int) -> str:
    before = game_after(ruleset, log[:start])
    if start == len(log):
        return f"round {before.round}: it ends here"
    seat = before.state.turn if before.seat == CHANCE else before.seat
    return f"round {before.round}, player {seat}: {first_move_words(ruleset, log, start)}"


def _news_from(session: Session) -> int:
    """The position in the trace after which the person who is asked has seen nothing."""
    game = session.game
    seat = game.state.turn if game.seat in (None, CHANCE) else game.seat
    if session.agents[seat] is None:
        return session.last_move_of(int(seat))
    own = session.last_own_stop()
    return session.positions[max(game.log_length - LATELY, 0) if own is None else own]


def _title(game: Game) -> str:
    title = headline(game.ruleset, game.state)
    if not game.over:
        return title
    return f"{title}: {narration_view(game.ruleset.spec).outcome(game.ruleset, game.state)}"


def _guidance(session: Session, naming: Naming) -> Json:
    guide = session.guide
    rules = rules_view(session.ruleset.spec)
    state = session.game.state
    options = session.ruleset.options
    return {
        "aim": rules.aim(options),
        "rules": rules.rules(options),
        "clocks": guide.clocks(state),
        "holdings": naming.texts(guide.holdings(state, options)),
    }


def _seats(session: Session, naming: Naming) -> list[Json]:
    colours = drawing_view(session.ruleset.spec).seat_colours(session.ruleset.options)
    given = given_names(session.history)
    return [
        {
            "name": naming.names[seat],
            "givenName": given[seat],
            "agent": legible(session.history.names[seat]),
            "colour": colours[seat],
            "isHuman": agent is None,
            "refuses": seat in session.refusing,
        }
        for seat, agent in enumerate(session.agents)
    ]


def position(session: Session, replay: Replay, layers: Layers) -> Json:
    game = session.game
    stops = session.stops
    naming = replay.naming
    here = session.positions[game.log_length]
    return {
        "title": naming.text(_title(game)),
        "game": game.name,
        "picture": layers.keys(replay.drawing_at(here)),
        "controls": controls(session, naming, layers),
        "guide": _guidance(session, naming),
        "seats": _seats(session, naming),
        "hasOffers": bool(game.ruleset.options.get("offers_per_turn")),
        "step": replay.last_step_by(here),
        "since": replay.last_step_by(_news_from(session)) + 1,
        "stop": stops.index(game.log_length),
        "stops": len(stops) - 1,
        "lines": [naming.text(_line_label(session, line)) for line in range(len(session.lines.logs))],
        "line": session.lines.shown,
        "canRedo": bool(session.undone),
        "canRestore": bool(session.deleted),
        "isOver": game.over,
        "isTable": session.is_table,
        "wouldCorrect": session.would_correct,
        "waiting": len(session.waiting) if session.lines.shown == PLAYED else 0,
        "round": game.round,
        "standings": naming.texts(session.standings()),
        "topics": list(session.guide.TOPICS),
        "saved": printable(session.autosave.place),
    }
