"""A person's game, apart from how it is shown. The terminal and the web view both use it."""
