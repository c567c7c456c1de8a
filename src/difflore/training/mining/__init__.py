"""Clones and forges to a Parquet data set, on one machine or on Spark."""

from difflore.training.mining.rows import to_example
from difflore.training.mining.run import MiningReport, mine_clones

__all__ = ["MiningReport", "mine_clones", "to_example"]
