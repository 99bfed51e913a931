"""Digits written by program, in styles that MNIST and the pen digits have few of or lack.

A style is a list of points "x,y" for the pen to pass through, with y down and a height of 100. "a:b" is any
number between the two. The pen follows a curve, except that it turns a corner at ";" and is lifted at "|".
"""

import numpy as np

from nnplayground.data.dataset import Floats

_OVAL = "38,0 10,15 0,52 9,88 30,100 52,85 60,48 52,12 15:35,-2:8"
_SEVEN = "-5:10,0:10 30,0:6 60,0; 36:48,50 10:45,100"
_CROSSBAR = "0:25,48:60 58:80,45:56"
_BELLY = "30,34:44 54,50 58,76 34,98 -5:10,85:100"

STYLES = {
    0: (
        f"{_OVAL} | 52:72,-12:8 -12:8,92:112",  # slashed from outside
        f"{_OVAL} | 58:78,0:22 -18:2,78:100",
        f"{_OVAL} | 48:58,10:32 2:12,68:90",  # slashed within
        f"{_OVAL} | 45:68,-8:25 26:36,50 -5:22,72:108",
        "40,0 8,22 0,62 22,100 54,84 62,40 46,4 30,6 | 55:75,-5:20 -10:15,75:105",
        f"{_OVAL} | 2:12,5:28 48:60,72:95",  # slashed backwards
        f"{_OVAL} | 30,46:50 30,50:54",  # dotted
        "15:35,0:12 2,40 6,84 30,100 54,82 60,42 48,8 25:45,-3:3",  # open at the top
        "30:45,5:25 12,18 0,55 10,90 32,100 54,80 60,42 46,6 24,2 0:20,12:35",  # the ends cross
        "30,0 6,22 2,70 24,100 52,84 60,40 44,6 22,10 30:70,18:28",  # closed with a curl
    ),
    1: (
        "-15:15,35:70 45,0; 34:44,100",  # a long upstroke
        "-20:10,40:70 22:28,28:36 45,0; 42,50 36:46,100",
        "0:25,18:40 45,0; 35:48,100",
        "5:25,20:45 42,0; 40,100 | 5:20,100 60:78,96:102",  # on a base
        "-35:-10,45:70 42,0; 34:42,100",
        "-10:15,35:60 26,22 44,0 44,30 38,85 40:52,100",
    ),
    2: (
        "0:10,15:30 28,0 54,14 46,50 0,98; 30,92:100 55:90,92:104",
        "0:12,12:32 30,0 52,20 42,66 16,98 -4,88 10,70:78 36,88 58:85,88:104",  # with a loop
        "15:25,25:38 4,20 26,0 52,16 40,56 2,100; 22,86:94 44,100 60:80,86:98",  # curled and waved
        "0:10,2:12 30,0 52,4:12 30,52 2,92 25,100 55:85,92:102",  # like a Z
        "5:20,8:18 34,0 44,22 24,62 0,92 30,94 70:100,85:100",  # with a long foot
        "0:10,10:25 30,0 56,25 50,70 22,100 -4,84 14,56:66 42,76 60:75,95:105",
    ),
    3: (
        "0:12,8:22 30,0 52,16 42,38 12:30,44:52; 48,52 60,76 36,99 -6:10,80:98",
        "0:10,0:6 56,0; 15:28,38:48; 46,44 60,72 36,99 -6:10,82:98",  # with a flat top
        "5:20,3:12 38,0 48,14 15:28,32:42; 50,44 60,68 38,92 -10:15,96:104",
        "-5:10,5:15 36,0 58,18 44,44 22:34,52:60; 48,62 52,84 28,100 0:12,88:100",
        "0:15,2:12 36,0 50,18 28:36,44 52,62 52,86 26,100 -5:10,88:100",  # without a corner
        "0:12,8:20 32,0 54,18 38,46 18,50 20,40 48,50 60,76 34,100 -6:10,82:98",  # with a loop
    ),
    4: (
        "10:35,0 0,50:68; 55:80,48:66 | 40:54,0:40 38:50,100",
        "15:40,0 8,35 0,58 25,62 60:85,52:62 | 42:52,30:48 38:50,100",  # with a short stem
        "42:50,0 -8:4,58:74; 58:80,58:72 | 46:52,0 44:52,100",  # closed
        "2:15,0 0,34 16,50 44,44 56,0:12; 52,50 44:58,100",  # like a cup
        "25:50,0 0,55:68; 52,52:64; 50:56,30:48; 36:52,100",  # in one stroke
        "44:50,100 48,0; -8:4,58:72; 60:80,56:70",
        "15:35,0 0,58:66; 60:75,52:60; 46,28:42; 40:50,100",  # the pen is not lifted
        "0:12,0 0:6,45:58; 55,45:56 | 55,0:10 50:58,100",
    ),
    5: (
        f"8:18,0 4,40:50; {_BELLY} | 10:18,0 55:85,-8:6",
        "12,5 6,42; 40,38:46 70,56 68,84 36,100 -10:10,85:98 | 12,5 80:125,-8:8",  # wide and flat
        "75:115,-4:6 10,0:8; 4,36:48; 44,42:50 72,62 62,90 30,100 -15:10,88:100",
        f"8:16,8:18 4,46; {_BELLY} | 18:35,0:10 65:100,-10:4",  # the bar stands apart
        "55:80,-3:8 28,2 6,16 10,38 44,50 58,76 34,99 -6:8,84:98",  # like an S
        "10:20,0 8,45:60; 34,52:62 48,76 32,96 -8:10,92:102 | 14,2 60:105,-8:8",  # with a small belly
        "14,0 8,28:38; 40,30:40 58,60 42,90 0:22,96:104 | 14,2:10 55:95,-8:4",
        "14,4 12,36 42,52 52,78 28,98 -15:5,85:100 | 10:22,2:12 65:110,-8:6",  # without a corner
    ),
    6: (
        "40:60,-2:10 20,14 2,54 10,92 36,100 58,78 42,50:58 16,60 0:10,72:88",
        "25:55,0 12,40 2,78 22,100 48,88 46,62:70 20,66 -5:10,74:86",  # with a straight back
        "50:65,4:18 36,0 8,26 2,72 26,100 56,84 56,54 34,48 18,70 20:34,90:104",
        "25:45,0 6,34 2,76 26,100 58,86 60,58 40,52 18:30,62:76",  # with an open loop
        "35:55,0 10,30 2,70 22,100 52,88 52,62 24,60:68 -18:0,66:82",
    ),
    7: (
        _SEVEN,
        f"{_SEVEN} | {_CROSSBAR}",
        f"-10:15,0:8 55,0:6; 25:52,100 | {_CROSSBAR}",
        f"0:4,15:32 2,0; 60,0; 36:46,50 18:40,100 | {_CROSSBAR}",  # with a serif
        "0:4,18:38 2,0; 60,0; 40:52,50 22:48,100",
        f"-5:5,6:16 14,0 36,8 60,0; 40,50 20:42,100 | {_CROSSBAR}",  # waved
        f"-5:15,4:14 34,0 54,6 48,45 20:44,100 | {_CROSSBAR}",  # without a corner
        f"{_SEVEN} | -15:10,45:65 70:95,40:58",  # with a long bar
    ),
    8: (
        "52,12 30,0 6,16 22,42 52,66 50,92 26,100 4,84 18,58 44,34 45:62,4:18",
        "45:55,2:12 24,0 6,20 30,48 54,76 32,100 4,88 14,62 50:75,0:20",  # closed by a straight line
        "30,0 8,10 10,36 30,45 50,34 52,10 28,0 | 30,45 4,60 4,88 30,100 56,88 56,60 28,45",  # two rings
        "0:15,0:10 12,30 44,58 52,86 28,100 6,84 20,54 46,28 45:60,-2:8",  # open at the top
        "58,14 30,0 0,18 16,46 42,68 42,94 22,98 14,76 38,50 50:64,12:26",  # with a large head
        "44,6 28,0 14,14 28,34 58,62 54,92 26,100 0,82 12,52 38,28 38:50,0:12",
        "30,46 8,26 18,2 44,2 52,24 30,48 4,72 16,98 46,98 56,72 22:36,42:52",
    ),
    9: (
        "52,10 30,0 4,16 6,42 30,46 55,6:20; 57,58 46,92 22,100 -6:10,78:96",  # like a g
        "52,8 28,0 2,18 8,44 34,42 55,4:16; 52,55 35:58,100",
        "40:55,0:8 20,2 0,24 14,46 40,40 56,10:22; 56,60 42,92 -12:15,94:104",
        "45:56,30:42 24,48 2,28 20,2 48,6 58,36 46,76 5:30,100",  # a 6 upside down
        "30:45,-2:4 10,8 2,32 24,44 46,34 56,10:20; 56,60 48,92 26,100 0:12,84:96",  # with an open loop
        "56,10 38,0 16,12 18,32 40,32 56,6:14; 58,58 46,92 16,100 -15:0,76:92",  # with a small head
        "54,8 32,0 8,14 10,38 34,40 56,6:18; 58,60 44,94 14,100 -4,84 5:20,68:78",  # the tail curls up
        "52,10 28,0 0,24 8,56 34,56 55,10:24; 56,66 46,96 5:25,92:102",
    ),
}

