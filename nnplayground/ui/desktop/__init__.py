"""The program on the desktop: the application object, Qt's needs, preferences and crashes."""
