"""A flock of fish on this engine. Workshop 13b says what it must do; the design is yours."""
