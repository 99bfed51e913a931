"""A series: the window that the network sees, and its forecasts."""
