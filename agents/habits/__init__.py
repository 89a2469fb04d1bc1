"""Changing some of any agent's moves by a rule, to ask what the rule is worth."""
