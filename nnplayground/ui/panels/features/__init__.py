"""What the neurons of an image network look for."""
