"""The .nnp project file: its records, reader and writer."""
