"""What a network sees in a sequence: the letters that each filter likes, and the stretches that decide."""

import math

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import LetterSequence
from nnplayground.data.specs.alphabet import AMINO_ACIDS
from nnplayground.engine.inference import layer_job
from nnplayground.engine.layers import Windowed
from nnplayground.engine.network import Network
from nnplayground.explain.drawings.saliency import lead
from nnplayground.explain.inside.letter_map import embedding_of
from nnplayground.state.checkpoint import Checkpoint

FILTER_LAYER = 2  # it reads the letters' vectors
AMINO_GROUPS = {
    N_("water-repelling"): "AVILMFWY",
    N_("positively charged"): "KRH",
    N_("negatively charged"): "DE",
}
STRETCH, MOST_STRETCHES, DRAWS = 5, 64, 12
SAMPLE_ROWS, SAMPLE_UNITS = 200, 2_000_000


def letter_groups(spec: LetterSequence) -> dict[str, str]:
    """The letters of each chemical group, if the alphabet is that of proteins."""
    letters = set(spec.alphabet.upper())
    is_protein = len(letters & set(AMINO_ACIDS)) >= 18 and not {"J", "O"} <= letters and len(letters) <= 28
    return AMINO_GROUPS if is_protein and spec.alphabet.isupper() else {}


def filters_of(network: Network) -> Windowed | None:
    """The convolution that reads the letters' vectors, if there is one."""
    plan = network.architecture
    first = plan.incoming[FILTER_LAYER][0] if plan.letters and plan.output > FILTER_LAYER else None
    return first if isinstance(first, Windowed) and first.weight_count else None


def likings(network: Network) -> Floats:
    """How much more than the average letter each letter adds to z, as (filters, places, letters).

    It is the weights at that place times the letter's vector. Letter 0, the blank, is no part of the average.
    """
    filters, vectors = filters_of(network), embedding_of(network)
    assert filters is not None
    weights = network.parameters_of(filters)["weights"].astype(np.float64)
    weights = weights.reshape(len(weights), filters.kernel, -1)
    with np.errstate(all="ignore"):
        added = weights if vectors is None else weights @ vectors.T
        above: Floats = added - added[..., 1:].mean(axis=2, keepdims=True)
    return np.nan_to_num(above, posinf=0, neginf=0)


def favourite_classes_job(now: Checkpoint) -> Job[list[int | None]]:
    """For each filter, the class of training rows in which its strongest response is largest on average.

    None where the classes differ by less than half the spread of that response.
    """
    data, shape = now.require_data(), now.network.architecture.shapes[FILTER_LAYER]
    count = min(SAMPLE_ROWS, max(SAMPLE_UNITS // shape.units, 8))
    labels = data.answers("train", count)[:, 0]
    _, a = yield from layer_job(now.network, data.sample(count), FILTER_LAYER)
    classes = np.unique(labels)
    with np.errstate(all="ignore"):
        peaks = a.reshape(len(a), -1, shape.channels).max(axis=1)
        means = np.array([peaks[labels == each].mean(axis=0) for each in classes])
        differs = np.ptp(means, axis=0) > peaks.std(axis=0) / 2
    return [
        int(classes[at]) if is_clear else None for at, is_clear in zip(means.argmax(0), differs, strict=True)
    ]


def stretch_evidence_job(now: Checkpoint, row: Floats) -> Job[tuple[int, Floats]]:
    """The answer, and for each letter how much of its lead is lost when the stretches around it are random.

    Random letters are as frequent as in training. Blanks would not do, since they say that the sequence has
    ended. For a number to predict, the lead is the first output.
    """
    spec, network = now.schema.sequence, now.network
    length = int((~spec.is_padding(row)).sum())
    step = math.ceil(length / MOST_STRETCHES) or 1
    offsets = np.arange(spec.window) - np.arange(0, length, step)[:, None]
    replaced = (np.abs(offsets) <= max(STRETCH // 2, step)) & (np.arange(spec.window) < length)
    seen = np.zeros(0) if now.data is None else now.data.sample(SAMPLE_ROWS)
    letters = seen[seen > 0] if seen.any() else np.arange(1, len(spec.alphabet))
    random = np.random.default_rng(0).choice(letters, (DRAWS, 1, spec.window))
    rows = np.vstack([row, *np.where(replaced, random, row)]).astype(np.float32)
    z, a = yield from layer_job(network, rows, network.architecture.output)
    answer = now.schema.output.winner(a[:1]) if now.schema.classes else 0
    with np.errstate(all="ignore"):
        leads = lead(z, answer) if now.schema.classes else a[:, 0] * now.encoder.target_spread[0]
        lost = leads[0] - leads[1:].reshape(DRAWS, -1).mean(axis=0)
        evidence = (lost @ replaced)[:length] / replaced.sum(axis=0)[:length]
    return answer, np.nan_to_num(evidence, posinf=0, neginf=0)
