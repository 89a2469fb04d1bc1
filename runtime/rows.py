"""Fixed-size rows with named fields.

A `Row` subclass only declares a layout. At run time a row is a numpy record, and in compiled code a pointer.
"""

import functools
from collections.abc import Hashable
from typing import Any, cast

import numpy as np

from zoogym.runtime.arrays import Array


class Row:
    """Fields are declared with `field`. A subclass starts with its parent's fields."""


class Fields(np.record):  # type: ignore[misc]
    """A row in Python. numpy's own record looks for a field last, which takes five times as long."""

    def __getattribute__(self, name: str) -> Any:
        if name in _FIELD_NAMES:
            try:
                return _read_field(self, name)
            except ValueError:  # another kind of row has it
                pass
        return super().__getattribute__(name)


_FIELD_NAMES: set[str] = set()  # of all rows
_read_field = np.void.__getitem__


def field(kind: "str | type[Row]", *shape: int) -> Any:
    return np.dtype((kind if isinstance(kind, str) else dtype_of(kind), shape))


def in_bytes(row: type[Row]) -> Any:
    """The same fields, with a byte in place of each float32."""

    def narrowed(kind: np.dtype[Any]) -> np.dtype[Any]:
        fields = [(name, narrowed(kind.base[name])) for name in kind.base.names or ()]
        return np.dtype((np.dtype((np.record, fields), align=True) if fields else np.uint8, kind.shape))

    floats = dtype_of(row)
    return type(f"{row.__name__}InBytes", (Row,), {name: narrowed(floats[name]) for name in floats.names or ()})


def dtype_of(row: type[Row]) -> np.dtype[Any]:
    return _layout(cast(Hashable, row))


@functools.cache
def _layout(row: Any) -> np.dtype[Any]:
    declared = [item for base in reversed(row.__mro__) for item in vars(base).items()]
    fields = [(name, kind) for name, kind in declared if isinstance(kind, np.dtype)]
    if hidden := [name for name, _ in fields if hasattr(np.record, name)]:
        raise TypeError(f"{row.__name__}: numpy's own attributes would hide the fields {hidden}")
    _FIELD_NAMES.update(name for name, _ in fields)
    return np.dtype((Fields, np.dtype(fields, align=True)))


class Number(Row):
    """Where a kernel that is called by address puts a float."""

    value: float = field("f4")


NUMBER = dtype_of(Number)


def new_row(row: type[Row], **values: Any) -> Array:
    """As bytes. The fields that are not named are 0."""
    data = np.zeros(dtype_of(row).itemsize, np.uint8)
    for name, value in values.items():
        fields_of(data, row)[name] = value
    return data


def fields_of(data: Array, row: type[Row]) -> Any:
    """A view of one row's memory by field name."""
    return np.frombuffer(data, dtype_of(row), 1)[0]
