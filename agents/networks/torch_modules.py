"""Running and copying a user's torch module so that it is left as it was."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from zoogym.runtime.errors import InputError, show


def _has_own_modes(part: nn.Module) -> bool:
    """Whether switching to eval mode does more than to set a flag, as when a LoRA layer merges its weights."""
    kind = type(part)
    return kind.train is not nn.Module.train or kind.eval is not nn.Module.eval or "train" in vars(part)


@contextmanager
def _values_kept(module: nn.Module) -> Iterator[None]:
    """Merging weights and taking them apart again would leave rounding errors."""
    tensors = [*module.parameters(), *module.buffers()]
    saved = [(tensor.detach().clone(), tensor.requires_grad) for tensor in tensors]
    try:
        yield
    finally:
        for tensor, (values, requires_grad) in zip(tensors, saved, strict=True):
            tensor.data.copy_(values)
            tensor.requires_grad = requires_grad


@contextmanager
def _switched_by_its_methods(module: nn.Module) -> Iterator[None]:
    modes = [(part, part.training) for part in module.modules()]  # each before its own parts
    with _values_kept(module):
        try:
            module.eval()
            yield
        finally:
            for part, was_training in modes:
                if part.training != was_training:
                    part.train(was_training)


@contextmanager
def _switched_by_flags(parts: list[nn.Module]) -> Iterator[None]:
    for part in parts:
        part.training = False
    try:
        yield
    finally:
        for part in parts:
            part.training = True


@contextmanager
def in_eval_mode(module: nn.Module) -> Iterator[None]:
    """And with no gradients."""
    training = [part for part in module.modules() if part.training]
    has_own_modes = any(map(_has_own_modes, training))
    with _switched_by_its_methods(module) if has_own_modes else _switched_by_flags(training), torch.no_grad():
        yield


def input_like(module: nn.Module) -> Tensor:
    """A tensor with the device and the type that the module's inputs need."""
    own = (*module.parameters(), *module.buffers())
    return next((tensor for tensor in own if tensor.is_floating_point()), torch.zeros(0))


def output_list(found: Any) -> list[Tensor]:
    """From what a module gave: its logits, and its values if it has any."""
    outputs = [output for output in (found if isinstance(found, tuple | list) else [found]) if output is not None]
    if not 1 <= len(outputs) <= 2 or not all(isinstance(output, Tensor) for output in outputs):
        raise InputError(f"the module must give logits, or logits and values, not {show(found)}")
    return outputs


class _CopyingComputedTensors(TorchFunctionMode):
    """torch refuses to copy a tensor that has a history, such as a kept activation or a pruned layer's weight."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def copy_of(module: nn.Module) -> nn.Module:
    try:
        with _CopyingComputedTensors():
            return copy.deepcopy(module)
    except Exception as error:
        raise InputError(f"the module {type(module).__name__} cannot be copied: {show(error, 160)}") from error
