"""`zoogym play`: its arguments, and setting up the game."""

from contextlib import closing
from typing import Any

import click

from zoogym.agents.advice.adviser import USUAL_JUDGE
from zoogym.cli.common import GAME, option_flag, refuse_if_given
from zoogym.cli.progress import GAMES_FLAG
from zoogym.envs.game import load_game
from zoogym.runtime.errors import InputError, show
from zoogym.ui.session.opening import (
    SessionSettings,
    check_same_start,
    file_for,
    first_game_options,
    fresh_game,
    would_overwrite,
)
from zoogym.ui.session.seating import seating_of
from zoogym.ui.teaching.lessons import Lessons
from zoogym.ui.teaching.tutor import tutor_for
from zoogym.ui.terminal import TerminalGame

FIRST_GAME, FIRST_OPPONENT = "okavango", "level(3)"  # behind the choice of a game


@click.command()
@click.argument("game", type=GAME, required=False, metavar="[GAME]")
@click.argument("agents", nargs=-1, metavar="[AGENT]...")
@click.option("--seat", type=int, help="Yours; the agents take the others in order.  [default: 0, or as resumed]")
@click.option("--save", metavar="FILE", help="Keep the record here.  [default: in your data folder]")
@click.option("--resume", metavar="FILE", help="Play on from this record, which knows the game and the seats.")
@click.option("--start", metavar="FILE", help="Begin from this position.")
@click.option("--table/--no-table", default=None, help="Enter the dice, tiles and cards of a real game, or not.")
@click.option("--hint", metavar="AGENT", default=USUAL_JUDGE, show_default=True, help="Who gives the hints.")
@click.option("--tutor", type=float, metavar="POINTS", help="Stop a move that costs more win chance than this.")
@click.option("--name", "names", metavar="NAME", multiple=True, help="What to call the next seat, from 0; repeatable.")
@GAMES_FLAG
@click.option("--browser", is_flag=True, help="Play on a board in the browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="For --browser.  [default: any free one]")
@click.option("--no-open", is_flag=True, help="For --browser: only print the page's address.")
@click.option("--window", is_flag=True, help="Also show the board in a window.")
@click.option("--seed", type=int, help="Seeds the dice, tiles and cards.  [default: a new game each time]")
@option_flag
def play(
    game: str | None,
    agents: tuple[str, ...],
    seat: int | None,
    save: str | None,
    resume: str | None,
    start: str | None,
    table: bool | None,
    hint: str,
    tutor: float | None,
    names: tuple[str, ...],
    games: tuple[str, ...],
    browser: bool,
    port: int,
    no_open: bool,
    window: bool,
    seed: int | None,
    options: dict[str, Any],
) -> None:
    """Play in the terminal or the browser. With 'human' among the agents, they name every seat in order.

    With --browser and no agents, the board opens on a choice of game and level, and lists your unfinished games.
    """
    if browser:
        refuse_if_given("with --browser", "window")
    else:
        refuse_if_given("without --browser", "port", "no_open", "games")
    asks_for_game = browser and resume is None and not agents
    if asks_for_game:
        refuse_if_given("without agents, as the page chooses the game", "seat", "save", "start", "seed")
        game = game or FIRST_GAME
        agents = (FIRST_OPPONENT,)
        options = first_game_options(game) | options
    if resume is not None:
        opened = load_game(resume, seed, "manual")
        if game not in (None, opened.name):
            raise InputError(f"{resume} is a game of {opened.name}, not {game}")
        check_same_start(opened, options, start)
    elif game is not None and agents:
        opened = fresh_game(game, agents, options, seed, start)
    else:
        raise InputError("name a game and the agents, as in zoogym play zoo champion; or a record, with --resume FILE")
    seating = seating_of(opened, agents, seat)
    if save is not None and would_overwrite(save, resume):
        raise InputError(f"{show(save)} exists; play on from it with --resume, or save under another name")
    settings = SessionSettings(hint, seed)
    lessons = Lessons(tutor_for(tutor), games)
    session = settings.session(opened, seating, file_for(opened, resume, save), table, names=names)
    with closing(session.autosave):
        if not browser:
            return TerminalGame(session, window, lessons.tutor).run()
        from zoogym.ui.web.board import WebBoard
        from zoogym.ui.web.server import serve

        serve(WebBoard(session, settings, seating.agents, lessons, asks_for_game), port, not no_open, click.echo)
