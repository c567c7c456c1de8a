"""Clones and forges to a Parquet data set, on one machine or on Spark."""
