"""What is said about a network."""
