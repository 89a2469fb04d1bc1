"""Games as they went: the record format, every position, and what happened."""
