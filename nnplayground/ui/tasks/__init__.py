"""Keeping the window alive: the frame clock, background threads and waiting for long edits."""
