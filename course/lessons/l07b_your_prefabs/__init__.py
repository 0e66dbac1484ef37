"""Workshop 07b: shared values and prefabs."""
