"""Drawings: the canvas, its answer, and the user's own collection."""
