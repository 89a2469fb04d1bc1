"""`zoogym train`."""

import sys
import time
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, get_type_hints

import click

from zoogym.benchmarks.contests.text import percent, results_text
from zoogym.cli.common import GAME, console, json_flag, named_values, option_flag, print_json, progress_bar, stacked
from zoogym.cli.process import INTERRUPTED
from zoogym.envs.core.options import parse_value, typed_value
from zoogym.runtime.errors import InputError, known_keys, located, printable, show
from zoogym.runtime.files.paths import as_path, free_path
from zoogym.runtime.files.reading import read_json
from zoogym.training.folder import RESULT_FILE, RUN_FILE, read_run
from zoogym.training.progress import TrainingProgress
from zoogym.training.recipe import METHODS, Recipe, changed_recipe, make_recipe, read_recipe
from zoogym.training.train import Outcome
from zoogym.training.train import train as run_training

LINE_EVERY = 0.05  # of a stage, where standard error is a file


def _status(progress: TrainingProgress) -> str:
    speed = progress.steps / max(progress.seconds, 1e-9)
    recent = progress.recent_games()
    win_share = percent(recent["win_share"] if recent else None)
    counts = f" ({results_text(recent)})" if recent and recent["wins"] is not None else ""
    return f"win share {win_share:>5}{counts}, {progress.steps:,} steps at {speed:,.0f} a second"


class TrainingDisplay:
    """A run's callbacks: a bar in a terminal, and a line now and then in a log file."""

    def __init__(self, bar: Any, run_folder: Path) -> None:
        self._bar = bar
        self._task = bar.add_task("starting", total=1)
        self._run_folder = run_folder

    def begin_stage(self, recipe: Recipe, folder: Path) -> None:
        self._recipe = recipe
        self._prefix = "" if folder == self._run_folder else "first stage: "
        self._next_line = 0.0
        opponents = printable(recipe.method_settings().curve_opponents())
        self._say(f"{self._prefix}the running win share is against {opponents}")

    def _say(self, line: str) -> None:
        screen = console(stderr=True) if self._bar.disable else self._bar.console  # a hidden bar's is silent
        screen.print(line)

    def show_progress(self, progress: TrainingProgress) -> None:
        done = progress.fraction(self._recipe)
        status = self._prefix + _status(progress)
        self._bar.update(self._task, completed=done, description=status)
        if self._bar.disable and done >= self._next_line:
            click.echo(f"{done:4.0%} {status}", err=True)
            self._next_line = done + LINE_EVERY

    def report_save(self, progress: TrainingProgress) -> None:
        self._say(f"saved at step {progress.steps:,}")

    def show_evaluation(self, done: float) -> None:
        self._bar.update(self._task, completed=done, description="evaluating")


def train_with_bar(recipe: Recipe, out: Path, resume: bool, device: str, ray: str | None) -> Outcome:
    click.echo(f"training {recipe.game} into {out}", err=True)
    # What users' agents print must not end up inside our JSON.
    with progress_bar() as bar, redirect_stdout(sys.stderr):
        display = TrainingDisplay(bar, out)
        return run_training(
            recipe,
            out,
            resume,
            device,
            on_progress=display.show_progress,
            on_save=display.report_save,
            on_evaluation=display.show_evaluation,
            ray=ray,
            on_stage=display.begin_stage,
        )


def evaluation_line(result: dict[str, Any], players: int) -> str:
    low, high = map(percent, result["interval"])
    return (
        f"win share against {printable(result['opponent'])}: {percent(result['win_share'])} "
        f"(95% interval {low} to {high}; {result['games']:,} fresh games: {results_text(result)}; "
        f"fair share {percent(1 / players)})"
    )


def new_run_folder(name: str) -> Path:
    return free_path(Path(f"runs/{name}-{time.strftime('%Y%m%d-%H%M%S')}"))


def _field_value(name: str, text: str) -> Any:
    field, dot, option = name.partition(".")
    if dot and (field != "options" or not option):
        raise InputError(f"write --set as FIELD=VALUE or options.NAME=VALUE, not {show(f'{name}={text}')}")
    known_keys("recipe field", [field], Recipe.__dataclass_fields__)
    if option:
        return typed_value(option, text)
    with located(f"--set {field}"):
        return parse_value(text.lower() if field in ("game", "method") else text, get_type_hints(Recipe)[field])


def _assign(table: dict[str, Any], name: str, value: Any) -> None:
    """A value of --set. Its own flag may give it too, if they agree. A repeatable flag gives a tuple."""
    as_repeated_flag = tuple(value) if isinstance(value, list) else (value,)
    if table.setdefault(name, value) not in (value, as_repeated_flag):
        raise InputError(f"{name} is given both by --set and by its own flag")