_T = np.linspace(0, 1, 8, endpoint=False)[:, None]
# The weights of four points in a row, along the Catmull-Rom curve between the middle two.
_SPLINE = _T ** np.arange(4) @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_TREMOR = 3.5  # by how much the pen misses each point
_SWAY = 3.5  # the height of each of four slow waves that bend the whole digit


def write_digit(digit: int, rng: np.random.Generator) -> list[Floats]:
    """The strokes of that digit, in one of its styles, as some hand might write it."""
    style = STYLES[digit][rng.integers(len(STYLES[digit]))]
    strokes = [_stroke(text, rng) for text in style.split("|")]
    width, slant, tilt = rng.lognormal(0.08, 0.26), rng.normal(-0.08, 0.14), rng.normal(-0.03, 0.07)
    if digit == 1:  # a wide one is a 7, and one that leans back is nearly an A
        width, slant = min(width, 1.0), min(slant, -0.05)
    waves, phases, sway = (
        rng.normal(0, 0.035, (2, 4)),
        rng.uniform(0, 2 * np.pi, 4),
        rng.normal(0, _SWAY, (4, 2)),
    )
    return [(each + np.sin(each @ waves + phases) @ sway) @ [[width, tilt], [slant, 1]] for each in strokes]


def _stroke(text: str, rng: np.random.Generator) -> Floats:
    path = np.empty((0, 2))
    for piece in text.split(";"):
        points = np.array([[_number(each, rng) for each in point.split(",")] for point in piece.split()])
        path = np.vstack([path, _curve(np.vstack([path[-1:], rng.normal(points, _TREMOR)]))])
    if rng.random() < 0.15:  # the pen slips as it lands or leaves
        slip = rng.normal(0, 6, 2)
        path = np.vstack([path[0] + slip, path] if rng.random() < 0.5 else [path, path[-1] + slip])
    return path


def _number(text: str, rng: np.random.Generator) -> float:
    ends = [float(end) for end in text.split(":")]
    return rng.uniform(ends[0], ends[-1])


def _curve(points: Floats) -> Floats:
    padded = np.vstack([points[0], points, points[-1]])
    return np.vstack([*(_SPLINE @ padded[at : at + 4] for at in range(len(points) - 1)), points[-1]])
