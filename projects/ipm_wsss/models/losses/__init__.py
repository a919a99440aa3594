"""Losses. Each is a mean over the global batch, whatever the number of ranks."""
