"""The arrangement of the window: settings, the stage, the panels below it, and the status line."""
