"""The encoding of `facts` as network inputs, in the layout `zoo-seat-3`. Saved policies depend on every detail."""
