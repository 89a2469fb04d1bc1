"""Reasons for a judge's verdicts. The judge says which line is better, and the game says how the two differ."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Advice, Adviser
from zoogym.envs.game import Game
from zoogym.ui.game_ui import ui_of
from zoogym.ui.teaching.reasons import PlayedLine, Reason, played_line

LEAST_EXPLAINED = 0.0005  # a difference in win chance


def hint_reasons(adviser: Adviser, game: Game, best: Sequence[Advice]) -> list[str]:
    """[hint]: a sentence on why the first beats the next, or why another is worse. Empty where none is found."""
    if len(best) < 2:
        return [""] * len(best)
    first = _to_its_end(adviser, game, best[0].line)
    pairs = [_sentences(advice, _to_its_end(adviser, game, advice.line), best[0], first) for advice in best[1:]]
    return [pairs[0].in_favour, *(pair.against for pair in pairs)]


def _sentences(worse: Advice, worse_line: PlayedLine, better: Advice, better_line: PlayedLine) -> Reason:
    if better.win_chance - worse.win_chance < LEAST_EXPLAINED:
        return Reason("", "")
    if worse.chance_if_taken > better.chance_if_taken:
        return Reason("It is less likely to be taken.", "It is likelier to be taken than the next best.")
    reason = _reason_between(worse_line, better_line)
    if reason is None:
        return Reason("", "")
    return Reason(_sentence(worse, reason.against), _sentence(better, reason.in_favour))


def _sentence(advice: Advice, reason: str) -> str:
    return f"If taken, it {reason}." if advice.is_offer else f"It {reason}."


def _reason_between(worse: PlayedLine, better: PlayedLine) -> Reason | None:
    """The weightiest kind of difference that favours `better`, if any does."""
    for kind in ui_of(worse.start.ruleset.spec).reasons.KINDS:
        if reason := kind(worse, better):
            return reason
    return None


def reason_against(adviser: Adviser, game: Game, played: str, better: str) -> str:
    """Each move is followed by the judge's best play in that turn. Empty if no difference favours `better`."""
    reason = _reason_between(_to_its_end(adviser, game, [played]), _to_its_end(adviser, game, [better]))
    return reason.against if reason else ""


def _to_its_end(adviser: Adviser, game: Game, line: Sequence[str]) -> PlayedLine:
    """An offer is taken as accepted."""
    played = played_line(game, [*line, *adviser.sequel(game, line)])
    acceptance = ui_of(game.ruleset.spec).reasons.ACCEPTANCE
    if played.end.seat != game.seat and acceptance in played.end.legal_moves():
        return _to_its_end(adviser, game, [*played.moves, acceptance])
    return played
