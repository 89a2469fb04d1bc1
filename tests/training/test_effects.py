"""SB3's models that see effects or a user's own observation: they learn, play, save and load."""

import json

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from tests.envs.adapters.test_effects import rounds_passed, tables_of
from tests.support import DATA, python
from zoogym.agents import EffectsAgent, TorchAgent, as_search, load_agent, save_policy
from zoogym.benchmarks import match
from zoogym.envs import InputError, make_batch, new_game
from zoogym.training import EffectsPolicy, RunLog, make_vec_env, ppo_settings
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

SHORT = {"max_rounds": 3}


def positions_of_play(game):
    batch = make_batch(game, 64, seed=3)
    batch.reset()
    for _ in range(25):
        batch.step(batch.sample_actions())
    return batch.positions()


def observed(positions, game):
    tables = tables_of(positions, game)
    return {"observation": positions.observation(), "action_mask": positions.action_mask(), "effects": tables}


def trained(game, **settings):
    envs = make_vec_env(game, 32, observation="effects", **SHORT, **settings)
    return MaskablePPO(EffectsPolicy, envs, seed=0, **ppo_settings(game)).learn(1024)


def first_numbers(positions, seat):
    return positions.observation(seat)[:, 256:320]


def test_it_learns_to_beat_greedy_within_seconds():
    envs = make_vec_env("okavango", 64, seed=0, observation="effects", shaping=1.0, keep_potential=True)
    model = MaskablePPO(EffectsPolicy, envs, seed=0, **ppo_settings("okavango")).learn(20_000)
    assert match("okavango", [model, "greedy"], 200, seed=0).summary["agents"][0]["interval"][0] > 0.55


def test_its_sparse_distribution_is_sb3s_dense_one(game):
    policy = trained(game).policy
    observations, _ = policy.obs_to_tensor(observed(positions_of_play(game), game))
    masks = observations["action_mask"].numpy()
    dense = policy.get_distribution(observations, masks)
    actions, values, log_probabilities = policy(observations, action_masks=masks)
    assert masks[np.arange(len(masks)), actions].all()
    torch.testing.assert_close(log_probabilities, dense.log_prob(actions))
    torch.testing.assert_close(
        policy.evaluate_actions(observations, actions, masks), (values, log_probabilities, dense.entropy())
    )
    repeated = {name: part[:1].expand(4000, *part.shape[1:]) for name, part in observations.items()}
    shares = torch.bincount(policy(repeated)[0], minlength=masks.shape[1]) / 4000
    torch.testing.assert_close(shares, dense.distribution.probs[0], atol=0.04, rtol=0)


def test_a_saved_player_trains_on_in_sb3(game, tmp_path):
    envs = make_vec_env(game, 32, observation="effects", **SHORT)
    first = MaskablePPO(EffectsPolicy, envs, n_steps=16, policy_kwargs={"widths": [24], "scorer_widths": [16, 8]})
    save_policy(first.learn(1), tmp_path / "mine")
    player = load_agent(tmp_path / "mine", game)
    model = player.to_sb3(envs, n_steps=16)
    torch.testing.assert_close(model.policy.state_dict(), first.policy.state_dict())
    assert load_agent(model.learn(1), game).fingerprint != player.fingerprint

    other_game = "zoo" if game == "okavango" else "okavango"
    for wrong_envs, settings, cause in [
        (make_vec_env(other_game, 2, observation="effects"), {}, f"an environment of {game}"),
        (make_vec_env(game, 2), {}, "observation='effects'"),
        (envs, {"policy_kwargs": {"widths": [8]}}, "own layers set widths"),
    ]:
        with pytest.raises(InputError, match=cause):
            player.to_sb3(wrong_envs, **settings)


def test_it_plays_as_the_model_predicts_from_every_kind_of_file(game, tmp_path):
    model = trained(game)
    positions = positions_of_play(game)
    expected, _ = model.predict(observed(positions, game), deterministic=True)
    model.save(tmp_path / "model.zip")
    save_policy(model, tmp_path / "one.onnx")
    save_policy(model, tmp_path / "two")
    snapshot = load_agent(model, game)
    assert type(snapshot) is EffectsAgent
    save_policy(snapshot, tmp_path / "three.onnx")
    for source in (
        model,
        TorchAgent(model, game),
        *(str(tmp_path / name) for name in ("one.onnx", "two.json", "three.onnx")),
    ):
        agent = load_agent(source, game)
        np.testing.assert_array_equal(agent.act(positions), expected)
        np.testing.assert_allclose(agent.evaluate(positions), snapshot.evaluate(positions), atol=1e-4)
    for source in (str(tmp_path / "model.zip"), MaskablePPO.load(tmp_path / "model.zip")):
        np.testing.assert_array_equal(load_agent(source, game).act(positions), expected)


