"""One sample through backpropagation."""
