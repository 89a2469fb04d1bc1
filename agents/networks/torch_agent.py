"""Any torch module as an agent."""

import copy
from typing import Any

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.identity import describe
from zoogym.agents.methods import is_sb3_model, is_torch_module
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.envs.core.spec import GameSpec, spec_of
from zoogym.envs.views import has_planes
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

VERSION = 1


class TorchAgent(BatchedNetwork):
    """`module` takes float32 observations, and gives logits, or logits and values. It may also be an SB3 model.

    `observation` is "vector", "planes" or "masked", as for the environments. A value is the reward that the observing
    seat expects. The agent plays the module's weights as they are at each move, in eval mode. `device` moves the
    module there. At `temperature` 0 it plays its best legal move, and at 1 it samples by the softmax of its logits.
    """

    FIXED = (*BatchedNetwork.FIXED, "module")

    def __init__(
        self,
        module: Any,
        game: str,
        observation: str | None = None,
        device: Any = None,
        temperature: float = 0.0,
        seed: int | None = None,
        name: str | None = None,
    ) -> None:
        spec = spec_of(game)
        name = type(module).__name__ if name is None else name
        if is_sb3_model(module) or hasattr(module, "obs_to_tensor"):
            from zoogym.agents.networks.sb3_module import module_of_model

            module, trained_on = module_of_model(module, spec)
            if observation not in (None, trained_on):
                raise InputError(f"the model takes the observation {trained_on!r}, not {show(observation)}")
            observation = trained_on
        if not is_torch_module(module):
            raise InputError(f"expected a torch module or an SB3 model, not {show(module)}")
        self.module = module
        if device is not None:
            self.device = device
        super().__init__(name, spec, seed, observation or "vector", temperature)

    @property
    def device(self) -> Any:
        """Where the module lies."""
        return self._like().device

    @device.setter
    def device(self, device: Any) -> None:
        import torch

        try:
            torch.zeros(1, device=device).cpu()
        except Exception as error:  # torch raises many kinds here
            raise InputError(f"cannot use the device {show(device)}: {str(error).splitlines()[0][:120]}") from None
        self.module.to(device)

    def _like(self) -> Any:
        """A tensor with the device and the type of its inputs."""
        import torch

        own = (*self.module.parameters(), *self.module.buffers())
        return next((tensor for tensor in own if tensor.is_floating_point()), torch.zeros(0))

    def _forward(self, seen: Array, masks: Array) -> list[Array]:
        import torch

        like = self._like()
        inputs: Any = torch.from_numpy(seen).to(like)
        if self.observation == "masked":
            inputs = {"observation": inputs, "action_mask": torch.from_numpy(masks).to(like.device)}
        in_training = [part for part in self.module.modules() if part.training]
        try:
            self.module.eval()
            with torch.no_grad():
                found = self.module(inputs)
        finally:
            for part in in_training:
                part.training = True
        outputs = [output for output in (found if isinstance(found, tuple | list) else [found]) if output is not None]
        if not all(isinstance(output, torch.Tensor) for output in outputs):
            raise InputError(f"the module must give logits, or logits and values, not {show(found)}")
        return [np.asarray(output.float().numpy(force=True)) for output in outputs]

    @property
    def fingerprint(self) -> str:
        """A hash of its settings, and of the module's weights as they are now."""
        return hash_of("torch", VERSION, self.spec.layout, self.observation, self.temperature, describe(self.module))


def agent_of_module(module: Any, spec: GameSpec, **settings: Any) -> TorchAgent:
    """A snapshot of a bare module, which takes vectors or planes."""
    twin = copy.deepcopy(module)
    errors = []
    for observation in ("vector", "planes") if has_planes(spec) else ("vector",):
        try:
            return TorchAgent(twin, spec.name, observation, **settings)
        except InputError as error:
            errors.append(f"as {observation!r}, {error}")
    raise InputError(f"the module {type(module).__name__} cannot play: {'; '.join(errors)}. See TorchAgent")
