"""How a repository writes its messages, learned from its history, and drafts written that way."""
