"""`python -m tests.release.record` writes what the installed zoogym does and offers into tests/data/release.

Run it only to add a release's pins. The pins that stand there are promises, and never change.
"""

import contextlib
import json
import tempfile
from pathlib import Path

from tests.release import behaviour, surface

PINS = Path(__file__).parent.parent / "data" / "release"


def write(name, pins):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pins.items())
    (PINS / f"{name}.json").write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    write("behaviour", {name: function(*arguments) for name, (function, *arguments) in behaviour.CASES.items()})
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for kind in ("signatures", "flags", "json_keys", "columns"):
            write(kind, getattr(surface, kind)())
