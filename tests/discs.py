"""Photos made by program."""

import numpy as np
from PIL import Image, ImageDraw


def disc(colour, rng):
    """A disc somewhere on white, in a picture of any shape."""
    size, radius = rng.integers(40, 90, 2), rng.uniform(8, 18)
    picture, centre = Image.new("RGB", tuple(size), "white"), rng.uniform(radius, size - radius)
    ImageDraw.Draw(picture).ellipse((*(centre - radius), *(centre + radius)), colour)
    return picture


def discs(folder, count):
    """A folder of photos that differ only in colour."""
    rng = np.random.default_rng(0)
    for colour in "green", "red":
        (folder / colour).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            disc(colour, rng).save(folder / colour / f"{number}.png")
    return folder
