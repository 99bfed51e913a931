"""The network's mathematics, written out with its numbers."""
