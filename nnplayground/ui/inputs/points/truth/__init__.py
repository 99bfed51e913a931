"""A gate's truth table."""
