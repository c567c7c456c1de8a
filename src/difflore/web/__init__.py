"""`difflore serve`: an HTTP API, and the app that reviews and annotates changes. Needs the `web` extra."""
