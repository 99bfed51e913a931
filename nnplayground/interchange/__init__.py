"""A network in other people's formats."""
