"""Writing any network as ONNX."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.onnx_agent import (
    FORMAT,
    OnnxAgent,
    function_summary,
    import_extra,
    messages_in,
    parse_model,
)
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.samples import sample_positions
from zoogym.runtime.errors import InputError, located, show

TRACED_ROWS = 3
CHECKED_ROWS = 32  # another number, to show that the size of a batch was not fixed
TOLERANCE = 1e-3  # of the largest output
ROUNDINGS = 8  # a module in half precision may be out by so many of its type's steps


@contextmanager
def _quietly() -> Iterator[None]:
    """torch names every optional package that is not installed, and onnx_ir every type that it infers."""
    levels = {log: log.level for log in map(logging.getLogger, ("torch.onnx", "onnx_ir"))}
    for log in levels:
        log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _program(module: Any, inputs: tuple[Any, ...]) -> Any:
    """For any size of batch. Python's `len(x)` fixes that size, unless torch reads the module's bytecode."""
    import torch

    shapes = ({0: torch.export.Dim.DYNAMIC},) * len(inputs)
    try:
        return torch.export.export(module, inputs, dynamic_shapes=shapes, strict=False)
    except Exception:
        return torch.export.export(module, inputs, dynamic_shapes=shapes, strict=True)


def _exported(agent: TorchAgent) -> Any:
    """In float32, whatever the module's type."""
    import torch

    from zoogym.agents.networks.torch_modules import copy_of, output_list

    import_extra("onnxscript", "train")
    is_dict = agent.observer.form.is_dict
    inputs = agent.observer.inputs(sample_positions(agent.spec, TRACED_ROWS))
    if not is_dict:
        inputs = {"observation": inputs["observation"]}

    class WithPlainInputs(torch.nn.Sequential):
        def forward(self, observation: Any, action_mask: Any = None, effects: Any = None) -> Any:
            given = dict(zip(inputs, (observation, action_mask, effects), strict=False))
            return tuple(output_list(self[0](given if is_dict else observation)))

    module = WithPlainInputs(copy_of(agent.module)).cpu().float().eval()
    try:
        with _quietly():
            program = torch.onnx.export(
                _program(module, tuple(map(torch.from_numpy, inputs.values()))),
                dynamo=True,
                input_names=list(inputs),
                output_names=["logits", "values"] if agent.can_judge else ["logits"],
                verbose=False,
            )
    except Exception as error:
        raise InputError(f"torch cannot export the module: {show(error.__cause__ or error, 300)}") from error
    assert program is not None
    return _without_notes(program.model_proto)


def _without_notes(model: Any) -> Any:
    """They hold stack traces, with the user's paths and source lines, in subgraphs and functions too."""
    for message in messages_in(model):
        for name in ("metadata_props", "doc_string"):
            if name in message.DESCRIPTOR.fields_by_name:
                message.ClearField(name)
    return model


def _tolerance(agent: BatchedNetwork) -> float:
    if not isinstance(agent, TorchAgent):
        return TOLERANCE
    import torch

    from zoogym.agents.networks.torch_modules import input_like

    return max(TOLERANCE, ROUNDINGS * torch.finfo(input_like(agent.module).dtype).eps)


def _check_alike(agent: BatchedNetwork, saved: OnnxAgent) -> None:
    for own, again in zip(agent.sample_outputs(CHECKED_ROWS), saved.sample_outputs(CHECKED_ROWS), strict=True):
        if own is None:
            continue
        is_compared = np.isfinite(own)
        if agent.gives_probabilities and own.ndim == 2:  # the logarithm of a tiny one has few true digits
            is_compared = own > np.log(_tolerance(agent))
        allowed = _tolerance(agent) * (1 + np.abs(own[is_compared & (own > -1e6)]).max(initial=0))
        if again is None or not np.allclose(own[is_compared], again[is_compared], rtol=1e-5, atol=allowed):
            raise InputError(
                "the exported network gives other numbers than the module does, so it was not saved. "
                "A module that draws noise, or keeps a state from one call to the next, cannot be"
            )


def onnx_file(agent: TorchAgent | OnnxAgent, has_unshaped_values: bool) -> bytes:
    """The content of a file that plays as the agent does now."""
    onnx = import_extra("onnx")
    agent.sample_outputs(CHECKED_ROWS)  # so that a network that has diverged is refused as such
    model = _exported(agent) if isinstance(agent, TorchAgent) else parse_model(agent.content)
    facts = {entry.key: entry.value for entry in model.metadata_props}
    facts |= {"zoogym_format": FORMAT, "game": agent.spec.name, "layout": agent.spec.layout}
    if agent.observer.form.has_effects:
        facts["layout"] = agent.spec.require_effects().name
    if agent.observer.function:
        facts["observation_function"] = " ".join(map(repr, function_summary(agent.observer)))
    facts["temperature"] = repr(agent.temperature)
    if not has_unshaped_values:
        facts["unshaped_values"] = "false"
    onnx.helper.set_model_props(model, facts)
    content = model.SerializeToString()
    with located("the exported network"):
        saved = OnnxAgent(content, agent.spec, agent.name, observation=agent.observer.function)
    _check_alike(agent, saved)
    return content
