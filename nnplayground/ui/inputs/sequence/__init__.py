"""Sequences with a class: the one being looked at, and what each filter likes."""
