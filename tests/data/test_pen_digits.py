import numpy as np
import pytest
from nnplayground.resources.pen_digits import rebuild_strokes

SEVEN = [[0, 0], [0.6, 0], [0.25, 1]]
FIVE = [[0.1, 0.05], [0.05, 0.4], [0.5, 0.55], [0.5, 0.9], [0.25, 1], [0, 0.9]]


def rebuilt(path, digit):
    """Record a path as the source did (eight even points, stretched, y up), and rebuild it."""
    path = np.array(path, float)
    travelled = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    points = np.column_stack(
        [np.interp(np.linspace(0, travelled[-1], 8), travelled, axis) for axis in path.T]
    )
    recorded = (points - points.min(axis=0)) / np.ptp(points, axis=0) * [100, -100] + [0, 100]
    return rebuild_strokes(recorded, digit, np.random.default_rng(0))


def test_narrow_and_wide_digits_get_their_widths_back():
    turn = np.linspace(0, 2 * np.pi, 200)
    zeros = (rebuilt(np.column_stack([width * np.sin(turn), np.cos(turn)]), 0)[0] for width in (0.45, 0.9))
    narrow, wide = (np.divide(*np.ptp(zero, axis=0)) for zero in zeros)
    assert (narrow, wide) == pytest.approx((0.45, 0.9), abs=0.13)


@pytest.mark.parametrize(
    ("digit", "body", "bar"), [(7, SEVEN, [[0.1, 0.5], [0.7, 0.5]]), (5, FIVE, [[0.1, 0], [0.7, 0]])]
)
def test_the_pen_is_lifted_on_its_way_to_a_bar(digit, body, bar):
    assert len(rebuilt(body, digit)) == 1
    _, second = rebuilt(body + bar, digit)
    np.testing.assert_allclose(second[:, 1], bar[0][1], atol=0.12)
