"""Workshop 15b: the shooter's bullets."""
