"""Pinned runs, sweeps and cross-validation."""
