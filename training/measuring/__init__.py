"""What a run is measured by, and the files that hold it."""
