"""TextAgent: its prompts, its fallbacks, and how contests count those without asking twice."""

import functools
import json
import random

import pytest

from zoogym.agents import AgentError, Habit, TextAgent, load_agent
from zoogym.benchmarks import match, tournament
from zoogym.envs import InputError, new_game

SHORT = {"max_rounds": 3}


def legal_moves_in(prompt):
    return prompt.split("Legal moves: ")[1].splitlines()[0].split(", ")


def first_move(prompt):
    return f"Move: {legal_moves_in(prompt)[0]}"


def mute(prompt):
    return "Hmm."


class Model:
    """It answers at random, and fails a third of the time. Like a real one, it does not repeat itself."""

    def __init__(self, name="small"):
        self.name = name
        self.calls = 0
        self.failures = 0

    def __call__(self, prompt):
        self.calls += 1
        if random.SystemRandom().random() < 1 / 3:
            self.failures += 1
            return "I resign."
        return random.SystemRandom().choice(legal_moves_in(prompt))


def test_the_prompt_is_the_rules_and_the_position(game):
    prompts = []
    playing = new_game(game, seed=0)
    agent = TextAgent(lambda prompt: prompts.append(prompt) or f"{prompt} {playing.legal_moves()[-1].upper()}")
    assert agent.choose(playing) == playing.legal_moves()[-1]  # the echo of the prompt is no part of the reply
    (prompt,) = prompts
    assert prompt.startswith(f"{playing.rules()}\n\n{playing.describe()}\n\n")


def test_it_asks_again_and_says_what_was_wrong():
    replies, prompts = iter(["car or plane", "Move: walk", "", "plane"]), []
    playing = new_game("zoo", seed=0)
    playing.play("route asia cw")
    agent = TextAgent(lambda prompt: prompts.append(prompt) or next(replies), retries=3)
    assert (agent.choose(playing), agent.decisions, agent.fallbacks) == ("plane", 1, 0)
    faults = ["", "which one of these you play: car, plane", "'walk' is not a legal move", "did not choose any"]
    assert all(prompt.startswith(prompts[0]) and fault in prompt for prompt, fault in zip(prompts, faults, strict=True))


@pytest.mark.parametrize("retries", [0, 2])
def test_at_last_it_plays_a_seeded_random_move(retries):
    def moves(**settings):
        prompts = []
        agent = TextAgent(lambda prompt: prompts.append(prompt) or "no", retries, **settings)
        chosen = [agent.choose(new_game("zoo")) for _ in range(10)]
        assert (len(prompts), agent.fallbacks) == (10 * (1 + retries), 10)
        return chosen

    assert moves() == moves() != moves(seed=1)
    assert len(set(moves())) > 5
    assert set(moves()) <= set(new_game("zoo").legal_moves())


def offline(prompt):
    raise ConnectionError("no network")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (offline, r"has no reply, as its ask raised ConnectionError\('no network'\)"),
        (lambda prompt: None, "needs the reply as a str, but its ask gave None"),
        (lambda prompt: [{"generated_text": "pay"}], "its ask gave .*generated_text"),
    ],
)
def test_an_ask_that_fails_is_an_error_and_no_fallback(ask, message, tmp_path):
    with pytest.raises(AgentError, match=f"the TextAgent .*{message}"):
        TextAgent(ask).choose(new_game("zoo"))
    with pytest.raises(AgentError, match=f"^in game 0, agent 'mine' [^(]*{message}"):
        match("zoo", {"mine": TextAgent(ask), "other": "greedy"}, 2, out=tmp_path, **SHORT)
    mended = match("zoo", {"mine": TextAgent(first_move), "other": "greedy"}, 2, out=tmp_path, **SHORT)
    assert mended.summary["games"] == 2


def test_bad_arguments_are_refused():
    async def later(prompt):
        return "pay"

    for arguments in (["a model's name"], [later], [mute, -1], [mute, 1.5]):
        with pytest.raises(InputError, match=r"ask must be|retries must be"):
            TextAgent(*arguments)
    with pytest.raises(InputError, match="a chance event is due"):
        TextAgent(offline).choose(new_game("okavango", chance="manual"))


def counts(results):
    return [(agent["text_decisions"], agent["fallbacks"]) for agent in results.summary["agents"]]


def test_a_contest_counts_each_agents_fallbacks(game, tmp_path):
    model = Model()
    agents = {
        "model": TextAgent(model, retries=0),
        "mute": TextAgent(mute),
        "sure": TextAgent(first_move),
        "g": "greedy",
    }
    results = match(game, agents, 8, **SHORT)
    own = results.timing.decisions.tolist()
    assert counts(results) == [(model.calls, model.failures), (own[1], own[1]), (own[2], 0), (0, 0)]
    assert model.calls == own[0]
    assert results.agents.fallbacks.tolist() == [model.failures, own[1], 0, 0]
    results.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert f"mute played at random in {own[1]} of its {own[1]} decisions (100.0%)" in page
    assert f"sure gave a legal move in each of its {own[2]} decisions" in page
    assert "fallbacks" not in match(game, ["greedy", "random"], 2, **SHORT).agents


class Careful:
    """It holds a TextAgent, and plays in batches."""

    def __init__(self):
        self.inner = TextAgent(mute)

    def act(self, positions):
        games = [positions.game(row) for row in range(len(positions))]
        return [game.action_of(self.inner.choose(game)) for game in games]


class Chatty(TextAgent):
    def reset(self):
        self.notes = []


def test_it_is_counted_in_any_form():
    one, chatty = TextAgent(mute), Chatty(mute)
    agents = [one, one, chatty, chatty, Careful, lambda seed: TextAgent(mute, seed=seed)]
    results = match("zoo", agents, 12, max_rounds=1)
    assert counts(results) == [(own, own) for own in results.timing.decisions]


