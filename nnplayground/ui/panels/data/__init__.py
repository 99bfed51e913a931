"""Choosing and splitting the data."""
