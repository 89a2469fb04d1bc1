"""The suites, their test opponents, and a score."""

import csv
import hashlib
import html
import itertools
import json
import re
import shlex
import shutil

import gymnasium
import numpy as np
import pytest

from tests.support import SMALL_BOARD, random_policy
from zoogym.agents import TextAgent, as_search, load_agent, save_policy
from zoogym.agents.judging.estimates import Estimate, wilson
from zoogym.agents.loading.files import PRETRAINED
from zoogym.agents.loading.load import built_in_names
from zoogym.agents.loading.unseen import unseen_names
from zoogym.agents.zoo.habit import Habit
from zoogym.benchmarks import match, score
from zoogym.benchmarks.analysis import events, play_games
from zoogym.benchmarks.suite.report import BASELINES, score_lines
from zoogym.benchmarks.suite.scenarios import suite_for
from zoogym.benchmarks.suite.scoring import mean_of
from zoogym.benchmarks.suite.stored import shipped_scores
from zoogym.benchmarks.tuning import tune_expert
from zoogym.envs import InputError, Positions, new_game
from zoogym.envs.core.spec import spec_of
from zoogym.training import RunLog, collect, make_vec_env

# A change to any of these makes a new suite, under a new name.
FROZEN = {
    "okavango": {"scenarios": "2329c713", "opponents": "80dc3125", "games": "563e39e9"},
    "zoo": {"scenarios": "7b18f65f", "opponents": "e926ebe9", "games": "85f97bf1"},
}


def digest(facts):
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:8]


def styles_of(game):
    return [name for name in unseen_names(spec_of(game)) if not (PRETRAINED / f"{game}-{name}.json").exists()]


def test_a_suite_is_frozen(game):
    suite = suite_for(game)
    scripted = [match(game, [name, name, "greedy"], 30, seed=26).rows.tolist() for name in styles_of(game)]
    assert FROZEN[game] == {
        "scenarios": digest([(*scenario, scenario.seed_from(0)) for scenario in suite.scenarios]),
        "opponents": digest([load_agent(name, game).fingerprint for name in unseen_names(spec_of(game))]),
        "games": digest(scripted),
    }
    assert (suite.name, suite_for(suite.name)) == (f"{game}-v1", suite)


def test_seen_and_unseen_opponents_are_apart(game):
    scenarios = suite_for(game).scenarios
    met = {
        split: {name for one in scenarios if one.split == split for name in one.against} for split in ("seen", "unseen")
    }
    assert met["seen"] <= set(built_in_names(spec_of(game)))
    assert met["unseen"] == set(unseen_names(spec_of(game)))
    assert all(load_agent(name, game).is_unseen == (split == "unseen") for split in met for name in met[split])


def test_the_test_opponents_differ_from_each_other_and_from_the_seen(game):
    """Two of them disagree about a move more often than the steadier one does with itself, under another seed."""
    names = [name for name in unseen_names(spec_of(game)) if "previous" not in name] + ["greedy", "expert"]
    greedy, games = load_agent("greedy", game, 0), [new_game(game, seed=seed, players=3) for seed in range(20)]
    met = []
    for one, moves in itertools.product(games, range(150)):
        if not one.over:
            met += [one.clone()] if moves % 5 == 4 else []
            one.play(greedy.choose(one))
    positions = Positions.of(met)
    moves = {name: [load_agent(name, game, seed).act(positions) for seed in (0, 1)] for name in names}
    for first, second in itertools.combinations(names, 2):
        with_itself = min(np.not_equal(*moves[name]).mean() for name in (first, second))
        assert (moves[first][0] != moves[second][1]).mean() > with_itself + 0.03, (first, second)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("okavango", {"players": 2, "variant": "easy", "draw": 2, "crocodiles": 0}),
        ("okavango", {"players": 4, "variant": "medium", "safe_homes": False}),
        ("zoo", {"players": 2, "offers_per_turn": 3, "board": SMALL_BOARD}),
        ("zoo", {"players": 6, "play_on": True, "auction_every": 3, "grants": {"small": 40_000}}),
    ],
)
def test_every_style_plays_under_any_options(game, options):
    for name in styles_of(game):
        results = match(game, [*[name] * (options["players"] - 1), "random"], 12, **options)
        assert results.agents.win_share.iloc[-1] < 0.5 / options["players"], name


