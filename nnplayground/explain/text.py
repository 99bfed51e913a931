"""What is said about a network for text: its loss in words, and the counts that it learns."""

import math

import numpy as np

from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.dataset import Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs.alphabet import listed
from nnplayground.data.text.corpus import Corpus


def unsure_text(perplexity: float, guessing: float | None = None) -> str:
    """The perplexity, e to the loss, as a learner can feel it; with `guessing`, beside that."""
    text = tr("as unsure as among {count:,.1f} letters").format(count=min(perplexity, 1e9))
    if guessing is None:
        return text
    return tr("{unsure}; guessing: {count:,}").format(unsure=text, count=math.ceil(guessing))


def text_summary(corpus: Corpus) -> str:
    """How long a text is, and how many different letters it has."""
    if corpus.form == "lines":
        count, text = corpus.own_pieces, ngettext("{count:,} line", "{count:,} lines", corpus.own_pieces)
    else:
        count, text = corpus.test_start, ngettext("{count:,} letter", "{count:,} letters", corpus.test_start)
    summary = tr("{length}, to predict the next letter from an alphabet of {size:,}: {letters}")
    return summary.format(
        length=text.format(count=count), size=len(corpus.alphabet), letters=listed(corpus.alphabet, 60)
    )


def pair_counts(data: PreparedData) -> Indices:
    """How often each letter (row) is followed by each letter (column) in the training text."""
    corpus = data.dataset.require_windows().corpus
    size, is_trained = len(corpus.alphabet), np.zeros(len(corpus.bounds) - 1, bool)
    is_trained[data.pieces["train"]] = True
    pairs = corpus.letters[:-1].astype(np.int32) * size + corpus.letters[1:]
    return np.bincount(pairs[np.repeat(is_trained, np.diff(corpus.bounds))], minlength=size**2).reshape(
        size, size
    )
