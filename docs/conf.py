"""Sphinx's settings for `make site`. The pages stay plain Markdown, so what only the site needs is added here."""

import json
import re
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

from sphinx.search.en import SearchEnglish

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

from docs import api_pages  # noqa: E402

project = "zoogym"
release = metadata.version("zoogym")
author = "The zoogym authors"
copyright = f"2026, {author}"

extensions = ["myst_nb", "sphinx_click"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**.md", "docs/api/*.rst", "notebooks/*.ipynb"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
nb_execution_mode = "off"  # they are stored with their outputs, and the tests run them

default_role = "code"  # docstrings quote names as Markdown does
smartquotes_action = "D"  # dashes only, so that "vector" in a docstring can be pasted into code
add_module_names = False
maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"
nitpicky = True

html_theme = "furo"
html_title = "zoogym"
html_copy_source = False
html_use_index = False  # the search and the API overview do that job
html_domain_indices = False
html_search_scorer = str(ROOT / "docs" / "search_scorer.js")
html_static_path = ["site.css"]
html_css_files = ["site.css"]

# A page that is missing here is a warning, and so fails the build.
SIDEBAR = {
    "Tutorials": ["docs/tutorials/first-player", "docs/tutorials/own-network", "docs/tutorials/strategy"],
    "How-to guides": [
        "docs/interfaces",
        "docs/training",
        "docs/agents",
        "docs/guides/custom-reward",
        "docs/guides/self-play",
        "docs/research",
        "docs/evaluation",
        "docs/suite",
        "docs/study",
        "docs/playing",
        "docs/guides/logging",
        "docs/guides/optuna",
        "docs/guides/rl-zoo3",
        "docs/guides/jax",
        "docs/guides/container",
    ],
    "The games": ["docs/okavango", "docs/zoo"],
    "Results": ["docs/ladder", "docs/speed"],
    "Notebooks": [f"notebooks/{path.stem}" for path in sorted((ROOT / "notebooks").glob("*.ipynb"))],
    "Reference": [
        "docs/reference",
        "docs/api/commands",
        "docs/formats",
        "docs/glossary",
        "CHANGELOG",
        "docs/contributing",
    ],
}


class English(SearchEnglish):
    def split(self, text: str) -> list[str]:
        """A name is also found without its version, as "Baselines3" is by "baselines"."""
        return super().split(text) + re.findall(r"\b([A-Za-z]{4,})\d+\b", text)


def contents(pages: list[str], caption: str = "") -> str:
    options = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    return "\n".join(["", "```{toctree}", *options, "", *(f"/{page}" for page in pages), "```", ""])


def without_links_to_folders(text: str, folder: Path) -> str:
    """A site can offer a file to download, but not a folder."""

    def written_out(link: re.Match[str]) -> str:
        target = (folder / link[2]).resolve()
        return f"{link[1]} (`{target.relative_to(ROOT).as_posix()}/`)" if target.is_dir() else link[0]

    return re.sub(r"\[([^][]+)\]\(([\w./-]+)\)", written_out, text)


def with_download_link(text: str, name: str) -> str:
    """Below the notebook's title."""
    notebook = json.loads(text)
    first_cell = notebook["cells"][0]
    title, _, rest = "".join(first_cell["source"]).partition("\n")
    first_cell["source"] = f"{title}\n\n{{download}}`Download this notebook <{name}.ipynb>`\n{rest}"
    return json.dumps(notebook)


def complete_page(app: Any, page: str, source: list[str]) -> None:
    if page.startswith("docs/api/"):
        return
    text = without_links_to_folders(source[0], (ROOT / page).parent)
    if page == "README":
        text += "".join(contents(pages, caption) for caption, pages in SIDEBAR.items())
    elif page == "docs/reference":
        module_pages = contents([f"docs/api/{module}" for module in api_pages.MODULES])
        text = api_pages.overview_with_links(text).replace("\n## ", f"{module_pages}\n## ", 1)
    elif page.startswith("notebooks/"):
        text = with_download_link(text, Path(page).name)
    source[0] = text


def add_index(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copyfile(app.outdir / "README.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    api_pages.write_pages(ROOT / "docs" / "api")
    app.add_search_language(English)
    app.connect("sphinx-click-process-description", api_pages.mark_flags)
    app.connect("sphinx-click-process-options", api_pages.mark_flags)
    app.connect("source-read", complete_page)
    app.connect("build-finished", add_index)
