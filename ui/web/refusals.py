"""What the engine refuses in the form for a new game and in the editor, in the words that those use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from zoogym.runtime.errors import InputError
from zoogym.ui.game_ui import GuideView
from zoogym.ui.naming import Naming

UNDERSCORE = re.compile(r"(?<=[a-z])_(?=[a-z])")


@contextmanager
def in_plain_words(guide: GuideView, naming: Naming, is_pointed: bool) -> Iterator[None]:
    """A position that `is_pointed` was set up in the editor. A typed one has the engine's words itself."""
    try:
        yield
    except InputError as error:
        text = str(error).removeprefix("position: " * is_pointed).replace(", not None", ", but it is empty")
        for name, field in guide.OPTIONS.items():
            text = re.sub(rf"^(the option )?{name}\b", f"“{field.label}”", text)
        for words, plain in guide.PLAIN_WORDS.items() if is_pointed else ():
            text = re.sub(rf"(?<!\w){words}(?!\w)", plain, text)
        raise InputError(naming.refusal(InputError(UNDERSCORE.sub(" ", text)))) from None
