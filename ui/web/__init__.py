"""The web view: the replay page, and the board in a browser or a notebook. It has no build step."""

from pathlib import Path

from zoogym.runtime.errors import InputError

FOLDER = Path(__file__).parent
BOARD = ("choices.js", "dialogs.js", "editor.js", "lessons.js", "names.js", "board.js", "hosts.js")
NEEDS_EXTRA = "install zoogym with its extra, as in pip install '.[ui]'"


def source(*names: str) -> str:
    """Some of this folder's files, as one text."""
    return "\n".join((FOLDER / name).read_text("utf-8") for name in names)


def script(*names: str) -> str:
    return source("view.js", *names)


def missing(module: str | None) -> InputError:
    return InputError(f"the board needs {module}: {NEEDS_EXTRA}")
