"""Many games in one compiled call: every seat, seated agents, or one learner's seat."""
