"""Edits to a network that keep what it has learned."""
