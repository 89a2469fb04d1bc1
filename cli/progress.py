"""`zoogym progress`."""

from typing import Any

import click

from zoogym.agents.advice.adviser import USUAL_JUDGE, adviser_for
from zoogym.agents.judging.estimates import Estimate
from zoogym.cli.common import GAME, json_flag, print_json
from zoogym.envs.game import game_at
from zoogym.runtime.errors import printable
from zoogym.ui.naming import Naming
from zoogym.ui.teaching.judging import explained
from zoogym.ui.teaching.progress import Archive, PersonProgress, places_of_games

COSTLIEST = 3
GAMES_FLAG = click.option(
    "--games", metavar="PATH", multiple=True, help="A record or a folder of them, to count too; repeatable."
)


def _trend_figures(trend: Estimate) -> dict[str, Any]:
    slope, *interval = trend
    return {"per_game": slope, "interval": interval}


def _figures(progress: PersonProgress) -> dict[str, Any]:
    mean, *interval = progress.mean_loss
    trend = progress.trend
    return {
        "person": progress.person,
        "decisions": progress.decisions,
        "loss_per_decision": mean,
        "interval": interval if len(progress.games) > 1 else None,
        "trend": trend and _trend_figures(trend),
        "games": [
            {"path": str(game.path), "decisions": len(game.moves), "loss_per_decision": loss}
            for game, loss in zip(progress.games, progress.losses, strict=True)
        ],
    }


@click.command()
@click.argument("game", type=GAME)
@GAMES_FLAG
@click.option("--judge", metavar="AGENT", default=USUAL_JUDGE, show_default=True, help="Who weighs the moves.")
@json_flag
def progress(game: str, games: tuple[str, ...], judge: str, as_json: bool) -> None:
    """Say how well each person plays, over the games in your data folder."""
    places = places_of_games(games)
    adviser = adviser_for(judge, game)
    archive = Archive(adviser)
    people = archive.progress(places)
    for problem in archive.problems:
        click.echo(problem, err=True)
    if as_json:
        return print_json({"game": game, "judge": adviser.name, "people": list(map(_figures, people))})
    if not people:
        click.echo(printable(f"no person has a move of {game} in {' or '.join(map(str, places))}"))
    for person in people:
        click.echo(f"{printable(person.person)}: " + "\n  ".join(person.summary()))
        for path, history, move in person.drills[:COSTLIEST]:
            with_reason = explained(adviser, game_at(history, move.position, seed=0), move)
            told = Naming.by_number(history).text(str(with_reason))
            click.echo(f"  {printable(path.name)}, {told}")
