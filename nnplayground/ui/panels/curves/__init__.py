"""Learning curves and rewinding."""
