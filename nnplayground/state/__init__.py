"""The immutable state of a run, which edits change and projects hold."""
