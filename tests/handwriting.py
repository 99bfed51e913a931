"""Handwriting and paper made by program: digits, other marks, and photos of them on ruled paper and forms."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# Strokes are parted by "|", and a point is two digits: x and y from 0 to 9. A stroke after "~" is smoothed.
DIGITS = [
    (0, "~30 11 05 18 39 58 65 51 20"),
    (1, "30 39"),
    (1, "04 40 49"),
    (1, "12 30 39|19 59"),
    (2, "~02 20 51 53 26 09|09 69"),
    (2, "~02 20 51 54 28 08 17 38 69"),
    (3, "~01 30 51 43 24|~24 55 57 39 08"),
    (4, "20 05 65|42 49"),
    (4, "40 06 66|40 49"),
    (4, "00 04 54|50 59"),
    (5, "10 04|~04 33 55 57 39 08|10 60"),
    (6, "~50 21 05 18 39 57 45 25 07"),
    (7, "00 60 29"),
    (7, "00 60 29|15 65"),
    (8, "~51 30 11 13 45 58 39 08 16 43 51"),
    (9, "~51 30 01 03 24 43 51|~51 55 48 29 08"),
    (9, "~51 30 01 03 24 43 51|51 49"),
]
RARER_DIGITS = [
    (0, "~30 11 05 18 39 58 65 51 20|60 09"),  # slashed
    (0, "~30 11 05 18 39 58 65 51 20|52 17"),
    (0, "~41 22 15 27 48 67 75 62 31|80 09"),
    (0, "~30 11 05 18 39 58 65 51 20|34 35"),  # dotted
    (5, "11 14|~14 44 75 77 48 07|11 91"),  # wide and flat
    (5, "~92 22 12 14 55 76 57 07"),
]
LETTERS = {
    "A": "09 30 69|16 56",
    "E": "00 09|00 60|04 54|09 69",
    "F": "00 09|00 60|04 44",
    "H": "00 09|60 69|04 64",
    "K": "00 09|60 05 69",
    "M": "09 10 46 70 89",
    "N": "09 00 69 60",
    "P": "00 09|~00 40 52 44 05",
    "R": "00 09|~00 40 52 44 05|15 69",
    "W": "00 29 43 69 90",
    "X": "00 79|70 09",
    "h": "00 09|~06 24 45 59",
    "k": "00 09|43 06 59",
    "m": "02 08|~04 22 43 48|~44 62 83 98",
    "n": "01 09|~04 31 62 79",
    "w": "~02 17 38 44|~44 58 78 92",
}
SIGNS = {
    "dash": "04 94",
    "plus": "04 84|40 48",
    "equals": "03 93|06 96",
    "hash": "30 29|70 69|03 93|06 96",
    "star": "29 50 89 03 93 29",
    "arrow": "04 94|61 94 67",
    "wave": "~05 22 45 67 94",
}
THINGS = {
    "sun": "~43 34 35 46 56 65 64 53 43|40 41|48 49|04 14|84 94|11 22|77 88|81 72|27 18",
    "house": "14 19 89 84|04 40 94 04|49 46 56 59",
    "cat": "~13 06 29 79 96 83|13 10 32 62 80 83|35 34|65 64|47 57",
    "fish": "~04 32 63 97|~04 37 66 92|92 97",
}


def strokes_of(shape, rng=None):
    """The shape's strokes, about 1 high. With `rng`, as some hand might write them."""
    strokes = []
    for text in shape.split("|"):
        points = np.array([[int(x), int(y)] for x, y in text.strip("~").split()]) / 9
        if rng:
            points += rng.normal(0, 0.025, points.shape)
        for _ in range(3 * text.startswith("~")):  # Chaikin's corner cutting
            cuts = np.stack([0.8 * points[:-1] + 0.2 * points[1:], 0.2 * points[:-1] + 0.8 * points[1:]], 1)
            points = np.vstack([points[:1], cuts.reshape(-1, 2), points[-1:]])
        along = np.linspace(0, len(points) - 1, 40 * (len(points) - 1) // min(len(points) - 1, 4) + 1)
        strokes.append(np.column_stack([np.interp(along, range(len(points)), axis) for axis in points.T]))
    if not rng:
        return strokes
    slant = [[rng.uniform(0.75, 1.3), rng.normal(0, 0.06)], [rng.normal(-0.06, 0.12), 1]]
    waves, phases = rng.normal(0, 3, (2, 2)), rng.uniform(0, 6, 2)
    return [(stroke + 0.04 * np.sin(stroke @ waves + phases)) @ slant for stroke in strokes]


def scribble(rng):
    return [rng.random((rng.integers(7, 14), 2))]


def written(strokes, height=120, pen=5):
    """An image of the strokes, cropped to them: 0 is paper and 255 is ink."""
    points = np.concatenate(strokes)
    scale = 2 * height / np.ptp(points, axis=0).max()
    image = Image.new("L", tuple((np.ptp(points, axis=0) * scale + 4 * pen).astype(int)))
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        path = ((np.asarray(stroke) - points.min(axis=0)) * scale + 2 * pen).tolist()
        draw.line([tuple(point) for point in path], 255, round(2 * pen))
        for x, y in path:
            draw.ellipse((x - pen, y - pen, x + pen, y + pen), 255)
    image = image.reduce(2)
    return image.crop(image.getbbox())


def enlarged(pixels, height=120):
    """The same for 256 greys in −1…1."""
    small = Image.fromarray(((pixels.reshape(16, 16) + 1) * 127.5).astype(np.uint8))
    image = small.resize((height, height), Image.Resampling.BICUBIC).point(lambda grey: 3 * (grey - 90))
    return image.crop(image.getbbox())


PAPERS = ("plain", "ruled", "squared", "box", "cut box", "underlined")


def photograph(digits, paper, rng):
    """Greys of the digits' images side by side on that paper, turned, in perspective and unevenly lit."""
    size = max(max(digit.size) for digit in digits)
    cell, tall = size * rng.uniform(1.05, 1.4), size * rng.uniform(1.1, 1.6)
    margin = size * (rng.uniform(0.25, 0.6) if paper != "cut box" else 0.3)
    width, height = int(cell * len(digits) + 2 * margin), int(tall + 2 * margin)
    ink, lines = Image.new("L", (width, height)), Image.new("L", (width, height))
    for place, digit in enumerate(digits):
        x = margin + cell * (place + 0.5 + rng.uniform(-0.1, 0.1)) - digit.width / 2
        y = height / 2 + size * rng.uniform(-0.12, 0.12) - digit.height / 2
        ink.paste(255, (int(x), int(y)), digit)
    pitch = size * rng.uniform(0.45, 1.3)
    rows, columns = (np.arange(rng.uniform(0, pitch), side, pitch) for side in (height, width))
    across, down = [(0, y, width, y) for y in rows], [(x, 0, x, height) for x in columns]
    box = [(margin, y, width - margin, y) for y in (margin, height - margin)]
    box += [(x, margin, x, height - margin) for x in margin + cell * np.arange(len(digits) + 1)]
    base = y + digit.height + rng.uniform(-5, 10)
    printed = {
        "plain": [],
        "ruled": across + down[: rng.integers(2)],  # half have a margin line
        "squared": across + down,
        "box": box,
        "cut box": box,
        "underlined": [(8, base, width - 8, base)],
    }
    thickness = int(rng.integers(1, 5))
    for line in printed[paper]:
        ImageDraw.Draw(lines).line(line, 255, thickness)
    corners = np.array([[0, 0], [0, height], [width, height], [width, 0]], float)
    if paper == "cut box":  # cropped near the box, so that some of its edges show in whole or in part
        corners += np.sign([width / 2, height / 2] - corners) * (margin + size * rng.uniform(-0.1, 0.03, 2))
        corners += size * rng.uniform(-0.04, 0.04, 2)
    angle = rng.normal(0, 0.02 if paper == "cut box" else 0.04)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shape, middle = tuple(np.ptp(corners, axis=0).astype(int)), corners.mean(axis=0)
    corners = (corners - middle) @ turn * (1 if paper == "cut box" else 0.9) + middle
    corners += size * rng.normal(0, 0.015, (4, 2))
    ink, lines = (
        np.asarray(
            layer.transform(
                shape, Image.Transform.QUAD, corners.ravel().tolist(), Image.Resampling.BILINEAR
            ).filter(ImageFilter.GaussianBlur(0.6))
        )
        / 255
        for layer in (ink, lines)
    )
    y, x = np.indices(ink.shape) / max(shape)
    light = 235 - rng.uniform(0, 50) * x - rng.uniform(0, 50) * y
    shade = (1 - rng.uniform(0.5, 0.9) * ink) * (1 - rng.uniform(0.15, 0.95) * lines)
    return (light * shade + rng.normal(0, rng.uniform(0.5, 4), ink.shape)).clip(0, 255).astype(np.uint8)
