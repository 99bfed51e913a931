"""Support for the Python interface and the command line: checking arguments and printing results."""
