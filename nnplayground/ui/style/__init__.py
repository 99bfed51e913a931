"""Colours, fonts, icons, motion and plain text."""
