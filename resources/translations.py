"""Brings the catalogues up to date with the source, the shipped lessons and the guide.

python -m resources.translations                       update all, and count what is missing
python -m resources.translations de > todo.txt         update or start one, and list what is missing
python -m resources.translations de todo.txt done.txt  enter the translations in done.txt

Both files have a line for each message: its number, a space and its text, with ¶ for a line break and
" || " between plural forms. Lines that start with # are comments.
"""

import ast
import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import polib

from nnplayground.lessons.manual import guide_messages
from nnplayground.lessons.reading import shipped_messages

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "locale"
GUIDE_FOLDER = ROOT / "docs" / "guide" / "locale"  # apart, so that starting the program does not read it
FORMS, LINE_BREAK = " || ", "¶"
PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?[sr]")
FORMATTED = "python-brace-format"


def source_messages() -> Iterator[polib.POEntry]:
    for path in sorted((ROOT / "nnplayground").rglob("*.py")):
        calls = [
            (node.lineno, node.col_offset, node.func.id, node)
            for node in ast.walk(ast.parse(path.read_text("utf-8")))
            if isinstance(node, ast.Call)
            and isinstance(node.func, ast.Name)
            and node.func.id in ("tr", "lazy_tr", "N_", "ngettext", "lazy_ngettext")
        ]
        for *_, function, call in sorted(calls, key=lambda each: each[:2]):
            given = [*call.args, *(keyword.value for keyword in call.keywords)][:2]
            texts = [str(each.value) for each in given if isinstance(each, ast.Constant)]
            if len(texts) == len(given):
                second = "msgid_plural" if function.endswith("ngettext") else "msgctxt"
                yield polib.POEntry(
                    **dict(zip(("msgid", second), texts, strict=False)),
                    occurrences=[(path.relative_to(ROOT / "nnplayground").as_posix(), "")],
                    flags=[FORMATTED] * ("{" in texts[0]),
                )


def template() -> list[polib.POEntry]:
    """The messages of the source and the lessons."""
    return _merged([*source_messages(), *_entries(shipped_messages())])


def guide_template() -> list[polib.POEntry]:
    return _merged(_entries(guide_messages()))


def _entries(texts: Iterable[tuple[str, str]]) -> list[polib.POEntry]:
    return [polib.POEntry(msgid=text, occurrences=[(name, "")]) for name, text in texts]


def _merged(messages: list[polib.POEntry]) -> list[polib.POEntry]:
    """Each message once, with all the files that use it."""
    entries: dict[str, polib.POEntry] = {}
    for entry in messages:
        first = entries.setdefault(entry.msgid_with_context, entry)
        first.msgid_plural = first.msgid_plural or entry.msgid_plural
        first.occurrences = list(dict.fromkeys(first.occurrences + entry.occurrences))
    return list(entries.values())


def updated(code: str, messages: list[polib.POEntry], folder: Path = FOLDER) -> polib.POFile:
    path = folder / f"{code}.po"
    old = polib.pofile(str(path)) if path.exists() else polib.POFile()
    new = polib.POFile(wrapwidth=0)
    new.header = old.header
    new.metadata = old.metadata or {
        "Language": code,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=2; plural=(n != 1);",
    }
    known = {(entry.msgid_with_context, entry.msgid_plural): entry for entry in old if not entry.obsolete}
    for message in messages:
        entry = known.get((message.msgid_with_context, message.msgid_plural))
        if entry is None:
            entry = polib.POEntry(
                msgid=message.msgid, msgctxt=message.msgctxt, msgid_plural=message.msgid_plural
            )
            entry.msgstr_plural = dict.fromkeys(range(form_count(new) if entry.msgid_plural else 0), "")
        entry.occurrences, entry.flags = message.occurrences, ["fuzzy"] * entry.fuzzy + message.flags
        new.append(entry)
    return new


def form_count(catalogue: polib.POFile) -> int:
    return int(re.findall(r"nplurals=(\d+)", catalogue.metadata["Plural-Forms"])[0])


def fault(entry: polib.POEntry, forms: int) -> str:
    """What is wrong with its translation, if anything."""
    texts = list(entry.msgstr_plural.values()) if entry.msgid_plural else [entry.msgstr]
    if not any(texts):
        return "missing"
    if entry.fuzzy:
        return "fuzzy"
    if len(texts) != (forms if entry.msgid_plural else 1) or not all(texts) or FORMS in entry.msgstr:
        return "wrong number of plural forms"
    if entry.occurrences[0][0].endswith(".toml"):  # a lesson's braces are LaTeX's
        return "" if entry.msgstr.count("$") == entry.msgid.count("$") else "mismatched formulas"
    singular, plural = (set(PLACEHOLDER.findall(text)) for text in (entry.msgid, entry.msgid_plural))
    for index, text in enumerate(texts):
        needed = plural if index else singular
        if not needed <= set(PLACEHOLDER.findall(text)) <= singular | plural:
            return "mismatched placeholders"
    return ""


def as_line(entry: polib.POEntry) -> str:
    context = f"[{entry.msgctxt}] " if entry.msgctxt else ""
    return context + FORMS.join(filter(None, (entry.msgid, entry.msgid_plural))).replace("\n", LINE_BREAK)


def read_lines(path: str) -> dict[str, str]:
    lines = Path(path).read_text("utf-8").split("\n")
    return dict(line.partition(" ")[::2] for line in lines if line[:1].isdigit())


def enter(catalogue: polib.POFile, asked: dict[str, str], answers: dict[str, str]) -> None:
    translations = {asked[number]: text.replace(LINE_BREAK, "\n") for number, text in answers.items()}
    for entry in catalogue:
        if text := translations.get(as_line(entry)):
            entry.flags = [flag for flag in entry.flags if flag != "fuzzy"]
            if entry.msgid_plural:
                entry.msgstr_plural = dict(enumerate(text.split(FORMS)))
            else:
                entry.msgstr = text


def list_faults(catalogue: polib.POFile) -> Iterator[str]:
    place, forms = "", form_count(catalogue)
    for number, entry in enumerate((entry for entry in catalogue if fault(entry, forms)), 1):
        if place != (place := entry.occurrences[0][0]):
            yield f"# {place}"
        if fault(entry, forms) != "missing":
            yield f"# {fault(entry, forms)}:"
        yield f"{number} {as_line(entry)}"


def main(code: str = "", *files: str) -> None:
    templates = {FOLDER: template(), GUIDE_FOLDER: guide_template()}
    for each in [code] if code else [path.stem for path in sorted(FOLDER.glob("*.po"))]:
        parts = {folder: updated(each, messages, folder) for folder, messages in templates.items()}
        catalogue = polib.POFile()  # of the same entries, so that they are numbered through
        catalogue.metadata = parts[FOLDER].metadata
        catalogue.extend(entry for part in parts.values() for entry in part)
        if files:
            enter(catalogue, *map(read_lines, files))
        for folder, part in parts.items():
            part.save(str(folder / f"{each}.po"), newline="\n")
        if code:
            print(*list_faults(catalogue), sep="\n")
        left = sum(bool(fault(entry, form_count(catalogue))) for entry in catalogue)
        print(f"{each}: {left} of {len(catalogue)} messages to translate", file=sys.stderr)


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    main(*sys.argv[1:])
