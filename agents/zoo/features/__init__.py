"""The inputs that the layouts `zoo-seat-1` and `zoo-seat-2` share. Saved policies depend on each of them."""
