"""The network as mathematics."""
