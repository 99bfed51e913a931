"""Text to learn from: reading it, cutting it into pieces, and windows on those."""
