"""What goes on in a network's neurons and layers."""
