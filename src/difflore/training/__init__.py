"""Mining, training and evaluation. These need the optional extras."""
