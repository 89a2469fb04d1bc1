"""The search of the layout `zoo-seat-1`. It is frozen, as `pretrained` plays by it."""
