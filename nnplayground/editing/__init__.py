"""Edits that keep what a network has learned. Read it in this order:

1. `edits`: everything that a user can change, as pure functions from checkpoint to checkpoint.
2. `architecture_edits` and `pruning`: changes to the layers alone, and to single parameters.
3. `carry_over` directs how a run goes on in a changed architecture, and `weight_transfer` builds its weights.
"""
