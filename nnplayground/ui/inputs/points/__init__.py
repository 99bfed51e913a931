"""The answer over one or two inputs, and painting points."""
