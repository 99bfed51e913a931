"""How good a network is, and how far its score can be trusted."""
