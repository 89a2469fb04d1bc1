"""What follows a move if all play as the judge does: the rest of the turn, and the rival's best reply."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Adviser, after_line
from zoogym.envs.core.header import CHANCE
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.ui.game_ui import ui_of
from zoogym.ui.teaching.reasons import TriedMove, percent, tried
from zoogym.ui.words import move_words

Sequel = tuple[str, ...]  # a move, and the moves and supposed chance events after it


def sequels(adviser: Adviser, game: Game, worse: str, better: str) -> tuple[Sequel, Sequel]:
    """Of two moves. They suppose the same chance events, as far as those can happen in both."""
    view = ui_of(game.ruleset.spec).reasons

    def played_on(line: Sequel) -> Sequel:
        return *line, *adviser.best_play(after_line(game, line), view.LONGEST_SEQUEL - len(line))

    first = played_on((worse,))
    second = played_on((better,))
    if not view.SUPPOSES_CHANCE:
        return first, second
    supposed = _most_telling(adviser, game, [first, second])
    return played_on(_supposing(game, first, supposed)), played_on(_supposing(game, second, supposed))


def _most_telling(adviser: Adviser, game: Game, lines: Sequence[Sequel]) -> list[str]:
    """The outcomes that add most to the second line's lead, each weighed by its odds."""
    worse, better = (after_line(game, line) for line in lines)
    supposed = []
    while outcomes := [outcome for outcome in worse.chances() if outcome in better.chances()]:
        odds = [worse.chances()[outcome] for outcome in outcomes]
        drawn = [after_line(end, [outcome]) for end in (worse, better) for outcome in outcomes]
        chances = adviser.judged_chances(Positions.of(drawn))[:, game.seat].reshape(2, -1)  # [line, outcome]
        supposed.append(outcomes[(odds * (chances[1] - chances[0])).argmax()])
        worse.play(supposed[-1])
        better.play(supposed[-1])
    return supposed


def _supposing(game: Game, line: Sequel, outcomes: Sequence[str]) -> Sequel:
    """Any further chance event takes its likeliest outcome."""
    line = *line, *outcomes
    while odds := after_line(game, line).chances():
        line = *line, max(odds, key=odds.__getitem__)
    return line


def _steps(game: Game, sequel: Sequel) -> list[TriedMove]:
    steps: list[TriedMove] = []
    for move in sequel:
        steps.append(tried(steps[-1].end if steps else after_line(game, []), move))
    untold = ui_of(game.ruleset.spec).reasons.UNTOLD
    return [*steps[:1], *(step for step in steps[1:] if step.move not in untold)]


def moves_of(game: Game, sequel: Sequel) -> list[TriedMove]:
    """Without the chance events. `sequel_words` has a text for each."""
    return [step for step in _steps(game, sequel) if step.start.seat != CHANCE]


def sequel_words(game: Game, sequel: Sequel) -> list[str]:
    """[move]: whose it is, what it does, and what was supposed just before it."""
    texts = []
    supposed = []
    for start, move, _ in _steps(game, sequel):
        if start.seat == CHANCE:
            supposed.append(f"{move_words(start, move)} (a chance of {percent(start.chances()[move])})")
            continue
        condition = f", if it draws {' and '.join(supposed)}" if supposed else ""
        texts.append(f"player {start.seat}{condition}: {move_words(start, move)}")
        supposed = []
    return texts


def ending(game: Game, sequel: Sequel) -> str:
    """Why it goes no further, if that is not plain."""
    end = after_line(game, sequel)
    if end.over:
        return "That ends the game."
    return "Then chance decides." if end.chances() and not ui_of(game.ruleset.spec).reasons.SUPPOSES_CHANCE else ""
