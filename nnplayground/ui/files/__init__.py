"""Opening, saving, autosaving, importing and exporting from the window."""
