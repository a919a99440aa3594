"""Readers of tagged images, and the MMEngine data set, sampler and transforms built on them."""
