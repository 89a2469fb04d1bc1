"""Sets as the bits of an int64, and random bits."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.simd.vectors import I32, call, has_feature

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
MIX_A, MIX_B = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)

SLOW_DEPOSITORS = ("bdver4", "znver1", "znver2")  # their `pdep` takes several cycles for each bit


def members(bits: int) -> list[int]:
    """For Python: the members of a set, in order."""
    bits = int(bits) % (1 << 64)
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


# [byte, k]: where the byte's k-th set bit is.
NTH_IN_BYTE = np.array([(members(byte) + [0] * 8)[:8] for byte in range(256)], np.uint8)


@intrinsic
def count(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest(typing: Any, bits: Any) -> Any:
    """The smallest member; 64 for the empty set."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate


@intrinsic
def without_lowest(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.and_(values[0], builder.sub(values[0], values[0].type(1)))

    return types.int64(types.int64), generate


@intrinsic
def shift_down(typing: Any, bits: Any, places: Any) -> Any:
    """`>>` that treats the sign as one more bit."""
    signature = types.int64(types.int64, types.int64)
    return signature, lambda context, builder, signature, values: builder.lshr(*values)


def rotate_ring(bits: int, places: int) -> int:
    """The low 32 bits, each moved down by `places` round their ring."""
    ring = int(bits) & 0xFFFFFFFF
    return (ring | ring << 32) >> (int(places) & 31) & 0xFFFFFFFF


@type_callable(rotate_ring)
def _type_rotation(context: Any) -> Any:
    return lambda bits, places: types.int64(types.int64, types.int64) if isinstance(bits, types.Integer) else None


@lower_builtin(rotate_ring, types.Integer, types.Integer)
def _rotate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    ring, places = (builder.trunc(value, I32) for value in values)
    return builder.zext(call(builder, "llvm.fshr.i32", I32, ring, ring, places), values[0].type)


@intrinsic
def mixed(typing: Any, numbers: Any, salt: Any) -> Any:
    """A hash of a tuple of int64, which is best in its high bits. A loop would index the tuple by a slow switch."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, odd = values[1], np.random.SeedSequence(len(numbers)).generate_state(len(numbers), np.uint64) | 1
        for index, factor in enumerate(odd.view(np.int64).tolist()):
            total = builder.add(total, builder.mul(builder.extract_value(values[0], index), total.type(factor)))
        return total

    return types.int64(numbers, types.int64), generate


@helper
def wide(number: int) -> int:
    """As an int64, which `int` does not make of a narrow field."""
    return number


@helper
def unsigned(index: int) -> int:
    """An index that is not negative. Knowing that, the compiler drops numba's code for counting from the end."""
    return index & 0x7FFFFFFF


@intrinsic
def either(typing: Any, is_first: Any, first: Any, second: Any) -> Any:
    """`first if is_first else second`, with no branch for the processor to guess wrong."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@helper
def has(bits: int, member: int) -> int:
    return bits >> member & 1


@intrinsic
def _deposits_quickly(typing: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_slow = context.codegen().magic_tuple()[1] in SLOW_DEPOSITORS
        return ir.IntType(1)(has_feature(context, "bmi2") and not is_slow)

    return types.boolean(), generate


@intrinsic
def _deposit(typing: Any, bits: Any, places: Any) -> Any:
    """The low bits of `bits`, spread over the members of `places`. Only for where `_deposits_quickly`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_there = has_feature(context, "bmi2")
        return call(builder, "llvm.x86.bmi.pdep.64", values[0].type, *values) if is_there else values[0]

    return types.int64(types.int64, types.int64), generate


@helper
def nth(bits: int, rank: int) -> int:
    """The member that has `rank` smaller ones. Without an instruction for that, it halves the word."""
    if _deposits_quickly():
        return lowest(_deposit(1 << rank, bits))
    start = 0
    for width in (32, 16, 8):
        below = count(bits >> start & (1 << width) - 1)
        skip = int(rank >= below)
        rank -= below * skip
        start += width * skip
    return start + NTH_IN_BYTE[bits >> start & 255, rank & 7]


@helper
def scramble(bits: int) -> int:
    """SplitMix64's output function: a bijection in which every bit depends on every other."""
    value = np.uint64(bits)
    value = (value ^ value >> np.uint64(30)) * MIX_A
    value = (value ^ value >> np.uint64(27)) * MIX_B
    return int(np.int64(value ^ value >> np.uint64(31)))


@helper
def derive(key: int, index: int) -> int:
    """An independent key for each index."""
    return scramble(int(np.int64(np.uint64(key) + GOLDEN * np.uint64(index + 1))))


@helper
def next_random(streams: Array, stream: int) -> int:
    """64 random bits from one SplitMix64 generator of an array of them."""
    streams[stream] = np.int64(np.uint64(streams[stream]) + GOLDEN)
    return scramble(streams[stream])


@helper
def below(noise: int, limit: int) -> int:
    """A uniform number under `limit`, from random bits. The bias is under limit / 2**40."""
    return shift_down(noise, 24) * limit >> 40