def _changes_of(flags: dict[str, Any]) -> dict[str, Any]:
    """The recipe's fields that the flags and --set give."""
    changes = {name: value for name, value in flags.items() if value not in (None, (), {})}
    for name, value in changes.pop("assignments", {}).items():
        if name.startswith("options."):
            _assign(changes.setdefault("options", {}), name.removeprefix("options."), value)
        elif name == "options" and isinstance(value, dict):
            for option, entry in value.items():
                _assign(changes.setdefault("options", {}), option, entry)
        else:
            _assign(changes, name, value)
    return changes


def recipe_from(path: str | None, out: str | None, resume: bool, given: dict[str, Any]) -> Recipe:
    """Flags override the recipe file, or else the run that is resumed."""
    changes = _changes_of(given)
    if resume and out is None:
        raise InputError("--resume needs the run's folder as --out")
    if path is not None:
        return read_recipe(path, changes)
    if resume and out and (as_path(out) / RUN_FILE).exists():
        return changed_recipe(read_run(as_path(out)).as_dict(), changes)
    if "game" not in changes:
        raise InputError(f"{out} holds no run to resume" if resume else "name a game, or give a --recipe")
    return make_recipe(changes)


def _steps_if_finished(folder: Path) -> int | None:
    with suppress(InputError):  # only a finished run has a result
        return read_json(folder / RESULT_FILE).get("steps")
    return None


def finish_run(recipe: Recipe, folder: Path, resume: bool, device: str, ray: str | None) -> dict[str, Any]:
    """Train, then measure the policy against each fixed opponent."""
    steps_before = _steps_if_finished(folder)
    outcome = train_with_bar(recipe, folder, resume, device, ray)
    if outcome.interrupted:
        click.echo(f"stopped; to go on, run it again with --out {folder} --resume", err=True)
        raise click.exceptions.Exit(INTERRUPTED)
    if outcome.progress.steps == steps_before:
        click.echo("nothing more was trained: a limit counts from the run's start, so give a larger one", err=True)
    return read_json(folder / RESULT_FILE)


run_flags = stacked(
    click.option("--out", metavar="DIR", help="The run's folder.  [default: a new one under runs/]"),
    click.option(
        "--minutes",
        type=click.FloatRange(0, min_open=True),
        help="Stop after this much training time in all.  [default: 3 for okavango, 15 for zoo]",
    ),
    click.option("--steps", type=click.IntRange(1), help="Stop after this many in all, rounded up to a rollout."),
    click.option("--decisions", type=click.IntRange(1), help="Or after this many by all seats of its games."),
    click.option("--recipe", "recipe_path", metavar="FILE", help="A TOML recipe; other flags override it."),
    click.option(
        "--method",
        type=click.Choice(list(METHODS)),
        help="lookahead is far stronger.  [default: ppo; lookahead to exploit]",
    ),
    click.option("--start-from", metavar="POLICY", help="Begin with this policy's weights."),
    click.option("--imitate", metavar="AGENT", help="Begin by imitating this agent."),
    click.option("--keep-checkpoints", type=int, metavar="N", help="Spread over the run; 0 keeps all.  [default: 20]"),
    click.option("--evaluate-every", type=int, metavar="STEPS", help="Add a point to the curve, from fresh games."),
    click.option("--evaluate-against", multiple=True, metavar="AGENT", help="Repeatable.  [default: expert]"),
    click.option("--checkpoint-steps", type=int, metavar="STEPS", help="Keep a checkpoint at each multiple of this."),
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="FIELD=VALUE",
        callback=lambda _context, _flag, given: named_values("--set", given, _field_value),
        help="Any field of the recipe, such as widths=256,128; repeatable.",
    ),
    click.option("--resume", is_flag=True, help="Go on with the run in --out."),
    click.option("--seed", type=int, help="Seeds the network and its games.  [default: 0]"),
    click.option("--device", default="cpu", show_default=True, help="A torch device, or 'auto'."),
    click.option("--ray", metavar="ADDRESS", help="Play lookahead's games on a Ray cluster, or on a 'local' one."),
)


@click.command()
@click.argument("game", type=GAME, required=False, metavar="GAME")
@click.option(
    "--opponents",
    multiple=True,
    metavar="NAME",
    help="An agent or 'self'; repeatable.  [default: greedy, expert and sparring; mostly self for lookahead]",
)
@run_flags
@option_flag
@json_flag
def train(
    out: str | None, recipe_path: str | None, resume: bool, device: str, ray: str | None, as_json: bool, **given: Any
) -> None:
    """Train a player, then measure it on fresh games."""
    recipe = recipe_from(recipe_path, out, resume, given)
    folder = as_path(out) if out else new_run_folder(recipe.game)
    result = finish_run(recipe, folder, resume, device, ray)
    if as_json:
        return print_json(result)
    click.echo(
        f"trained {result['steps']:,} steps in {result['seconds']:.0f} s: {result['steps_per_second']:,.0f} a second, "
        f"{result['environment_share']:.0%} of the time in the environment\nsaved in {result['out']}"
    )
    for evaluation in result["evaluations"]:
        click.echo(evaluation_line(evaluation, recipe.options["players"]))
