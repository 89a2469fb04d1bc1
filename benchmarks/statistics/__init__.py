"""Who sits where, and what the results show."""
