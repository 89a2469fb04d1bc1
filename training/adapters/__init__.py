"""Our environments as other trainers take them.

The adapters that users import by their module's name lie one folder up: `rllib.py` and `torchrl.py`.
"""
