"""Lessons, challenges and the example gallery."""
