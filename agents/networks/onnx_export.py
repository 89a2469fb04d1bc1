"""Writing any network as ONNX."""

import copy
import logging
import warnings
from typing import Any

import numpy as np

from zoogym.agents.networks.batched import BatchedNetwork, sample_positions
from zoogym.agents.networks.onnx_agent import FORMAT, OnnxAgent, import_extra, parse_model
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.layout import Form
from zoogym.runtime.errors import InputError, located, show

TRACED_ROWS, CHECKED_ROWS = 3, 32  # they differ, to show that the size of a batch was not fixed


def _exported(agent: TorchAgent) -> Any:
    import torch

    import_extra("onnxscript", "train")
    sample = sample_positions(agent.spec, TRACED_ROWS)
    seen = torch.from_numpy(Form(agent.spec, agent.observation, "float32").numbers(sample.observation()))
    is_masked = agent.observation == "masked"
    inputs = (seen, torch.from_numpy(sample.action_mask()))[: 1 + is_masked]

    class WithPlainInputs(torch.nn.Sequential):
        def forward(self, observation: Any, action_mask: Any = None) -> Any:
            return self[0]({"observation": observation, "action_mask": action_mask} if is_masked else observation)

    module = WithPlainInputs(copy.deepcopy(agent.module)).cpu().float().eval()
    log = logging.getLogger("torch.onnx")
    level = log.level
    try:
        log.setLevel(logging.ERROR)  # it names every optional package that is not installed
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module,
                inputs,
                dynamo=True,
                dynamic_shapes=({0: torch.export.Dim.AUTO},) * len(inputs),
                input_names=["observation", "action_mask"][: len(inputs)],
                output_names=["logits", "values"][: 1 + agent.can_judge],
                verbose=False,
            )
    except Exception as error:
        raise InputError(f"torch cannot export the module: {show(error.__cause__ or error, 300)}") from error
    finally:
        log.setLevel(level)
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the user's paths and source lines
        part.doc_string = ""
    return model


def _check_alike(agent: BatchedNetwork, saved: OnnxAgent) -> None:
    sample = sample_positions(agent.spec, CHECKED_ROWS)
    inputs = sample.observation(), sample.action_mask()
    for own, again in zip(agent.outputs(*inputs), saved.outputs(*inputs), strict=True):
        if own is not None and (again is None or not np.allclose(own, again, rtol=1e-2, atol=1e-3)):
            raise InputError("the exported network gives other numbers than the module does, so it was not saved")


def onnx_file(agent: TorchAgent | OnnxAgent) -> bytes:
    """The content of a file that plays as the agent does now."""
    onnx = import_extra("onnx")
    model = _exported(agent) if isinstance(agent, TorchAgent) else parse_model(agent.content)
    facts = {entry.key: entry.value for entry in model.metadata_props}
    facts |= {"zoogym_format": FORMAT, "game": agent.spec.name, "layout": agent.spec.layout}
    facts["temperature"] = repr(agent.temperature)
    onnx.helper.set_model_props(model, facts)
    content = model.SerializeToString()
    with located("the exported network"):
        saved = OnnxAgent(content, agent.spec, agent.name)
    _check_alike(agent, saved)
    return content
