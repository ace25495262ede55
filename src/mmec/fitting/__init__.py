"""Fitting the ranker and the gesture classifier, for `mmec train`."""
