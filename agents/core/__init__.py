"""What all agents build on: a game's profile, sure wins, judges in the kernel, and intervals."""
