"""MLPs that play inside the kernel, and need no torch."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from zoogym.agents.asking import decisions_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.judging.chances import for_next_place, from_own_chances
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.networks import mlp
from zoogym.agents.protocols import Decisions
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.player import Request
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, aligned
from zoogym.runtime.attributes import FrozenDict
from zoogym.runtime.errors import InputError, one_of, real_number, show
from zoogym.runtime.files.reading import MEGABYTE
from zoogym.runtime.rows import fields_of, new_row

Layers = list[tuple[Array, Array]]  # weight [inputs, outputs] and bias [outputs]
MAX_WEIGHTS_BYTES = 256 * MEGABYTE
PARTS = ("shared", "policy", "value", "answer", "scorer")


class Architecture(NamedTuple):
    layout: str
    inputs: int
    heads: Mapping[str, int | None]  # their outputs; None for any number
    apart: dict[str, int]  # the inputs of stacks that share nothing, and have one output


def _aligned(array: Array) -> Array:
    copy = aligned(array.shape, np.float32)
    with np.errstate(over="ignore"):
        copy[...] = array
    return copy


def _checked_layers(part: str, layers: Sequence[tuple[Array, Array]], inputs: int, outputs: int | None) -> Layers:
    """`outputs` is the width of the last layer, if that is fixed."""
    checked = []
    for index, (weight, bias) in enumerate(layers):
        fixed_width = outputs if index + 1 == len(layers) else None
        width = fixed_width or bias.size
        if weight.shape != (inputs, width) or bias.shape != (width,) or not 1 <= width <= mlp.MAX_WIDTH:
            wanted = f"{inputs} inputs to {fixed_width or f'at most {mlp.MAX_WIDTH}'} outputs"
            raise InputError(f"layer {part}.{index} has shape {weight.shape}, but must take {wanted}")
        pair = _aligned(weight), _aligned(bias)
        if not all(np.isfinite(array).all() for array in pair):
            raise InputError(f"layer {part}.{index} has weights that are NaN or infinite")
        checked.append(pair)
        inputs = width
    return checked


def checked_parts(policy: "MlpAgent", layers: Mapping[str, Sequence[tuple[Array, Array]]]) -> FrozenDict:
    layout, inputs, heads, apart = policy.architecture_for(policy.spec)
    shared = _checked_layers("shared", layers.get("shared", ()), inputs, None)
    features = len(shared[-1][1]) if shared else inputs
    parts = {"shared": tuple(shared)}
    for head in (*heads, *apart):
        own = _checked_layers(head, layers.get(head, ()), apart.get(head, features), heads.get(head, 1))
        depth = len(own) if head in apart else len(shared) + len(own)
        if not own or depth > mlp.MAX_LAYERS:
            raise InputError(f"a policy needs from 1 to {mlp.MAX_LAYERS} layers up to its {head} output")
        parts[head] = tuple(own)
    extra = [part for part in layers if layers[part] and part not in parts]
    if extra:
        raise InputError(f"a policy of the layout {layout} has no {extra[0]} layers")
    return FrozenDict(parts)


class MlpAgent(CompiledAgent):
    """What every kind of saved policy has: `shared` layers that feed its heads."""

    FIXED = ("spec", "layout", "inputs")
    SETTINGS: ClassVar = {
        "activation": lambda _, value: one_of("activation", value, mlp.ACTIVATIONS),
        "temperature": lambda _, value: real_number("temperature", value, 0, 100),
        "about": lambda _, value: dict(value),
        "layers": checked_parts,
    }

    def __init__(
        self,
        spec: GameSpec,
        layers: Mapping[str, Sequence[tuple[Array, Array]]],
        activation: str,
        name: str = "policy",
        seed: int | None = None,
        temperature: float = 0.0,
        about: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(name, spec, seed)
        self.activation = activation
        self.temperature = temperature
        self.about = dict(about or {})  # how it was made
        self.layout, self.inputs, _, _ = self.architecture_for(spec)
        self.layers = layers

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        vars(self)["layers"] = checked_parts(self, self.layers)  # aligned again

    def _stack(self, head: str) -> Layers:
        """From the inputs to a head's output."""
        return [*(() if head in self.architecture_for(self.spec).apart else self.layers["shared"]), *self.layers[head]]

    @staticmethod
    @abstractmethod
    def architecture_for(spec: GameSpec) -> Architecture: ...

    @property
    def widths(self) -> list[int]:
        return [len(bias) for _, bias in self.layers["shared"]]

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides how the policy plays: its layout, its settings and its weights."""
        digest = hashlib.sha256(f"{self.layout} {self.activation} {self.temperature}".encode())
        for part, layers in self.layers.items():
            for weight, bias in layers:
                digest.update(f"{part}{weight.shape}".encode() + weight.tobytes() + bias.tobytes())
        return digest.hexdigest()

    @property
    def is_unseen(self) -> bool:
        return self.about.get("unseen") is True  # so that a copy of its files is known too

    @property
    def shaping(self) -> float:
        """The weight of the shaped reward in what its value head has learnt."""
        weight = self.about.get("shaping", 0)
        return weight if isinstance(weight, float) and 0 <= weight <= 1e6 else 0.0

    @property
    def has_values(self) -> bool:
        """False if it was made from a network that gives only logits."""
        return self.about.get("has_values") is not False

    @property
    def has_unshaped_values(self) -> bool:
        return not self.shaping and self.about.get("unshaped_values") is not False

    def _judges(self) -> bool:
        return self.has_values

    def layer_row(self, head: str) -> Array:
        """For kernels. It points into `layers`, which must outlive it."""
        row = new_row(mlp.Network)
        layers = self._stack(head)
        fields = fields_of(row, mlp.Network)
        fields.engine[:] = self.spec.addresses
        fields.shaping = self.shaping
        fields.depth = len(layers)
        fields.activation = mlp.ACTIVATIONS.index(self.activation)
        fields.temperature = self.temperature
        for index, (weight, bias) in enumerate(layers):
            fields.layers[index] = (*weight.shape, weight.ctypes.data, bias.ctypes.data)
        return row

    def network_row(self, head: str) -> Array:
        """The same, for kernels that give it observations."""
        row = self.layer_row(head)
        fields_of(row, mlp.Network).evaluate = mlp.evaluate.link(mlp.call_evaluate)
        return row


class ActorCritic(MlpAgent):
    """A policy whose `value` head reads a seat's observation, as PPO trains one."""

    def _link_judge(self) -> CompiledJudge | None:
        if self.replaces("values"):
            return None
        return CompiledJudge(mlp.judge_by_value, self.network_row("value"), keeps=self.layers)

    def _chances(self, positions: Positions) -> Array:
        judge = self._link_judge()

        def own_chances(rows: Positions, seat: int) -> Array:
            if judge is None:
                return mlp.chance_of(self.values(rows.observation(seat)), rows.players)
            return judge.ask(for_next_place(rows), seat)[:, seat]

        return from_own_chances(positions, own_chances)

    def values(self, observations: Array) -> Array:
        """Give the output of the value head.

        Args:
            observations: Observation vectors, float32 [..., observation size].

        Returns:
            An array [...] with the return that the observing seat expects, in the rewards that it was trained on.
        """
        return self._forward("value", observations)[..., 0]

    def _forward(self, head: str, signals: Array) -> Array:
        *hidden, (last_weight, last_bias) = self._stack(head)
        for weight, bias in hidden:
            signals = signals @ weight + bias
            signals = np.maximum(signals, 0) if self.activation == "relu" else np.tanh(signals)
        return signals @ last_weight + last_bias


