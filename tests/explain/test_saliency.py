import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import predict
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import convolution, dense, image_input, max_pool
from nnplayground.explain.drawings.saliency import evidence_job

PIXELS = np.random.default_rng(0).choice(np.float32([-1, -1, 0, 1]), 256)


def log_odds(network, image, answer):
    outputs = predict(network, image.reshape(1, 256))[0]
    p = outputs[answer] if len(outputs) > 1 else (1 - outputs[0], outputs[0])[answer]
    return np.log(p / (1 - p))


@pytest.mark.parametrize(
    ("layers", "answer"),
    [
        ([convolution(2), max_pool(), dense(4, "softmax")], 2),
        ([dense(5, "step"), dense(3, "softmax")], 0),
        ([dense(5), dense(1, "logistic")], 0),
        ([dense(1, "logistic")], 1),
    ],
)
def test_evidence_is_the_fall_in_log_odds_when_ink_is_rubbed_out(layers, answer):
    network = initial_network(Architecture.of([image_input(), *layers]))
    expected = np.zeros((16, 16))
    for y, x in np.ndindex(16, 16):
        image = PIXELS.reshape(16, 16).copy()
        ink = (image[y, x] + 1) / 2
        image[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2] = -1
        expected[y, x] = ink * (log_odds(network, PIXELS, answer) - log_odds(network, image, answer))
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(finish(evidence_job(network, PIXELS, answer)), expected.ravel(), atol=1e-4)
