"""The `ipm-wsss` command and the scripts in tools/: arguments and messages."""
