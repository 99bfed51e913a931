"""What the filters of `peptides` like, and which stretches speak for an answer."""

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.engine.inference import trace
from nnplayground.explain.inside.sequences import favourite_classes_job, likings, stretch_evidence_job

# Kyte and Doolittle's hydropathy, for ACDEFGHIKLMNPQRSTVWY.
HYDROPATHY = np.array(
    [18, 25, -35, -35, 28, -4, -32, 45, -39, 38, 19, -35, -16, -35, -45, -8, -7, 42, -9, -13]
)


@pytest.mark.parametrize("seed", [None, 11, 12, 13])
def test_one_filter_likes_water_repelling_letters_and_another_positive_ones(seed):
    model = api.load("peptides")
    now = (model if seed is None else model.reset(seed=seed).train()).checkpoint
    liked = likings(now.network).sum(axis=1)[:, 1:]
    letter = dict(zip(now.schema.sequence.alphabet[1:], liked.T, strict=True))
    repelling = np.corrcoef(HYDROPATHY, liked)[0, 1:]
    charged = (letter["K"] + letter["R"] - letter["D"] - letter["E"]) / 2 / liked.std(axis=1)
    charged[letter["K"] < liked.max(axis=1)] = 0
    assert repelling.max() > 0.55 and charged.max() > 0.5
    classes = finish(favourite_classes_job(now))
    assert (classes[repelling.argmax()], classes[charged.argmax()]) == (0, 1)
    assert model.scores()["test_accuracy"] > 0.88


def test_a_liking_is_what_a_letter_adds_to_the_sum():
    now = api.load("peptides").checkpoint
    spec = now.schema.sequence
    z = trace(now.network, spec.rows(f"AAA{each}A" for each in spec.alphabet[1:])).z[2][:, 12:18]
    np.testing.assert_allclose(likings(now.network)[:, 3, 1:], (z - z.mean(axis=0)).T, atol=1e-5)


def test_the_evidence_lies_on_the_stretch_that_decides():
    now = api.load("peptides").checkpoint
    answer, evidence = finish(
        stretch_evidence_job(now, now.schema.sequence.row("LAVILAGLIV" * 2 + "KKRKCKK"))
    )
    assert now.schema.classes[answer] == "antimicrobial" and len(evidence) == 27
    assert evidence[20:].min() > max(evidence[:15].max(), 0)
    assert not len(finish(stretch_evidence_job(now, now.schema.sequence.row("")))[1])
