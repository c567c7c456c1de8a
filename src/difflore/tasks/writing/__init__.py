"""How subjects are made: the model proposes, the checker disposes, and plain sentences stand by."""
