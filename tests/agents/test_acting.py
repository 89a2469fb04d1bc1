"""Agents on `Positions`, and policies to and from torch."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from tests.envs.test_positions import mixed
from tests.support import played, random_policy
from zoogym.agents import AgentError, Policy, as_search, load_agent, save_policy
from zoogym.benchmarks import match
from zoogym.envs import CHANCE, OVER, InputError, Positions, new_game
from zoogym.training import make_vec_env

SEEN = np.stack([played("okavango", moves).observation() for moves in range(0, 200, 10)])


class Last:
    def choose(self, game):
        return game.legal_moves()[-1]


class Slotted:
    __slots__ = ()
    choose = Last.choose


class Batched:
    def choose_batch(self, decisions):
        return decisions.action_mask.cumsum(axis=1).argmax(axis=1)


class Forwarding(Last):
    def __init__(self):
        self.inner = load_agent("random", "zoo")

    def __getattr__(self, name):
        return getattr(self.inner, name) if name == "act" else object.__getattribute__(self, name)


@pytest.mark.parametrize("agent", [Last, Last(), Slotted, Batched, Forwarding, lambda _, mask: mask.nonzero()[0][-1]])
def test_a_users_agent_acts_as_it_chooses(agent):
    games = mixed("zoo")
    expected = [max(game.action_mask().nonzero()[0], default=-1) for game in games]
    assert load_agent(agent, "zoo").act(Positions.of(games)).tolist() == expected


def test_loading_leaves_a_users_object_as_it_was():
    agent = Last()
    before = match("zoo", [agent, "random"], 2, max_rounds=2).agents.hash[0]
    loaded = load_agent(agent, "zoo")
    assert vars(agent) == {}
    assert match("zoo", [loaded, "random"], 2, max_rounds=2).agents.hash[0] == before


@pytest.mark.parametrize("name", ["random", "greedy", "expert", "pretrained", "search(rollouts=8)"])
def test_a_built_in_agent_acts_as_it_chooses(game, name):
    games = [played(game, moves) for moves in (0, 21, 50)]
    for one in games:
        assert load_agent(name, game, 1).act(Positions.of(one)).tolist() == [
            one.action_of(load_agent(name, game, 1).choose(one))
        ]
    positions = Positions.of(mixed(game))
    assert ((load_agent(name, game).act(positions) == -1) == (positions.seat < 0)).all()


def test_mistakes_are_named():
    positions = Positions.of([new_game("zoo"), played("zoo", 1)])
    with pytest.raises(AgentError, match=r"row 1: .* action 0, which is not legal"):
        load_agent(lambda _, mask: 0, "zoo").act(positions)
    for method in ("act", "evaluate"):
        with pytest.raises(InputError, match="plays okavango, not zoo"):
            getattr(load_agent("expert", "okavango"), method)(positions)
        with pytest.raises(InputError, match="expected Positions"):
            getattr(load_agent("expert", "zoo"), method)(new_game("zoo"))
    with pytest.raises(InputError, match="cannot judge"):
        load_agent("greedy", "zoo").evaluate(positions)


@pytest.mark.parametrize("name", ["expert", "pretrained", "search(rollouts=8)"])
def test_judges_give_chances_that_know_the_end_and_tell_who_will_win(game, name):
    judge, positions = load_agent(name, game, 0), Positions.of(mixed(game))
    chances, over, players = judge.evaluate(positions), positions.seat == OVER, positions.players
    assert (chances.sum(axis=1), chances.min() >= 0, CHANCE in positions.seat) == (pytest.approx(1), True, True)
    assert chances[over] == pytest.approx((positions.rewards[over] * (players - 1) + 1) / players)

    player, positions = load_agent("expert", game, 0), Positions.of([new_game(game, seed) for seed in range(60)])
    history, generator = [], np.random.default_rng(0)
    while (positions.seat != OVER).any():
        history.append(positions)
        positions = positions.step(player.act(positions)).sample(generator)
    lengths = np.sum([step.seat != OVER for step in history], axis=0)
    late = Positions.of(history[length * 9 // 10][row] for row, length in enumerate(lengths))
    assert judge.evaluate(late)[np.arange(60), positions.rewards.argmax(axis=1)].mean() > 1 / players + 0.05


class TwoHeads(nn.Module):
    def __init__(self):
        super().__init__()
        self.value, self.head, self.first = nn.Linear(8, 1), nn.Linear(8, 261), nn.Linear(592, 8, bias=False)

    def forward(self, seen):
        features = torch.tanh(self.first(seen))
        return self.head(features), self.value(features).squeeze(-1)


def mlp(*between, outputs=261):
    return nn.Sequential(nn.Linear(592, 16), *between, nn.Linear(16, outputs))


@pytest.mark.parametrize(
    "make",
    [
        TwoHeads,
        lambda: nn.Linear(592, 261),
        lambda: mlp(nn.ReLU(inplace=True), nn.Dropout(), nn.Linear(16, 16), nn.ReLU()),
    ],
)
def test_an_mlp_becomes_a_policy_that_plays_in_the_kernel(make, tmp_path):
    torch.manual_seed(0)
    module, game = make(), played("okavango", 30)
    policy = load_agent(module, "okavango")
    assert (module.training, type(policy)) == (True, Policy)
    found = module.eval()(torch.from_numpy(SEEN))
    logits, values = found if isinstance(found, tuple) else (found, torch.zeros(len(SEEN)))
    assert policy.logits(SEEN) == pytest.approx(logits.detach().numpy(), abs=1e-5)
    assert policy.values(SEEN) == pytest.approx(values.detach().numpy(), abs=1e-5)
    save_policy(policy, tmp_path / "own")
    assert load_agent(tmp_path / "own", "okavango").has_values == isinstance(found, tuple)
    assert as_search(policy, "okavango").analyse(game)[0].move in game.legal_moves()


def test_a_critic_may_be_a_module_of_its_own():
    critic = mlp(nn.Tanh(), outputs=1)
    policy = Policy.from_torch(mlp(nn.Tanh()), "okavango", value=critic)
    assert policy.values(SEEN) == pytest.approx(critic(torch.from_numpy(SEEN))[:, 0].detach().numpy(), abs=1e-5)
    with pytest.raises(InputError, match="cannot judge"):
        Policy.from_torch(mlp(nn.Tanh()), "okavango").evaluate(Positions.of(new_game("okavango")))


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (mlp(nn.GELU()), "no plain MLP"),
        (mlp(nn.ReLU6()), "no plain MLP"),
        (mlp(), "no plain MLP"),
        (mlp(nn.LayerNorm(16), nn.ReLU()), "no plain MLP"),
        (mlp(nn.ReLU(), nn.Linear(16, 16), nn.Tanh()), "no plain MLP"),
        (nn.Sequential(mlp(nn.ReLU()), nn.ReLU()), "no plain MLP"),
        (mlp(nn.ReLU(), outputs=5), "261 outputs"),
        (nn.Linear(572, 194), r"observations .N, 592"),
    ],
)
def test_any_other_network_is_refused(module, message):
    with pytest.raises(InputError, match=message):
        Policy.from_torch(module, "okavango")


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_a_policy_goes_to_torch_and_sb3_and_back(activation):
    policy = random_policy("okavango", activation=activation)
    module, model = policy.to_torch(), policy.to_sb3(make_vec_env("okavango", 4, seed=0), n_steps=16, n_epochs=1)
    assert Policy.from_torch(module, "okavango").fingerprint == policy.fingerprint
    back = load_agent(model, "okavango")
    assert (back.logits(SEEN), back.values(SEEN)) == (
        pytest.approx(policy.logits(SEEN)),
        pytest.approx(policy.values(SEEN)),
    )
    module(torch.from_numpy(SEEN))[1].sum().backward()
    torch.optim.SGD(module.parameters(), 0.1).step()
    trained = Policy.from_torch(module, "okavango"), load_agent(model.learn(1), "okavango")
    assert policy.fingerprint == random_policy("okavango", activation=activation).fingerprint
    assert not any(np.allclose(other.values(SEEN), policy.values(SEEN)) for other in trained)
    with pytest.raises(InputError, match="an environment of okavango"):
        policy.to_sb3(make_vec_env("zoo", 2))


def test_a_model_that_saw_bytes_plays_as_it_did(tmp_path):
    model = MaskablePPO("MlpPolicy", gymnasium.make("zoogym/Okavango-v0", dtype="uint8"), seed=0)
    model.save(tmp_path / "model.zip")
    seen = np.round(255 * SEEN)
    expected = model.policy.predict_values(torch.from_numpy(seen))[:, 0].detach().numpy()
    for source in (model, tmp_path / "model.zip"):
        assert load_agent(source, "okavango").values(seen / 255) == pytest.approx(expected, abs=1e-3)
