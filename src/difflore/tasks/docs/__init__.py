"""Docs that changes outdated or left out. `check.docs` is the way in."""
