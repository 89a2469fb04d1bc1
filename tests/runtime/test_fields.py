"""The vector code that fills observations, against numpy."""

import numpy as np
import pytest

from zoogym.runtime.arrays import ByteRows, Bytes, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import members, nth
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.runtime.rows import Row, dtype_of, field, fields_of, in_bytes
from zoogym.runtime.simd.fields import amounts_writer
from zoogym.runtime.simd.flags import sets_writer, write_bits

HALVES = (1, 2, 5, 10, 15, 25, 30, 100)
write_amounts, write_pair, write_apart = amounts_writer(*HALVES), sets_writer("a", "b"), sets_writer("a", "c")


class View(Row):
    a = field("f4", 3)
    b = field("f4", 32)
    c = field("f4", 11)
    d = field("f4", 47)
    e = field("f4", 64)
    amounts = field("f4", 8)


ByteView = in_bytes(View)
VIEW, BYTE_VIEW = dtype_of(View), dtype_of(ByteView)


@helper
def fill(out, bits, n):
    # From the back, so that a write past a field's end would show.
    write_amounts(out.amounts, (n, n, n, n, n, n, n, n))
    write_bits(out.e, bits)
    write_bits(out.d, bits)
    write_bits(out.c, bits)
    write_pair(out, (bits & 7, bits & 0xFFFFFFFF))


@kernel
def fill_both(bits: Ints, floats: ByteRows, whole: ByteRows) -> None:
    for row in range(len(bits)):
        fill(as_row(floats[row], VIEW), bits[row], row)
        fill(as_row(whole[row], BYTE_VIEW), bits[row], row)


@kernel
def fill_apart(floats: Bytes) -> None:
    write_apart(as_row(floats, VIEW), (1, 1))


@kernel
def nth_member(bits: int, rank: int) -> int:
    return nth(bits, rank)


def test_fields_of_any_length_hold_their_bits_and_their_rounded_amounts():
    bits = np.random.default_rng(0).integers(-(2**63), 2**63, 25_000)
    floats, whole = (np.zeros((len(bits), kind.itemsize), np.uint8) for kind in (VIEW, BYTE_VIEW))
    fill_both(bits, floats, whole)
    floats, whole = floats.view(VIEW)[:, 0], whole.view(BYTE_VIEW)[:, 0]
    for name in "abcde":
        flags = bits[:, None] >> np.arange(len(fields_of(np.zeros(VIEW.itemsize, np.uint8), View)[name])) & 1
        assert ((floats[name] == flags).all(), (whole[name] == 255 * flags).all()) == (True, True), name
    counts = np.arange(len(bits))[:, None]
    assert np.abs(floats["amounts"] - counts / (counts + HALVES)).max() < 1e-7
    capped = np.minimum(counts, np.maximum(200 * np.array(HALVES), 256) - 1)
    assert (whole["amounts"] == np.rint(255 * (capped / (capped + HALVES)))).all()


def test_only_neighbours_are_written_together():
    with pytest.raises(TypeError, match="must be neighbours"):
        _ = fill_apart.compiled


def test_the_nth_member_is_found_in_any_part_of_a_word():
    for bits in np.random.default_rng(0).integers(-(2**63), 2**63, 20).tolist():
        assert [nth_member(bits, rank) for rank in range(len(members(bits)))] == members(bits)
