"""What numba is given to compile with, and where the results are kept."""
