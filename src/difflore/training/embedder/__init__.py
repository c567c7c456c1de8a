"""Training the embedder that `search` runs."""
