"""A policy on disk: NAME.json, which says what it is, beside NAME.safetensors. docs/formats.md has the format."""

import json
from pathlib import Path
from typing import Any

import safetensors.numpy
from safetensors import SafetensorError

from zoogym.agents.policy import PARTS, Layers, Policy
from zoogym.envs.errors import InputError, show
from zoogym.envs.files import MEGABYTE, PathLike, as_path, located, read_bytes, read_json, write_atomically
from zoogym.envs.kernel.rows import Array
from zoogym.envs.spec import GameSpec

FORMAT = 1
MAX_WEIGHTS_BYTES = 256 * MEGABYTE
SUFFIXES = (".json", ".safetensors")


def policy_paths(path: PathLike) -> tuple[Path, Path]:
    """The two files, from either of them, their common stem, or the run folder that holds them."""
    stem = as_path(path)
    if stem.is_dir():
        stem /= "policy"
    elif stem.suffix in SUFFIXES:
        stem = stem.with_suffix("")
    return Path(f"{stem}.json"), Path(f"{stem}.safetensors")


def policy_tensors(policy: Policy) -> dict[str, Array]:
    return {
        f"{part}.{index}.{kind}": array
        for part in PARTS
        for index, layer in enumerate(policy.layers[part])
        for kind, array in zip(("weight", "bias"), layer, strict=True)
    }


def save_policy(policy: Policy, path: PathLike) -> None:
    description, weights = policy_paths(path)
    spec = policy.spec
    facts = {
        "format": FORMAT,
        "game": spec.name,
        "layout": spec.layout,
        "observation_size": spec.observation_size,
        "actions": spec.actions,
        "activation": policy.activation,
        "about": policy.about,
    }
    write_atomically(weights, safetensors.numpy.save(policy_tensors(policy)))
    write_atomically(description, json.dumps(facts, indent=2) + "\n")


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
    for part, found in layers.items():
        while {f"{part}.{len(found)}.weight", f"{part}.{len(found)}.bias"} <= tensors.keys():
            found.append((tensors.pop(f"{part}.{len(found)}.weight"), tensors.pop(f"{part}.{len(found)}.bias")))
    if tensors:
        raise InputError(f"not a zoogym policy's weights: unexpected tensor {show(min(tensors))}")
    return layers


def _check_description(facts: dict[str, Any], spec: GameSpec) -> None:
    if "format" not in facts or "layout" not in facts:
        raise InputError("not a zoogym policy: it names no format and layout")
    if facts["format"] != FORMAT:
        raise InputError(f"the policy has format {show(facts['format'])}, but this zoogym reads format {FORMAT}")
    if facts.get("game") != spec.name:
        raise InputError(f"the policy plays {show(facts.get('game'))}, not {spec.name}")
    if facts["layout"] != spec.layout:
        raise InputError(f"the policy needs the layout {show(facts['layout'])}, but this zoogym has {spec.layout}")
    if not isinstance(facts.get("about", {}), dict):
        raise InputError(f"about must be an object, not {show(facts['about'])}")


def load_policy(path: PathLike, spec: GameSpec, **settings: Any) -> Policy:
    description, weights = policy_paths(path)
    facts = read_json(description)
    with located(description):
        _check_description(facts, spec)
    tensors = read_tensors(weights)
    with located(path):
        return Policy(spec, _layers_of(tensors), facts.get("activation", ""), about=facts.get("about"), **settings)
