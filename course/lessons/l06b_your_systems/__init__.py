"""Workshop 06b: queries, systems and a command buffer."""
