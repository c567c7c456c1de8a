"""Where changes come from: git, patch files and records."""
