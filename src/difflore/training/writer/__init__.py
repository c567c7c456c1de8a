"""Training the writer that `message` runs."""
