"""The `zoogym` command."""

from zoogym.compat import keep_old_paths

keep_old_paths()