class Policy(ActorCritic):
    """An actor-critic MLP on the observation vector. It plays in compiled code, and needs no torch.

    `Policy.from_torch` makes one, and `load_agent` gives one for a Stable-Baselines3 "MlpPolicy" or a PPO run on the
    vector. It always masks illegal actions.

    Attributes:
        temperature: At 0 it plays its best action, and at 1 it samples as in training. You can set it at any time.

    Example:
        >>> from zoogym.agents import load_agent
        >>> from zoogym.envs import new_game
        >>> policy = load_agent("pretrained", "okavango")
        >>> policy.logits(new_game("okavango", seed=0).observation()).shape
        (261,)
    """

    @staticmethod
    def architecture_for(spec: GameSpec) -> Architecture:
        return Architecture(spec.layout, spec.observation_size, {"policy": spec.actions, "value": 1}, {})

    def _link(self) -> CompiledPolicy | None:
        if self.replaces("logits"):
            return None
        return CompiledPolicy(self.spec, mlp.choose, self.network_row("policy"), self.layers)

    @classmethod
    def from_torch(cls, module: Any, game: str, value: Any = None, **settings: Any) -> "Policy":
        """Copy the weights of a torch MLP into a policy that plays in compiled code.

        Args:
            module: Linear layers with ReLU or Tanh between them, however its `forward` is written. It takes float32
                observations [N, observation size], and gives logits [N, actions], or logits and values. Any other
                module is refused; use `TorchAgent` for that.
            game: "okavango" or "zoo".
            value: A critic that is a module of its own, if `module` gives only logits.
            **settings: Any of four keywords. `name` is what results call the policy. `temperature` is 0 to play the
                best action, or 1 to sample from the softmax of the logits, and `seed` seeds that sampling. `about` is a
                dict of your own notes, which `save_policy` keeps in the policy's JSON file.

        Returns:
            A `Policy`. Later changes to the module do not reach it.

        Example:
            >>> from torch import nn
            >>> from zoogym.agents import Policy
            >>> network = nn.Sequential(nn.Linear(572, 16), nn.ReLU(), nn.Linear(16, 194))
            >>> Policy.from_torch(network, "zoo", name="mine")
            <agent mine for zoo>
        """
        from zoogym.agents.networks.mlp_tracing import trace_mlp

        spec = spec_of(game)
        traced = trace_mlp(module, value, spec)
        layers = traced.layers
        about = dict(settings.pop("about", {}))
        if traced.values is None:
            width = len(layers["shared"][-1][1]) if layers["shared"] else spec.observation_size
            layers["value"] = [(np.zeros((width, 1)), np.zeros(1))]
            about["has_values"] = False
        policy = cls(spec, layers, traced.activation, about=about, **settings)
        traced.check(policy._forward("policy", traced.observations), policy._forward("value", traced.observations))
        return policy

    def to_torch(self) -> Any:
        """Copy the policy into a torch module.

        Returns:
            A module that takes observations [N, observation size], and gives logits [N, actions] and values [N].
        """
        from zoogym.agents.networks.torch_mlp import PolicyModule

        return PolicyModule(self._own_layers(), self.activation)

    def to_sb3(self, env: Any, **settings: Any) -> Any:
        """Copy the policy into a new MaskablePPO model, to train it further.

        Args:
            env: The environment to train on, such as one from `make_vec_env`.
            **settings: MaskablePPO's own keywords, such as `n_steps=32`.

        Returns:
            A `MaskablePPO` whose network starts with this policy's weights.
        """
        from zoogym.agents.networks.torch_mlp import maskable_ppo

        return maskable_ppo(self._own_layers(), self.activation, self.spec, env, settings)

    def _own_layers(self) -> Mapping[str, Sequence[tuple[Array, Array]]]:
        if self.replaces("logits"):
            raise InputError(
                f"{show(self.name)} changes its inputs or logits in Python, so its layers are not all of it"
            )
        return self.layers

    def _decide(self, request: Request) -> Array:
        if not self.replaces("logits"):
            return super()._decide(request)
        return Policy.choose_batch(self, decisions_of(request))

    def logits(self, observations: Array) -> Array:
        """Give the output of the policy head.

        Args:
            observations: Observation vectors, float32 [..., observation size].

        Returns:
            An array [..., actions], in which illegal actions are not yet masked.
        """
        return self._forward("policy", observations)

    def choose_batch(self, decisions: Decisions) -> Array:
        logits = np.where(decisions.action_mask, self.logits(decisions.observation), -np.inf)
        if self.temperature == 0:
            return logits.argmax(axis=1)
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / self.temperature).cumsum(axis=1, dtype=float)
        return (odds <= decisions.noise[:, None] * odds[:, -1:]).sum(axis=1)
