"""An MLP on disk: NAME.json, which says what it is, beside NAME.safetensors. docs/formats.md has the format."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from zoogym.agents.frozen.policies import frozen_classes
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.policy import MAX_WEIGHTS_BYTES, PARTS, Layers, MlpAgent, Policy
from zoogym.agents.profile import profile_of
from zoogym.agents.search.planning.policy import PlanningPolicy
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, known_keys, located, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.reading import MEGABYTE, read_bytes, read_json
from zoogym.runtime.files.writing import json_text, write_atomically
from zoogym.runtime.interrupts import uninterrupted

FORMAT = 1
NAMED_SETTINGS = ("temperature", "depth")
FILE_SETTINGS = ("confidence", "effort")  # they go with the weights, so an agent's name cannot set them
SUFFIXES = (".json", ".safetensors")
PRETRAINED = Path(__file__).parent.with_name("pretrained")


def policy_paths(path: PathLike) -> tuple[Path, Path]:
    """The two files, from either of them, their common stem, or the run folder that holds them."""
    stem = as_path(path)
    if stem.is_dir():
        stem /= "policy"
    elif stem.suffix in SUFFIXES:
        stem = stem.with_suffix("")
    return Path(f"{stem}.json"), Path(f"{stem}.safetensors")


def _halved(array: Array) -> Array:
    """As float16, if that loses nothing."""
    with np.errstate(over="ignore"):
        half = array.astype(np.float16)
    return half if np.array_equal(half, array) else array


def policy_tensors(policy: MlpAgent) -> dict[str, Array]:
    tensors = {}
    for part, layers in policy.layers.items():
        for index, (weight, bias) in enumerate(layers):
            tensors[f"{part}.{index}.weight"] = weight
            tensors[f"{part}.{index}.bias"] = bias
    if isinstance(policy, PlanningPolicy):
        return {name: _halved(array) for name, array in tensors.items()}
    return tensors


def write_policy(policy: MlpAgent, path: PathLike) -> None:
    description, weights = policy_paths(path)
    spec = policy.spec
    facts = {
        "format": FORMAT,
        "game": spec.name,
        "layout": policy.layout,
        "observation_size": policy.inputs,
        "actions": spec.actions,
        "activation": policy.activation,
        **{name: getattr(policy, name) for name in (*FILE_SETTINGS, *NAMED_SETTINGS) if name in policy.SETTINGS},
        "about": policy.about,
    }
    text = json_text(facts)
    tensors = safetensors.numpy.save(policy_tensors(policy))
    if len(tensors) > MAX_WEIGHTS_BYTES:
        raise InputError(
            f"the weights pass the limit of {MAX_WEIGHTS_BYTES // MEGABYTE} MB, so they could not be read again"
        )
    with uninterrupted():
        write_atomically(weights, tensors)
        write_atomically(description, text)


def read_tensors(path: PathLike) -> dict[str, Array]:
    content = read_bytes(path, MAX_WEIGHTS_BYTES)
    try:
        return safetensors.numpy.load(content)
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not a safetensors file that numpy reads ({show(error, 120)})") from None


def _layers_of(tensors: dict[str, Array]) -> dict[str, Layers]:
    if odd := [name for name, array in tensors.items() if array.dtype.kind != "f"]:
        raise InputError(f"the tensor {show(odd[0])} does not hold floats")
    layers: dict[str, Layers] = {part: [] for part in PARTS}
    for part in PARTS:
        for index in itertools.count():
            weight, bias = f"{part}.{index}.weight", f"{part}.{index}.bias"
            if weight not in tensors or bias not in tensors:
                break
            layers[part].append((tensors.pop(weight), tensors.pop(bias)))
    if tensors:
        raise InputError(f"not a zoogym policy's weights: unexpected tensor {show(min(tensors))}")
    return layers


def _kind_of(facts: dict[str, Any], spec: GameSpec) -> type[MlpAgent]:
    if "format" not in facts or "layout" not in facts:
        raise InputError("not a zoogym policy: it names no format and layout")
    if facts["format"] != FORMAT:
        raise InputError(f"the policy has format {show(facts['format'])}, but this zoogym reads format {FORMAT}")
    if facts.get("game") != spec.name:
        raise InputError(f"the policy plays {show(facts.get('game'))}, not {spec.name}")
    if not isinstance(facts.get("about", {}), dict):
        raise InputError(f"about must be an object, not {show(facts['about'])}")
    kinds: dict[str, type[MlpAgent]] = {spec.layout: Policy}
    kinds |= frozen_classes(spec)
    if spec.effects:
        kinds[spec.effects.name] = EffectsAgent
    if planning := profile_of(spec).planning:
        kinds[planning.layout.name] = PlanningPolicy
    if not isinstance(facts["layout"], str) or facts["layout"] not in kinds:
        raise InputError(f"the policy needs the layout {show(facts['layout'])}, but this zoogym has {', '.join(kinds)}")
    return kinds[facts["layout"]]


def load_policy(path: PathLike, spec: GameSpec, **settings: Any) -> MlpAgent:
    description, weights = policy_paths(path)
    facts = read_json(description)
    with located(description):
        kind = _kind_of(facts, spec)
    tensors = read_tensors(weights)
    with located(path):
        settings = {name: facts[name] for name in NAMED_SETTINGS if name in facts} | settings
        known = [name for name in NAMED_SETTINGS if name in kind.SETTINGS]
        known_keys("setting of this policy", settings.keys() - {"name", "seed"}, known)
        settings |= {name: facts[name] for name in FILE_SETTINGS if name in facts and name in kind.SETTINGS}
        return kind(spec, _layers_of(tensors), facts.get("activation", ""), about=facts.get("about"), **settings)
