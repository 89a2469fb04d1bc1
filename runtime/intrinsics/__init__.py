"""Operations that kernels need and numba lacks: bits, pointers, atomics, a clock and portable mathematics."""
