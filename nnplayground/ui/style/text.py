"""Text on its way to the screen."""

import html


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and in which a user's <b> stays a <b>."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def plain_menu_text(text: str) -> str:
    """Escapes &, which in buttons, tabs and menus would turn into a shortcut."""
    return text.replace("&", "&&")


def capitalised(text: str) -> str:
    """The text with its first letter in upper case, and no other letter changed."""
    return text[:1].upper() + text[1:]
