"""The games as other libraries' environments."""
