"""Fails if a public name's docstring lacks a parameter, a field or what it returns. `make lint` runs this.

pydoclint checks whole files, and private code needs no full docstrings. So it is given stubs of the public names alone.
"""

import inspect
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from sphinx.ext.autodoc import mock

from docs.public_names import LISTED, OTHER_TRAINERS, ROOT, Entry, entries_of


def stub_of(entry: Entry) -> str:
    name = entry.path.replace(".", "_")
    docstring = repr(entry.docstring or "(missing)")  # pydoclint passes over code that has no docstring
    if entry.fields:
        return "\n    ".join([f"class {name}:", docstring, *(f"{field} = None" for field in entry.fields)])
    signature = entry.signature
    if signature is None:
        return ""
    bare = [inspect.Parameter(each.name, each.kind) for each in signature.parameters.values()]
    returns_nothing = inspect.isclass(entry.thing) or signature.return_annotation is None
    return f"def {name}{inspect.Signature(bare)} -> {None if returns_nothing else 'object'}:\n    {docstring}"


def check(entries: Iterable[Entry], stubs: Path) -> int:
    """Gives pydoclint's exit status."""
    stubs.write_text("\n\n".join(map(stub_of, entries)), encoding="utf-8")
    pydoclint = Path(sysconfig.get_path("scripts"), "pydoclint")
    return subprocess.run([pydoclint, "--quiet", "--config", ROOT / "pyproject.toml", stubs], check=False).returncode


if __name__ == "__main__":
    with mock(OTHER_TRAINERS):
        public = [entry for module in LISTED for entry in entries_of(module)]
    (ROOT / "build").mkdir(exist_ok=True)
    sys.exit(check(public, ROOT / "build" / "public_stubs.py"))
