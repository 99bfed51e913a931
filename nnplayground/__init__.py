"""A desktop playground for neural networks."""
