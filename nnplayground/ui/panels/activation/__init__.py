"""The selected neuron's activation curve."""
