"""How well an autoencoder draws each image again."""

from dataclasses import dataclass

import numpy as np

from nnplayground.base.jobs import Job
from nnplayground.data.dataset import Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Part
from nnplayground.engine.inference import predict_job, rmse
from nnplayground.engine.network import Network
from nnplayground.explain.surfaces.neurons import clip_to_finite
from nnplayground.project.run import TRAINING_SAMPLE


@dataclass(frozen=True, eq=False)
class Reconstructions:
    """An autoencoder's reconstructions of one part's rows, worst first."""

    data: PreparedData
    rows: Indices  # in the data set
    images: Floats
    errors: Floats  # each image's RMSE

    def by_class(self) -> list[tuple[str, float]]:
        """The RMSE of each class that has rows here, worst first. Empty where the images have no classes."""
        dataset = self.data.dataset.as_labelled
        counts = dataset.class_counts(self.rows) if dataset.schema.classes else ()
        found = [
            (name, float(rmse(self.errors[dataset.has_class(index)[self.rows], None])))
            for index, name in enumerate(dataset.schema.classes)
            if counts[index]
        ]
        return sorted(found, key=lambda each: -each[1])


def reconstructions_job(network: Network, data: PreparedData, part: Part) -> Job[Reconstructions]:
    """Redraws one part's images. Of the training rows, it takes the training curve's sample."""
    inputs = data.sample(TRAINING_SAMPLE) if part == "train" else data.inputs(part)
    images = clip_to_finite((yield from predict_job(network, inputs)))
    errors = rmse((images - inputs)[..., None])
    order = np.argsort(-errors, kind="stable")
    return Reconstructions(data, data.rows[part][order], images[order], errors[order])
