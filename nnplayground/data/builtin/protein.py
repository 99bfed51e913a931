"""Where in an E. coli cell a protein ends up, from seven scores of its sequence."""

from dataclasses import replace
from importlib.resources import files

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.data.dataset import Dataset
from nnplayground.data.specs import Classes, Feature, Schema, Table, Values

# Keyed by the source's abbreviations, in the order of its columns.
SCORES = {
    "mcg": N_("signal score A"),
    "gvh": N_("signal score B"),
    "lip": N_("lipid signal"),
    "chg": N_("end charge"),
    "aac": N_("amino acid mix"),
    "alm1": N_("membrane span"),
    "alm2": N_("span after cut"),
}
SITES = {
    "cp": N_("cytoplasm"),
    "pp": N_("periplasm"),
    "im": N_("inner membrane"),
    "imU": N_("inner, uncut"),
    "imS": N_("inner, cut"),
    "imL": N_("inner, lipid"),
    "om": N_("outer membrane"),
    "omL": N_("outer, lipid"),
}
_OUTSIDE_MEMBRANES = ("cp", "pp")
_PREDICTED_SCORE = "alm1"


def load_protein() -> Dataset:
    """The protein data with the site as the target: eight classes."""
    text = (files("nnplayground.resources") / "data" / "protein.csv").read_text(encoding="utf-8")
    rows = [line.split(",") for line in text.splitlines()[1:]]
    features = tuple(Feature(name) for name in SCORES.values())
    schema = Schema(Table(features, standardise=True), Classes((N_("site"),), tuple(SITES.values())))
    sites = [list(SITES).index(row[-1]) for row in rows]
    return Dataset("", schema, np.array([row[:-1] for row in rows], float), np.array(sites, float))


def load_protein_membrane() -> Dataset:
    """The protein data with two classes: whether the site is a membrane."""
    protein = load_protein()
    in_membrane = np.array([site not in _OUTSIDE_MEMBRANES for site in SITES], float)
    schema = protein.schema.with_classes((N_("elsewhere"), N_("membrane")))
    return replace(protein, schema=schema, targets=in_membrane[protein.labels])


def load_protein_score() -> Dataset:
    """The protein data for regression: one score from the other six."""
    protein = load_protein()
    column, target = list(SCORES).index(_PREDICTED_SCORE), SCORES[_PREDICTED_SCORE]
    features = tuple(feature for feature in protein.schema.features if feature.name != target)
    schema = Schema(Table(features, standardise=True), Values((target,)))
    return Dataset("", schema, np.delete(protein.inputs, column, axis=1), protein.inputs[:, column].copy())
