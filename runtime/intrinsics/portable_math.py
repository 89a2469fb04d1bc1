"""exp and log to eight digits, in plain arithmetic. The C library's last digit depends on the processor."""

import math

import numpy as np

from zoogym.runtime.compiling.compiler import helper

LN_2 = 0.6931471805599453
MANTISSA, EXPONENT_BIAS = 52, 1023  # of a float64
ROOT_OF_HALF = int(np.float64(0.7071067811865476).view(np.int64))


@helper
def exp(number: float) -> float:
    """Beyond 700 either way, that of 700."""
    number = min(max(number, -700.0), 700.0)
    twos = math.floor(number * (1 / LN_2) + 0.5)
    rest = number - twos * LN_2
    square = rest * rest
    low = 1 + rest + square * (1 / 2 + rest * (1 / 6))
    high = 1 / 24 + rest * (1 / 120) + square * (1 / 720 + rest * (1 / 5040))
    return (low + square * square * high) * np.int64(twos + EXPONENT_BIAS << MANTISSA).view(np.float64)


@helper
def log(number: float) -> float:
    """Of a positive number that is finite."""
    bits = np.float64(number).view(np.int64)
    twos = bits - ROOT_OF_HALF >> MANTISSA
    near_one = np.int64(bits - (twos << MANTISSA)).view(np.float64)
    ratio = (near_one - 1) / (near_one + 1)
    square = ratio * ratio
    series = 2 + square * (2 / 3) + square * square * (2 / 5 + square * (2 / 7 + square * (2 / 9)))
    return twos * LN_2 + ratio * series
