"""From a file or pasted text to a data set: a list with one item a line, or running prose."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs.alphabet import END, Form, listed
from nnplayground.data.tables.fasta import is_fasta
from nnplayground.data.tables.source import read_bytes
from nnplayground.data.tables.text import decode
from nnplayground.data.text.corpus import corpus_of, occur_in
from nnplayground.data.text.datasets import text_dataset

LEAST_LINES = 10  # different ones
LEAST_PROSE = 300  # letters
LAST_PASSAGE = 100  # letters; so many are not repeated by chance
SAMPLE = 20_000  # the letters that guesses go by
LONG_LINE = 30  # an item of a list is shorter, on average
RARE = "□"
_UNWRITTEN = re.compile("[\0\x1a\ufeff\u200b\xad\ud800-\udfff]")  # editors' marks, which nobody sees
_NUMERAL = re.compile(r"[-+−]?[\d.,:/-]*\d([eE][-+]?\d+)?[,;]?")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SEPARATOR = re.compile(r'\t|[,;|]"?[\w,;|-]')
_OTHER_FORMATS = re.compile(
    r'\s*(\[\s*[\[{]|\{\s*"|@relation)|.*^@data', re.IGNORECASE | re.MULTILINE | re.DOTALL
)


@dataclass(frozen=True)
class Source:
    """A text as it was written, with what decoding it had to guess."""

    name: str
    text: str
    notes: tuple[Text, ...] = ()


def read_text(source: Path | str) -> Source:
    """Reads a file (a Path) or pasted text (a str)."""
    if isinstance(source, str):
        return Source(tr("Pasted text"), source)
    data, notes = read_bytes(source), list[Text]()
    _check_length(len(data) // 4)
    try:
        text = decode(data, notes)
    except PlaygroundError:
        message = tr("{file} is not plain text. Save it as a .txt file.")
        raise PlaygroundError(message.format(file=source.name)) from None
    return Source(Path(re.sub(r"\.(?:gz|bz2|xz)$", "", source.name)).stem, text, tuple(notes))


def looks_like_text(content: bytes | str) -> bool:
    """Whether it begins with words that no separator puts into columns."""
    try:
        head = content[:SAMPLE] if isinstance(content, str) else decode(content[:SAMPLE], [])
    except PlaygroundError:
        return False
    lines, words = _items(head), head.split()
    if is_fasta(lines):
        return False
    separated = sum(bool(_SEPARATOR.search(line)) for line in lines)
    in_columns = 2 * separated > len(lines) and (len(lines) > 1 or len(words) < LONG_LINE)
    numerals = sum(bool(_NUMERAL.fullmatch(word)) for word in words)
    return 5 * numerals < len(words) and not in_columns and not _OTHER_FORMATS.match(head)


def guess_form(text: str) -> Form:
    """Prose has long lines, or many that end as sentences and clauses do."""
    lines = _items(text[:SAMPLE])
    if _is_enumeration(lines):
        return "lines"
    punctuated = sum(line[-1] in ".,;:!?…。，" for line in lines)
    return (
        "prose" if sum(map(len, lines)) > LONG_LINE * len(lines) or 3 * punctuated > len(lines) else "lines"
    )


def dataset_of(source: Source, read_as: str | None = None) -> Dataset:
    """The text as `lines` or as `prose`, or as what it seems to be. The notes say what was guessed."""
    form = cast(Form, read_as or guess_form(source.text))
    notes = [*source.notes]
    text = _with_few_letters(_cleaned(source.text, form, notes), notes)
    corpus = corpus_of(text, form)
    if form == "prose" and len(text) < LEAST_PROSE:
        message = tr("There is too little text to learn from: prose needs {least} letters, and has {count}.")
        raise PlaygroundError(message.format(least=LEAST_PROSE, count=len(text.strip())))
    if form == "lines" and (count := len(np.unique(corpus.originals))) < LEAST_LINES:
        message = tr(
            "There is too little text to learn from: a list needs {least} different lines, and has {count}."
        )
        raise PlaygroundError(message.format(least=LEAST_LINES, count=count))
    guess = (
        lazy_tr("Read as a list, one item a line. For running text, give --as prose.")
        if form == "lines"
        else lazy_tr("Read as running prose. For a list with one item a line, give --as lines.")
    )
    if form == "prose":  # which is tested on its end
        notes += _repeated_prose([text[-LAST_PASSAGE:]], text[:-LAST_PASSAGE])
    return text_dataset(source.name, corpus, notes=tuple(notes) if read_as else (guess, *notes))


def _with_few_letters(text: str, notes: list[Text]) -> str:
    """The text with one sign for all its rarest letters, if it has more than an alphabet may."""
    if len(set(text)) <= limits.MAX_CLASSES:
        return text
    counts = Counter(text)
    ranked = [letter for letter, _ in counts.most_common() if letter not in (END, RARE)]
    rare = ranked[limits.MAX_CLASSES - 2 :]
    note = lazy_tr(
        "An alphabet holds {limit:,} letters, so the rarest are all read as {sign}. "
        "Such letters: {count:,}, which make up {share:.1f}% of the text."
    )
    share = 100 * sum(counts[letter] for letter in rare) / len(text)
    notes.append(note.format(limit=limits.MAX_CLASSES, sign=RARE, count=len(rare), share=share))
    return text.translate(dict.fromkeys(map(ord, rare), RARE))


def with_test_text(dataset: Dataset, test: Path | Source) -> tuple[Dataset, tuple[Text, ...]]:
    """The data with that as its test text, and the notes on reading it."""
    windows, source = dataset.require_windows(), read_text(test) if isinstance(test, Path) else test
    corpus, spec, notes = windows.corpus, windows.spec, list(source.notes)
    own, text = corpus.text(stop=corpus.test_start), _cleaned(source.text, spec.form, notes)
    strange = "".join(sorted(set(text) - set(spec.alphabet)))
    unknown = spec.unknown(strange)
    text = text.translate({ord(each): each.swapcase() for each in strange if each not in unknown})
    if len(spec.alphabet) == limits.MAX_CLASSES and RARE in spec.alphabet:
        text = text.translate(dict.fromkeys(map(ord, unknown), RARE))
    elif unknown:
        letter = f"[{re.escape(unknown)}]"
        text, count = re.subn(f"(?m)^.*{letter}.*\n" if spec.form == "lines" else letter, "", text)
        note = (
            lazy_tr("The training text never has {letters}. Test lines left out for that: {count:,}.")
            if spec.form == "lines"
            else lazy_tr("The training text never has {letters}. Test letters left out for that: {count:,}.")
        )
        notes.append(note.format(letters=listed(unknown), count=count))
    if not text.strip():
        message = tr("{file} holds no text in the letters of the training text.")
        raise PlaygroundError(message.format(file=test.name))
    if spec.answer_after and not all(spec.answer_after in line for line in text.splitlines()):
        message = tr("Every line of {file} needs a question, “{mark}” and the answer.")
        raise PlaygroundError(message.format(file=test.name, mark=spec.answer_after))
    both = corpus_of(own, spec.form, text, spec.alphabet)
    if spec.form == "lines" and (count := int((both.originals[both.own_pieces :] < both.own_pieces).sum())):
        note = lazy_ngettext(
            "{count:,} test line is a training line too, which flatters the test.",
            "{count:,} test lines are training lines too, which flatters the test.",
            count,
        )
        notes.append(note.format(count=count))
    if spec.form == "prose":
        passages = both.texts(np.arange(both.own_pieces, len(both.bounds) - 1))
        notes += _repeated_prose(passages, own)
    tested = text_dataset(dataset.name, both, spec.window, spec.every_position, spec.answer_after)
    return replace(tested, notes=(*dataset.notes, *notes)), tuple(notes)


def _repeated_prose(passages: list[str], training: str) -> list[Text]:
    note = lazy_tr("Passages of the test text stand in the training text too, which flatters the test.")
    return [note] if any(occur_in(passages, [training], "prose")) else []


def lines_in(path: Path) -> tuple[list[str], tuple[Text, ...]]:
    """A file's lines that are not empty, and the notes on reading it."""
    source = read_text(path)
    return [line for line in _cleaned(source.text, "prose", []).split(END) if line], source.notes


