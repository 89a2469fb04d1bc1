"""Expectimax over whole turns with a value network at the leaves: the part that every game shares."""
