"""The encoding of `measures` as network inputs, in the layout `zoo-seat-3`. Saved policies depend on every detail."""
