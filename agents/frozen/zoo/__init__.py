"""ZOO's frozen players."""
