"""Data sets, models and scores.

The entry points are `mine.py`, `train.py` and `evaluate.py`. `mining/` and `scoring/` do the first's work and the
last's, and each model has a folder with its `train.py`. The other files here are what they share.
"""
