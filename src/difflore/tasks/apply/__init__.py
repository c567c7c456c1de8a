"""Labels and descriptions, written to pull requests on their forge."""
