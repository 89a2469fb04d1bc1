"""`zoogym play`: its arguments, and setting up the game."""

from typing import Any

import click

from zoogym.agents.advice.adviser import CHAMPION
from zoogym.cli.common import game_argument, option_flag, refuse_if_given
from zoogym.envs.errors import InputError
from zoogym.ui.session.seating import Manner, check_new_file, fresh_game, resumed_game, whole_table
from zoogym.ui.terminal import TerminalGame


@click.command()
@game_argument
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@click.option("--seat", type=int, help="Yours; the agents take the others in order.  [default: 0, or as resumed]")
@click.option("--save", metavar="FILE", help="Keep the record here after every move.")
@click.option("--resume", metavar="FILE", help="Play on from this record. One of your own is kept up to date.")
@click.option("--start", metavar="FILE", help="Begin from this position.")
@click.option("--table", is_flag=True, help="Enter the dice, tiles and cards of a real game.")
@click.option("--hint", metavar="AGENT", default=CHAMPION, show_default=True, help="Who gives the hints.")
@click.option("--browser", is_flag=True, help="Play on a board in the browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="For --browser.  [default: any free one]")
@click.option("--no-open", is_flag=True, help="For --browser: only print the page's address.")
@click.option("--window", is_flag=True, help="Also show the board in a window.")
@click.option("--seed", type=int, help="[default: a new game each time]")
@option_flag
def play(
    game: str,
    agents: tuple[str, ...],
    seat: int | None,
    save: str | None,
    resume: str | None,
    start: str | None,
    table: bool,
    hint: str,
    browser: bool,
    port: int,
    no_open: bool,
    window: bool,
    seed: int | None,
    options: dict[str, Any],
) -> None:
    """Play in the terminal or the browser. With 'human' among the agents, they name every seat in order."""
    refuse_if_given(*(("with --browser", "window") if browser else ("without --browser", "port", "no_open")))
    if resume is None:
        played, path = fresh_game(game, agents, options, seed, start), save
    elif options or start is not None:
        flag = "--option" if options else "--start"
        raise InputError(f"a resumed game keeps its record's options and start, so {flag} cannot go with --resume")
    else:
        played, kept = resumed_game(resume, seed, save)
        path = None if kept is None else str(kept)
        if played.name != game:
            raise InputError(f"{resume} is a game of {played.name}, not {game}")
    seats, names = whole_table(played, agents, seat)
    check_new_file(save, resume)
    manner = Manner(hint, seed)
    session = manner.session(played, seats, names, path, table)
    if not browser:
        return TerminalGame(session, window).run()
    from zoogym.ui.web.board import WebBoard
    from zoogym.ui.web.server import serve

    serve(WebBoard(session, manner, agents), port, not no_open, click.echo)
