"""The open project, without Qt: edits, undo, rewinding, training, and what is being looked at."""
