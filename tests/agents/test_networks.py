"""Any torch module as an agent, SB3's models, and ONNX files."""

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import NormalizeObservation, RescaleObservation, TransformObservation
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from tests.agents.kinds import Network, onnx_file, sb3_model, torch_agent
from tests.support import DATA, played, python, random_policy
from zoogym.agents import AgentError, Policy, TorchAgent, load_agent, save_policy
from zoogym.benchmarks import match
from zoogym.benchmarks.analysis import move_chances
from zoogym.envs import InputError, Positions, layout_of
from zoogym.training import make_vec_env

POSITIONS = Positions.of([played("okavango", moves, seed=moves) for moves in range(0, 200, 4)])
SEEN, MASKS = POSITIONS.observation(), POSITIONS.action_mask()


def best(logits):
    return np.where(MASKS, logits, -np.inf).argmax(axis=1)


def test_it_plays_the_modules_best_legal_move_as_its_weights_are_now():
    agent = torch_agent("okavango")
    module, planes = agent.module, torch.from_numpy(layout_of("okavango").planes(SEEN))
    before, first = agent.fingerprint, agent.act(POSITIONS)
    assert (module.training, module.body[1].num_batches_tracked) == (True, 0)
    module.policy.weight.data *= -1
    logits, values = (output.detach().numpy() for output in module.eval()(planes))
    assert agent.act(POSITIONS).tolist() == best(logits).tolist() != first.tolist()
    own = agent.evaluate(POSITIONS)[np.arange(len(SEEN)), POSITIONS.seat]
    assert (own == pytest.approx((1 + values[:, 0]) / 2, abs=1e-5), agent.fingerprint != before) == (True, True)


@pytest.mark.parametrize("head", [nn.Identity(), nn.Softmax(1), nn.LogSoftmax(1)])
def test_a_warm_agent_samples_by_its_odds(head):
    policy = random_policy("okavango").to_torch()
    agent = TorchAgent(nn.Sequential(policy.shared, policy.policy, head), "okavango", temperature=2, seed=0)
    odds = MASKS[1] * np.exp(random_policy("okavango").logits(SEEN[1]) / 2)
    drawn = agent.act(POSITIONS[np.ones(5000, int)])
    assert np.bincount(drawn, minlength=len(odds)) / 5000 == pytest.approx(odds / odds.sum(), abs=0.025)


class Wavering(nn.Module):
    """Two actions are nearly level, and the size of the batch decides, as the last bits of a product can."""

    def forward(self, seen):
        logits = torch.zeros(len(seen), 261)
        logits[:, FIRST] = 1
        logits[:, SECOND] = 1 + (1e-6 if len(seen) > 1 else -1e-6)
        return logits


FIRST, SECOND = np.flatnonzero(MASKS[1])[:2]


def test_a_close_choice_does_not_depend_on_the_batch():
    agent = TorchAgent(Wavering(), "okavango")
    assert agent.act(POSITIONS[[1, 1, 1]]).tolist() == agent.act(POSITIONS[1]).tolist() * 3 == [FIRST] * 3


