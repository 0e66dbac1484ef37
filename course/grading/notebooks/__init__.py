"""Finding notebooks, reading them, and writing the exercises from the solutions."""
