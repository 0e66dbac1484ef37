"""Workshop 17b: the loader, and the race of the three games."""
