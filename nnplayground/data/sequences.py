"""Sequences of letters, such as DNA or proteins, as the rows of a data set."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, lazy_ngettext, lazy_tr, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import LetterSequence
from nnplayground.data.specs.alphabet import AMINO_ACIDS, END, NUCLEOTIDES, listed

LEAST_GUESSED = 8  # letters in the middle one by length; shorter ones may be codes
_RESIDUES = re.compile(r"[A-Za-z*.\-\s]*")


def look_like_sequences(cells: Sequence[str]) -> bool:
    """Whether the cells are DNA, RNA or proteins. Words differ in their many O and U."""
    filled = sorted(filter(None, map(str.strip, cells)), key=len)
    letters = re.sub(r"[\s*.\-XN]", "", "".join(filled).upper())
    if not letters or len(filled[len(filled) // 2]) < LEAST_GUESSED:
        return False
    return any(sum(map(letters.count, each)) >= 0.98 * len(letters) for each in (AMINO_ACIDS, NUCLEOTIDES))


def sequence_spec(name: str, texts: Sequence[str], position: int | None = None) -> LetterSequence:
    """The alphabet and window for these sequences. Among plain Latin letters, case and spaces are lost."""
    signs = "".join(set("".join(texts)))
    is_plain = bool(_RESIDUES.fullmatch(signs))
    found = {*signs.upper()} if is_plain else {*" ".join(map(LetterSequence.spaced, texts))}
    letters = sorted(each for each in found if not each.isspace() or (each == " " in signs and not is_plain))
    if not letters:
        raise PlaygroundError(tr("The sequences in “{name}” are all empty.").format(name=name))
    if len(letters) >= limits.MAX_CLASSES:
        message = tr("The text has {count:,} different letters: the limit is {limit:,}.")
        raise PlaygroundError(message.format(count=len(letters) + 1, limit=limits.MAX_CLASSES))
    spec = LetterSequence(alphabet=END + "".join(letters), window=1, name=name, position=position)
    window = min(max(len(spec.cleaned(text)) for text in texts), limits.MAX_SEQUENCE)
    if len(texts) * window > limits.MAX_CELLS:
        message = tr("{rows:,} rows of {inputs:,} inputs are too many: the limit is {limit:,} cells.")
        raise PlaygroundError(message.format(rows=len(texts), inputs=window, limit=limits.MAX_CELLS))
    return replace(spec, window=window, features=())


def sequence_notes(spec: LetterSequence, texts: Sequence[str]) -> list[Text]:
    """What the network does not see of these sequences."""
    lengths = [len(spec.cleaned(text)) for text in texts]
    notes = _cut_off_note(sum(length > spec.window for length in lengths), spec.window)
    if count := lengths.count(0):
        note = lazy_ngettext("{count:,} sequence is empty.", "{count:,} sequences are empty.", count)
        notes.append(note.format(count=count))
    if unknown := spec.unknown("".join(texts)):
        note = lazy_tr("The network has never seen {letters}, and reads a blank in their place.")
        notes.append(note.format(letters=listed(unknown)))
    return notes


def _cut_off_note(count: int, window: int) -> list[Text]:
    note = lazy_ngettext(
        "{count:,} sequence is longer than {window:,} letters. The network reads only that many.",
        "{count:,} sequences are longer than {window:,} letters. The network reads only that many.",
        count,
    )
    return [note.format(count=count, window=window)] if count else []


def repeats_note(rows: Floats) -> list[Text]:
    """A warning if some sequences are the same to the network, since a split may part them."""
    count = len(rows) - len({row.tobytes() for row in rows})
    note = lazy_tr("Sequences that repeat another: {count:,}. Copies among the test rows flatter the test.")
    return [note.format(count=count)] if count else []


def shortened(dataset: Dataset, window: int) -> Dataset:
    """The same sequences, each cut off after `window` letters. The rest is gone, so it logs a warning."""
    spec = dataset.schema.sequence
    if not 1 <= window <= spec.window:
        raise PlaygroundError(tr("The window must be from 1 to {most:,} letters.").format(most=spec.window))
    if window == spec.window:
        return dataset
    for note in _cut_off_note(int((~spec.is_padding(dataset.inputs[:, window])).sum()), window):
        logging.getLogger("nnplayground").warning("%s", note)
    schema = replace(dataset.schema, input=replace(spec, window=window, features=()))
    return replace(dataset, schema=schema, inputs=dataset.inputs[:, :window].copy(), builtin=None)
