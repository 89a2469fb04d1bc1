"""The public names, as docs/reference.md lists them. The site, the check of docstrings and the tests all read this."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parent.parent
OVERVIEW = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
OTHER_TRAINERS = ["ray", "tensordict", "torchrl"]  # the site is built without these
# Classes that users are given, and do not call. The same holds for errors and records.
GIVEN_CLASSES = {"Game", "Batch", "Positions", "Layout", "Results", "Score", "MaskedModule"}
GIVEN_CLASSES |= {"Agent", "Policy", "EffectsAgent", "LookaheadPolicy", "PlanningPolicy", "SearchAgent"}


def section_under(heading: str) -> str:
    return re.split(r"\n#+ ", OVERVIEW.split(f"{heading}\n")[1])[0]


def rows_under(heading: str) -> list[tuple[str, str]]:
    return re.findall(r"^\| (`.*?) \| (.*) \|$", section_under(heading), re.MULTILINE)


HEADINGS = {
    module: heading
    for heading in re.findall(r"^## `zoogym.*", OVERVIEW, re.MULTILINE)
    for module in re.findall(r"`(.*?)`", heading)
}
# By module and name, the text of its row.
LISTED = {module: {name.strip("`"): text for name, text in rows_under(HEADINGS[module])} for module in HEADINGS}


class Entry(NamedTuple):
    """A public name, or a public method or property of a class."""

    module: str
    path: str  # such as "Game" or "Game.play"
    thing: Any

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def is_member(self) -> bool:
        return "." in self.path

    @property
    def docstring(self) -> str:
        """A method may inherit its docstring, but a class must have its own."""
        return (
            inspect.cleandoc(self.thing.__doc__ or "")
            if inspect.isclass(self.thing)
            else inspect.getdoc(self.thing) or ""
        )

    @property
    def fields(self) -> list[str]:
        """Of a dataclass or a named tuple."""
        if dataclasses.is_dataclass(self.thing):
            return [field.name for field in dataclasses.fields(self.thing)]
        return list(getattr(self.thing, "_fields", ()))

    @property
    def signature(self) -> inspect.Signature | None:
        """None if users do not call it."""
        is_error = inspect.isclass(self.thing) and issubclass(self.thing, Exception)
        if not callable(self.thing) or is_error or self.fields or self.path in GIVEN_CLASSES:
            return None
        signature = inspect.signature(self.thing)
        return signature.replace(parameters=[each for each in signature.parameters.values() if each.name != "self"])


def is_alias(module: str, name: str) -> bool:
    return LISTED[module][name].startswith("the same as")


def entries_of(module: str) -> list[Entry]:
    """Each class is followed by its members. Aliases are left out, and so are fields, which their class describes."""
    entries = []
    for name, text in LISTED[module].items():
        if is_alias(module, name):
            continue
        entry = Entry(module, name, getattr(importlib.import_module(module), name))
        members = re.findall(r"`(\w+)`", text.partition(": ")[2])
        entries.append(entry)
        entries += [
            Entry(module, f"{name}.{member}", getattr(entry.thing, member))
            for member in members
            if member not in entry.fields
        ]
    return entries
