"""Accuracy on labelled photos, videos and bags, by the first paper's definitions."""
