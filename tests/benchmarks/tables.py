"""Reading large tables beside pandas.read_csv, and `predict` on them: python -m tests.benchmarks.tables"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from nnplayground import api
from nnplayground.data.tables import load_dataset

ROWS, COLUMNS = 100_000, 20


def tables(rows):
    """Each table's name, its frame, and the options with which pandas writes and reads it."""
    random = np.random.default_rng(0)
    numbers = pd.DataFrame(random.normal(size=(rows, COLUMNS)).round(4)).add_prefix("x")
    mixed = numbers.mask(random.random(numbers.shape) < 0.05)
    for name in mixed.columns[:5]:
        mixed[name] = random.choice(["north", "south", "east", "west", ""], rows)
    return [("numbers", numbers, {}), ("words, gaps, decimal commas", mixed, {"sep": ";", "decimal": ","})]


def seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def main(rows=ROWS, repeats=5):
    print(f"{rows:,} rows of {COLUMNS} columns, medians of {repeats} by the clock")
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder) / "table.csv", Path(folder) / "model.nnp"
        for name, frame, options in tables(rows):
            frame[:1_000].to_csv(path, index=False, **options)
            api.build(path).save(model)
            frame.to_csv(path, index=False, **options)
            command = [sys.executable, "-m", "nnplayground", "predict", model, path]
            times = [
                (
                    seconds(load_dataset, path),
                    seconds(pd.read_csv, path, **options),
                    seconds(subprocess.run, command, capture_output=True, check=True),
                )
                for _ in range(repeats)
            ]
            ours, theirs, predict = np.median(times, axis=0)
            print(
                f"{name}: {ours:.2f} s, pandas {theirs:.3f} s, {ours / theirs:.1f}×; "
                f"predict from start to exit {predict:.2f} s"
            )


if __name__ == "__main__":
    main()
