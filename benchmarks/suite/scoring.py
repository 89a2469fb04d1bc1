"""An agent's score on a suite: a match in each scenario."""

import functools
import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zoogym.agents.arena import BATCH_SIZE
from zoogym.agents.judging.estimates import RESULTS, Estimate
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.contests.results import Results, entry_of, frame_of, games_frame, safe_labels
from zoogym.benchmarks.contests.running import check_recording, make_plan, run_plan
from zoogym.benchmarks.contests.seeding import TEXT_COUNTS
from zoogym.benchmarks.contests.store import PLAN_FILE, RESULT_FILES, Store
from zoogym.benchmarks.contests.workers import start_workers
from zoogym.benchmarks.suite.report import ScoreArguments, score_page
from zoogym.benchmarks.suite.scenarios import GAMES, UNSEEN, Scenario, Suite, suite_for
from zoogym.benchmarks.suite.stored import FORMAT, default_label
from zoogym.runtime.errors import InputError, printable, show, whole_number
from zoogym.runtime.files.folders import claimed_folder
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.reading import read_json
from zoogym.runtime.files.writing import write_atomically
from zoogym.training.budget import training_of

if TYPE_CHECKING:
    import pandas as pd

SUITE_FILE = "suite.json"
SCENARIOS = "scenarios"


def mean_of(estimates: Sequence[Estimate]) -> Estimate:
    """Of independent shares. Each end is as far out as theirs are, added in squares."""
    value = sum(one.value for one in estimates) / len(estimates)
    below = math.hypot(*(one.value - one.low for one in estimates)) / len(estimates)
    above = math.hypot(*(one.high - one.value for one in estimates)) / len(estimates)
    return Estimate(value, value - below, value + above)


def _mean_entry(entries: Sequence[dict[str, Any]], share: str, interval: str) -> Estimate:
    ends = [[math.nan if end is None else end for end in entry[interval]] for entry in entries]
    return mean_of([Estimate(entry[share], *own) for entry, own in zip(entries, ends, strict=True)])


def _scenario_entry(scenario: Scenario, results: Results) -> dict[str, Any]:
    own = results.summary["agents"][0]
    kept = ("win_share", "interval", *RESULTS, "adjusted_win_share", "adjusted_interval", *TEXT_COUNTS)
    return {
        "name": scenario.name,
        "split": scenario.split,
        "games": results.summary["games"],
        "fair_share": round(1 / scenario.players, 10),
        **{name: own[name] for name in kept if name in own},
        "seed": results.plan.seed,
    }


def _hash_of_play(matches: Mapping[str, Results]) -> str:
    """Of how each game went. It tells whether two scores on the same deals are of one agent."""
    games = [results.rows[["decisions", "rounds", "winners"]].tolist() for results in matches.values()]
    return hashlib.sha256(json.dumps(games).encode()).hexdigest()


class Score:
    """An agent's result on a game's benchmark suite, as `score` gives it.

    Attributes:
        matches: A dict with the `Results` of each scenario's match, by the scenario's name.

    Example:
        >>> from zoogym.benchmarks import score
        >>> result = score("okavango", "random", games=2)
        >>> result.scenarios.split.value_counts().to_dict()
        {'unseen': 12, 'seen': 4}
    """

    def __init__(
        self, suite: Suite, arguments: ScoreArguments, matches: dict[str, Results], training: dict[str, Any] | None
    ) -> None:
        self.suite = suite
        self.matches = matches
        self._arguments = arguments
        self._training = training

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """A dict of the result, ready for JSON and for `scoreboard`. See docs/formats.md for its keys."""
        plan = next(iter(self.matches.values())).plan
        scenarios = [_scenario_entry(scenario, self.matches[scenario.name]) for scenario in self.suite.scenarios]
        unseen = [entry for entry in scenarios if entry["split"] == UNSEEN]
        agent = plan.entrants[0]
        is_named = self._arguments.name is not None
        summary = {
            "format": FORMAT,
            "suite": self.suite.name,
            "label": agent.name if is_named else default_label(agent.name, self._training),
            "agent": {"name": agent.name, "hash": agent.fingerprint, "play": _hash_of_play(self.matches)},
            "training": self._training,
            "seed": self._arguments.seed,
            "versions": plan.versions,
            **entry_of("score", _mean_entry(unseen, "win_share", "interval")),
        }
        if plan.adjusts_luck:
            adjusted = _mean_entry(unseen, "adjusted_win_share", "adjusted_interval")
            summary |= entry_of("adjusted_score", adjusted, "adjusted_interval")
        if plan.has_text_agent:
            summary |= {name: sum(entry[name] for entry in scenarios) for name in TEXT_COUNTS}
        return summary | {"worst": min(unseen, key=lambda entry: entry["win_share"]), "scenarios": scenarios}

    @property
    def score(self) -> float:
        """The mean win share over the unseen scenarios, from 0 to 1."""
        return self.summary["score"]

    @property
    def interval(self) -> tuple[float, float]:
        """The score's 95% confidence interval, as (low, high). It covers the luck of these games only."""
        return tuple(self.summary["interval"])

    @property
    def worst(self) -> dict[str, Any]:
        """The unseen scenario with the lowest win share, as a dict with its "name", "win_share" and "interval".

        Of several that are tied, it is the first.
        """
        return self.summary["worst"]

    @property
    def scenarios(self) -> "pd.DataFrame":
        """A frame with a row for each scenario: `name`, `split` ("seen" or "unseen"), `win_share`, `low` and `high`.

        It also has `games`, `wins`, `draws`, `losses`, the scenario's `seed`, and `fair_share`, which is 1 / players.
        """
        return frame_of(self.summary["scenarios"])

    def to_json(self, path: PathLike) -> None:
        """Write `summary` as JSON, which `scoreboard` can read.

        Args:
            path: The file to write.
        """
        write_atomically(path, json.dumps(self.summary, indent=2) + "\n")

    def to_csv(self, path: PathLike) -> None:
        """Write a CSV file with a row for each game. The columns of seats that a scenario lacks are empty.

        Args:
            path: The file to write.
        """
        import pandas as pd

        frames = {}
        for scenario, results in self.matches.items():
            labels = [printable(label) for label in safe_labels(results.plan)]
            frames[scenario] = games_frame(results.plan, results.rows, labels)
        widest = max(frames.values(), key=lambda frame: len(frame.columns))
        games = pd.concat(frames, names=["scenario"]).droplevel(1)
        write_atomically(path, games[widest.columns].to_csv())

    def to_html(self, path: PathLike) -> None:
        """Write a report as one web page, which compares the agent with the baselines and needs no other file.

        Args:
            path: The file to write.
        """
        plans = [results.plan for results in self.matches.values()]
        write_atomically(path, score_page(self.summary, self.suite, plans, self._arguments))


