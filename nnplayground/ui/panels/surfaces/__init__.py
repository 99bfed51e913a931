"""Neurons as surfaces in 3-D."""
