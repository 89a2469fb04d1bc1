"""The method `ppo`: learning from rewards with sb3-contrib's MaskablePPO."""
