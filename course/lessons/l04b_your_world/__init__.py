"""Workshop 04b: ids, tables and a world."""
