import numpy as np
import pytest

from nnplayground.engine.arrays import largest


@pytest.mark.parametrize("size", [5, 20_000])
@pytest.mark.parametrize("count", [0, 1, 12])
@pytest.mark.parametrize("levels", [1, 3, 10**6])
@pytest.mark.parametrize("gaps", [0, 0.5, 0.9999])
def test_largest_is_the_start_of_a_stable_sort(size, count, levels, gaps):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(size) < gaps, np.nan, rng.integers(levels, size=size))
    np.testing.assert_array_equal(largest(values, count), np.argsort(-values, kind="stable")[:count])