def test_allies_gain_by_helping_each_other(game):
    """Seated the other way round, each helps the third seat."""
    pair = ["unseen-ally-next", "unseen-ally-previous"]
    together, crossed = (match(game, ["expert", *allies], 600).agents for allies in (pair, pair[::-1]))
    assert together.high[0] < crossed.low[0]


def test_the_bidder_runs_prices_up():
    def mean_price(rival):
        games = play_games("zoo", ["greedy", "unseen-hoarder", rival], 60, auction_every=4)
        return events(games, "auction").price.mean()

    assert mean_price("unseen-bidder") > 1.1 * mean_price("unseen-racer")


class Disguised:
    def __init__(self):
        self.inner = load_agent("unseen-racer", "zoo")

    def choose(self, game):
        return self.inner.choose(game)


def test_nothing_that_trains_meets_a_test_opponent(tmp_path):
    save_policy(load_agent("unseen-planner", "zoo"), tmp_path / "copy")
    disguises = ["unseen-racer", "search(guide=unseen-racer)", "search(judge=unseen-ppo)", tmp_path / "copy"]
    disguises += [Disguised, Habit("unseen-racer", {}), as_search("unseen-planner", "zoo")]
    envs = make_vec_env("zoo", 2)
    for agent in disguises:
        for call in [
            lambda agent: make_vec_env("zoo", 2, opponents=["greedy", agent]),
            lambda agent: envs.set_attr("lineups", [["greedy", agent]]),
            lambda agent: gymnasium.make("zoogym/Zoo-v0", opponents=agent),
            lambda agent: gymnasium.make_vec("zoogym/Zoo-v0", 2, opponents={agent: 1}),
            lambda agent: collect("zoo", ["greedy", agent], 10),
            lambda agent: tune_expert("zoo", 1, [agent]),
        ]:
            with pytest.raises(InputError, match="test opponent"):
                call(agent)
    with pytest.raises(InputError, match="test opponent"):
        RunLog(tmp_path / "log", "zoo", evaluate_every=1, evaluate_against="unseen-ppo")


@pytest.mark.parametrize(
    "command",
    [
        "train zoo --opponents unseen-racer",
        "train zoo --imitate unseen-racer",
        "train zoo --start-from unseen-planner",
        "train zoo --evaluate-against unseen-ppo",
        "train zoo --set yardstick=unseen-ppo",
        "train zoo --method lookahead --set house_rules=0.1 --set house_opponents=unseen-racer",
        "train zoo --opponents unseen-racer --set 'first_stage={opponents = [\"greedy\"]}'",
        "train zoo --set 'first_stage={opponents = [\"unseen-racer\"]}'",
        "exploit okavango unseen-blocker",
    ],
)
def test_training_refuses_a_test_opponent(command, cli, tmp_path):
    assert "is a test opponent" in cli(*shlex.split(command), "--steps", 1, "--out", "run", status=2).err
    assert not list(tmp_path.rglob("*.safetensors"))


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    return score("okavango", {"=<b>mine": "expert"}, 12, out=folder / "out", record=folder / "records"), folder


def test_a_score_is_the_mean_of_matches_in_the_unseen_scenarios(scored):
    result, folder = scored
    frame, summary = result.scenarios, json.loads((folder / "out/results.json").read_text())
    unseen = frame[frame.split == "unseen"]
    assert summary == result.summary
    assert (summary["suite"], len(unseen), set(frame.games)) == ("okavango-v1", 12, {12})
    assert result.score == pytest.approx(unseen.win_share.mean())
    assert result.interval[0] < result.score < result.interval[1]
    assert result.worst["name"] == unseen.name[unseen.win_share.idxmin()]
    row = frame.set_index("name").loc["hunters-unsafe-homes"]
    alone = match("okavango", ["expert", "unseen-hunter", "unseen-hunter"], 12, seed=row.seed, safe_homes=False)
    assert (row.fair_share, row.win_share, row.low) == pytest.approx(
        (1 / 3, *alone.agents.loc[0, ["win_share", "low"]])
    )
    assert frame.seed.nunique() == len(frame)
    assert len(list(folder.glob("records/*/*.jsonl"))) == frame.games.sum()


