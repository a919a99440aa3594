"""MMEngine parts: config loading, the Runner, its training loop and its hooks."""
