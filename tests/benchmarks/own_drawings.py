"""How well `own-drawings` reads other writers' letters after ten samples each from two writers.

python -m tests.benchmarks.own_drawings LETTERS.jsonl.gz [TRIALS]
"""

import gzip
import json
import sys
import time

import numpy as np

from nnplayground.base.jobs import finish
from nnplayground.data.images import drawings
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.prepared import PreparedData
from nnplayground.engine.inference import predict
from nnplayground.project import own_drawings
from nnplayground.project.run import Run


def main(path, trials=20):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    images = np.array([ink_strokes(row["strokes"]) for row in rows])
    letters, writers = (np.array([row[key] for row in rows]) for key in ("letter", "writer"))
    for title, from_digits, classes in (
        ("A E K M R, from digits", True, list("AEKMR")),
        ("A E K M R, from nothing", False, list("AEKMR")),
        ("any five, from digits", True, None),
    ):
        rng, shares, seconds = np.random.default_rng(0), [], []
        for _ in range(int(trials)):
            own = np.isin(writers, rng.choice(np.unique(writers), 2, replace=False))
            names = classes or rng.choice(np.unique(letters), 5, replace=False).tolist()
            labels = np.array([names.index(each) if each in names else -1 for each in letters])
            known, asked = own & (labels >= 0), ~own & (labels >= 0)
            empty = PreparedData(drawings.collection("letters", names))
            start = own_drawings.start(
                drawings.with_drawings(empty, images[known], labels[known]), from_digits
            )
            began = time.process_time()
            trained = finish(Run(start).until(start.settings.epochs))
            seconds.append(time.process_time() - began)
            shares.append(np.mean(predict(trained.network, images[asked]).argmax(axis=1) == labels[asked]))
        print(
            f"{title}: mean {np.mean(shares):.1%}, from {min(shares):.1%} to {max(shares):.1%}; "
            f"{np.mean(np.array(shares) >= 0.93):.0%} reach 93%; {np.mean(seconds):.1f} s of CPU"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
