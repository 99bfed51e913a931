"""The user's language: which it is, its gettext catalogue, and how it writes numbers.

A message is a whole sentence with named placeholders: `tr("Cut {count:,}").format(count=count)`.
A number in a placeholder is written as the language writes it.
"""

import gettext
import io
import os
import re
import string
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home

SYSTEM = "system"
CONTEXT = "\x04"  # gettext's mark between a message's context and its text


def N_(message: str, context: str = "") -> str:
    """Marks a message in a table for extraction. It is passed to `tr` where it is shown.

    The context tells apart two meanings of the same English words.
    """
    return context + CONTEXT + message if context else message


NUMBER_PATTERN = N_("1,234.5")  # its translation gives the thousands separator and the decimal sign


class Language:
    def __init__(self, code: str, *catalogues: Path) -> None:
        """Loads the catalogues. A message is looked up in each in turn, and stays English if none has it."""
        self.code = code
        self.messages = gettext.NullTranslations()
        self.originals: dict[str, str] = {}  # from a translation back to its English
        for path in catalogues:
            self.messages.add_fallback(_load(path, self.originals))

    @cached_property
    def separators(self) -> dict[int, str]:
        """A table for `str.translate`, from the English separators to the language's."""
        signs = re.fullmatch(r"1(\D?)234(\D)5", self.messages.gettext(NUMBER_PATTERN))
        return {ord(","): signs[1], ord("."): signs[2]} if signs else {}


def _load(path: Path, originals: dict[str, str]) -> gettext.GNUTranslations:
    """Reads a catalogue, and adds its entries to `originals`."""
    try:
        binary, found = _compiled(path, hash(path.read_bytes()))
        originals.update(found)
        return gettext.GNUTranslations(io.BytesIO(binary))
    except (OSError, ValueError, LookupError) as error:
        raise PlaygroundError(f"Cannot read the translations in {path}: {error}") from error


@lru_cache(maxsize=8)
def _compiled(path: Path, content_hash: int) -> tuple[bytes, dict[str, str]]:
    """A catalogue in gettext's binary form, and each translation's English. Parsed once until it changes."""
    import polib

    entries = polib.pofile(str(path))
    originals = {
        form: entry.msgid_plural or entry.msgid
        for entry in entries
        for form in (entry.msgstr, *entry.msgstr_plural.values())
    }
    return entries.to_binary(), originals


ENGLISH = Language("en")
_override: ContextVar[Language | None] = ContextVar("language", default=None)


def shipped_folder() -> Path:
    return Path(str(files("nnplayground.resources") / "locale"))


def available() -> list[str]:
    found = {path.stem for folder in (shipped_folder(), home()) for path in folder.glob("*.po")}
    return ["en", *sorted(found - {"en"})]


def load(code: str) -> Language:
    """Loads a language. The user's own catalogue goes first, so it need hold only corrections."""
    paths = (folder / f"{code}.po" for folder in (home(), shipped_folder()))
    return Language(code, *filter(Path.is_file, paths))


def chosen() -> str:
    """The language last chosen in the menu. It has a file of its own, which the command line reads too."""
    with suppress(OSError, ValueError):
        return (home() / "language.txt").read_text("utf-8").strip()
    return SYSTEM


def choose(code: str) -> None:
    load(code)  # a damaged catalogue is refused here
    try:
        home().mkdir(parents=True, exist_ok=True)
        (home() / "language.txt").write_text(code, "utf-8")
    except OSError as error:
        raise PlaygroundError(tr("Cannot write in {folder}.").format(folder=home())) from error
    preferred.cache_clear()


def forced() -> str:
    return os.environ.get("NNPLAYGROUND_LANGUAGE", "")


def system_languages() -> list[str]:
    """The languages of the desktop, best first, under names such as de_AT.UTF-8 or ru-RU."""
    if sys.platform == "win32":
        from ctypes import byref, c_ulong, create_unicode_buffer, windll

        as_names, buffer = 8, create_unicode_buffer(4096)
        windll.kernel32.GetUserPreferredUILanguages(
            as_names, byref(c_ulong()), buffer, byref(c_ulong(len(buffer)))
        )
        return "".join(buffer).replace("\0", " ").split()
    if sys.platform == "darwin":
        import plistlib

        with suppress(OSError, ValueError, KeyError):
            settings = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(settings.read_bytes())["AppleLanguages"])
    names = filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")))
    return next(names, "en").split(":")


@cache
def preferred() -> Language:
    codes = {code.lower().replace("-", "_"): code for code in available()}
    for name in [forced()] if forced() else [chosen(), *system_languages()]:
        full = re.split("[.@]", name)[0].lower().replace("-", "_")
        if code := codes.get(full) or codes.get(full.partition("_")[0]):
            try:
                return load(code)
            except PlaygroundError as error:
                print(error, file=sys.stderr)
    return ENGLISH


def language() -> Language:
    return _override.get() or preferred()


@contextmanager
def in_english() -> Iterator[None]:
    """Switches this thread to English, for a file that must be the same in every language."""
    token = _override.set(ENGLISH)
    try:
        yield
    finally:
        _override.reset(token)


def localize(number: str) -> str:
    """A number as Python formats it, with the language's separators."""
    return number.translate(language().separators)


class _Formatter(string.Formatter):
    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Any, str]:
        return kwargs[field_name], field_name  # a catalogue may name a value, but not reach into it

    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        return localize(text) if isinstance(value, Real) else text


class _Template(str):
    """A translated message, whose `format` writes numbers as the language does."""

    __slots__ = ()

    def format(self, *args: object, **values: object) -> str:
        return self.format_map(values)

    def format_map(self, values: Any) -> str:
        try:
            return _Formatter().vformat(self, (), values)
        except (LookupError, ValueError):  # a slip in the user's own catalogue
            return str.format_map(language().originals.get(self, self), values)


def tr(message: str, context: str = "") -> str:
    if not message:  # gettext's empty message is the header
        return ""
    return _template(language().messages.gettext(N_(message, context)).rpartition(CONTEXT)[2])


def ngettext(singular: str, plural: str, count: int) -> str:
    return _template(language().messages.ngettext(singular, plural, int(count)))


def _template(text: str) -> str:
    return _Template(text) if "{" in text and language().code != "en" else text


@dataclass(frozen=True)
class Message:
    """A message that is translated only when `str` is called on it, so it can be both shown and saved."""

    forms: tuple[str, ...]  # the English text, or its singular and plural
    count: int = 1
    values: tuple[tuple[str, object], ...] = ()

    def format(self, **values: object) -> "Message":
        return self.format_map(values)

    def format_map(self, values: Mapping[str, object]) -> "Message":
        return replace(self, values=tuple(values.items()))

    def __str__(self) -> str:
        first, last = self.forms[0], self.forms[-1]
        text = tr(first) if len(self.forms) == 1 else ngettext(first, last, self.count)
        return text.format_map(dict(self.values))


Text: TypeAlias = str | Message


def lazy_tr(message: str) -> Message:
    return Message((message,))


def lazy_ngettext(singular: str, plural: str, count: int) -> Message:
    return Message((singular, plural), count)


def joined(separator: str, texts: Sequence[Text]) -> Message:
    values = {f"part{place}": text for place, text in enumerate(texts)}
    return Message((separator.join(f"{{{name}}}" for name in values),)).format_map(values)


def quoted(text: str) -> str:
    return tr("“{text}”").format(text=text)
