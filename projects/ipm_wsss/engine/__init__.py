"""MMEngine parts: configs and their checks, the Runner, its loops and its hooks."""
