"""A text as a data set: each row is a window on it, and its targets are the letters that follow."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.specs import TextWindow, text_schema
from nnplayground.data.text.corpus import Corpus
from nnplayground.data.text.windows import LazyRows, Windows

USUAL_WINDOW = 32
WHOLE_LINES = 0.98  # the share of lines that the usual window holds whole


def text_dataset(
    name: str,
    corpus: Corpus,
    window: int | None = None,
    every_position: bool = True,
    answer_after: str = "",
    notes: tuple[Text, ...] = (),
) -> Dataset:
    """The windows on a corpus. `answer_after` holds only if every line has that letter."""
    answer_after = answer_after if answer_after and corpus.answer_starts(answer_after) is not None else ""
    window = usual_window(corpus, answer_after) if window is None else window
    if not 1 <= window <= limits.MAX_WINDOW:
        message = tr("For text, the window must lie between 1 and {most:,}.")
        raise PlaygroundError(message.format(most=limits.MAX_WINDOW))
    if answer_after and every_position and window < (least := usual_window(corpus, answer_after)):
        # Letters would stand at other positions in the test than when the network writes.
        message = tr("The window must hold a whole question and its answer, which takes {least:,} letters.")
        raise PlaygroundError(message.format(least=least))
    spec = TextWindow(
        alphabet=corpus.alphabet,
        window=window,
        form=corpus.form,
        every_position=every_position,
        answer_after=answer_after,
    )
    windows = Windows(corpus, spec)
    inputs, targets = (cast(Floats, LazyRows(windows, are_targets)) for are_targets in (False, True))
    test_rows = len(windows) - int(windows.first_rows[corpus.own_pieces])
    return Dataset(name, text_schema(spec), inputs, targets, test_rows, notes=notes, windows=windows)


def usual_window(corpus: Corpus, answer_after: str = "") -> int:
    """A window that holds most lines whole, or all of them if they end in answers."""
    lengths = np.diff(corpus.bounds[: corpus.own_pieces + 1])
    if answer_after:
        return int(lengths.max())
    return min(int(np.quantile(lengths, WHOLE_LINES, method="higher")), USUAL_WINDOW)


def recut(dataset: Dataset, **changes: Any) -> Dataset:
    """The same text with another `window`, `every_position` or `answer_after`. It splits the same."""
    windows = dataset.require_windows()
    old = {name: getattr(windows.spec, name) for name in ("window", "every_position", "answer_after")}
    changed = text_dataset(dataset.name, windows.corpus, **old | changes, notes=dataset.notes)
    return dataset if changed.schema == dataset.schema else replace(changed, builtin=dataset.builtin)
