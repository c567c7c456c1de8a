"""Training the classifier that `label` runs."""
