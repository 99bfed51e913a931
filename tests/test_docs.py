"""The manual's links, pictures, length and translations, and the names that it takes from the program."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import polib
import pytest

from nnplayground.lessons.manual import MARKDOWN, anchor, guide_messages, guide_pages
from resources import translations

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
GUIDE = sorted((DOCS / "guide").glob("*.md"))
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
LANGUAGES = sorted(path.stem for path in translations.FOLDER.glob("*.po"))
MOST_GUIDE_WORDS = 9_000


def targets(markdown):
    """Where its links and pictures lead."""
    parts = (part for token in MARKDOWN.parse(markdown) for part in token.children or ())
    return [
        part.attrs.get("href") or part.attrs["src"] for part in parts if part.type in ("link_open", "image")
    ]


@cache
def anchors(page):
    return {anchor(heading) for heading in re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)}


def plain(label):
    return label.replace("&", "").removesuffix("…").strip()


def controls(markdown):
    """The words in bold, with menu paths taken apart."""
    return [plain(part) for bold in re.findall(r"\*\*(.+?)\*\*", markdown) for part in bold.split(" ▸ ")]


@cache
def window_words(code):
    """From each English text of the window to its translations, without mnemonics and dots."""
    words = defaultdict(set)
    for entry in polib.pofile(str(translations.FOLDER / f"{code}.po")):
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            words[plain(entry.msgid)].add(plain(text))
    return dict(words)


def test_every_link_leads_to_a_file_and_a_heading_and_every_page_is_linked():
    broken, reached = [], {ROOT / "README.md"}
    for page in PAGES:
        for target in targets(page.read_text("utf-8")):
            name, _, heading = target.partition("#")
            goal = (page.parent / name).resolve() if name else page
            reached.add(goal)
            is_offline = goal.is_relative_to(DOCS) or not page.is_relative_to(DOCS)  # only docs/ is installed
            if not (goal.is_file() and is_offline and (not heading or heading in anchors(goal))):
                broken.append(f"{page.relative_to(ROOT)}: {target}")
    assert broken == []
    assert {*PAGES, *(DOCS / "guide" / "pictures").iterdir()} - reached == set()


def test_the_guide_is_short_and_each_page_has_a_picture_and_a_place_in_the_contents():
    assert sum(len(page.read_text("utf-8").split()) for page in GUIDE) <= MOST_GUIDE_WORDS
    assert [page.name for page in GUIDE if "](pictures/" not in page.read_text("utf-8")] == []
    assert sorted(page.name for page in guide_pages()) == sorted(page.name for page in GUIDE)


def test_the_guide_names_only_controls_that_the_window_has():
    named = {name for _, text in guide_messages() for name in controls(text)}
    assert len(named) > 100
    assert named - set(window_words("de")) == set()


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_guides_translation_is_current_and_uses_the_windows_words(code):
    catalogue = translations.updated(code, translations.guide_template(), translations.GUIDE_FOLDER)
    assert list(translations.list_faults(catalogue)) == [], f"Run python -m resources.translations {code}"
    words = window_words(code)
    for entry in catalogue:
        assert sorted(targets(entry.msgstr)) == sorted(targets(entry.msgid))
        translated = set(controls(entry.msgstr))
        for name in controls(entry.msgid):
            assert words[name] & translated, f"{entry.msgstr} should say {words[name]}"


def test_every_file_that_the_developers_pages_name_exists():
    text = "".join(page.read_text("utf-8") for page in (DOCS / "developers").glob("*.md"))
    named = set(re.findall(r"`([\w/]+\.py)`", text))
    files = [
        path.as_posix() for folder in ("nnplayground", "tests") for path in (ROOT / folder).rglob("*.py")
    ]
    assert len(named) > 20
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []
