"""How often drawings are called unfamiliar: python -m tests.benchmarks.familiarity [--outside [FOLDER]]

The limit and the method were chosen without `--outside`, which is for reporting only.
"""

import argparse
import gzip
import json
from pathlib import Path

import numpy as np

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.explain.drawings.familiarity import DIGITS_LIMIT, TrainingImages
from tests.benchmarks.accuracy import OUTSIDE
from tests.handwriting import DIGITS, LETTERS, RARER_DIGITS, SIGNS, scribble, strokes_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outside", type=Path, nargs="?", const=OUTSIDE)
    folder, rng = parser.parse_args().outside, np.random.default_rng(0)
    data = api.load("draw").checkpoint.data
    index, drawings = TrainingImages(data), {}
    if folder:
        for name in ("digits", "letters"):
            with gzip.open(folder / "strokes" / f"{name}.jsonl.gz", "rt") as file:
                drawings[name] = [json.loads(line)["strokes"] for line in file]
    else:
        print(f"limit {finish(index.limit_job(3000)):.4f} on the test rows; stored {DIGITS_LIMIT}")
        shapes = {"digits": [shape for _, shape in DIGITS], "letters": list(LETTERS.values())}
        shapes["rarer digits"] = [shape for _, shape in RARER_DIGITS]
        for name, group in (shapes | {name: [shape] * 3 for name, shape in SIGNS.items()}).items():
            drawings[name] = [strokes_of(shape, rng) for shape in group * 15]
        drawings["scribbles"] = [scribble(rng) for _ in range(100)]
    for name, group in drawings.items():
        flagged = [index.judge(ink_strokes(strokes), data).is_unfamiliar for strokes in group]
        print(f"{name}: {np.mean(flagged):.2%} of {len(flagged)} flagged", flush=True)


if __name__ == "__main__":
    main()
