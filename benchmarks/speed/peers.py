"""Other libraries' speed, each from a virtual environment of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from zoogym.runtime.compiling.cache import cache_folder
from zoogym.runtime.errors import InputError

WORKER = Path(__file__).with_name("peer_worker.py")


class Peer(NamedTuple):
    name: str
    library: str
    game: str
    environment: str
    batches: tuple[int, ...]


PACKAGES = {
    "envpool": ["envpool==1.2.5"],
    "pgx": ["pgx==2.6.0", "jax==0.10.2"],
    "pgx-old-jax": ["pgx==2.6.0", "jax==0.4.30", "jaxlib==0.4.30"],  # its backgammon is faster on this jax
    "openspiel": ["open_spiel==2.0.2"],
    "pettingzoo": ["pettingzoo==1.28.0", "pygame"],
}
ENVPOOL = Peer("envpool backgammon", "envpool", "Backgammon-v1", "envpool", (64, 256, 1024, 4096))
PGX_CONNECT_FOUR = Peer("pgx connect four", "pgx", "connect_four", "pgx", (1024, 4096, 16384))
PETTINGZOO = Peer("PettingZoo connect four", "pettingzoo", "connect_four_v3", "pettingzoo", (1,))
PEERS = [
    ENVPOOL,
    Peer("pgx backgammon", "pgx", "backgammon", "pgx-old-jax", (64, 256, 1024)),
    PGX_CONNECT_FOUR,
    Peer("OpenSpiel backgammon", "openspiel", "backgammon", "openspiel", (1,)),
    PETTINGZOO,
]


def run_command(what: str, *command: Any) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        raise InputError(f"cannot {what}: {(done.stderr.strip().splitlines() or ['no message'])[-1]}")
    return done.stdout


def peer_python(environment: str, say: Callable[[str], None]) -> Path:
    folder, packages = cache_folder() / "peers" / environment, PACKAGES[environment]
    python, installed = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), folder / "installed"
    if not installed.exists() or installed.read_text().split() != packages:
        say(f"installing {' '.join(packages)} into {folder}")
        run_command(f"make an environment for {environment}", sys.executable, "-m", "venv", folder)
        run_command(f"install {environment}", python, "-m", "pip", "install", *packages)
        installed.write_text(" ".join(packages))
    return python


def measure_peer(peer: Peer, seconds: float, say: Callable[[str], None]) -> dict[str, Any]:
    python = peer_python(peer.environment, say)
    printed = run_command(f"measure {peer.name}", python, WORKER, peer.library, peer.game, seconds, *peer.batches)
    return {"name": peer.name, "packages": PACKAGES[peer.environment], **json.loads(printed.splitlines()[-1])}
