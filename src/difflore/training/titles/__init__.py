"""Fitting the ranker of titles that `describe` runs."""
