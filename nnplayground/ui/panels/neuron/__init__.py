"""One neuron's sum."""
