"""Learning from rewards with MaskablePPO."""
