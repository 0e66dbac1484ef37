"""Workshop 10b: a frame arena, and jobs with dependencies."""
