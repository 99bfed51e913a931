"""Lessons as data, and what they can check."""
