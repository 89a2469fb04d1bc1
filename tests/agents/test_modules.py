"""A torch module plays the moves that it computes itself, whatever it is made of, and is left as it was."""

import threading

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils import parametrizations, prune

from tests.support import played
from zoogym.agents import Policy, TorchAgent, load_agent, save_policy
from zoogym.benchmarks import match, tournament
from zoogym.envs import InputError, Positions
from zoogym.training import RunLog

pytestmark = pytest.mark.filterwarnings("ignore:`torch.nn.utils.weight_norm` is deprecated")
POSITIONS = Positions.of([played("okavango", moves, seed=moves) for moves in range(0, 120, 4)])
SEEN = torch.from_numpy(POSITIONS.observation())
INPUTS, WIDTH, ACTIONS = 592, 6, 261


class Lora(nn.Linear):
    def __init__(self, inputs, outputs):
        super().__init__(inputs, outputs)
        self.down = nn.Parameter(torch.randn(2, inputs))
        self.up = nn.Parameter(torch.randn(outputs, 2))
        self.is_merged = False

    def forward(self, signal):
        return super().forward(signal) + (0 if self.is_merged else signal @ self.down.T @ self.up.T)


class MergingLora(Lora):
    """As `loralib`'s layers do, it takes its adapter into its weight in eval mode."""

    def train(self, mode=True):
        if self.is_merged == mode:
            self.weight.data += (-1 if mode else 1) * (self.up @ self.down).detach()
            self.is_merged = not mode
        return super().train(mode)


class Masked(nn.Linear):
    def forward(self, signal):
        return nn.functional.linear(signal, self.weight * (self.weight > 0), self.bias)


def hooked(layer):
    layer.register_forward_hook(lambda _layer, _inputs, output: -output)
    return layer


def pre_hooked(layer):
    layer.register_forward_pre_hook(lambda _layer, inputs: inputs[0].flip(1))
    return layer


LAYERS = {
    "plain": nn.Linear,
    "LoRA": Lora,
    "merging LoRA": MergingLora,
    "masked": Masked,
    "hook": lambda *sizes: hooked(nn.Linear(*sizes)),
    "pre-hook": lambda *sizes: pre_hooked(nn.Linear(*sizes)),
    "pruned": lambda *sizes: prune.l1_unstructured(nn.Linear(*sizes), "weight", 0.5),
    "old weight norm": lambda *sizes: nn.utils.weight_norm(nn.Linear(*sizes)),
    "parametrized": lambda *sizes: parametrizations.weight_norm(nn.Linear(*sizes)),
}
ACTIVATIONS = {"relu": nn.ReLU, "tanh": nn.Tanh, "gelu": nn.GELU, "relu6": nn.ReLU6}
HABITS = ["keeps an activation", "views by len", "has values", "has a spare head", "gives probabilities"]


class Built(nn.Module):
    def __init__(self, layers, activation="relu", habits=(), seed=0):
        super().__init__()
        torch.manual_seed(seed)
        *hidden, last = layers
        self.habits = habits
        self.body = nn.Sequential()
        for inputs, kind in zip([INPUTS, WIDTH], hidden, strict=False):
            self.body.extend([LAYERS[kind](inputs, WIDTH), ACTIVATIONS[activation]()])
        self.policy = LAYERS[last](WIDTH, ACTIONS)
        self.value = nn.Linear(WIDTH, 1)
        self.spare = nn.Linear(WIDTH, 3)

    def forward(self, seen):
        features = self.body(seen.view(len(seen), -1) if "views by len" in self.habits else seen)
        if "keeps an activation" in self.habits:
            self.hidden = features
        if "has a spare head" in self.habits:
            self.spare(features)
        logits = self.policy(features)
        if "gives probabilities" in self.habits:
            logits = (logits / 30).softmax(-1)
        return (logits, self.value(features).squeeze()) if "has values" in self.habits else logits


def logits_of(module, seen=SEEN):
    found = module(seen)
    return found[0] if isinstance(found, tuple) else found


def trained(module):
    """After one update, so that it holds tensors with a history."""
    logits_of(module).square().mean().backward()
    torch.optim.SGD(module.parameters(), 1e-4).step()
    return module


class Itself:
    """The moves that the module computes, with nothing of zoogym's between."""

    def __init__(self, module):
        self.module = module

    def act(self, positions):
        logits = logits_of(self.module, torch.from_numpy(positions.observation())).detach().numpy()
        return np.where(positions.action_mask(), logits, -np.inf).argmax(axis=1)


MODULES = st.builds(
    Built,
    st.lists(st.sampled_from(["plain"] * 6 + list(LAYERS)), min_size=2, max_size=3),
    st.sampled_from(list(ACTIVATIONS)),
    st.sets(st.sampled_from(HABITS)),
    st.integers(0, 100),
).map(trained)


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


@seeded(60)
@given(MODULES)
def test_a_bare_module_plays_its_own_moves(module):
    assert np.array_equal(load_agent(module, "okavango").act(POSITIONS), Itself(module).act(POSITIONS))