def _named(agent: Any) -> tuple[str | None, Any]:
    if isinstance(agent, list | tuple) or (isinstance(agent, Mapping) and len(agent) != 1):
        raise InputError(f"score takes one agent, or a dict of one by its name, not {show(agent)}")
    if not isinstance(agent, Mapping):
        return None, agent
    ((name, named_agent),) = agent.items()
    return str(name), named_agent


def _claim(stack: ExitStack, out: PathLike, suite: Suite, plans: dict[str, Plan]) -> Path:
    """Every scenario's folder must fit before any is played in, so that a refusal changes nothing."""
    folder = stack.enter_context(claimed_folder(out, SUITE_FILE))
    if (folder / SUITE_FILE).exists():
        stored = read_json(folder / SUITE_FILE).get("suite")
        if stored != suite.name:
            raise InputError(f"{folder} holds a score on the suite {show(stored)}; choose another folder")
    for name, plan in plans.items():
        if (folder / SCENARIOS / name / PLAN_FILE).exists():
            Store(folder / SCENARIOS / name, plan)
    write_atomically(folder / SUITE_FILE, json.dumps({"suite": suite.name}) + "\n")
    return folder


def score(
    game: str,
    agent: Any,
    games: int | None = None,
    *,
    seed: int = 0,
    precision: float | None = None,
    out: PathLike | None = None,
    record: PathLike | None = None,
    legal: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    adjust_luck: Any = False,
    batch_size: int = BATCH_SIZE,
    on_progress: Callable[[float], None] = lambda done: None,
    **options: Any,
) -> Score:
    """Score an agent on a game's benchmark suite, for one number that others can compare with theirs.

    The suite is a fixed set of matches, called scenarios. The score is the mean win share in the *unseen* ones, whose
    opponents training may not use. See docs/suite.md for the scenarios.

    Args:
        game: "okavango" or "zoo" for that game's latest suite, or a suite's name, such as "zoo-v1".
        agent: Anything that `load_agent` takes, such as your network. To name it, pass a dict with one entry.
        games: The number of games in each scenario. The default is 420, unless you give `precision`.
        seed: The seed from which each scenario's own seed is made.
        precision: As for `match`, in each scenario.
        out: A folder that keeps the games, "results.json" and the report. The same call goes on from it after a stop.
        record: A folder that gets a record of each game, in a subfolder for each scenario.
        legal: As for `match`.
        workers: As for `match`.
        ray: As for `match`.
        adjust_luck: As for `match`.
        batch_size: As for `match`.
        on_progress: A function that is called after each scenario, with the share of them that is done.
        **options: Any game option is refused, as a suite fixes its own. Use `match` for other options.

    Returns:
        A `Score`.

    Example:
        >>> from zoogym.benchmarks import score
        >>> result = score("okavango", {"mine": "greedy"}, games=2)
        >>> result.interval[0] < result.score < result.interval[1]
        True
    """
    suite = suite_for(game)
    seed = whole_number("seed", seed, 0, 2**64 - 1)
    if "name" in options:
        raise InputError("to name the agent, give it in a dict: score(game, {'my agent': agent})")
    if options:
        raise InputError(
            f"score has no keyword {next(iter(options))}: a suite is frozen, so only a match takes options"
        )
    check_recording(record, legal)
    name, given = _named(agent)
    if games is None and precision is None:
        games = GAMES
    plans = {}
    for scenario in suite.scenarios:
        seated = [given, *scenario.against]
        own_seed = scenario.seed_from(seed)
        plan = make_plan(
            "match", suite.game, seated, games, own_seed, precision, scenario.options, None, adjust_luck, batch_size
        )
        if name is not None:
            plan.entrants[0].name = name
        plans[scenario.name] = plan
    training = training_of(given)
    matches: dict[str, Results] = {}
    with ExitStack() as stack:
        folder = None if out is None else _claim(stack, out, suite, plans)
        started = stack.enter_context(start_workers(workers, ray))
        for title, plan in plans.items():
            own_folder = folder and folder / SCENARIOS / title
            own_records = None if record is None else as_path(record) / title
            matches[title] = run_plan(plan, own_folder, own_records, legal, started=started)
            on_progress(len(matches) / len(plans))
        result = Score(suite, ScoreArguments(seed, games, name), matches, training)
        if folder:
            result.to_json(folder / RESULT_FILES["json"])
            result.to_csv(folder / RESULT_FILES["csv"])
            result.to_html(folder / RESULT_FILES["html"])
    return result