def test_it_follows_the_modules_type_and_device():
    assert np.array_equal(
        TorchAgent(Network("okavango").double(), "okavango", "planes", "cpu").act(POSITIONS),
        torch_agent("okavango").act(POSITIONS),
    )
    with pytest.raises(InputError, match="cannot use the device 'tpu'"):
        torch_agent("okavango", device="tpu")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: TorchAgent(Network("okavango"), "okavango"), r"must take observations \[N, 592\]"),
        (lambda: TorchAgent(nn.Linear(592, 5), "okavango"), r"gives logits \[N, 261\]"),
        (lambda: TorchAgent(Network("okavango"), "zoo", "planes"), "observation must be one of"),
        (lambda: TorchAgent("model.pt", "zoo"), "expected a torch module"),
        (lambda: load_agent(Network("zoo"), "okavango"), "as 'vector', .* as 'planes', "),
        (lambda: load_agent(torch_agent("zoo"), "okavango"), "plays zoo, not okavango"),
        (lambda: save_policy(Network("zoo"), "mine.onnx"), r"TorchAgent\(module, game\)"),
        (lambda: save_policy(load_agent("champion", "zoo"), "mine.onnx"), "ONNX cannot hold"),
    ],
)
def test_a_network_that_does_not_fit_is_refused(make, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        make()
    assert list(tmp_path.iterdir()) == []


def test_a_network_that_has_diverged_gets_no_score():
    agent = torch_agent("zoo")
    agent.module.policy.bias.data[:] = torch.nan
    with pytest.raises(AgentError, match="NaN"):
        match("zoo", [agent, "greedy"], 2)


def test_an_mlp_that_casts_to_float32_plays_in_the_kernel():
    class Casts(nn.Sequential):
        def forward(self, seen):
            return super().forward(seen.float())

    module = Casts(nn.Linear(592, 8), nn.Tanh(), nn.Linear(8, 261))
    assert Policy.from_torch(module, "okavango").logits(SEEN) == pytest.approx(
        module(torch.from_numpy(SEEN)).detach(), abs=1e-5
    )


def predicted(model, seen):
    return model.predict(seen, action_masks=MASKS, deterministic=True)[0].tolist()


def test_an_sb3_model_with_its_own_extractor_plays_as_it_predicts():
    model = sb3_model("okavango").learn(16)
    expected = predicted(model, layout_of("okavango").planes(SEEN))
    snapshot = load_agent(model, "okavango")
    for agent in (snapshot, TorchAgent(model, "okavango"), TorchAgent(model.policy, "okavango", "planes")):
        assert agent.act(POSITIONS).tolist() == expected
    model.policy.action_net.weight.data *= -1
    assert snapshot.act(POSITIONS).tolist() == expected


def test_sb3s_other_policies_play_as_they_predict():
    masked = MaskablePPO("MultiInputPolicy", make_vec_env("okavango", 2, observation="masked"), seed=0)
    expected = predicted(masked, {"observation": SEEN, "action_mask": MASKS})
    assert load_agent(masked, "okavango").act(POSITIONS).tolist() == expected
    learner = DQN("MlpPolicy", make_vec_env("okavango", 1), buffer_size=1, seed=0)
    assert np.array_equal(
        load_agent(learner, "okavango").act(POSITIONS), best(learner.q_net(torch.from_numpy(SEEN)).detach())
    )


def test_a_model_is_refused_without_its_statistics_and_one_call_saves_both(tmp_path):
    pytest.importorskip("onnxruntime")
    envs = VecNormalize(make_vec_env("okavango", 4, seed=0))
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, batch_size=64, seed=0).learn(64)
    model.save(tmp_path / "model")
    for bare in (tmp_path / "model", MaskablePPO.load(tmp_path / "model")):
        with pytest.raises(InputError, match=r"cannot play without its statistics.*save_policy\(model"):
            load_agent(bare, "okavango")
    save_policy(model, tmp_path / "both.onnx")
    np.savez(tmp_path / "stats.npz", mean=envs.obs_rms.mean, var=envs.obs_rms.var)
    sources = model, tmp_path / "both.onnx", f"{tmp_path}/model.zip(statistics='{tmp_path}/stats.npz')"
    agents = [load_agent(source, "okavango") for source in sources]
    for agent in agents:
        assert agent.act(POSITIONS).tolist() == predicted(model, envs.normalize_obs(SEEN)) != predicted(model, SEEN)
        assert agent.values(SEEN) == pytest.approx(agents[0].values(SEEN), abs=1e-3)
    envs.save(tmp_path / "stats.pkl")
    with pytest.raises(InputError, match="a pickle is never read"):
        load_agent(f"{tmp_path}/model.zip(statistics='{tmp_path}/stats.pkl')", "okavango")


