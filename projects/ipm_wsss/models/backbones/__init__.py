"""Backbones. One that declares `level_channels` needs no channel counts in a config."""
