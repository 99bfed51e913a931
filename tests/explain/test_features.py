import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import average_pool, convolution, dense, image_input, local
from nnplayground.explain.inside import features
from nnplayground.explain.inside.features import STRONGEST, favourites_job, weight_pictures

IMAGES = np.random.default_rng(0).uniform(-1, 1, (50, 256)).astype(np.float32)
LAYERS = convolution(2, "tanh"), average_pool(), local(2, stride=2, padding=1), dense(3), dense(2)
NETWORK = initial_network(Architecture.of([image_input(), *LAYERS]))


@pytest.mark.parametrize(("layer", "count"), [(1, 2), (2, 2), (3, 32), (4, 3)])
def test_favourites_are_the_rows_with_the_largest_z(layer, count, monkeypatch):
    monkeypatch.setattr(features, "micro_batch_rows", lambda architecture: 8)
    found, z = finish(favourites_job(NETWORK, IMAGES, layer)), trace(NETWORK, IMAGES).z[layer]
    assert len(found.rows) == count
    for feature in range(count):
        peaks = [max(row[feature::count]) for row in z]
        expected = sorted(range(len(z)), key=lambda row: -peaks[row])[:STRONGEST]
        assert found.rows[feature].tolist() == expected
        np.testing.assert_allclose(found.z[feature], np.take(peaks, expected), atol=1e-5)


@pytest.mark.parametrize(("layer", "feature"), [(1, 1), (2, 0), (3, 0), (3, 13), (4, 2)])
def test_the_field_holds_exactly_the_pixels_that_move_the_unit(layer, feature):
    found = finish(favourites_job(NETWORK, IMAGES, layer))
    image, count = IMAGES[found.rows[feature, 0]], len(found.rows)
    z = trace(NETWORK, np.vstack([image, image + np.eye(256, dtype=np.float32)])).z[layer][:, feature::count]
    unit = z[0].argmax()
    moved = (np.abs(z[1:, unit] - z[0, unit]) > 2e-6).reshape(16, 16)
    top, left = found.corners[feature, 0]
    field = np.zeros((16, 16), bool)
    field[max(top, 0) : top + found.size, max(left, 0) : left + found.size] = True
    assert (moved == field).all()


def test_a_deep_picture_is_the_mean_of_its_crops():
    found = finish(favourites_job(NETWORK, IMAGES, 3))
    framed = np.pad(IMAGES.reshape(-1, 16, 16), ((0, 0), (8, 8), (8, 8)), constant_values=-1)
    places = zip(found.rows[0], found.corners[0] + 8, strict=True)
    crops = [framed[row, y : y + found.size, x : x + found.size] for row, (y, x) in places]
    np.testing.assert_allclose(found.averages[0, ..., 0], np.mean(crops, axis=0), atol=1e-6)


def test_a_filter_is_shown_the_way_it_lies_on_the_image():
    patch = IMAGES[0].reshape(16, 16)[4:7, 8:11]
    z = trace(NETWORK, IMAGES[:1]).z[1].reshape(16, 16, 2)[5, 9]
    np.testing.assert_allclose(
        (weight_pictures(NETWORK) * patch).sum(axis=(1, 2)) + NETWORK.biases(1), z, 1e-5
    )
