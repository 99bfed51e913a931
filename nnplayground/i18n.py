"""Translation of the text that users read, through gettext.

A message is a whole sentence with named placeholders: `tr("Cut {count}").format(count=count)`.
"""

import gettext
import os
from functools import cache
from importlib.resources import files

DOMAIN = "nnplayground"


@cache
def catalogue() -> gettext.NullTranslations:
    """The translations for NNPLAYGROUND_LANGUAGE. Without a catalogue for it, the text stays English."""
    folder = files("nnplayground.resources") / "locale"
    language = os.environ.get("NNPLAYGROUND_LANGUAGE", "en")
    return gettext.translation(DOMAIN, str(folder), [language], fallback=True)


def tr(message: str) -> str:
    return catalogue().gettext(message) if message else ""  # gettext's empty message is the header


def ngettext(singular: str, plural: str, count: int) -> str:
    return catalogue().ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Marks a message in a table for extraction. It is passed to `tr` where it is shown."""
    return message
