"""The figures on pictures in docs/reference/accuracy.md: python -m tests.benchmarks.pictures [SOURCE…]

Digits are put on paper by program (tests/handwriting.py) and read by `convolution`. The sources `shipped`
and `drawn` are for development; `strokes` and `usps` are outside data, for reporting only.
"""

import argparse
import gzip
import io
import json
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from nnplayground import api
from nnplayground.data.images.pictures import read_digits
from nnplayground.interchange.predictions import write_predictions
from tests.benchmarks.accuracy import OUTSIDE, STROKES, USPS_TEST
from tests.handwriting import DIGITS, PAPERS, enlarged, photograph, strokes_of, written


def digits_from(source, folder, count, rng):
    """Pairs of a label and an image."""
    if source == "shipped":
        data = api.load("draw").checkpoint.data
        rows = np.hstack([data.answers("test"), data.inputs("test")])
    elif source == "usps":
        rows = np.loadtxt(folder / USPS_TEST)
    else:
        if source == "drawn":
            drawings = [(digit, strokes_of(shape, rng)) for digit, shape in DIGITS * (1 + count // 17)]
        else:
            with gzip.open(folder / STROKES, "rt") as file:
                drawings = [(each["digit"], each["strokes"]) for each in map(json.loads, file)]
        chosen = [drawings[index] for index in rng.permutation(len(drawings))[:count]]
        return [(str(digit), written(strokes, pen=rng.uniform(2.5, 8))) for digit, strokes in chosen]
    return [(str(int(row[0])), enlarged(row[1:])) for row in rng.permutation(rows)[:count]]


def cases(digits, paper, length, rng):
    """Pairs of a code and its photograph."""
    for first in range(0, len(digits) - length + 1, length):
        labels, images = zip(*digits[first : first + length], strict=True)
        yield "".join(labels), photograph(images, paper, rng)


def read(model, photo):
    found = [digit.pixels for digit in read_digits(photo)]
    return "".join(model.predict(found)) if found else ""


def scans_a_second(model, digits, paper, side, rng):
    """The rate of `predict` on a folder of such scans, by the clock, and the share that it reads."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (code, photo) in enumerate(cases(digits, paper, 1, rng)):
            scan = ImageOps.contain(Image.fromarray(photo.astype(np.uint8)), (side, side))
            scan.save(Path(folder) / f"{code}-{number}.png")
        start = time.perf_counter()
        write_predictions(model.checkpoint, Path(folder), out := io.StringIO())
        seconds = time.perf_counter() - start
    lines = [line.split(",") for line in out.getvalue().splitlines()[1:]]
    return len(lines) / seconds, np.mean([name[0] == answer for name, answer, *_ in lines])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", default=["strokes", "usps"])
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--data", type=Path, default=OUTSIDE)
    parser.add_argument("--speed", action="store_true", help="time predict on folders of small scans")
    options, model = parser.parse_args(), api.load("convolution")
    for source in options.sources:
        rng = np.random.default_rng(0)
        digits = digits_from(source, options.data, options.count, rng)
        for paper, side in product(("plain", "ruled", "box"), (64, 128)) if options.speed else ():
            rate, right = scans_a_second(model, digits, paper, side, rng)
            print(f"{source}, {side} pixels on {paper}: {rate:.0f} a second, {right:.1%}", flush=True)
        for length in () if options.speed else (1, 5):
            for paper in PAPERS:
                right = [read(model, photo) == code for code, photo in cases(digits, paper, length, rng)]
                print(f"{source}, {length} on {paper}: {np.mean(right):.1%} of {len(right)}", flush=True)


if __name__ == "__main__":
    main()
