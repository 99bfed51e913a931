"""What is said about ink alone: which strokes count, and whether a drawing is like the data."""
