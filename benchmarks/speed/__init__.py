"""Speed on this machine, beside other libraries. docs/speed.md has the method."""
