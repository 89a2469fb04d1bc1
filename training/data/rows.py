"""Collected rows, and their file: numpy's .npz, which is read without pickle."""

import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.reading import parse_json_object
from zoogym.runtime.files.writing import json_text, write_with
from zoogym.training.data.memory import require_memory

FORMAT = 1


@dataclass(eq=False, repr=False)
class Data:
    """A dataset from `collect`, with a row for each decision: game after game, in the order of play.

    `len(data)` is the number of rows.

    Attributes:
        observation: The view of the seat that decided, float32 or uint8 [rows, observation size].
        action_mask: Its legal actions, int8 [rows, actions].
        action: The action that it played, int64 [rows].
        seat: That seat, int64 [rows].
        game: The number of the row's game, from 0, int64 [rows].
        outcome: The reward that the row's seat got at the end of its game, float32 [rows].
        rewards: Every seat's final reward in each game, float32 [games, players].
        about: A dict of the "game", its "options" and "layout", the "agents" and the "seed".

    Example:
        >>> from zoogym.training import collect
        >>> data = collect("okavango", ["greedy", "greedy"], rows=100)
        >>> bool((data.outcome == data.rewards[data.game, data.seat]).all())
        True
    """

    observation: Array
    action_mask: Array
    action: Array
    seat: Array
    game: Array
    outcome: Array
    rewards: Array
    about: dict[str, Any]

    def __len__(self) -> int:
        return len(self.action)

    def __repr__(self) -> str:
        return f"<{len(self):,} rows from {len(self.rewards):,} games of {self.about.get('game')}>"

    def save(self, path: PathLike) -> None:
        """Write the dataset as one uncompressed numpy ".npz" file, for `load_data`.

        Args:
            path: The file to write. No suffix is added to its name.
        """
        about = np.frombuffer(json_text({"format": FORMAT, **self.about}).encode(), np.uint8)
        arrays = {name: np.asarray(array) for name, array in vars(self).items() if name in Data.__annotations__}
        _check_columns(arrays, self.about)
        write_with(path, lambda file: np.savez(file, **(arrays | {"about": about})))  # type: ignore[arg-type]


def columns_of(ruleset: Ruleset, dtype: Any) -> dict[str, np.dtype[Any]]:
    """What one row takes of each."""
    return {
        "observation": np.dtype((dtype, (ruleset.spec.observation_size,))),
        "action_mask": np.dtype((np.int8, (ruleset.spec.actions,))),
        "action": np.dtype(np.int64),
        "seat": np.dtype(np.int64),
        "game": np.dtype(np.int64),
        "outcome": np.dtype(np.float32),
    }


def _check_columns(arrays: dict[str, Array], about: dict[str, Any]) -> None:
    options = about.get("options")
    if not isinstance(options, dict) or isinstance(options.get("board"), str):
        raise InputError(f"its options must be a whole table, not {show(options)}")
    ruleset = Ruleset(about.get("game", ""), options)
    layout = about.get("layout", ruleset.spec.layout)
    if layout != ruleset.spec.layout:
        raise InputError(
            f"its observations have the layout {show(layout)}, but this zoogym has {ruleset.spec.layout}; "
            "collect the rows again"
        )
    rows = arrays["action"].size
    games = arrays["rewards"].size // ruleset.players
    observation_type = np.uint8 if arrays["observation"].dtype == np.uint8 else np.float32
    wanted = {name: ((rows, *kind.shape), kind.base) for name, kind in columns_of(ruleset, observation_type).items()}
    wanted["rewards"] = ((games, ruleset.players), np.dtype(np.float32))
    for name, (shape, dtype) in wanted.items():
        if (arrays[name].shape, arrays[name].dtype) != (shape, dtype):
            raise InputError(
                f"{name} must be {dtype} of shape {shape}, not {arrays[name].dtype} of {arrays[name].shape}"
            )


def load_data(path: PathLike) -> Data:
    """Read a dataset that `Data.save` wrote. Nothing is unpickled.

    Args:
        path: The file to read.

    Returns:
        The rows, as `Data`.

    Example:
        >>> from zoogym.training import collect, load_data
        >>> collect("okavango", ["greedy", "greedy"], rows=100).save("greedy.npz")
        >>> len(load_data("greedy.npz"))
        100
    """
    with located(path):
        try:
            with as_path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as saved:
                require_memory(sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()), "its rows")
                about = parse_json_object(np.asarray(saved["about"]).tobytes().decode())
                version = about.pop("format", None)
                if version != FORMAT:
                    raise InputError(f"it has format {show(version)}, but this zoogym reads format {FORMAT}")
                arrays = {name: np.asarray(saved[name]) for name in Data.__annotations__ if name != "about"}
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror or error}") from None
        except (ValueError, KeyError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"damaged, or not what Data.save writes ({show(error, 120)})") from None
        _check_columns(arrays, about)
    return Data(**arrays, about=about)
