"""Registering a game's Gymnasium id without importing Gymnasium.

`import zoogym` registers the ids, and it runs before the `zoogym` command can take charge of Ctrl-C. Gymnasium imports
numpy, which is too slow for that moment, so an id waits until the program imports Gymnasium itself.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def register_gymnasium_id(game: str) -> None:
    """A game that has its id already keeps it."""
    if "gymnasium" in sys.modules:
        _register(game)
        return
    if _WAITING not in sys.meta_path:
        sys.meta_path.insert(0, _WAITING)
    _WAITING.games.append(game)


def _register(game: str) -> None:
    import gymnasium

    name = f"zoogym/{game.title()}-v0"
    if name in gymnasium.registry:
        return
    gymnasium.register(
        name,
        entry_point="zoogym.agents.environments:make_env",
        vector_entry_point="zoogym.agents.environments:make_vector_env",
        kwargs={"game": game},
        # It checks its calls itself, and what is set on a wrapper would never reach it.
        order_enforce=False,
        disable_env_checker=True,
    )


class _WaitingIds:
    """An import hook, which registers its games as soon as Gymnasium's module has run, and then removes itself."""

    def __init__(self) -> None:
        self.games: list[str] = []

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        found = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, found), None)
        if spec is not None:
            self._follow(spec.loader)
        return spec

    def _follow(self, loader: Any) -> None:
        run_module = loader.exec_module

        def run_and_register(module: ModuleType) -> None:
            del loader.exec_module  # a zip file's loader serves other modules too
            run_module(module)
            sys.meta_path.remove(self)
            for game in self.games:
                _register(game)

        loader.exec_module = run_and_register


_WAITING = _WaitingIds()
