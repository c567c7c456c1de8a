"""Time every feature through each of its interfaces, beside its peer or floor. docs/speed.md has the method."""
