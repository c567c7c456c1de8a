"""Test sets, and each task's scores and plots."""
