"""Board files, and the row that kernels read a board from."""

import copy
import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from zoogym.envs.zoo import components
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, known_keys, show
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.reading import read_toml
from zoogym.runtime.rows import Row, field, fields_of, new_row

__all__ = ["default_board"]

DEFAULT_BOARD = Path(__file__).with_name("default_board.toml")
MAX_CIRCUIT, MAX_SQUARES, MAX_NAME = 500, 5000, 100
LOOKAHEAD = 18  # the highest roll
MARGIN = 64  # kernels read so many squares at once, also past a trip's end
LONGEST_ROUTE = 2 * (MAX_CIRCUIT + 1) + 1
PLACES = (components.HOME + 1) * (LONGEST_ROUTE + MARGIN)
GROUP = 5  # sets of species are looked up five species at a time
LISTS = (*components.CIRCUITS, "world")


class Route(Row):
    length: int = field("i4")
    first: int = field("u4")  # its start, as a place in the board's tables
    stock: Array = field("i2", components.SPECIES)  # [species]: how many of its squares are walked


class Board(Row):
    """With the prices and grants, in thousands."""

    prices: Array = field("i1", components.SPECIES + 1)  # [species], and 0 for NOTHING
    grants: Array = field("i1", components.ROUTE_COUNT)  # [route]
    all_prices: int = field("i2")
    is_default: int = field("u1")  # its squares
    affordable: Array = field("i4", components.MAX_PRICE + 1)  # [cash]: the species that cost no more
    routes: list[Route] = field(Route, components.HOME + 1)
    # [32 * group + species wanted of that group]: their part of `Observation.circuits`.
    circuit_offers: Array = field("f4", components.SPECIES // GROUP << GROUP, 3 * len(LISTS))
    # [a route's `first` + the squares walked]. The routes lie end to end, so that they take few pages of memory.
    squares: Array = field("u1", PLACES)  # a species, CITY, PRAHA, TRIP_END or BEYOND
    square_prices: Array = field("u1", PLACES)
    ahead: Array = field("i4", PLACES)  # the species on the route's later squares
    cities: Array = field("i4", PLACES)  # which of the next squares are cities


def _square_list(name: str, squares: Any, defined: Mapping[str, str]) -> list[str]:
    if not isinstance(squares, list | tuple) or not 1 <= len(squares) <= MAX_CIRCUIT:
        raise InputError(f"{name} must be a list of 1 to {MAX_CIRCUIT} squares", name)
    for square in squares:
        if not isinstance(square, str) or square.strip() not in defined:
            raise InputError(f"{name} lists the square {show(square)}, which is not defined in squares", square)
    return [square.strip() for square in squares]


def _square_content(name: Any, content: Any) -> str:
    words = content.split() if isinstance(content, str) and len(content) <= MAX_NAME else []
    if len(words) == 1 and words[0].lower() in components.SPECIES_NAMES:
        return words[0].lower()
    if len(words) > 1 and words[0].lower() == "city":
        return " ".join(["city", *words[1:]])
    raise InputError(f"square {show(name)} must be a species or 'city <name>', not {show(content)}", name)


def check_board(board: Mapping[str, Any]) -> dict[str, Any]:
    """A board's content in its plain spelling."""
    known_keys("part of a board", board, ("world", "circuits", "squares"))
    circuits, squares = board.get("circuits"), board.get("squares")
    if not isinstance(circuits, Mapping) or set(circuits) != set(components.CIRCUITS):
        found = show(list(circuits), 200) if isinstance(circuits, Mapping) else "no such table"
        raise InputError(
            f"a board's circuits must be exactly {', '.join(components.CIRCUITS)}; found {found}", "circuits"
        )
    if not isinstance(squares, Mapping) or len(squares) > MAX_SQUARES:
        raise InputError(f"a board needs a table of squares, with at most {MAX_SQUARES:,} of them")
    defined = {str(name).strip(): _square_content(name, content) for name, content in squares.items()}
    if len(defined) < len(squares):
        raise InputError("two squares have names that differ only in spaces")
    world = _square_list("world", board.get("world"), defined)
    lists = {name: _square_list(name, circuits[name], defined) for name in components.CIRCUITS}
    standing = {defined[square] for listed in (world, *lists.values()) for square in listed}
    if missing := [name for name in components.SPECIES_NAMES if name not in standing]:
        raise InputError(f"no listed square has {', '.join(missing)}")
    return {"world": world, "circuits": lists, "squares": defined}


def read_board(path: PathLike) -> dict[str, Any]:
    return read_toml(path, check_board)


@functools.cache
def shared_default_board() -> dict[str, Any]:
    """One object for the whole process, which nothing may change."""
    return read_board(DEFAULT_BOARD)


def default_board() -> dict[str, Any]:
    """Give the default ZOO board, for you to change and pass as the option `board`.

    Returns:
        A new dict with the keys "world", "circuits" and "squares". See docs/formats.md for what they hold.

    Example:
        >>> from zoogym.envs import new_game
        >>> from zoogym.envs.zoo.board import default_board
        >>> board = default_board()
        >>> board["squares"]["na11"] = "tiger"
        >>> new_game("zoo", board=board).options["board"]["squares"]["na11"]
        'tiger'
    """
    return copy.deepcopy(shared_default_board())


def squares_of(board: Mapping[str, Any], name: str) -> list[str]:
    return board["world"] if name == "world" else board["circuits"][name]


def route_squares(board: Mapping[str, Any], route: int) -> list[str | None]:
    """[position]: a square's name, or None for Praha."""
    trip, direction = components.ROUTES[route]
    walked: list[str | None] = [None]
    for name in trip:
        walked += [*squares_of(board, name)[:: 1 if direction == "cw" else -1], None]
    return walked


def _fill_route(built: Board, route: Route, codes: Array) -> None:
    animals, first, last = codes < components.SPECIES, int(route.first), int(route.first) + len(codes) - 1
    route.length = len(codes) - 1
    route.stock[:] = np.bincount(codes[animals], minlength=components.SPECIES)
    built.squares[first:last], built.squares[last] = codes[:-1], components.TRIP_END
    built.square_prices[first : last + 1] = built.prices[np.minimum(codes, components.SPECIES)]
    built.ahead[first:last] = np.bitwise_or.accumulate((animals << codes)[:0:-1])[::-1]
    is_city = built.squares[first + 1 : last + LOOKAHEAD] == components.CITY
    built.cities[first:last] = np.lib.stride_tricks.sliding_window_view(is_city, LOOKAHEAD) @ (
        1 << np.arange(LOOKAHEAD)
    )


def _circuit_offers(built: Board) -> Array:
    routes = [built.routes[components.ROUTES.index(((name,), "cw"))] for name in LISTS]
    stock = np.array([route.stock for route in routes]).T  # [species, list]
    share = stock / [route.length for route in routes]
    cost = (stock > 0) * built.prices[: components.SPECIES, None] / (sum(components.ANIMALS.values()) + 1)
    by_species = np.hstack([(stock > 0) / (components.SPECIES + 1), share, cost])
    subsets = np.arange(1 << GROUP)[:, None] >> np.arange(GROUP) & 1
    return np.vstack([subsets @ group for group in np.split(by_species, components.SPECIES // GROUP)])


@functools.lru_cache(maxsize=16)
def _built(content: str, prices: tuple[int, ...], grants: tuple[int, ...]) -> Array:
    board = json.loads(content) or shared_default_board()
    code_of: dict[str | None, int] = {None: components.PRAHA}
    for name, held in board["squares"].items():
        code_of[name] = components.SPECIES_NAMES.index(held) if held in components.SPECIES_NAMES else components.CITY
    row = new_row(Board)
    built: Board = fields_of(row, Board)
    built.prices[:], built.grants[:], built.all_prices = prices, grants, sum(prices)
    built.is_default = board == shared_default_board()
    is_affordable = built.prices[: components.SPECIES] <= np.arange(len(built.affordable))[:, None]
    built.affordable[:] = is_affordable @ (1 << np.arange(components.SPECIES))
    built.squares[:], first = components.BEYOND, 0
    for number, route in enumerate(built.routes):
        route.first = first
        if number != components.HOME:
            _fill_route(built, route, np.array([code_of[name] for name in route_squares(board, number)]))
        first += int(route.length) + 1 + MARGIN
    built.circuit_offers[:] = _circuit_offers(built)
    row.flags.writeable = False
    return row


def build_board(options: Mapping[str, Any]) -> Array:
    return _built(json.dumps(options["board"]), components.prices_of(options), components.grants_of(options))
