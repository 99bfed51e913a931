"""Pictures of any size, in grey or in colour: the one being looked at, and the answer to it."""