def test_a_model_whose_rewards_alone_were_normalised_plays(tmp_path):
    envs = VecNormalize(make_vec_env("okavango", 4, seed=0), norm_obs=False)
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, batch_size=64, seed=0).learn(64)
    model.save(tmp_path / "model")
    for source in (model, tmp_path / "model", MaskablePPO.load(tmp_path / "model")):
        assert load_agent(source, "okavango").act(POSITIONS).tolist() == predicted(model, SEEN)


def test_a_live_agent_follows_the_models_statistics():
    envs = VecNormalize(make_vec_env("okavango", 4, seed=0))
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, batch_size=64, n_epochs=1, seed=0)
    live = TorchAgent(model, "okavango")
    snapshot = load_agent(model, "okavango")
    at_first = snapshot.act(POSITIONS).tolist()
    model.learn(64)
    assert live.act(POSITIONS).tolist() == predicted(model, envs.normalize_obs(SEEN))
    assert snapshot.act(POSITIONS).tolist() == at_first


WRAPPERS = {
    "normalised": NormalizeObservation,
    "rescaled": lambda env: RescaleObservation(env, np.float32(-1), np.float32(1)),
    "rescaled in the same space": lambda env: TransformObservation(env, lambda seen: 2 * seen - 1, None),
    "halved": lambda env: TransformObservation(env, lambda seen: seen / 2, None),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_model_that_learnt_from_changed_observations_is_refused(wrapper, tmp_path):
    env = WRAPPERS[wrapper](gymnasium.make("zoogym/Okavango-v0"))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=8, n_epochs=1, seed=0).learn(8)
    model.save(tmp_path / "model")
    for source in (model, tmp_path / "model"):
        with pytest.raises(InputError, match="observations that a wrapper changed"):
            load_agent(source, "okavango")


@pytest.mark.parametrize("normalised", ["nothing", "rewards", "observations"])
@pytest.mark.parametrize("algorithm", [MaskablePPO, DQN])
def test_a_model_that_is_loaded_with_an_environment_plays_unless_it_lacks_statistics(algorithm, normalised, tmp_path):
    envs = make_vec_env("okavango", 2, seed=0, on_illegal="forfeit")
    training = envs if normalised == "nothing" else VecNormalize(envs, norm_obs=normalised == "observations")
    sizes = {"buffer_size": 64, "learning_starts": 8} if algorithm is DQN else {"n_steps": 16, "n_epochs": 1}
    algorithm("MlpPolicy", training, batch_size=32, seed=0, **sizes).learn(32).save(tmp_path / "model")
    model = algorithm.load(tmp_path / "model", env=envs)
    if normalised == "observations":
        with pytest.raises(InputError, match="cannot play without its statistics"):
            load_agent(model, "okavango")
    else:
        expected = best(model.q_net(torch.from_numpy(SEEN)).detach()) if algorithm is DQN else predicted(model, SEEN)
        assert np.array_equal(load_agent(model, "okavango").act(POSITIONS), expected)


def test_a_layer_that_was_put_into_a_model_plays():
    model = MaskablePPO("MlpPolicy", make_vec_env("okavango", 1), seed=0)
    model.policy.action_net.register_forward_hook(lambda _layer, _inputs, logits: -logits)
    assert load_agent(model, "okavango").act(POSITIONS).tolist() == predicted(model, SEEN)


def test_values_that_were_learnt_with_shaping_are_not_shown_as_win_chances(tmp_path):
    """Each value head claims a sure win, in a game that the clock is about to draw."""
    late = played("okavango", 4, max_rounds=1)
    models = {}
    for shaping in (0, 1):
        models[shaping] = sb3_model("okavango", envs=make_vec_env("okavango", 1, shaping=shaping))
        models[shaping].policy.value_net.bias.data[:] = 9
    save_policy(models[1], tmp_path / "shaped.onnx")
    policy = random_policy("okavango", about={"shaping": 1.0})
    for judge in (models[1], tmp_path / "shaped.onnx", policy):
        assert load_agent(judge, "okavango").evaluate(Positions.of(late)).tolist() == [[0.5, 0.5]]
        assert move_chances(late, judge, rollouts=1).win_chance.eq(0.5).all()
    assert load_agent(models[0], "okavango").evaluate(Positions.of(late))[0, late.seat] > 0.99


