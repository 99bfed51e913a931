"""Two made-up monthly series: one that can be forecast, and one that cannot."""

import numpy as np

from nnplayground.base.i18n import N_
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.series import series_dataset, usual_window
from nnplayground.data.specs import Series
from nnplayground.data.timeline import Timeline

MONTHS = 240
SEASON = (-25, -15, -20, 20, 0, 10, 45, 50, -5, 10, -35, -10)  # from January, with peaks in the holidays


def load_visitors() -> Dataset:
    """A slow rise, plus the season, plus noise."""
    noise = np.random.default_rng(0).normal(0, 4, MONTHS)
    return _monthly(N_("visitors"), 100 + 0.5 * np.arange(MONTHS) + np.resize(SEASON, MONTHS) + noise)


def load_random_walk() -> Dataset:
    """Each month a coin decides whether it goes up or down by 1."""
    return _monthly(N_("price"), 100.0 + np.random.default_rng(0).choice((-1, 1), MONTHS).cumsum())


def _monthly(name: str, values: Floats) -> Dataset:
    months = np.datetime64("2000-01") + np.arange(MONTHS)
    timeline = Timeline(N_("month"), months.astype("M8[s]").astype(float), values=values.round())
    return series_dataset("", Series(name=name, window=usual_window(MONTHS)), timeline)
