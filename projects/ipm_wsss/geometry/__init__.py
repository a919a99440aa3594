"""Regions and outlines of masks, as plain functions on arrays. Nothing here imports torch."""