@pytest.mark.parametrize("name", ["ppo_lr0.001", "model.v2", "model.onnx", "ppo"])
@pytest.mark.parametrize("has_notes", [False, True])
def test_a_file_is_known_by_its_content(name, has_notes, tmp_path):
    model = MaskablePPO("MlpPolicy", make_vec_env("okavango", 1), seed=0)
    model.save(tmp_path / name)
    if has_notes:
        (tmp_path / f"{name}.json").write_text('{"learning_rate": 0.001}')
    assert load_agent(tmp_path / name, "okavango").act(POSITIONS).tolist() == predicted(model, SEEN)


@pytest.mark.parametrize("name", ["champion(depth=2)", "champion(temperature=2)", "pretrained(temperature=1)"])
def test_a_saved_policy_keeps_its_settings(game, name, tmp_path):
    agent = load_agent(name, game)
    save_policy(agent, tmp_path / "p")
    assert load_agent(tmp_path / "p", game).fingerprint == agent.fingerprint
    assert load_agent(f"{tmp_path}/p(temperature=0.5)", game).temperature == 0.5


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return onnx_file("okavango", tmp_path_factory.mktemp("onnx"))


@pytest.fixture
def onnx():
    return pytest.importorskip("onnx")


def test_an_onnx_file_plays_as_its_module_without_torch(saved):
    agent, own = load_agent(saved, "okavango"), torch_agent("okavango")
    assert np.array_equal(agent.act(POSITIONS), own.act(POSITIONS))
    assert agent.evaluate(POSITIONS) == pytest.approx(own.evaluate(POSITIONS), abs=1e-4)
    code = "import os, sys; sys.modules['torch'] = None; from zoogym.benchmarks import match\n"
    code += "print(match('okavango', [sys.argv[1], 'random'], 4).games.decisions.tolist(), os.environ[sys.argv[2]])"
    expected = match("okavango", [own, "random"], 4).games.decisions.tolist()
    assert python(code, saved, "ORT_DISABLE_TELEMETRY").stdout == f"{expected} 1\n"


def test_an_onnx_file_holds_nothing_of_the_users_source(saved):
    with open(saved, "rb") as file:
        content = file.read()
    assert (b"kinds.py" in content, b"self.policy(" in content) == (False, False)


def test_an_onnx_file_keeps_the_temperature_under_any_name(saved, tmp_path):
    save_policy(load_agent(f"{saved}(temperature=1.5)", "okavango"), tmp_path / "warm.v1")
    assert load_agent(tmp_path / "warm.v1", "okavango").temperature == 1.5
    save_policy(random_policy("okavango"), tmp_path / "mlp")
    with pytest.raises(InputError, match="an MLP's files"):
        save_policy(torch_agent("okavango"), tmp_path / "mlp")


def test_an_mlp_and_a_masked_network_go_to_onnx(onnx, tmp_path):
    masked = MaskablePPO("MultiInputPolicy", make_vec_env("okavango", 2, observation="masked"), seed=0)
    for source in (random_policy("okavango"), masked):
        save_policy(source, tmp_path / "own.onnx")
        expected = load_agent(source, "okavango").act(POSITIONS)
        assert np.array_equal(load_agent(tmp_path / "own.onnx", "okavango").act(POSITIONS), expected)


def test_an_onnx_file_of_format_1_still_plays_the_same(onnx):
    agent = load_agent(DATA / "formats" / "network-1.onnx", "okavango")
    assert agent.act(POSITIONS[:12]).tolist() == [239, 187, 210, 0, 218, 187, 32, 96, 218, 96, 96, 239]


