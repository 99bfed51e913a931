import numpy as np
import pytest

from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.engine.trainer import Trainer


@pytest.mark.parametrize("rows", [12, 5000])
def test_a_rows_weight_counts_as_that_many_copies(rows):
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(rows, 3)), np.eye(3)[rng.integers(3, size=rows)]
    counts = rng.integers(4, size=rows)
    network = initial_network(
        Architecture.of([layers.inputs(3), layers.dense(4), layers.dense(3, "softmax")])
    )
    settings = Settings(optimizer="sgd", learning_rate=1, batch_size=FULL_BATCH)
    weighted = Trainer(network, settings, inputs, targets, row_weights=counts / counts.mean())
    repeated = Trainer(network, settings, inputs.repeat(counts, 0), targets.repeat(counts, 0))
    for trainer in weighted, repeated:
        while trainer.step < 3:
            trainer.advance()
    np.testing.assert_allclose(weighted.network().parameters, repeated.network().parameters, atol=1e-5)
