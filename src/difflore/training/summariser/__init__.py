"""The system of Zaidi, "Summarizing Git Commits and GitHub Pull Requests Using Sequence to Sequence ... Models"."""