WEIGHT = np.random.default_rng(0).normal(size=(592, 261)).astype(np.float32)


def foreign(onnx, rows="N", **facts):
    """As another framework might write it: with no metadata, and its own names."""
    helper = onnx.helper
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "foreign",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [rows, 592])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [rows, 261])],
        [onnx.numpy_helper.from_array(WEIGHT, "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, facts)
    return model


@pytest.mark.parametrize("rows", ["N", 1, 16])
def test_a_network_from_another_framework_plays(onnx, rows, tmp_path):
    onnx.save(foreign(onnx, rows), tmp_path / "foreign.onnx")
    assert np.array_equal(load_agent(tmp_path / "foreign.onnx", "okavango").act(POSITIONS), best(SEEN @ WEIGHT))
    with pytest.raises(InputError, match=r"takes floats \[N, 572\]"):
        load_agent(tmp_path / "foreign.onnx", "zoo")


@pytest.mark.parametrize("mask_type", ["INT16", "UINT16", "UINT32", "UINT64", "BOOL"])
def test_a_mask_may_have_any_type_of_number(onnx, mask_type, tmp_path):
    model = foreign(onnx)
    model.graph.input.append(onnx.helper.make_tensor_value_info("m", getattr(onnx.TensorProto, mask_type), ["N", 261]))
    onnx.save(model, tmp_path / "masked.onnx")
    assert np.array_equal(load_agent(tmp_path / "masked.onnx", "okavango").act(POSITIONS), best(SEEN @ WEIGHT))


def test_probabilities_that_are_0_on_every_legal_move_are_an_error(onnx, tmp_path):
    model = foreign(onnx)
    model.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(5 * WEIGHT, "w"))
    model.graph.node.append(onnx.helper.make_node("Softmax", ["y"], ["p"]))
    model.graph.node.append(onnx.helper.make_node("Cast", ["p"], ["half"], to=onnx.TensorProto.FLOAT16))
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("half", onnx.TensorProto.FLOAT16, ["N", 261]))
    onnx.save(model, tmp_path / "half.onnx")
    with pytest.raises(AgentError, match="every legal move a probability of 0"):
        match("okavango", [tmp_path / "half.onnx", "greedy"], 2)


def outside(onnx, tensor):
    onnx.external_data_helper.set_external_data(tensor, "secret.bin")
    tensor.ClearField("raw_data")


def in_a_branch(onnx, model):
    inner = foreign(onnx).graph
    outside(onnx, inner.initializer[0])
    model.graph.node.append(onnx.helper.make_node("If", ["x"], ["z"], then_branch=inner, else_branch=inner))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda onnx, model: onnx.helper.set_model_props(model, {"game": "zoo"}), "plays 'zoo', not okavango"),
        (lambda onnx, model: onnx.helper.set_model_props(model, {"layout": "okavango-9"}), "needs the layout"),
        (lambda onnx, model: onnx.helper.set_model_props(model, {"zoogym_format": "2"}), "format '2'"),
        (lambda onnx, model: onnx.helper.set_model_props(model, {"temperature": "warm"}), "temperature must be"),
        (lambda onnx, model: outside(onnx, model.graph.initializer[0]), "weights in other files"),
        (in_a_branch, "weights in other files"),
        (lambda onnx, model: setattr(model.graph.node[0], "domain", "com.microsoft"), "no standard ONNX operator"),
        (lambda onnx, model: setattr(model.graph.node[0], "op_type", "Nothing"), "onnxruntime cannot run it"),
        (lambda onnx, model: model.Clear(), "not an ONNX file"),
    ],
)
def test_a_file_that_is_not_whole_in_itself_or_not_for_this_game_is_refused(onnx, change, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "secret.bin").write_bytes(WEIGHT.tobytes())
    model = foreign(onnx)
    change(onnx, model)
    (tmp_path / "bad.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match=cause):
        load_agent("bad.onnx", "okavango")
