"""Intrinsics that use vector instructions, as wide as the processor has them."""
