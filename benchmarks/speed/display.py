"""The benchmark's figures as tables and a chart."""

from typing import Any

from zoogym.benchmarks.contests.text import TextTable
from zoogym.benchmarks.speed.peers import ENVPOOL, PETTINGZOO, PGX_CONNECT_FOUR
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.files.writing import png_of, write_atomically

Figures = dict[str, Any]


def _count(steps: float | None) -> str:
    return "-" if steps is None else f"{float(f'{steps:.3g}'):,.0f}"


def _title(figures: Figures) -> str:
    return f"{spec_of(figures['game']).title}, {figures['players']} players"


def best(figures: Figures, mode: str) -> float:
    return max(row[mode] for row in figures["batches"])


def _peak(peer: Figures) -> float:
    return max(peer["rates"].values())


def _table(title: str, report: Figures, rows: list[dict[str, str]]) -> TextTable:
    lines = [[_title(figures), *row.values()] for figures, row in zip(report["games"], rows, strict=True)]
    return TextTable(title, ["game", *rows[0]], lines)


def _loops(figures: Figures) -> dict[str, str]:
    names = {"gymnasium_single": "Gym, one", "gymnasium_vector": "Gym vector", "sb3_native": "SB3 native"}
    learner = {title: figures["learner"][name] for name, title in (names | {"sb3_dummy": "SB3 Dummy"}).items()}
    return {title: _count(steps) for title, steps in ({"AEC": figures["aec"]} | learner).items()}


def _kernel(figures: Figures) -> dict[str, str]:
    return {
        "rules alone": _count(figures["rules_alone"]),
        "greedy games": _count(figures["greedy_games"]),
        "write limit": _count(figures["write_limit"]),
        "our share": f"{best(figures, 'reused') / figures['write_limit']:.0%}",
        "state bytes": str(figures["bytes"]["state"]),
        "output bytes": f"{figures['bytes']['output']:,}",
    }


def _positions(figures: Figures) -> dict[str, str]:
    rates, batch = figures["positions"], best(figures, "reused")
    return {name: _count(made) for name, made in rates.items()} | {
        f"{name} / batch": f"{made / batch:.3g}" for name, made in rates.items()
    }


def _ratios(figures: Figures, report: Figures) -> dict[str, str]:
    peers = {peer["name"]: _peak(peer) for peer in report["peers"]}
    reused, learner, largest = best(figures, "reused"), figures["learner"], figures["batches"][-1]
    in_bytes = best(figures, "uint8")
    ratios = {
        "fresh / reused": best(figures, "fresh") / reused,
        f"{report['threads']} threads / 1": best(figures, "threaded") / reused,
        "the same, uint8": best(figures, "uint8_threaded") / in_bytes,
        f"uint8 at {largest['size']:,} / best": largest["uint8"] / in_bytes,
    }
    if learner["sb3_native"]:
        ratios["native / Dummy"] = learner["sb3_native"] / learner["sb3_dummy"]
    if peers:
        ratios["/ envpool"], ratios["/ pgx c4"] = reused / peers[ENVPOOL.name], reused / peers[PGX_CONNECT_FOUR.name]
        ratios["uint8 / envpool"] = in_bytes / peers[ENVPOOL.name]
        ratios["AEC / PZ c4"] = figures["aec"] / peers[PETTINGZOO.name]
    return {name: f"{ratio:.3g}" for name, ratio in ratios.items()}


def _with_spread(median: float, spread: list[float]) -> str:
    return f"{_count(median)} ({_count(spread[0])} to {_count(spread[1])})"


def _spreads(report: Figures) -> list[dict[str, str]]:
    def at_best(figures: Figures, spreads: Figures, mode: str) -> str:
        pairs = zip(figures["batches"], spreads["batches"], strict=True)
        return _with_spread(*max((row[mode], spread[mode]) for row, spread in pairs))

    games = zip(report["games"], report["spread"]["games"], strict=True)
    return [{"float32": at_best(*pair, "reused"), "uint8": at_best(*pair, "uint8")} for pair in games]


def _interfaces(report: Figures) -> TextTable:
    by_game = report["interfaces"]
    rates: dict[tuple[str, str, str], dict[str, float]] = {}
    for game, rows in by_game.items():
        for row in rows:
            rates.setdefault((row["name"], f"{row['size']:,}", row["unit"]), {})[game] = row["rate"]
    lines = [[*case, *(_count(found.get(game)) for game in by_game)] for case, found in rates.items()]
    header = ["interface", "size", "a second", *(spec_of(game).title for game in by_game)]
    return TextTable("Every interface, with the default options", header, lines)


