"""Sphinx's settings for `make site`. The pages stay plain Markdown, so what only the site needs is added here."""

import re
import shutil
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from sphinx.ext.autodoc.mock import mock

ROOT = Path(__file__).parent.parent

project = "zoogym"
release = metadata.version("zoogym")
author = "The zoogym authors"
copyright = f"2026, {author}"

extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "notebooks/*.ipynb"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # they are stored with their outputs, and the tests run them

default_role = "code"  # docstrings quote names as Markdown does
autodoc_mock_imports = ["ray", "tensordict", "torchrl"]
autodoc_member_order = "bysource"
autodoc_typehints_format = "short"
python_use_unqualified_type_names = True
maximum_signature_line_length = 100
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "zoogym"
html_copy_source = False


def with_contents(readme: str) -> str:
    """The sidebar follows the README's table of pages."""
    pages = [page for row in re.findall(r"^\| \[.*?\|", readme, re.MULTILINE) for page in re.findall(r"\((.*?)\)", row)]
    trees = [["", *pages], [":caption: Notebooks\n:glob:", "notebooks/*"]]
    return readme + "".join("\n```{toctree}\n:hidden:\n" + "\n".join(tree) + "\n```\n" for tree in trees)


def signatures(module: str, table: str) -> str:
    """Each row names a public object, and after a colon its public members."""
    lines = [f".. currentmodule:: {module}"]
    for name, text in re.findall(r"^\| `(\w+)` \| (.*) \|$", table, re.MULTILINE):
        with mock(autodoc_mock_imports):
            public = getattr(import_module(module), name)
        if text.startswith("the same as in"):
            continue
        if isinstance(public, type):
            members = re.findall(r"`(\w+)`", text.partition(": ")[2])
            lines.append(f".. autoclass:: {name}" + f"\n   :members: {', '.join(members)}" * bool(members))
        elif callable(public):
            lines.append(f".. autofunction:: {name}")
    return "\n```{eval-rst}\n" + "\n\n".join(lines) + "\n```\n\n"


def with_signatures(reference: str) -> str:
    sections = re.split(r"^(?=## )", reference, flags=re.MULTILINE)
    modules = [re.findall(r"`(zoogym[\w.]+)`", section.partition("\n")[0]) for section in sections]
    return "".join(
        section + "".join(signatures(module, section) for module in names)
        for section, names in zip(sections, modules, strict=True)
    )


def without_links_to_folders(text: str, folder: Path) -> str:
    """A site can offer a file to download, but not a folder."""

    def written_out(link: re.Match[str]) -> str:
        target = (folder / link[2]).resolve()
        return f"{link[1]} (`{target.relative_to(ROOT).as_posix()}/`)" if target.is_dir() else link[0]

    return re.sub(r"\[([^][]+)\]\(([\w./-]+)\)", written_out, text)


def complete_page(app: Any, page: str, source: list[str]) -> None:
    text = without_links_to_folders(source[0], (ROOT / page).parent)
    completions = {"README": with_contents, "docs/reference": with_signatures}
    source[0] = completions[page](text) if page in completions else text


def add_index(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copyfile(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    app.connect("source-read", complete_page)
    app.connect("build-finished", add_index)
