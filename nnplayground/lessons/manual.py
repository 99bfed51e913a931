"""The manual's Markdown pages as HTML, with the guide in the user's language."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from nnplayground.base.home import home
from nnplayground.base.i18n import Language

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def manual_folder() -> Path:
    return Path(str(files("nnplayground.docs")))


def guide_pages() -> list[Path]:
    """The guide's first page, then the others in the order in which it links to them."""
    first = manual_folder() / "guide" / "README.md"
    names = re.findall(r"\]\(([\w-]+\.md)\)", first.read_text("utf-8"))
    return [first, *map(first.with_name, dict.fromkeys(names))]


def passages(page: Path) -> list[str]:
    """A page's headings, paragraphs, list items and table cells: the units that are translated."""
    return [_on_one_line(token) for token in _parse(page) if token.type == "inline" and token.content]


def guide_messages() -> Iterator[tuple[str, str]]:
    """Each passage of the guide, after the name of its page."""
    return ((page.name, text) for page in guide_pages() for text in passages(page))


def anchor(heading: str) -> str:
    """The name that links use for a heading, as on GitHub."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _parse(page: Path) -> list[Token]:
    return MARKDOWN.parse(page.read_text("utf-8"))


def _on_one_line(token: Token) -> str:
    return " ".join(token.content.split())


class Manual:
    """The manual in one language. A passage without a translation stays English."""

    def __init__(self, code: str) -> None:
        catalogues = (folder / f"{code}.po" for folder in (home(), manual_folder() / "guide" / "locale"))
        self._translate = Language(code, *filter(Path.is_file, catalogues)).messages.gettext

    def title(self, page: Path) -> str:
        return self._translate(passages(page)[0])

    def html(self, page: Path) -> str:
        tokens, is_translated = _parse(page), page.parent.name == "guide"
        for opening, token in pairwise(tokens):
            if token.type != "inline" or not token.content:
                continue
            english = _on_one_line(token)
            if opening.type == "heading_open":
                opening.attrSet("id", anchor(english))  # so that links are the same in every language
            if english.startswith("!["):
                opening.attrSet("class", "picture")
            if is_translated:
                token.children = MARKDOWN.parseInline(self._translate(english))[0].children
        return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))
