"""What a score on a handful of rows is worth."""

import math

from nnplayground.base.i18n import ngettext
from nnplayground.engine.inference import Score
from nnplayground.explain.notation.numbers import percent

Z = 1.96


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    """The accuracies that are compatible with that result, with 95% confidence."""
    centre = (right + Z**2 / 2) / (count + Z**2)
    half = Z / (count + Z**2) * math.sqrt(right * (count - right) / count + Z**2 / 4)
    return max(centre - half, 0.0), min(centre + half, 1.0)


def honest_score(score: Score, count: int) -> str:
    right = round(score.accuracy * count)
    low, high = (percent(end, 0) for end in wilson_interval(right, count))
    return ngettext(
        "Right on {right:,} of {count:,} test drawing: the true score may be {low} to {high}.",
        "Right on {right:,} of {count:,} test drawings: the true score may be {low} to {high}.",
        count,
    ).format(right=right, count=count, low=low, high=high)
