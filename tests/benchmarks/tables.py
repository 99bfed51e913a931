"""How long a large table takes to read: python -m tests.benchmarks.tables"""

import tempfile
import time
from pathlib import Path

import numpy as np

from nnplayground.data.tables import load_dataset

COLUMNS = 20


def main(sizes=(10_000, 100_000)):
    header = ",".join(f"column {number}" for number in range(COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows in sizes:
            numbers = np.random.default_rng(0).normal(size=(rows, COLUMNS))
            np.savetxt(path, numbers, "%.4f", ",", header=header, comments="")
            times = []
            for _ in range(3):
                began = time.perf_counter()
                load_dataset(path)
                times.append(time.perf_counter() - began)
            print(f"{rows:,} rows of {COLUMNS} numbers, median of 3: {np.median(times):.2f} s")


if __name__ == "__main__":
    main()