def test_it_is_counted_under_a_habit():
    agent = TextAgent(mute)
    results = match("zoo", [Habit(agent, {"car": "roll"}), "greedy"], 2, **SHORT)
    assert counts(results)[0] == (agent.decisions, agent.fallbacks) != (0, 0)


def test_workers_count_the_same_and_ask_no_more(tmp_path):
    log = tmp_path / "calls"

    def play(**settings):
        generator = random.Random(0)

        def ask(prompt):
            with log.open("a") as calls:
                calls.write(".")
            return generator.choice([*legal_moves_in(prompt), "no", "no"])

        return tournament("okavango", [TextAgent(ask, retries=0), "greedy", "random"], 24, **SHORT, **settings)

    here, there = play(), play(workers=2)
    assert here.summary == there.summary
    (decisions, fallbacks), *_ = counts(here)
    assert 0 < fallbacks < decisions == len(log.read_text()) / 2


def test_a_stored_contest_goes_on_without_asking_again(tmp_path):
    model = Model()

    def play(games, **settings):
        return match("zoo", [TextAgent(model, retries=0), "greedy"], games, out=tmp_path / "out", **SHORT, **settings)

    load_agent(TextAgent(model), "zoo").fingerprint  # noqa: B018
    assert model.calls == 0
    first = play(6)
    assert counts(play(6))[0] == counts(first)[0] == (model.calls, model.failures)
    longer = play(12)
    assert counts(longer)[0] == (model.calls, model.failures) != counts(first)[0]
    assert json.loads((tmp_path / "out/results.json").read_text())["agents"][0]["fallbacks"] == model.failures
    with pytest.raises(InputError, match="lacks the records of games"):
        play(12, record=tmp_path / "records")
    with pytest.raises(InputError, match="not played again"):
        longer.replay(0)
    assert counts(longer)[0][0] == model.calls


def test_a_folder_refuses_another_model_until_the_user_vouches_for_it(tmp_path):
    def play(agent, rival="greedy"):
        return match("zoo", {"mine": agent, "rival": rival}, 4, out=tmp_path, **SHORT)

    stored = TextAgent(Model())
    first = play(stored)
    with pytest.raises(
        InputError, match=rf"another version of 'mine'.*TextAgent\(\.\.\., version='{stored.version}'\)"
    ):
        play(TextAgent(Model("large")))
    with pytest.raises(InputError, match="another version, settings or weights"):
        play(TextAgent(Model(), retries=5))
    assert counts(play(TextAgent(offline, version=stored.version))) == counts(first)


def test_a_file_may_be_edited_but_not_its_prompts(cli, tmp_path):
    source = """
from zoogym.agents import TextAgent
class Brief(TextAgent):
    def prompt(self, game):
        return game.describe()
agent = Brief(lambda prompt: "roll", version="1")
"""

    def play(text, status=0):
        (tmp_path / "bot.py").write_text(text)
        options = ("--option", "max_rounds=2", "--games", 2, "--out", "out")
        return cli("match", "zoo", "bot.py:agent", "greedy", *options, status=status)

    assert "bot.py:agent played at random in" in play(source).out
    play(source.replace('"roll"', '"car"') + "# a comment")
    assert "has changed" in play(source.replace("describe", "rules"), status=2).err


def test_another_agents_games_are_not_replaced(tmp_path):
    def play(agent):
        return match("zoo", {"mine": agent, "rival": "greedy"}, 2, out=tmp_path, **SHORT)

    play(lambda observation, mask: mask.argmax())
    with pytest.raises(InputError, match="holds a different match"):
        play(TextAgent(first_move))


def test_a_changed_rival_cannot_be_checked_and_is_refused(tmp_path):
    def play(place):
        agents = {"mine": TextAgent(first_move), "rival": lambda observation, mask: mask.nonzero()[0][place]}
        return match("zoo", agents, 4, out=tmp_path, **SHORT)

    assert counts(play(0)) == counts(play(0))
    with pytest.raises(InputError, match="an agent in Python has changed"):
        play(-1)


def test_the_version_follows_the_code_the_settings_and_the_weights_but_no_log():
    import torch

    def asking(name, temperature=0.0):
        calls, log = 0, []

        def ask(prompt):
            nonlocal calls
            calls += 1
            log.append(prompt)
            return f"{name} {temperature}"

        return ask

    def with_network(seed):
        torch.manual_seed(seed)
        network = torch.nn.Linear(2, 2)
        return lambda prompt: str(network)

    def replying(prompt, reply):
        return reply

    asks = [mute, first_move, asking("a"), asking("b"), asking("a", 0.7), Model(), Model("large").__call__]
    asks += [with_network(0), with_network(1), *(functools.partial(replying, reply=reply) for reply in "ab")]
    versions = [TextAgent(ask).version for ask in asks]
    assert len(set(versions)) == len(asks)
    for ask in asks:
        TextAgent(ask).choose(new_game("zoo"))
    assert [TextAgent(ask).version for ask in asks] == versions
    assert TextAgent(with_network(0)).version == versions[7]


def test_it_is_counted_even_if_its_ask_cannot_be_looked_into():
    class Restless:
        def __reduce_ex__(self, protocol):
            cache[len(cache)] = None
            return str, ()

    cache = {"first": Restless(), "second": Restless()}
    agent = TextAgent(lambda prompt: str(len(cache)))
    assert counts(match("zoo", [agent, "greedy"], 2, **SHORT))[0] == (agent.decisions, agent.fallbacks)


def test_an_ask_may_name_its_own_agent():
    agent = TextAgent(lambda prompt: "no" * agent.retries)
    assert counts(match("zoo", [agent, "greedy"], 2, **SHORT))[0] == (agent.decisions, agent.fallbacks)
