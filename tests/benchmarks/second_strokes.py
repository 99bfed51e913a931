"""How well the canvas tells a slow writer's later stroke from the start of the next digit.

python -m tests.benchmarks.second_strokes DIGITS.jsonl.gz
"""

import gzip
import json
import sys

import numpy as np

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.prepared import PreparedData
from nnplayground.explain.drawings.familiarity import TrainingImages
from nnplayground.ui.inputs.drawing.second_stroke import completes


def main(path):
    data = PreparedData(load_builtin("digits"))
    index, rng = TrainingImages(data), np.random.default_rng(0)

    def strangeness(pixels):
        found = index.judge(pixels, data)
        return found.distance / found.limit

    def centred(strokes):
        points = np.concatenate(strokes)
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        return tuple((np.array(stroke) - middle) * 0.6 + 0.5 for stroke in strokes)

    with gzip.open(path, "rt", encoding="utf-8") as file:
        digits = [centred(json.loads(line)["strokes"]) for line in file]
    later = [(each[:n], each[n]) for each in digits for n in range(1, len(each))]
    kept = np.mean([completes(*pair, strangeness) for pair in later])
    pairs = rng.integers(len(digits), size=(500, 2))
    fresh = np.mean([not completes(digits[old], digits[new][0], strangeness) for old, new in pairs])
    print(
        f"{kept:.1%} of {len(later)} later strokes join; {fresh:.1%} of {len(pairs)} new digits start afresh"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