def speed_tables(report: Figures) -> list[TextTable]:
    games = report["games"]
    modes = {"reused": "float32, one core, buffers reused", "fresh": "float32, one core, fresh arrays"}
    modes |= {"threaded": f"float32, {report['threads']} threads, buffers reused"}
    modes |= {"uint8": "uint8, one core, buffers reused", "uint8_threaded": f"uint8, {report['threads']} threads"}
    tables = [
        _table(
            f"Batch steps a second by batch size: {title}",
            report,
            [{f"{row['size']:,}": _count(row[mode]) for row in figures["batches"]} for figures in games],
        )
        for mode, title in modes.items()
    ]
    tables.append(_table("At the best batch size: the rounds' median, least and most", report, _spreads(report)))
    tables.append(_table("The kernel on one core, buffers reused", report, list(map(_kernel, games))))
    tables.append(_table("Positions made a second on one core", report, list(map(_positions, games))))
    collected = [[game, f"{run['rows']:,}", f"{run['seconds']:.2f}"] for game, run in report["collect"].items()]
    tables.append(TextTable("collect, with experts on one core", ["game", "rows", "seconds"], collected))
    tables.append(_table("Adapters' steps a second; a learner plays greedy", report, list(map(_loops, games))))
    tables.append(_interfaces(report))
    peers = []
    for peer, spread in zip(report["peers"], report["spread"]["peers"], strict=True):
        batch = max(peer["rates"], key=peer["rates"].get)
        steps = _with_spread(peer["rates"][batch], spread["rates"][batch])
        peers.append([peer["name"], steps, batch, f"{peer['observation_bytes']:,}"])
    tables.append(TextTable("Peers, on other games", ["peer", "steps a second", "batch", "observation bytes"], peers))
    tables.append(_table("Ratios, each side at its best batch size", report, [_ratios(row, report) for row in games]))
    starts = [[game, *(f"{taken:.2f}" for taken in times.values())] for game, times in report["starts"].items()]
    header = ["game", "first step, cold", "cached", "champion's first move, cold", "cached"]
    tables.append(TextTable("Seconds from starting Python", header, starts))
    commands = [[f"zoogym {command}", f"{taken:.2f}"] for command, taken in report["commands"].items()]
    tables.append(TextTable("Seconds that a command takes", ["command", "seconds"], commands))
    soaks = [
        [game, f"{run['steps']:,}", *(f"{run[when]:.1f}" for when in list(run)[1:])]
        for game, run in report["soaks"].items()
    ]
    tables.append(TextTable("Memory in MB", ["game", "steps", "after a tenth", "at the end"], soaks))
    return [table for table in tables if table.rows]


def draw_chart(path: PathLike, report: Figures) -> None:
    from matplotlib.figure import Figure

    shown = [figures for figures in report["games"] if figures["is_default"]] or report["games"]
    bars = [
        (f"zoogym {_title(row)}, float32", best(row, "reused"), row["bytes"]["observation"], "#2166ac") for row in shown
    ]
    bars += [
        (f"zoogym {_title(row)}, uint8", best(row, "uint8"), row["bytes"]["observation"] // 4, "#2166ac")
        for row in shown
    ]
    bars += [(peer["name"], _peak(peer), peer["observation_bytes"], "#9aa4b1") for peer in report["peers"]]
    names, rates, sizes, colours = zip(*sorted(bars, key=lambda bar: bar[1]), strict=True)
    figure = Figure(figsize=(8, 1.1 + 0.42 * len(bars)), dpi=110, layout="constrained")
    axes = figure.subplots()
    labels = [f"{name}\n{size:,}-byte observation" for name, size in zip(names, sizes, strict=True)]
    axes.bar_label(
        axes.barh(labels, [steps / 1e6 for steps in rates], color=colours), list(map(_count, rates)), padding=4
    )
    axes.set(xlabel="million steps a second on one core", xlim=(0, 1.18 * max(rates) / 1e6))
    axes.tick_params(axis="y", labelsize=8.5, length=0)
    axes.spines[["top", "right"]].set_visible(False)
    write_atomically(path, png_of(figure))
