"""Data sets: built-in ones, the user's own files, and how their rows reach a network."""
