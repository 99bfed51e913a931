"""Dealings with the operating system: writing files safely, stop signals, and installed licences."""
