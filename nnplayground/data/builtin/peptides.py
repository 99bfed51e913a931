"""Short proteins that either kill microbes or span a membrane."""

from importlib.resources import files

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.data.dataset import Dataset
from nnplayground.data.sequences import sequence_spec
from nnplayground.data.specs import Classes, Schema

CLASSES = (N_("membrane"), N_("antimicrobial"))


def load_peptides() -> Dataset:
    text = (files("nnplayground.resources") / "data" / "peptides.csv").read_text(encoding="utf-8")
    texts, labels = zip(*(line.split(",") for line in text.splitlines()[1:]), strict=True)
    spec = sequence_spec("sequence", texts)
    schema = Schema(spec, Classes((N_("kind"),), CLASSES))
    return Dataset("", schema, spec.rows(texts), np.array([*map(CLASSES.index, labels)], float))
