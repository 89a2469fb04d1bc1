"""`zoogym progress`."""

from typing import Any

import click

from zoogym.agents.advice.adviser import USUAL_JUDGE
from zoogym.cli.common import GAME, json_flag, print_json
from zoogym.envs.game import game_at
from zoogym.runtime.errors import printable
from zoogym.ui.naming import Naming
from zoogym.ui.teaching.archive import Archive, places_of_games
from zoogym.ui.teaching.explaining import explained
from zoogym.ui.teaching.progress import JudgedGame, PersonProgress, Trend

COSTLIEST = 3
GAMES_FLAG = click.option(
    "--games", metavar="PATH", multiple=True, help="A record or a folder of them, to count too; repeatable."
)


def _trend_figures(trend: Trend) -> dict[str, Any]:
    slope, *interval = trend.per_game
    return {"per_game": slope, "interval": interval, "direction": trend.direction}


def _game_figures(game: JudgedGame) -> dict[str, Any]:
    return {
        "path": str(game.path),
        "decisions": len(game.moves),
        "loss_per_decision": game.loss / len(game.moves),
        "open_decisions": game.open_decisions,
        "mistakes": game.mistakes,
    }


def _figures(progress: PersonProgress) -> dict[str, Any]:
    mean, *interval = progress.mean_loss
    trend = progress.trend
    return {
        "person": progress.person,
        "decisions": progress.decisions,
        "loss_per_decision": mean,
        "interval": interval if len(progress.games) > 1 else None,
        "open_decisions": progress.open_decisions,
        "mistakes": progress.mistakes,
        "trend": trend and _trend_figures(trend),
        "games": list(map(_game_figures, progress.games)),
    }


@click.command()
@click.argument("game", type=GAME)
@GAMES_FLAG
@click.option("--judge", metavar="AGENT", default=USUAL_JUDGE, show_default=True, help="Who weighs the moves.")
@json_flag
def progress(game: str, games: tuple[str, ...], judge: str, as_json: bool) -> None:
    """Say how well each person plays, over the games in your data folder."""
    places = places_of_games(games)
    archive = Archive(judge, game)
    adviser = archive.adviser(game)
    people = archive.progress(places)
    for problem in archive.problems:
        click.echo(problem, err=True)
    if as_json:
        return print_json({"game": game, "judge": adviser.name, "people": list(map(_figures, people))})
    if not people:
        click.echo(printable(f"no person has a move of {game} in {' or '.join(map(str, places))}"))
    for person in people:
        click.echo("\n  ".join([person.heading, *person.summary()]))
        for drill in person.drills[:COSTLIEST]:
            position = game_at(drill.history, drill.move.position, seed=0)
            told = str(explained(adviser, position, drill.move))
            click.echo(f"  {printable(drill.path.name)}, {Naming.by_number(drill.history).text(told)}")
