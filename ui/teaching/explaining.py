"""Why a move is worse than another. The judge says which is better, and the game says how the two differ."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Advice, Adviser, after_line
from zoogym.agents.advice.costs import CostlyMove
from zoogym.envs.core.header import legal_actions
from zoogym.envs.game import Game
from zoogym.ui.game_ui import ui_of
from zoogym.ui.teaching.reasons import Reason, tried
from zoogym.ui.teaching.sequels import sequel_words, sequels

LEAST_EXPLAINED = 0.0005  # a difference in win chance
OFFERS = "Offers that you can make first"


def reason_between(game: Game, worse: str, better: str) -> Reason | None:
    return ui_of(game.ruleset.spec).reasons.reason(tried(game, worse), tried(game, better))


def explained(adviser: Adviser, game: Game, move: CostlyMove) -> CostlyMove:
    """With its reason, or else with what follows the better move. `game` is where the move was chosen."""
    if reason := reason_between(game, move.played, move.better):
        return move._replace(reason=reason.against)
    _, sequel = sequels(adviser, game, move.played, move.better)
    later = (f"({number}) {text}" for number, text in enumerate(sequel_words(game, sequel)[1:], 2))
    return move._replace(sequel=sequel, sequel_words="; ".join(later))


def hint_reasons(adviser: Adviser, game: Game, best: Sequence[Advice]) -> list[str]:
    """[hint]: why the first move beats the next, why another is worse, or what an offer brings. It may be empty."""
    moves = [advice for advice in best if not advice.is_offer]
    reasons = {
        advice.line: reason_between(game, advice.move, moves[0].move)
        for advice in moves[1:]
        if moves[0].win_chance - advice.win_chance >= LEAST_EXPLAINED
    }

    def phrase(advice: Advice) -> str | None:
        if advice.is_offer:
            reason = _reason_for_offer(game, advice.line)
            return reason and reason.in_favour
        if advice is moves[0] and len(moves) > 1:
            reason = reasons.get(moves[1].line)
            return reason and reason.in_favour
        reason = reasons.get(advice.line)
        return reason and reason.against

    return [f"It {words}." if words else "" for words in map(phrase, best)]


def _reason_for_offer(game: Game, steps: Sequence[str]) -> Reason | None:
    """Against calling it off at its last step."""
    last = after_line(game, steps[:-1])
    return reason_between(last, last.move_of(legal_actions(last.state)[0]), steps[-1])


def hint_headings(best: Sequence[Advice]) -> list[str]:
    """[hint]: what stands above it. That is empty but for the first offer after the moves."""
    follows_move = [False, *(not advice.is_offer for advice in best)]
    return [OFFERS if advice.is_offer and follows_move[index] else "" for index, advice in enumerate(best)]
