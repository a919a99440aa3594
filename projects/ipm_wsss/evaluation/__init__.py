"""Scoring against true masks. No other part of the package reads them."""
