"""From what a run stored to pictures, a list of suspect masks and one HTML page."""
