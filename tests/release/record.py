"""`python -m tests.release.record` writes what the installed zoogym offers into tests/data/release-0.2.

It is run on a release alone. The pins that stand there are promises, and never change.
"""

import contextlib
import json
import tempfile
from pathlib import Path

from tests.release import surface

PINS = Path(__file__).parent.parent / "data" / "release-0.2"


def write(name, pins):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pins.items())
    (PINS / f"{name}.json").write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for kind in ("signatures", "flags", "json_keys", "columns"):
            write(kind, getattr(surface, kind)())
