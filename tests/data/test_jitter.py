import numpy as np
from scipy.ndimage import map_coordinates

from nnplayground.data.images.jitter import jitter

ROWS, COLUMNS = np.indices((16, 16)).reshape(2, 256)


def jittered(images, strength=1.0, seed=0):
    return jitter(np.asarray(images, np.float32), strength, np.random.default_rng(seed))


def noise(count):
    return np.random.default_rng(1).uniform(-1, 1, (count, 256)).astype(np.float32)


def test_strength_zero_changes_nothing():
    np.testing.assert_array_equal(jittered(noise(3), 0), noise(3))


def test_it_is_seeded_and_leaves_its_input_alone():
    images = noise(100)
    first = jittered(images)
    assert first.dtype == np.float32
    np.testing.assert_array_equal(images, noise(100))
    np.testing.assert_array_equal(first, jittered(images))
    assert not np.allclose(first, jittered(images, seed=1))


def test_it_is_an_affine_map_with_bilinear_sampling():
    images = noise(60)
    # Ramps, distorted with the same seed, show where the middle pixels came from.
    ramps = [jittered(np.tile(axis / 16, (60, 1))) * 16 for axis in (ROWS, COLUMNS)]
    grid = np.column_stack([ROWS, COLUMNS, np.ones(256)])
    middle = np.hypot(ROWS - 7.5, COLUMNS - 7.5) < 4
    for index, result in enumerate(jittered(images)):
        sources = [grid @ np.linalg.lstsq(grid[middle], ramp[index, middle])[0] for ramp in ramps]
        expected = map_coordinates(
            images[index].reshape(16, 16), sources, order=1, mode="grid-constant", cval=-1
        )
        np.testing.assert_allclose(result, expected, atol=1e-3)


def test_strength_scales_the_movement():
    ramp = np.tile(COLUMNS / 16, (200, 1))
    half, full = (16 * np.abs(jittered(ramp, strength) - ramp)[:, 8 * 16 + 8].mean() for strength in (0.5, 1))
    assert 0.2 < full < 1
    assert 1.8 < full / half < 2.2


def test_paper_stays_paper_however_strong():
    assert (jittered(np.full((50, 256), -1), 10) == -1).all()
