"""Which rows go wrong."""
