"""`zoogym play`: its arguments, and setting up the game."""

from typing import Any

import click

from zoogym.agents.loading import load_agent
from zoogym.cli.common import game_argument, option_flag
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import spec_of
from zoogym.envs.errors import InputError, show, whole_number
from zoogym.envs.game import Game, load_game, start_game
from zoogym.envs.storage.paths import as_path
from zoogym.envs.storage.writing import check_writable
from zoogym.ui.terminal import YOU, TerminalGame


def _new_game(game: str, agents: int, options: dict[str, Any], seed: int | None) -> Game:
    most = spec_of(game).max_players
    if agents >= most:
        raise InputError(f"{game} seats at most {most}, so you can play against at most {most - 1} agents")
    return start_game(Ruleset(game, {"players": agents + 1, **options}), key_of(seed))


def _resumed_game(game: str, path: str, options: dict[str, Any], seed: int | None) -> Game:
    if options:
        raise InputError("a resumed game keeps its record's options, so --option cannot go with --resume")
    resumed = load_game(path, seed)
    if resumed.name != game:
        raise InputError(f"{path} is a game of {resumed.name}, not {game}")
    return resumed


def _your_seat(game: Game, given: int | None) -> int:
    names = game.notes.get("agents") or []
    if given is None:
        return names.index(YOU) if YOU in names else 0
    return whole_number("--seat", given, 0, game.players - 1)


@click.command()
@game_argument
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@click.option("--seat", type=int, help="Yours; the agents take the others in order.  [default: 0, or as resumed]")
@click.option("--save", metavar="FILE", help="Keep the record here after every move.")
@click.option("--resume", metavar="FILE", help="Play on from this record. One of your own is kept up to date.")
@click.option(
    "--hint", metavar="AGENT", default="search(rollouts=2000)", show_default=True, help="Who gives the hints."
)
@click.option("--window", is_flag=True, help="Also show the board in a window.")
@click.option("--seed", type=int, help="[default: a new game each time]")
@option_flag
def play(
    game: str,
    agents: tuple[str, ...],
    seat: int | None,
    save: str | None,
    resume: str | None,
    hint: str,
    window: bool,
    seed: int | None,
    options: dict[str, Any],
) -> None:
    """Play against agents, in the terminal."""
    played = (
        _new_game(game, len(agents), options, seed) if resume is None else _resumed_game(game, resume, options, seed)
    )
    if played.players != len(agents) + 1:
        raise InputError(f"a game of {played.players} needs {played.players - 1} agents beside you, not {len(agents)}")
    if save is not None and as_path(save).exists() and (resume is None or not as_path(save).samefile(as_path(resume))):
        raise InputError(f"{show(save)} exists; play on from it with --resume, or save under another name")
    # Someone else's record is not overwritten.
    path = save if save is not None else resume if YOU in (played.notes.get("agents") or []) else None
    if path is not None:
        check_writable(path)
    seat = _your_seat(played, seat)
    others = [other for other in range(played.players) if other != seat]
    seeds = [None if seed is None else key_of(seed, other) % 2**32 for other in others]
    rivals = {other: load_agent(name, game, own) for other, name, own in zip(others, agents, seeds, strict=True)}
    played.notes["agents"] = [*agents[:seat], YOU, *agents[seat:]]
    TerminalGame(played, seat, rivals, hint, seed, path, window).run()
