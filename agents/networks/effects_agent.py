"""A policy that scores each legal action by its effects, inside the kernel. `effects_module.py` is its torch twin.

The `shared` layers read the observation, and feed the `value` head and one `policy` layer, the context. The `scorer`
layers read one action's effects and its number. The context is added to their first layer's sums.
"""

import functools
from typing import Any, ClassVar

from zoogym.agents.networks import mlp
from zoogym.agents.networks.mlp import ACTIVATION_ROW, MAX_WIDTH, Activations, Network
from zoogym.agents.networks.policy import ActorCritic, Architecture, checked_parts
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.effects import call_write_effects
from zoogym.envs.core.header import WORDS, Header
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.attributes import FrozenDict
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.errors import InputError, one_of
from zoogym.runtime.intrinsics.bits import lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import clear_rows, scratch
from zoogym.runtime.rows import Row, dtype_of, field, fields_of, new_row

MOST_ACTIONS = 64 * WORDS
MOST_EFFECTS = 48


class EffectsNetworks(Row):
    context: Network = field(Network)
    scorer: Network = field(Network)
    write_effects: int = field("i8")  # the address of the game's kernel
    actions: int = field("i8")
    effects: int = field("i8")  # of one action


class Scoring(Row):
    table: Array = field("i1", MOST_ACTIONS * MOST_EFFECTS)  # [action, effect]
    context: Array = field("f4", MAX_WIDTH)
    logits: Array = field("f4", MOST_ACTIONS)


SCORING = dtype_of(Scoring)


@helper
def logit_of(networks: EffectsNetworks, scoring: Scoring, action: int, activations: Activations) -> float:
    listed = 0
    for effect in range(networks.effects):
        amount = scoring.table[unsigned(action * networks.effects + effect)]
        activations.input_indices[unsigned(listed)] = effect
        activations.input_values[unsigned(listed)] = amount
        listed += amount != 0
    activations.input_indices[listed] = networks.effects + action
    activations.input_values[listed] = 1
    activations.input_count = listed + 1

    first = networks.scorer.layers[0]
    mlp.apply_layer(first, activations)
    for unit in range(first.outputs):
        activations.outputs[unit] += scoring.context[unit]
    mlp.run_layers_from(networks.scorer, activations, 1)
    return activations.outputs[0]


@kernel
def choose(game: Header, board: int, networks: EffectsNetworks, noise: int) -> int:
    scoring = scratch(SCORING)
    activations = scratch(ACTIVATION_ROW)
    mlp.call_evaluate(networks.context.evaluate, (game, board, networks.context, game.seat, activations))
    for unit in range(networks.scorer.layers[0].outputs):
        scoring.context[unit] = activations.outputs[unit]
    clear_rows(scoring.table, 0, networks.actions * networks.effects)
    call_write_effects(networks.write_effects, (game, board, scoring))
    for word in range(WORDS):
        legal = game.legal[word]
        while legal:
            action = 64 * word + lowest(legal)
            legal = without_lowest(legal)
            scoring.logits[action] = logit_of(networks, scoring, action, activations)
    return mlp.pick(game.legal, scoring.logits, networks.context.temperature, noise)


def _checked_layers(agent: "EffectsAgent", layers: Any) -> FrozenDict:
    parts = checked_parts(agent, layers)
    is_shallow = len(parts["policy"]) == len(parts["value"]) == 1
    if not (parts["shared"] and is_shallow and len(parts["scorer"]) > 1):
        raise InputError("it needs shared layers, one policy layer, one value layer, and two or more scorer layers")
    if len(parts["policy"][0][1]) != len(parts["scorer"][0][1]):
        raise InputError("its policy layer must be as wide as its first scorer layer")
    return parts


class EffectsAgent(ActorCritic):
    """A trained `EffectsPolicy` as an agent. It plays in compiled code, and needs no torch.

    It gives each legal action a logit from that action's effects. `load_agent` gives one for a run of `zoogym train`
    with the default method, and for a MaskablePPO model with an `EffectsPolicy`.

    Attributes:
        temperature: At 0 it plays its best action, and at 1 it samples as in training. You can set it at any time.

    Example:
        >>> from sb3_contrib import MaskablePPO
        >>> from zoogym.agents import EffectsAgent, load_agent
        >>> from zoogym.training import EffectsPolicy, make_vec_env
        >>> model = MaskablePPO(EffectsPolicy, make_vec_env("zoo", 2, observation="effects"), n_steps=32)
        >>> isinstance(load_agent(model, "zoo"), EffectsAgent)
        True
    """

    SETTINGS: ClassVar = ActorCritic.SETTINGS | {
        "activation": lambda _, value: one_of("activation", value, ["relu"]),
        "layers": _checked_layers,
    }

    @staticmethod
    @functools.cache
    def architecture_for(spec: GameSpec) -> Architecture:
        layout = spec.require_effects()
        assert layout.size <= MOST_EFFECTS
        heads = {"policy": None, "value": 1}
        return Architecture(layout.name, spec.observation_size, heads, {"scorer": layout.size + spec.actions})

    @property
    def scorer_widths(self) -> list[int]:
        return [len(bias) for _, bias in self.layers["scorer"][:-1]]

    def _link(self) -> CompiledPolicy:
        row = new_row(
            EffectsNetworks,
            context=fields_of(self.network_row("policy"), Network),
            scorer=fields_of(self.layer_row("scorer"), Network),
            write_effects=self.spec.effects_address,
            actions=self.spec.actions,
            effects=self.spec.require_effects().size,
        )
        return CompiledPolicy(self.spec, choose, row, self.layers)

    def to_torch(self) -> Any:
        """Copy the policy into a torch module.

        Returns:
            A module that takes a dict of tensors, as an environment with `observation="effects"` gives it, and gives
            logits [N, actions] and values [N].
        """
        import torch

        from zoogym.agents.networks.effects_module import EffectsModule

        with torch.random.fork_rng(devices=[]):  # new layers draw their first weights
            module = EffectsModule(self.spec, self.widths, self.scorer_widths)
        module.load_layers(self.layers)
        return module

    def to_sb3(self, env: Any, **settings: Any) -> Any:
        """Copy the policy into a new MaskablePPO model, to train it further.

        Args:
            env: The environment to train on, from `make_vec_env` with `observation="effects"`.
            **settings: MaskablePPO's own keywords, such as those of `ppo_settings`.

        Returns:
            A `MaskablePPO` whose `EffectsPolicy` starts with this policy's weights, and with a new optimiser.
        """
        from sb3_contrib import MaskablePPO

        from zoogym.agents.networks.effects_policy import EffectsPolicy, game_of
        from zoogym.agents.networks.torch_mlp import with_own_network

        if game_of(getattr(env, "observation_space", env)) is not self.spec:
            raise InputError(f"this policy trains on an environment of {self.spec.name}, not of another game")
        keywords = with_own_network(settings, {"widths": self.widths, "scorer_widths": self.scorer_widths})
        model = MaskablePPO(EffectsPolicy, env, **keywords)
        policy: Any = model.policy
        policy.network.load_layers(self.layers)
        return model
