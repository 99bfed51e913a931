"""The one exception whose message is written for users."""


class PlaygroundError(Exception):
    """Something the user asked for cannot be done. The message names the cause in plain words."""
