"""The figures in docs/reference/accuracy.md: python -m tests.benchmarks.accuracy [SECTION…]

All sections together take about three quarters of an hour.
"""

import argparse
import gzip
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from nnplayground import api
from nnplayground.data.images.rasterize import ink_strokes

OUTSIDE = Path(__file__).parents[3] / "shared" / "data"
STROKES = "strokes/digits.jsonl.gz"
POINTS = "points/non_linearly_separable.txt"
USPS_TRAIN, USPS_TEST = "usps/zip.train.gz", "usps/zip.test.gz"


def on_strokes(model, folder):
    with gzip.open(folder / STROKES, "rt") as file:
        drawings = [json.loads(line) for line in file]
    answers = model.predict([ink_strokes(drawing["strokes"]) for drawing in drawings])
    return np.mean(
        [int(answer) == drawing["digit"] for answer, drawing in zip(answers, drawings, strict=True)]
    )


def on_usps(name, folder):
    return api.load(name).use_data(folder / USPS_TRAIN, test=folder / USPS_TEST)


def with_few_images(model, seed, per_digit=32):
    dataset = model.checkpoint.data.dataset
    free = len(dataset) - dataset.test_rows
    shuffled = np.random.default_rng(seed).permutation(free)
    few = [shuffled[dataset.targets[shuffled, 0] == digit][:per_digit] for digit in range(10)]
    rows = np.concatenate([*few, np.arange(free, len(dataset))])
    return model.use_data(replace(dataset, inputs=dataset.inputs[rows], targets=dataset.targets[rows]))


def report(title, models, seeds, figures=("test_accuracy",), **changes):
    """Trains `models(seed)` from fresh weights, as `nnplayground train` does."""
    began = time.perf_counter()
    runs = [models(seed).change(seed=seed, **changes).reset().train().scores() for seed in seeds]
    seconds = (time.perf_counter() - began) / len(seeds)
    for figure in figures:
        found = [run[figure] for run in runs]
        each = " ".join(f"{value:.4f}" for value in found)
        print(f"{title}: {figure} {each}, mean {np.mean(found):.4f}; {seconds:.1f} s a run", flush=True)


def shipped(folder, seeds):
    def show(title, model):
        digits, strokes = model.scores()["test_accuracy"], on_strokes(model, folder)
        print(f"{title}: digits {digits:.4f}, strokes {strokes:.4f}")

    for name in ("draw", "convolution", "small-convolution"):
        show(name, api.load(name))
    show("draw after 20 more epochs", api.load("draw").train(20))


def small(folder, seeds):
    def stored(name, *figures, data=None, **changes):
        model = api.load(name).use_data(data) if data else api.load(name)
        title = " ".join(map(str, [name, *([data.name] if data else []), *changes.items()]))
        report(title, lambda _: model, [model.checkpoint.settings.seed], figures, **changes)

    stored("xor", "train_accuracy")
    for name in ("perceptron", "three-neurons", "29-parameters", "spiral"):
        stored(name, "test_accuracy")
    for name in ("perceptron", "three-neurons"):
        stored(name, "train_accuracy", "test_accuracy", data=folder / POINTS)
    stored("rain", "test_rmse")
    for remedy in ({}, {"weight_decay": 0.03}, {"patience": 30}):
        stored("overfitting", "train_accuracy", "validation_loss", "test_accuracy", **remedy)
    for change in ({}, {"activation": "relu"}):
        stored("vanishing-gradients", "test_accuracy", **change)
    spread = api.load("protein").cross_validate(5)
    print(f"protein: five folds {spread.mean:.4f} ± {spread.deviation:.4f}")


def zip_code(folder, seeds):
    report("zip-code on USPS", lambda _: on_usps("zip-code", folder), seeds)


def ladder(folder, seeds):
    for name in (f"net-{number}" for number in range(1, 6)):
        report(
            f"{name}, 320 images", lambda seed, name=name: with_few_images(on_usps(name, folder), seed), seeds
        )
        report(f"{name}, all images", lambda _, name=name: on_usps(name, folder), seeds)


def usps(folder, seeds):
    report("convolution on USPS", lambda _: on_usps("convolution", folder), seeds)


def mnist(folder, seeds):
    report("convolution on mnist", lambda _: api.load("convolution").use_data("mnist"), seeds)


SECTIONS = {
    section.__name__.replace("_", "-"): section for section in (shipped, small, zip_code, ladder, usps, mnist)
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument(
        "--data", type=Path, default=OUTSIDE, help="the folder with usps/, strokes/ and points/"
    )
    options = parser.parse_args(arguments)
    for name in options.sections or SECTIONS:
        SECTIONS[name](options.data, options.seeds)


if __name__ == "__main__":
    main()
