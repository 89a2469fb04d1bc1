"""`python -m tests.release.record` writes what the installed zoogym does and offers into tests/data/release.

Run it only to add a release's pins. The pins that stand there are promises, and never change.
"""

import contextlib
import json
import tempfile
from pathlib import Path

import zoogym.envs
from tests.release import behaviour, surface

PINS = Path(__file__).parent.parent / "data" / "release"


def modules():
    root = Path(zoogym.envs.__file__).parent.parent
    paths = [
        path for name in ("envs", "agents", "training", "benchmarks", "cli") for path in (root / name).rglob("*.py")
    ]
    names = [".".join(("zoogym", *path.relative_to(root).with_suffix("").parts)) for path in paths]
    return sorted(name.removesuffix(".__init__") for name in names)


def write(name, pins):
    rows = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in pins.items())
    (PINS / f"{name}.json").write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    write("behaviour", {name: function(*arguments) for name, (function, *arguments) in behaviour.CASES.items()})
    write("modules", {"modules": modules()})
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for kind in ("signatures", "flags", "json_keys", "columns"):
            write(kind, getattr(surface, kind)())
