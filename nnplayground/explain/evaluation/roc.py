"""For two classes: what other thresholds would answer, and the ROC curve."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import predict_job
from nnplayground.engine.network import Network

OWN_THRESHOLD = 0.5  # at which the network answers


@dataclass(frozen=True, eq=False)
class Roc:
    """One part's outputs for the class that is looked for, the positive one."""

    data: PreparedData
    part: Part
    positive: int
    positives: Floats  # sorted, of that class's rows
    negatives: Floats  # sorted, of the other's

    def said_positive(self, thresholds: Floats | float) -> tuple[Indices, Indices]:
        """The true and the false positives at each threshold. As in the network, a tie goes to class 0."""
        hits, alarms = (
            len(outputs) - np.searchsorted(outputs, thresholds, "right" if self.positive else "left")
            for outputs in (self.positives, self.negatives)
        )
        return np.asarray(hits), np.asarray(alarms)

    def confusion(self, threshold: float) -> Indices:
        """The counts as [actual, predicted], in the classes' order."""
        hits, alarms = map(int, self.said_positive(threshold))
        counts = np.array([[len(self.negatives) - alarms, alarms], [len(self.positives) - hits, hits]])
        return counts if self.positive else counts[::-1, ::-1]

    @property
    def has_both_classes(self) -> bool:
        return bool(len(self.positives) and len(self.negatives))

    def rates(self, thresholds: Floats | float) -> tuple[Floats, Floats]:
        """The false and the true positive rate at each threshold. It needs rows of both classes."""
        hits, alarms = self.said_positive(thresholds)
        return alarms / len(self.negatives), hits / len(self.positives)

    @cached_property
    def curve(self) -> tuple[Floats, Floats]:
        """The ROC curve's corners, from (0, 0) to (1, 1)."""
        xs, ys = self.rates(np.r_[-np.inf, np.union1d(self.positives, self.negatives), np.inf][::-1])
        on_the_way = (xs[:-2] == xs[2:]) | (ys[:-2] == ys[2:])
        corners = np.r_[True, ~on_the_way, True]
        return xs[corners], ys[corners]

    @property
    def area(self) -> float:
        xs, ys = self.curve
        return float(np.diff(xs) @ (ys[:-1] + ys[1:]) / 2)


def roc_job(network: Network, data: PreparedData, part: Part) -> Job[Roc]:
    """Measures all rows of that part. The positive class is the rare one, or else the second."""
    outputs = np.nan_to_num((yield from predict_job(network, data.inputs(part)))).clip(-1e300, 1e300)
    positive = data.rare_classes[0] if data.rare_classes else 1
    # For a softmax this is its second output. For any other pair it is above ½ where the second one wins.
    second = outputs[:, 0] if outputs.shape[1] == 1 else 0.5 + (outputs[:, 1] - outputs[:, 0]) / 2
    own, is_positive = second if positive else 1 - second, data.answers(part)[:, 0] == positive
    return Roc(data, part, positive, np.sort(own[is_positive]), np.sort(own[~is_positive]))
