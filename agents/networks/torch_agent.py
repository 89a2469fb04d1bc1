"""Any torch module as an agent."""

import copy
import hashlib
from typing import Any

from zoogym.agents.base import hash_of
from zoogym.agents.inventory import tensor_bytes
from zoogym.agents.methods import is_sb3_model, is_sb3_policy, is_torch_module
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.observer import Inputs
from zoogym.envs.core.spec import spec_of
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

VERSION = 1


class TorchAgent(BatchedNetwork):
    """Any PyTorch module as an agent, for contests, the suite and the environments' opponents.

    The agent plays the module's weights as they are at each move, in eval mode, and masks illegal actions. It leaves
    the module in the mode that it was in. If the two best logits are nearly tied, it evaluates that position again
    alone, so the move of a float32 network does not depend on the batch size.

    Args:
        module: A module that takes a batch of float32 observations, and gives logits [N, actions], or a pair of logits
            and values [N]. A value is the reward that the observing seat expects, from -1 to 1. Probabilities may stand
            in for logits. NaN is an error, and so is a probability of 0 for every legal action. The module may also be
            a Stable-Baselines3 model, which then plays as it trains.
        game: "okavango" or "zoo".
        observation: What the module takes: "vector", "planes", "masked", "effects" or a function, as for
            `make_vec_env`. The default is "vector", or what a Stable-Baselines3 model was trained on.
        device: A torch device to move the module to. By default the module stays where it is.
        temperature: At 0 it plays its best legal action, and at 1 it samples from the softmax of its logits.
        seed: The seed of that sampling.
        name: What results call the agent. The default is the name of the module's class.

    Example:
        >>> from torch import nn
        >>> from zoogym.agents import TorchAgent
        >>> from zoogym.envs import new_game
        >>> module = nn.Sequential(nn.Conv2d(62, 4, 3), nn.GELU(), nn.Flatten(), nn.Linear(4 * 7 * 7, 261))
        >>> agent = TorchAgent(module, "okavango", observation="planes")
        >>> game = new_game("okavango", seed=0)
        >>> agent.choose(game) in game.legal_moves()
        True
    """

    FIXED = (*BatchedNetwork.FIXED, "module")

    def __init__(
        self,
        module: Any,
        game: str,
        observation: Any = None,
        device: Any = None,
        temperature: float = 0.0,
        seed: int | None = None,
        name: str | None = None,
    ) -> None:
        spec = spec_of(game)
        name = type(module).__name__ if name is None else name
        self._is_sb3 = is_sb3_model(module) or is_sb3_policy(module)
        if self._is_sb3:
            from zoogym.agents.networks.sb3_module import module_of_model

            module, observation = module_of_model(module, spec, observation)
        if not is_torch_module(module):
            raise InputError(f"expected a torch module or an SB3 model, not {show(module)}")
        self.module = module
        if device is not None:
            self.device = device
        super().__init__(name, spec, seed, observation or "vector", temperature)

    @property
    def device(self) -> Any:
        """The torch device that the module is on. Setting it moves the module."""
        from zoogym.agents.networks.torch_modules import input_like

        return input_like(self.module).device

    @device.setter
    def device(self, device: Any) -> None:
        import torch

        try:
            torch.zeros(1, device=device).cpu()
        except Exception as error:  # torch raises many kinds here
            raise InputError(f"cannot use the device {show(device)}: {str(error).splitlines()[0][:120]}") from None
        self.module.to(device)

    def snapshot(self) -> "TorchAgent":
        """The same agent with a copy of the module."""
        from zoogym.agents.networks.torch_modules import copy_of

        twin = copy.copy(self)
        vars(twin)["module"] = copy_of(self.module)
        return twin

    def _follow_model(self) -> None:
        if self._is_sb3:
            self.module.follow_model()

    def _forward(self, inputs: Inputs) -> list[Array]:
        import torch

        from zoogym.agents.networks.torch_modules import in_eval_mode, input_like, output_list

        self._follow_model()
        like = input_like(self.module)
        given: Any = torch.from_numpy(inputs["observation"]).to(like)
        if self.observer.form.is_dict:
            given = {name: torch.from_numpy(part).to(like.device) for name, part in inputs.items()} | {
                "observation": given
            }
        with in_eval_mode(self.module):
            outputs = output_list(self.module(given))
            return [output.float().numpy(force=True) for output in outputs]

    @property
    def has_unshaped_values(self) -> bool:
        """A user's module is taken at its word. The module of an SB3 model knows what that was trained on."""
        return not self._is_sb3 or self.module.has_unshaped_values

    @property
    def users_objects(self) -> list[Any]:
        return [*super().users_objects, self.module]

    @property
    def fingerprint(self) -> str:
        """A hash of its settings, and of the module's layers and weights as they are now."""
        self._follow_model()
        weights = hashlib.sha256()
        for tensor in (*self.module.parameters(), *self.module.buffers()):
            weights.update(tensor_bytes(tensor))
        layers = [type(part).__name__ for part in self.module.modules()]
        return hash_of(
            "torch", VERSION, self.spec.layout, self.observation_name, self.temperature, layers, weights.hexdigest()
        )
