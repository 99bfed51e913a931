"""The live, editable picture of the network."""