def _cleaned(text: str, form: Form, notes: list[Text]) -> str:
    """The text in composed letters, with one kind of line end. A list loses its empty lines."""
    _check_length(len(text))
    text = unicodedata.normalize("NFC", _UNWRITTEN.sub("", text).replace("\xa0", " "))
    lines = _items(text) if form == "lines" else text.strip().replace("\r\r\n", END).splitlines()
    if form == "lines" and _is_enumeration(lines):
        lines = _items(re.sub("[,;]", END, text.strip().removesuffix(".")))
        notes.append(lazy_tr("Each comma or semicolon is read as the end of an item."))
    elif form == "lines" and all(map(_QUOTED.fullmatch, lines)):  # a CSV file's only column
        lines = _items(END.join(line[1:-1].replace('""', '"') for line in lines))
    return END.join([*lines, ""])


def _is_enumeration(lines: list[str]) -> bool:
    """Whether a few lines hold many items, with a comma or semicolon after most words."""
    text = " ".join(lines[:LEAST_LINES])
    marks = text.count(",") + text.count(";")
    return len(lines) < LEAST_LINES < marks / max(len(lines), 1) and 2 * marks > len(text.split())


def _items(text: str) -> list[str]:
    return [*filter(None, map(str.strip, text.splitlines()))]


def _check_length(letters: int) -> None:
    if letters > limits.MAX_TEXT_LETTERS:
        message = tr("The text is too long: the limit is {limit:,} letters.")
        raise PlaygroundError(message.format(limit=limits.MAX_TEXT_LETTERS))
