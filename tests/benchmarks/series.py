"""The default forecast's test RMSE ÷ that of repeating the last value, on generated series and on files."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nnplayground import api


def generated(seed):
    rng, t = np.random.default_rng(seed), np.arange(200.0)
    return {
        "trend": 10 + 0.5 * t + rng.normal(0, 1, 200),
        "season": 10 * np.sin(t * np.pi / 6) + rng.normal(0, 1, 200),
        "trend and season": 0.3 * t + 8 * np.sin(t * 2 * np.pi / 7) + rng.normal(0, 1, 200),
        "exponential growth": 50 * 1.015**t * rng.normal(1, 0.01, 200),
        "random walk": np.cumsum(rng.normal(0, 1, 200)),
    }


def ratio(path, seed=0):
    scores = api.build(path, read_as="series", seed=seed).train().scores()
    return scores["test_rmse"] / scores["baseline_rmse"]


def main(files):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "series.csv"
        for name in generated(0):
            ratios = []
            for seed in range(1, 11):
                np.savetxt(path, generated(seed)[name], header="value", comments="")
                ratios.append(ratio(path))
            print(f"{name:20} mean {np.mean(ratios):.2f}, worst {max(ratios):.2f}")
    for file in files:
        print(f"{Path(file).stem:20} mean {np.mean([ratio(file, seed) for seed in range(3)]):.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
