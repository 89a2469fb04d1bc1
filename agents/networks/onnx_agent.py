"""A network in one ONNX file, as an agent. docs/formats.md has the contract."""

import functools
import hashlib
import importlib
import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.observer import Inputs, Observer
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.views import has_planes, planes_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

VERSION = 1  # of its play
FORMAT = "1"
INPUT_NAMES = ("observation", "action_mask", "effects")  # in their order
STANDARD_DOMAINS = {"", "ai.onnx", "ai.onnx.ml"}  # other operators can load libraries or read files
FLOAT_TYPES = {"tensor(float16)": "float16", "tensor(float)": "float32", "tensor(double)": "float64"}
WHOLE_TYPES = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
TYPES = FLOAT_TYPES | {f"tensor({name})": name for name in WHOLE_TYPES}


def import_extra(module: str, extra: str = "onnx") -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or else onnxruntime reports on its use to its makers
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(f"ONNX files need {module}: install zoogym's extra [{extra}]") from None


def messages_in(message: Any) -> Iterator[Any]:
    """It and all that lie inside it: subgraphs, functions and attributes too."""
    waiting = [message]
    while waiting:
        current = waiting.pop()
        yield current
        for field, value in current.ListFields():
            if field.message_type:
                waiting += [value] if hasattr(value, "ListFields") else value


def parse_model(content: bytes) -> Any:
    """Only a model that is whole in itself, and made of standard operators."""
    onnx = import_extra("onnx")
    try:
        model = onnx.load_model_from_string(content)
    except Exception as error:  # protobuf's own kinds
        raise InputError(f"damaged, or not an ONNX file, a policy or an SB3 model ({show(error, 80)})") from None
    if not model.graph.output:
        raise InputError("damaged, or not an ONNX file, a policy or an SB3 model")
    model.DiscardUnknownFields()
    own_functions = {(function.domain, function.name) for function in model.functions}
    if any(domain.startswith(("com.microsoft", "com.ms.", "org.pytorch")) for domain, _ in own_functions):
        raise InputError("it defines a function under the name of a runtime's own operator")
    for part in messages_in(model):
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location == part.EXTERNAL):
            raise InputError("it keeps weights in other files, which are never read; export it with no external data")
        is_node = isinstance(part, onnx.NodeProto)
        if is_node and part.domain not in STANDARD_DOMAINS and (part.domain, part.op_type) not in own_functions:
            raise InputError(f"it uses {show(f'{part.domain}.{part.op_type}')}, which is no standard ONNX operator")
    return model


def _check_facts(facts: dict[str, str], spec: GameSpec) -> None:
    if facts.get("zoogym_format", FORMAT) != FORMAT:
        raise InputError(f"the network has format {show(facts['zoogym_format'])}, but this zoogym reads {FORMAT}")
    if facts.get("game", spec.name) != spec.name:
        raise InputError(f"the network plays {show(facts['game'])}, not {spec.name}")
    layouts = [spec.layout, spec.effects.name] if spec.effects else [spec.layout]
    if facts.get("layout", spec.layout) not in layouts:
        known = " and ".join(layouts)
        raise InputError(f"the network needs the layout {show(facts['layout'])}, but this zoogym has {known}")


def function_summary(observer: Observer) -> list[float]:
    """Of what an observation function gives for fixed positions. A file holds this in place of the function's code."""
    return observer.own_sample().mean(axis=0, dtype=float).tolist()


def _check_function(facts: dict[str, str], spec: GameSpec, function: Any) -> None:
    if function is not None and not callable(function):
        raise InputError(f"observation must be a function of (positions, seat), not {show(function)}")
    if "observation_function" not in facts:
        if function is not None and "zoogym_format" in facts:
            raise InputError("the network sees one of zoogym's own observations, and no function's")
        return
    if function is None:
        raise InputError(
            "the network sees an observation function of yours, and a file holds no code; "
            "load it with load_agent(path, game, observation=function)"
        )
    found = np.array(function_summary(Observer(spec, function)))
    try:
        stored = np.array(facts["observation_function"].split(), float)
    except ValueError:
        stored = np.empty(0)
    if stored.shape != found.shape or not np.allclose(stored, found, rtol=1e-3, atol=1e-5):
        raise InputError("the function gives other observations than the one that the network was saved with")


