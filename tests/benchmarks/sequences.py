"""The default recipe for sequences beside some variants: python -m tests.benchmarks.sequences"""

import numpy as np

from nnplayground import api
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.sequences import sequence_spec
from nnplayground.data.specs import Classes, Schema
from nnplayground.data.specs.alphabet import AMINO_ACIDS

VARIANTS = [
    *({"dropout": p, "weight_decay": w} for p, w in [(0, 0.1), (0, 0.3), (0, 1), (0.1, 0.3), (0.2, 0.1)])
]


def planted(alphabet, length, classes, width, starts, sharpness, is_motif, rows=3000, shares=None):
    """Random sequences. Each class but the first has a stretch with its own motif or mix of letters."""
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows) if shares is None else random.choice(classes, rows, p=shares)
    likes = np.zeros((rows, length, len(alphabet)))
    own = sharpness * random.normal(size=(classes, width if is_motif else 1, len(alphabet)))
    for row, label, start in zip(likes, labels, random.integers(*starts, size=rows), strict=True):
        row[start : start + width] = own[label] * bool(label)
    texts = [
        "".join(alphabet[at] for at in row) for row in (likes + random.gumbel(size=likes.shape)).argmax(2)
    ]
    spec = sequence_spec("sequence", texts)
    schema = Schema(spec, Classes(("class",), tuple(map(str, range(classes)))))
    return Dataset("planted", schema, spec.rows(texts), labels.astype(float))


if __name__ == "__main__":
    sets = {
        "peptides": load_builtin("peptides"),
        "motif anywhere": planted("ACGT", 60, 2, 10, (0, 50), 3, True),
        "motif in the middle": planted("ACGT", 40, 3, 8, (15, 18), 2, True),
        "mix of letters": planted(AMINO_ACIDS, 50, 3, 14, (0, 20), 1.2, False),
        "rare classes": planted(AMINO_ACIDS, 40, 4, 14, (0, 20), 1.2, False, 8000, [0.8, 0.12, 0.05, 0.03]),
    }
    print(*sets, "mean", sep=" | ")
    for options in VARIANTS:
        scores = [
            api.build(each, **options).train().scores()["test_balanced_accuracy"] for each in sets.values()
        ]
        print(*(f"{each:.3f}" for each in (*scores, np.mean(scores))), options, flush=True)
