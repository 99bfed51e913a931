"""The .nnp project file: its schema, reader and writer."""
