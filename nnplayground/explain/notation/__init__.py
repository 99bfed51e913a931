"""How numbers and technical words are written and read."""
