"""The loss landscape: the real loss along a line or over a plane of parameters, and descents across it."""
