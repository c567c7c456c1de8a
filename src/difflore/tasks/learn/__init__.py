"""A repository's own labels: learning them, storing them and giving them to changes."""
