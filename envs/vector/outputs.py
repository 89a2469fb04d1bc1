"""Arrays that a caller gives a step to fill."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, known_keys, show

Kinds = Mapping[str, tuple[tuple[int, ...], np.dtype[Any]]]  # by name: a shape and a type


def _as_array(name: str, given: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    try:
        array = given.numpy() if hasattr(given, "numpy") else given  # a torch tensor's own memory
    except (TypeError, RuntimeError) as error:
        raise InputError(f"out: {name} must be in the CPU's memory, with no gradient ({show(error, 120)})") from None
    if not isinstance(array, np.ndarray):
        raise InputError(f"out: {name} must be a numpy array or a torch tensor, not {show(given)}")
    if (array.shape, array.dtype) != (shape, dtype):
        raise InputError(f"out: {name} must be {dtype} of shape {shape}, not {array.dtype} of shape {array.shape}")
    if not array.flags.carray:
        lack = "contiguous" if not array.flags.c_contiguous else "aligned" if array.flags.writeable else "writable"
        raise InputError(f"out: {name} must be {lack}; a slice of a buffer's first axis is")
    return np.asarray(array)


def checked_outputs(out: Any, kinds: Kinds, taken: Sequence[tuple[str, Array]]) -> dict[str, Array]:
    """From a dict by name, an earlier step, or the observations' array alone. None may share memory with `taken`."""
    if hasattr(out, "_asdict"):  # a step's final observations are of another number each time
        out = {name: given for name, given in out._asdict().items() if name in kinds}
        out["observation"] = seen["observation"] if isinstance(seen := out["observation"], dict) else seen
    named = out if isinstance(out, Mapping) else {"observation": out}
    known_keys("array of out", named, kinds)
    arrays = {name: _as_array(name, given, *kinds[name]) for name, given in named.items() if given is not None}
    others = list(taken)
    for name, array in arrays.items():
        for other, memory in others:
            if np.may_share_memory(array, memory):
                raise InputError(f"out: {name} shares memory with {other}")
        others.append((name, array))
    return arrays
