"""Everything that is read from or written to disk. Nothing here imports an OpenMMLab package."""
