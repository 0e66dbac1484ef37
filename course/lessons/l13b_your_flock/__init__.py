"""Workshop 13b: a flock, from a blank file."""
