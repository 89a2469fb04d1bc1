"""What knows no game: compiling, vectors, threads, files and errors."""
