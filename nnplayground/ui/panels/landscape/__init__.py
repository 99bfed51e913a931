"""The loss landscape, and optimizers racing across it."""
