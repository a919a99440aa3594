"""Carries what a person corrected in a few images over to all the others."""