def test_modules_play_their_own_moves_in_a_contest_with_workers():
    generator = np.random.default_rng(0)
    modules = [
        trained(Built([generator.choice(list(LAYERS)), kind], generator.choice(list(ACTIVATIONS)), habits, seed))
        for seed, (kind, habits) in enumerate(zip(LAYERS, [HABITS, HABITS[:1], HABITS[1:3]] * 3, strict=True))
    ]
    own = tournament("okavango", list(map(Itself, modules)), 72, max_rounds=5)
    assert np.array_equal(tournament("okavango", modules, 72, max_rounds=5, workers=2).rows, own.rows)


@seeded(6)
@given(MODULES)
def test_a_saved_module_plays_its_own_moves(tmp_path_factory, module):
    path = tmp_path_factory.mktemp("saved") / "mine"
    save_policy(load_agent(module, "okavango"), path)
    assert np.array_equal(load_agent(path, "okavango").act(POSITIONS), Itself(module).act(POSITIONS))


def test_a_module_with_every_habit_is_saved_by_a_run_log(tmp_path):
    module = trained(Built(["pruned", "old weight norm", "merging LoRA"], habits=HABITS))
    RunLog(tmp_path, "okavango", evaluate_every=1, checkpoint_steps=1, curve_games=2).note(module, 1)
    assert np.array_equal(load_agent(tmp_path, "okavango").act(POSITIONS), Itself(module).act(POSITIONS))


@pytest.mark.parametrize("kind", LAYERS)
def test_only_plain_layers_play_in_the_kernel(kind):
    agent = load_agent(Built(["plain", kind], habits=HABITS[:-1]), "okavango")
    assert isinstance(agent, Policy) == (kind == "plain")


class Clamped(Built):
    def forward(self, seen):
        return super().forward(seen).clamp(max=1e9)


class Branching(Built):
    def forward(self, seen):
        return -super().forward(seen) if seen[0, 0] > 1e9 else super().forward(seen)


@pytest.mark.parametrize("kind", [Clamped, Branching])
def test_an_operation_that_seldom_matters_keeps_a_module_out_of_the_kernel(kind):
    with pytest.raises(InputError, match="no plain MLP, as it uses"):
        Policy.from_torch(kind(["plain", "plain"]), "okavango")


def test_a_module_with_its_own_train_is_left_as_it_was():
    module = Built(["plain", "merging LoRA"])
    module.body.eval()
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    match("okavango", [TorchAgent(module, "okavango"), module], 2, max_rounds=2)
    assert all(torch.equal(tensor, before[name]) for name, tensor in module.state_dict().items())
    assert (module.training, module.body.training, module.policy.is_merged) == (True, False, False)
    assert trained(module).policy.up.grad.any()


def test_a_module_that_cannot_be_copied_truly_is_refused_bare_and_plays_as_a_torch_agent():
    locked = Built(["plain", "LoRA"])
    locked.lock = threading.Lock()

    class Tapped(Built):
        def forward(self, seen):
            self.body(seen)
            return self.policy(self.features)

    tapped = Tapped(["plain", "plain"])
    tapped.body.register_forward_hook(lambda _layer, _inputs, output: setattr(tapped, "features", output))
    for module in (locked, tapped):
        with pytest.raises(InputError, match=r"(cannot be copied|copy of the module).*TorchAgent\(module, game\)"):
            load_agent(module, "okavango")
        assert np.array_equal(TorchAgent(module, "okavango").act(POSITIONS), Itself(module).act(POSITIONS))


def test_values_that_are_squeezed_last_to_a_matchs_last_game():
    agent = TorchAgent(Built(["plain", "plain"], habits=["has values"]), "okavango")
    assert agent.evaluate(POSITIONS[3]).shape == (1, 2)
    assert len(match("okavango", [agent, "greedy"], 2).games) == 2


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_module_in_half_precision_plays_and_is_saved(dtype, tmp_path):
    module = Built(["plain", "plain"], "gelu")
    module.policy.weight.data *= 1000
    agent = load_agent(module.to(dtype), "okavango")
    save_policy(agent, tmp_path / "half.onnx")
    assert np.mean(load_agent(tmp_path / "half.onnx", "okavango").act(POSITIONS) == agent.act(POSITIONS)) >= 0.9


def test_a_saved_branch_holds_no_path(tmp_path):
    class Conditional(nn.Linear):
        def forward(self, seen):
            logits = super().forward(seen)
            return torch.cond(seen.sum() > 0, lambda given: given.sin(), lambda given: given.cos(), (logits,))

    save_policy(TorchAgent(Conditional(INPUTS, ACTIONS), "okavango"), tmp_path / "branch.onnx")
    assert b".py" not in (tmp_path / "branch.onnx").read_bytes()


@pytest.mark.parametrize("activation", ["relu", "gelu"])
def test_a_network_that_has_diverged_is_refused_as_such(activation, tmp_path):
    module = Built(["plain", "plain"], activation)
    live = TorchAgent(module, "okavango")
    module.policy.bias.data[:] = torch.nan
    for refused in (lambda: load_agent(module, "okavango"), lambda: save_policy(live, tmp_path / "nan.onnx")):
        with pytest.raises(InputError, match="gives NaN"):
            refused()
