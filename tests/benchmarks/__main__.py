"""All speed benchmarks: python -m tests.benchmarks. Each runs in a process of its own."""

import subprocess
import sys

for benchmark in (
    "training",
    "transformer",
    "tables",
    "window",
    "motion",
    "features",
    "importing",
    "estimators",
):
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{benchmark}"], check=True)