def test_the_scores_interval_covers_the_truth():
    generator, truths = np.random.default_rng(0), np.linspace(0.02, 0.9, 12)
    found = [mean_of([wilson(wins / 420, 420) for wins in generator.binomial(420, truths)]) for _ in range(1000)]
    assert 0.93 < np.mean([one.low <= truths.mean() <= one.high for one in found]) < 0.97
    assert mean_of([Estimate(0.5, *wilson(0.5, 420)[1:])] * 12).high < 0.515


def test_a_report_keeps_names_as_text(scored):
    result, folder = scored
    page = (folder / "out/report.html").read_text()
    assert not re.search("<b>|<script|https?:", page)
    assert all(name in page for name in [*result.scenarios.name, "pretrained", "=&lt;b&gt;mine"])
    rows = list(csv.DictReader((folder / "out/games.csv").read_text().splitlines()))
    assert (len(rows), rows[0]["scenario"], rows[0]["agent_0"], rows[0]["agent_3"]) == (192, "greedy", "'=<b>mine", "")


def commands_of(report):
    text = html.unescape(re.search("<pre>(.*)</pre>", report.read_text(), re.DOTALL)[1])
    return [shlex.split(line)[1:] for line in text.splitlines()]


@pytest.fixture(scope="module")
def weak(tmp_path_factory):
    """Its games are no whole number of deals at most tables, and it wins none in several scenarios."""
    folder = tmp_path_factory.mktemp("weak")
    result = score("zoo", {"x\r=2+2": "random"}, 2)
    result.to_html(folder / "report.html")
    result.to_csv(folder / "games.csv")
    return result, folder


def test_a_reports_command_repeats_it(weak, cli):
    result, folder = weak
    (command,) = commands_of(folder / "report.html")
    again = cli(*command, "--json").json
    assert (again["scenarios"], again["agent"]["name"]) == (result.summary["scenarios"], r"x\r=2+2")


@pytest.fixture
def short_suite(monkeypatch):
    """Okavango's, with only two scenarios: a duel and a table of three."""
    suite = suite_for("okavango")
    scenarios = [scenario for scenario in suite.scenarios if scenario.name in ("racer", "allies")]
    monkeypatch.setattr("zoogym.benchmarks.suite.scoring.suite_for", lambda game: suite._replace(scenarios=scenarios))


@pytest.mark.usefixtures("short_suite")
def test_a_reports_command_has_a_precision_as_it_was_given(tmp_path):
    score("okavango", "random", precision=0.4).to_html(tmp_path / "report.html")
    assert commands_of(tmp_path / "report.html") == [
        ["score", "okavango-v1", "random", "--seed", "0", "--precision", "0.4"]
    ]


class FirstMove:
    def choose_batch(self, decisions):
        return decisions.action_mask.argmax(axis=1)


@pytest.mark.usefixtures("short_suite")
def test_a_report_has_a_command_for_each_size_of_a_python_agents_score(tmp_path):
    for games in (4, 7):
        score("okavango", f"{__name__}:FirstMove", games, out=tmp_path)
    sizes = [command[-4:] for command in commands_of(tmp_path / "report.html")]
    assert sizes == [["--out", "repeated", "--games", "4"], ["--out", "repeated", "--games", "7"]]


def test_a_reports_sentences_are_true_of_its_table(weak):
    result, folder = weak
    page = html.unescape((folder / "report.html").read_text())
    *others, last = result.scenarios.query("split == 'unseen' and win_share == 0").name
    assert f"Its worst unseen scenarios are {', '.join(others)} and {last}, with 0.0% each." in page
    assert "the baselines' stored win shares from 420 games each" in page


def test_a_report_says_who_plays_and_gives_options_in_words(weak):
    page = html.unescape((weak[1] / "report.html").read_text())
    assert "against dealer and bargainer; the lynx costs 9,000, the rhinoceros costs 6,000" in page
    assert "against hoarder and 2 copies of bidder; an auction every 4 rounds" in page
    assert "<strong>careless</strong> accepts trades that lose it up to 7,000." in page
    assert not re.search(r"[{}]|\w_\w", page.split("<body>")[1])


