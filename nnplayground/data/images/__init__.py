"""Drawings and pictures, turned into 16×16 images."""
