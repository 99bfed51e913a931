"""Data, examples and lessons that ship with the program."""
