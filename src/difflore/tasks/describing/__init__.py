"""The parts of a pull request's title and description."""