def test_its_files_play_and_are_opponents_without_torch(tmp_path):
    model = trained("zoo")
    save_policy(model, tmp_path / "one.onnx")
    save_policy(model, tmp_path / "two")
    code = """
import sys, gymnasium, zoogym
envs = gymnasium.make_vec("zoogym/Zoo-v0", 4, opponents=["one.onnx", "two.json"], max_rounds=2)
envs.reset(seed=0)
for _ in range(20):
    envs.step(envs.action_space.sample())
print(envs.decisions > 80, "torch" in sys.modules)"""
    assert python(code, cwd=tmp_path).stdout.split() == ["True", "False"]


@pytest.mark.parametrize("settings", [{"shaping": 1.0}, {"reward": rounds_passed}])
def test_values_of_another_reward_are_not_taken_for_win_chances(settings):
    assert load_agent(trained("okavango"), "okavango").has_unshaped_values
    assert not load_agent(trained("okavango", **settings), "okavango").has_unshaped_values


def test_what_the_policy_cannot_use_is_refused():
    with pytest.raises(InputError, match="observation='effects'"):
        MaskablePPO(EffectsPolicy, make_vec_env("zoo", 2))
    with pytest.raises(InputError, match="has no net_arch"):
        MaskablePPO(EffectsPolicy, make_vec_env("zoo", 2, observation="effects"), policy_kwargs={"net_arch": [8]})


def test_a_users_observation_goes_with_the_model_and_its_file_needs_it_again(tmp_path):
    envs = make_vec_env("okavango", 8, observation=first_numbers, **SHORT)
    model = MaskablePPO("MlpPolicy", envs, n_steps=16, seed=0).learn(128)
    positions = positions_of_play("okavango")
    seen = first_numbers(positions, positions.seat)
    expected, _ = model.predict(seen, deterministic=True, action_masks=positions.action_mask())
    path = str(tmp_path / "mine.onnx")
    save_policy(model, path)
    again = load_agent(path, "okavango", observation=first_numbers)
    for agent in (model, TorchAgent(model, "okavango", observation=first_numbers), again):
        np.testing.assert_array_equal(load_agent(agent, "okavango").act(positions), expected)

    rows = [match("okavango", [agent, "greedy"], 4, seed=0, **SHORT).rows for agent in (model, again)]
    assert list(rows[0]["decisions"]) == list(rows[1]["decisions"])
    assert as_search(model, "okavango").analyse(new_game("okavango", seed=1))
    with RunLog(
        tmp_path / "log", "okavango", method="mine", curve_games=4, checkpoint_steps=1, evaluate_every=1
    ) as log:
        log.note(model, 128, decisions=envs.decisions)
    logged = load_agent(str(tmp_path / "log"), "okavango", observation=first_numbers)
    np.testing.assert_array_equal(logged.act(positions), expected)

    with pytest.raises(InputError, match="observation="):
        load_agent(path, "okavango")
    with pytest.raises(InputError, match="function"):
        load_agent(path, "okavango", observation=lambda positions, seat: 1 - first_numbers(positions, seat))
    with pytest.raises(InputError, match="observation"):
        load_agent("greedy", "okavango", observation=first_numbers)


def test_a_recipes_keywords_change_what_sb3_learns(tmp_path):
    def fingerprint(name, **fields):
        recipe = {"game": "okavango", "steps": 256, "num_envs": 16, "minibatch": 64, "evaluation_games": 0}
        return train(make_recipe(recipe | fields), tmp_path / name).policy.fingerprint

    changes = {"clip_range": 1e-4, "clip_range_vf": 1e-4, "max_grad_norm": 1e-4, "target_kl": 1e-9}
    changes["normalize_advantage"] = False
    usual = fingerprint("usual")
    assert fingerprint("again") == usual
    assert [name for name, value in changes.items() if fingerprint(name, **{name: value}) == usual] == []


def test_the_tables_are_mixed_only_where_no_options_or_opponents_are_named():
    assert {table.get("players", 2) for table in make_recipe({"game": "okavango"}).variants} == {2, 3, 4}
    for fields in ({"options": {"players": 3}}, {"opponents": ["expert"]}, {"observation": "vector"}):
        assert make_recipe({"game": "okavango", **fields}).variants == []


def test_a_stored_policy_plays_as_it_did(game):
    expected = json.loads((DATA / "formats" / "effects-1" / "actions.json").read_text())[game]
    positions = positions_of_play(game)
    for name in (f"{game}.json", f"{game}.onnx"):
        assert load_agent(str(DATA / "formats" / "effects-1" / name), game).act(positions).tolist() == expected