def test_a_suite_says_how_each_opponent_and_baseline_plays(game):
    suite = suite_for(game)
    assert set(suite.players) == {*BASELINES, *(name for scenario in suite.scenarios for name in scenario.against)}


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("random", "It is clearly below greedy (12.7%), expert (30.9%), pretrained (40.2%), champion-2 (67.0%) and"),
        (
            "expert",
            "It is clearly above greedy (12.7%). It cannot be told apart from expert (30.9%). It is clearly below",
        ),
        ("champion", "and pretrained (40.2%). It cannot be told apart from champion-2 (67.0%) and champion (67.2%)."),
    ],
)
def test_a_score_is_compared_with_the_baselines(agent, expected):
    (stored,) = (summary for summary in shipped_scores("okavango-v1") if summary["label"] == agent)
    assert expected in score_lines(stored)[1]


@pytest.mark.usefixtures("short_suite")
def test_a_score_counts_a_text_agents_fallbacks(tmp_path):
    prompts = []
    agent = TextAgent(lambda prompt: prompts.append(prompt) or "end", retries=0)
    summary = score("okavango", {"mine": agent}, 2, out=tmp_path).summary
    assert 0 < summary["fallbacks"] == sum(" end\n" not in prompt for prompt in prompts) < len(prompts)
    assert summary["text_decisions"] == sum(entry["text_decisions"] for entry in summary["scenarios"]) == len(prompts)
    assert f"mine played at random in {summary['fallbacks']:,} of its" in (tmp_path / "report.html").read_text()
    assert score("okavango", {"mine": agent}, 2, out=tmp_path).summary == summary
    assert len(prompts) == summary["text_decisions"]


def test_a_name_adds_no_row_to_the_games(weak):
    result, folder = weak
    with open(folder / "games.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["agent_0"]) == (result.scenarios.games.sum(), r"x\r=2+2")


@pytest.mark.slow
def test_a_score_is_the_same_with_workers():
    alone, shared = (score("zoo", "random", 33, workers=workers).summary for workers in (1, 2))
    assert alone == shared


def test_a_stored_score_is_extended_and_another_is_refused(scored, cli, tmp_path):
    folder = shutil.copytree(scored[1] / "out", tmp_path / "out")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    for game, agent, cause in [("zoo", "expert", "on the suite 'okavango-v1'"), ("okavango", "greedy", "hashes")]:
        assert cause in cli("score", game, agent, "--name", "=<b>mine", "--out", folder, status=2).err
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before
    shown = cli("score", "okavango", "expert", "--name", "=<b>mine", "--out", folder, "--games", 24).out
    assert "=<b>mine scores" in shown
    assert "Its worst unseen scenario" in shown
    assert all(path.read_bytes() == content for path, content in before.items() if path.parent.name == "chunks")
    assert {entry["games"] for entry in json.loads((folder / "results.json").read_text())["scenarios"]} == {24}


@pytest.mark.usefixtures("short_suite")
def test_luck_can_be_taken_out_of_a_score():
    result = score("okavango", random_policy("okavango"), 2, adjust_luck="expert")
    unseen = result.scenarios.query("split == 'unseen'")
    assert result.summary["adjusted_score"] == pytest.approx(unseen.adjusted_win_share.mean())
    assert score_lines(result.summary)[-1].startswith("With the luck taken out it scores")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("zoo expert --option players=2", "a suite is frozen"),
        ("zoo expert --start here.toml", "a suite is frozen"),
        ("zoo expert --legal", "needs record"),
        ("zoo-v9 expert", "zoo-v9"),
        ("zoo nobody", "unknown agent"),
        ("zoo expert --games 0", "games must be"),
        ("zoo expert --out a --html a/suite.json", "suite.json"),
    ],
)
def test_a_bad_score_is_refused(words, cause, cli):
    assert cause in cli("score", *words.split(), status=2).err


def test_a_suite_takes_no_options_and_one_agent():
    with pytest.raises(InputError, match="no keyword players: a suite is frozen"):
        score("zoo", "expert", players=2)
    with pytest.raises(InputError, match="one agent"):
        score("zoo", ["expert", "greedy"])
