import numpy as np
import pytest

from nnplayground.data.images.segmentation import split_digits

TURN = np.linspace(0, 2 * np.pi, 30)
RING = np.column_stack([1 + np.cos(TURN), 1 + np.sin(TURN)]) / 2
DIGITS = {
    "0": [RING * [0.6, 1]],
    "small 0": [RING * [0.45, 0.6] + [0, 0.4]],
    "1": [[[0, 0], [0, 1]]],
    "1 on a base": [[[0, 0.3], [0.25, 0], [0.25, 0.95]], [[0, 1], [0.5, 1]]],
    "4": [[[0.1, 0], [0, 0.6], [0.7, 0.6]], [[0.5, 0.1], [0.5, 1]]],
    "open 4": [[[0, 0], [0, 0.5], [0.42, 0.5]], [[0.52, 0], [0.52, 1]]],
    "5": [[[0.05, 0.05], [0, 0.45], [0.5, 0.6], [0.4, 1], [0, 0.95]], [[0.2, 0], [0.7, 0]]],
    "7": [[[0, 0], [0.6, 0], [0.2, 1]], [[0.15, 0.5], [0.65, 0.5]]],
    "8 of two rings": [RING * 0.48, RING * 0.52 + [0, 0.48]],
}


def write(names, gap=0.2, slant=0.0, size=80):
    digits, left = [], 0
    for name in names:
        strokes = [np.add(stroke, [left, 0]) for stroke in DIGITS[name]]
        left = max(stroke[:, 0].max() for stroke in strokes) + gap
        digits.append([(size * stroke @ [[1, 0], [-slant, 1]]).tolist() for stroke in strokes])
    return digits


def in_order(digits):
    return [stroke for digit in digits for stroke in digit]


@pytest.mark.parametrize("slant", [0, 0.35])
@pytest.mark.parametrize("first", DIGITS)
def test_every_pair_of_digits_is_told_apart(first, slant):
    for second in DIGITS:
        digits = write([first, second], slant=slant)
        assert split_digits(in_order(digits)) == digits, second


def test_digits_come_left_to_right_whatever_the_order_of_writing():
    digits = write(["7", "0", "4", "5", "1"], size=0.01)
    assert split_digits(in_order(digits[::-1])) == digits


def test_bars_added_at_the_end_find_their_digits():
    digits = write(["7", "5", "7"])
    assert split_digits([digit[0] for digit in digits] + [digit[1] for digit in digits]) == digits


def test_a_bar_reaching_over_the_next_digit_does_not_join_them():
    digits = write(["5", "small 0"], gap=-0.1)
    assert split_digits(in_order(digits)) == digits


def test_nothing_and_a_dot():
    assert split_digits([]) == split_digits([[]]) == []
    assert split_digits([[[3, 4]]]) == [[[[3, 4]]]]
