"""The `zoogym` command."""
