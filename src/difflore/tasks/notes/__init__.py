"""Release notes from a plain clone, whatever its conventions."""
