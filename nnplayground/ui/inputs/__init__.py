"""The editor and the thumbnail of each kind of input, one package a kind. `registry.py` lists them."""
