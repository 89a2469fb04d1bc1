"""Turning Python functions into kernels with numba, calling them by address, and keeping them in a cache."""
