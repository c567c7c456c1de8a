"""Says what a code change is, offline, in any git repository."""
