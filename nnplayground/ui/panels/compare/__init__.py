"""Pinned runs, many seeds, sweeps and cross-validation."""
