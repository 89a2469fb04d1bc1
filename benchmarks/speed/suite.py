"""The whole benchmark, as one JSON object."""

import platform
import re
import statistics
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import loky

from zoogym.benchmarks.speed import batches, footprint, interfaces
from zoogym.benchmarks.speed.peers import PEERS, measure_peer, peer_python
from zoogym.benchmarks.speed.timing import REPEATS, one_core
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.files.versions import versions
from zoogym.training.data.memory import free_memory

SIZES = (256, 512, 1024, 4096, 65536)
SECONDS, ROWS = 0.15, 1_000_000
Figures = dict[str, Any]


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{named[1] if named else platform.processor() or platform.machine()}, {loky.cpu_count()} cores"


def _learner_rates(game: str, players: int, seconds: float) -> dict[str, float | None]:
    """The learner's steps a second against `greedy`. SB3's are None without the extra `train`."""

    def median_rate(start: Callable[..., interfaces.Spell]) -> float:
        spell = start(game, *interfaces.USUAL, players=players)
        return statistics.median(spell(seconds / REPEATS) for _ in range(REPEATS))

    has_sb3 = interfaces.is_offered("SB3 VecEnv, vector", game)
    return {
        "gymnasium_single": median_rate(interfaces.gymnasium_single),
        "gymnasium_vector": median_rate(interfaces.gymnasium_vector),
        "sb3_native": median_rate(interfaces.sb3_native) if has_sb3 else None,
        "sb3_dummy": median_rate(interfaces.sb3_dummy) if has_sb3 else None,
    }


def interface_rates(game: str, seconds: float, rounds: int) -> list[Figures]:
    """With the game's default options."""
    found = []
    for name, interface in interfaces.INTERFACES.items():
        for size in interface.sizes if interfaces.is_offered(name, game) else ():
            with one_core() if interface.threads == 1 else nullcontext():
                spell = interface.start(game, size)
                spell(0)  # which may compile
                rate = statistics.median(spell(seconds) for _ in range(rounds))
            found.append({"name": name, "unit": interface.unit, "size": size, "rate": rate})
    return found


def _measure(game: str, players: int, sizes: Sequence[int], threads: int, seconds: float) -> Figures:
    figures: Figures = {"game": game, "players": players, "bytes": batches.byte_counts(game, players)}
    figures["is_default"] = players == spec_of(game).check_options({})["players"]
    figures["batches"] = []
    for size in sizes:
        with one_core():
            reused = batches.random_rate(game, players, size, seconds, reuse_buffers=True)
            fresh = batches.random_rate(game, players, size, seconds)
            in_bytes = batches.random_rate(game, players, size, seconds, reuse_buffers=True, dtype="uint8")
        threaded = batches.random_rate(game, players, size, seconds, reuse_buffers=True, threads=threads)
        both = batches.random_rate(game, players, size, seconds, reuse_buffers=True, threads=threads, dtype="uint8")
        rates = {"reused": reused, "fresh": fresh, "threaded": threaded, "uint8": in_bytes, "uint8_threaded": both}
        figures["batches"].append({"size": size, **rates})
    best = max(figures["batches"], key=lambda row: row["reused"])["size"]
    with one_core():
        return figures | {
            "write_limit": batches.write_rate(figures["bytes"]["output"], best, seconds),
            "positions": batches.position_rates(game, players, best, seconds),
            "rules_alone": batches.rules_rate(game, players, seconds),
            "greedy_games": batches.greedy_rate(game, players, best, seconds),
            "aec": interfaces.aec(game, 1, players=players)(seconds),
            "learner": _learner_rates(game, players, seconds),
        }


def _merged(rounds: Sequence[Any], summary: Callable[[Sequence[float]], Any]) -> Any:
    """The rounds' figures, with each rate summarised."""
    first = rounds[0]
    if isinstance(first, dict):
        return {name: _merged([figures[name] for figures in rounds], summary) for name in first}
    if isinstance(first, list):
        return [_merged(items, summary) for items in zip(*rounds, strict=True)]
    return summary(rounds) if isinstance(first, float) else first


def run_suite(
    games: Sequence[str],
    players: Sequence[int] = (),
    sizes: Sequence[int] = SIZES,
    threads: int = 2,
    seconds: float = SECONDS,
    rounds: int = 3,
    peers: bool = False,
    starts: bool = True,
    every_interface: bool = True,
    soak_steps: int = 0,
    say: Callable[[str], None] = lambda message: None,
) -> Figures:
    """With no `players`, every count. A figure is the median of the rounds; "spread" has their least and most."""
    report: Figures = {"machine": _machine(), "versions": versions("stable-baselines3"), "threads": threads}
    report |= {"starts": {}, "soaks": {}, "collect": {}, "interfaces": {}, "commands": {}}
    for peer in PEERS if peers else ():
        peer_python(peer.environment, say)  # nothing is installed between two timings
    cases = [(game, count) for game in games for count in players or range(2, spec_of(game).max_players + 1)]
    found = []
    for number in range(1, rounds + 1):  # ours and the peers take turns, so both meet the same moods of the machine
        ours, theirs = [], []
        for game, count in cases:
            say(f"round {number} of {rounds}: {game} with {count} players")
            ours.append(_measure(game, count, sizes, threads, seconds))
        for peer in PEERS if peers else ():
            say(f"round {number} of {rounds}: {peer.name}")
            with one_core():
                theirs.append(measure_peer(peer, seconds, say))
        found.append({"games": ours, "peers": theirs})
    report |= _merged(found, statistics.median) | {"spread": _merged(found, lambda rates: [min(rates), max(rates)])}
    for game in games if every_interface else ():
        say(f"timing every interface to {game}")
        report["interfaces"][game] = interface_rates(game, seconds, rounds)
    with one_core():
        # A million rows take 2.6 GB, so a quick run or a small machine has fewer.
        rows = max(int(min(ROWS * min(seconds / SECONDS, 1), free_memory() / 6000)), 1)
        for game in games:
            say(f"collecting {rows:,} rows of {game}")
            speed = statistics.median(batches.collect_rate(game, rows) for _ in range(rounds))
            report["collect"][game] = {"rows": rows, "seconds": rows / speed}
        for game in games if starts else ():
            say(f"timing the start of {game}, from an empty cache")
            report["starts"][game] = footprint.start_seconds(game)
        if starts:
            say("timing the start of each command")
            report["commands"] = footprint.command_seconds(games[0], rounds)
        for game in games if soak_steps else ():
            say(f"watching memory over {soak_steps:,} steps of {game}")
            report["soaks"][game] = footprint.soak(game, soak_steps)
    return report
