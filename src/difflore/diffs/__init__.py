"""What a diff says: its parser, the roles of its files, its symbols and edits."""
