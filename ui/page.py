"""A replay as one HTML page that needs nothing else."""

import base64
import gzip
import json
from collections.abc import Iterable
from typing import Any

import jinja2

from zoogym.envs.render.marks import Picture
from zoogym.ui.web import script, source
from zoogym.ui.web.drawings import drawings


def web_page(title: str, last_script: str, packed: str = "", connects: bool = False) -> str:
    template = jinja2.Environment(autoescape=True).from_string(source("page.html"))
    return template.render(title=title, style=source("view.css"), script=last_script, packed=packed, connects=connects)


def replay_page(title: str, pictures: Iterable[Picture], facts: dict[str, Any]) -> str:
    content = drawings(pictures) | facts | {"title": title}
    # As base64, a record's names cannot be taken for markup.
    packed = base64.b64encode(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 6, mtime=0)).decode()
    return web_page(title, script("replay.js"), packed)
