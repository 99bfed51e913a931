"""Text on its way to the screen."""

import html


def plain_tip(text: str) -> str:
    """A tooltip that wraps, and in which a user's <b> stays a <b>."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def plain_menu_text(text: str) -> str:
    """In buttons, tabs and menus, a single & would turn into a shortcut."""
    return text.replace("&", "&&")


def sentence(text: str) -> str:
    """A name that stands alone or comes first. Only a first letter is ever raised, and none is lowered."""
    return text[:1].upper() + text[1:]
