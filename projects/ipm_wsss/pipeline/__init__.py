"""`ipm-wsss run`, `predict` and `demo`: which configs run, in what order, and when again."""
