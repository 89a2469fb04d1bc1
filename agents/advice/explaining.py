"""Reasons for a judge's verdicts. The judge says which line is better, and the game says how the two differ."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Advice, Adviser
from zoogym.envs.game import Game
from zoogym.envs.reasons import PlayedLine, Reason, played_line, reason_between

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
    if (found := reason_between(worse_line, better_line)) is None:
        return Reason("", "")
    sentences = zip((worse, better), found[1], strict=True)
    return Reason(*(f"{'If taken, it' if advice.is_offer else 'It'} {text}." for advice, text in sentences))


def reason_against(adviser: Adviser, game: Game, played: str, better: str) -> str:
    """Each move is followed by the judge's best play in that turn. Empty if no difference favours `better`."""
    found = reason_between(*(_to_its_end(adviser, game, [move]) for move in (played, better)))
    return found[1].against if found else ""


def _to_its_end(adviser: Adviser, game: Game, line: Sequence[str]) -> PlayedLine:
    """An offer is taken as accepted."""
    played = played_line(game, [*line, *adviser.sequel(game, line)])
    acceptance = game.ruleset.spec.view("teaching.reasons").ACCEPTANCE
    if played.end.seat != game.seat and acceptance in played.end.legal_moves():
        return _to_its_end(adviser, game, [*played.moves, acceptance])
    return played