class OnnxAgent(BatchedNetwork):
    def __init__(
        self,
        content: bytes,
        spec: GameSpec,
        name: str,
        seed: int | None = None,
        temperature: Any = None,
        observation: Any = None,
    ) -> None:
        model = parse_model(content)
        facts = {entry.key: entry.value for entry in model.metadata_props}
        _check_facts(facts, spec)
        self._has_unshaped_values = facts.get("unshaped_values") != "false"
        self._content = model.SerializeToString()
        self._digest = hashlib.sha256(model.graph.SerializeToString()).hexdigest()
        if temperature is None:
            try:
                temperature = float(facts.get("temperature", 0))
            except ValueError:
                temperature = facts["temperature"]  # to be refused by name
        _check_function(facts, spec, observation)
        super().__init__(name, spec, seed, self._observation_for(spec, observation), temperature)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_session"}

    @property
    def has_unshaped_values(self) -> bool:
        return self._has_unshaped_values

    @property
    def content(self) -> bytes:
        return self._content

    @functools.cached_property
    def _session(self) -> Any:
        runtime = import_extra("onnxruntime")
        runtime.disable_telemetry_events()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # as for every agent; workers give more
        options.log_severity_level = 4  # its errors are raised too
        options.add_session_config_entry("session.load_model_format", "ONNX")
        try:
            return runtime.InferenceSession(
                self._content, options, ["CPUExecutionProvider"], read_config_from_model=False
            )
        except Exception as error:
            raise InputError(f"onnxruntime cannot run it: {show(error, 240)}") from None

    def _observation_for(self, spec: GameSpec, function: Any) -> Any:
        inputs = self._session.get_inputs()
        forms: dict[tuple[int, ...], Any] = {(spec.observation_size,): "vector"}
        if has_planes(spec):
            forms[planes_view(spec).INPUTS.shape] = "planes"
        if function is not None:
            forms = {Observer(spec, function).shape: function}
        shapes = [tuple(given.shape[1:]) for given in inputs]
        takes_observations = len(inputs) > 0 and shapes[0] in forms and inputs[0].type in FLOAT_TYPES
        mask = (spec.actions,)
        takes_effects = spec.effects and shapes == [(spec.observation_size,), mask, (spec.actions, spec.effects.size)]
        takes_at_most_a_mask = shapes[1:] in ([], [mask])
        has_known_types = all(given.type in TYPES for given in inputs)
        if takes_observations and has_known_types and takes_effects and function is None:
            return "effects"
        if not (takes_observations and has_known_types and takes_at_most_a_mask):
            wanted = " or ".join(str(["N", *shape]).replace("'", "") for shape in forms)
            raise InputError(
                f"a network for {spec.name} takes floats {wanted}, and may take a mask [N, {spec.actions}] too; "
                f"this takes {show([(given.type, given.shape) for given in inputs], 120)}"
            )
        return forms[shapes[0]]

    def _forward(self, inputs: Inputs) -> list[Array]:
        count = len(inputs["observation"])
        size = self._session.get_inputs()[0].shape[0]
        if not isinstance(size, int) or size == count:
            return self._run(inputs)
        # It was exported for one size of batch.
        rows = np.resize(np.arange(count), (math.ceil(count / size), size))
        blocks = [self._run({name: part[block] for name, part in inputs.items()}) for block in rows]
        logits, *values = (np.concatenate(output) for output in zip(*blocks, strict=True))
        logits = logits.reshape(rows.size, -1)  # one that was exported for one row may give no such axis
        return [output[:count] for output in (logits, *values)]

    def _run(self, inputs: Inputs) -> list[Array]:
        pairs = zip(self._session.get_inputs(), INPUT_NAMES, strict=False)
        feed = {given.name: inputs[name].astype(TYPES[given.type], copy=False) for given, name in pairs}
        outputs = self._session.run(None, feed)
        return sorted(map(np.atleast_1d, outputs), key=lambda output: -output.size)  # the logits first

    @property
    def fingerprint(self) -> str:
        return hash_of("onnx", VERSION, self.spec.layout, self.temperature, self._digest)
