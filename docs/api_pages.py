"""The site's reference: a page for each public module, made from the docstrings, and one for the commands."""

import inspect
import re
import textwrap
from pathlib import Path
from typing import Any

from sphinx.ext.autodoc import mock
from sphinx.ext.napoleon import Config, GoogleDocstring

from docs.public_names import HEADINGS, LISTED, OTHER_TRAINERS, Entry, entries_of, is_alias, section_under
from zoogym.cli.main import COMMANDS
from zoogym.runtime.files.writing import write_atomically

MODULES = [module for module in LISTED if not all(is_alias(module, name) for name in LISTED[module])]
# These names have more than one meaning, as a function and as a column for example, so they are not made into links.
COMMON_WORDS = {"env", "events", "outcomes", "parallel_env", "play", "rounds", "score"}


def home_of(name: str) -> str | None:
    """The module whose page describes a public name."""
    return next((module for module in MODULES if name in LISTED[module] and not is_alias(module, name)), None)


def _with_links(text: str, own_name: str = "") -> str:
    """Public names and the manual's pages become links."""

    def link(quoted: re.Match[str]) -> str:
        name = quoted[1]
        first_part = name.partition(".")[0]
        module = home_of(first_part)
        if module is None or first_part in COMMON_WORDS or name == own_name:
            return quoted[0]
        target = f"zoogym.envs.{name}" if first_part.endswith("_v0") else f"{module}.{name}"
        return f":py:obj:`{name} <{target}>`"

    return re.sub(r"\bdocs/([\w/-]+)\.md", r":doc:`/docs/\1`", re.sub(r"`([\w.]+)`", link, text))


def _parameters(signature: inspect.Signature | None) -> str:
    """Without annotations, as the docstrings say more plainly what each takes. A default callback does nothing."""
    if signature is None:
        return ""
    bare = [
        each.replace(annotation=each.empty, default=... if inspect.isfunction(each.default) else each.default)
        for each in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def _docstring(entry: Entry) -> str:
    if isinstance(entry.thing, int):
        row = LISTED[entry.module][entry.name]
        return f"{row[0].upper()}{row[1:]}."
    return entry.docstring


def _directive(entry: Entry) -> str:
    if entry.is_member:
        return "method" if callable(entry.thing) else "property"
    if inspect.isclass(entry.thing):
        return "class"
    return "function" if callable(entry.thing) else "data"


def _description(entry: Entry) -> str:
    if inspect.ismodule(entry.thing):
        return ""  # it has a page of its own
    body = str(GoogleDocstring(_with_links(_docstring(entry), entry.path), Config()))
    text = f".. py:{_directive(entry)}:: {entry.name}{_parameters(entry.signature)}\n\n{textwrap.indent(body, '   ')}"
    return textwrap.indent(text, "   " * entry.is_member)


def _summary_line(entry: Entry) -> str:
    first_sentence = re.split(r"(?<=\.)\s", _docstring(entry))[0]
    return f"- :py:obj:`~{entry.module}.{entry.name}`: {_with_links(first_sentence, entry.name)}"


def _module_page(module: str) -> str:
    entries = entries_of(module)
    names = [entry for entry in entries if not entry.is_member]
    introduction = section_under(HEADINGS[module]).strip().partition("\n\n")[0]
    parts = [f"{module}\n{'=' * len(module)}", f".. py:module:: {module}", _with_links(introduction)]
    if len(names) > 3:
        parts.append("\n".join(map(_summary_line, names)))
    return "\n\n".join([*parts, *map(_description, entries)])


def _commands_page() -> str:
    introduction = (
        "Each command prints the same text with `--help`. GAME is `okavango` or `zoo`, "
        "and AGENT is any name or path that `load_agent` takes."
    )
    parts = ["Command line\n============", _with_links(introduction)]
    for name, module in COMMANDS.items():
        parts += [f".. _zoogym-{name}:", f".. click:: zoogym.cli.{module}:{name}\n   :prog: zoogym {name}"]
    return "\n\n".join(parts)


def mark_flags(app: Any, context: Any, lines: list[str]) -> None:
    """A flag in a command's help is code, or its two hyphens would become a dash."""
    for index, line in enumerate(lines):
        if not line.startswith(".. "):
            lines[index] = re.sub(r"(?<![`\w])--[a-z][a-z-]*", r"`\g<0>`", line)


def write_pages(folder: Path) -> None:
    with mock(OTHER_TRAINERS):
        pages = {module: _module_page(module) for module in MODULES} | {"commands": _commands_page()}
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.rst"):
        if old.stem not in pages:
            old.unlink()
    for name, text in pages.items():
        write_atomically(folder / f"{name}.rst", text)  # two tests may build the site at once


def _section_with_links(section: str) -> str:
    heading, _, body = section.partition("\n")
    modules = [module for module in MODULES if HEADINGS[module] == heading]
    if not modules:
        return section
    for name in LISTED[modules[0]]:
        if not is_alias(modules[0], name):
            body = body.replace(f"\n| `{name}` |", f"\n| {{py:obj}}`~{modules[0]}.{name}` |")
    pages = " and ".join(f"{{doc}}`api/{module}`" for module in modules)
    body = body.replace("\n\n|", f" See {pages} for the details.\n\n|", 1)
    return f"{heading}\n{body}"


def overview_with_links(overview: str) -> str:
    """docs/reference.md, in which each name and command leads to its description."""
    text = "".join(map(_section_with_links, re.split(r"^(?=## )", overview, flags=re.MULTILINE)))
    text = text.replace("[`make_vec_env`](#zoogymtraining)", "{py:obj}`~zoogym.training.make_vec_env`")
    return re.sub(r"^\| `zoogym (\w+)` \|", r"| {ref}`zoogym \1 <zoogym-\1>` |", text, flags=re.MULTILINE)
