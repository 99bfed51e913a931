"""The estimators beside scikit-learn's MLP: python -m tests.benchmarks.estimators [--processor]

Both get the same ReLU layers, batch and epochs, with Adam at 0.001. Each figure is the best of several turns,
taken alternately. --processor counts processor time, for a busy machine; set OPENBLAS_NUM_THREADS=1 with it.
"""

import sys
import time
import warnings

import pandas as pd
from sklearn.datasets import make_classification, make_regression
from sklearn.neural_network import MLPClassifier, MLPRegressor

from nnplayground.estimators import Classifier, Regressor

CLOCK = time.process_time if "--processor" in sys.argv else time.perf_counter
# Rows, columns, hidden layers, batch and epochs. The first of each size are the MLP's usual layers and batch.
CASES = [
    (150, 4, (100,), 150, 200),
    (150, 4, (32, 32), 32, 100),
    (100_000, 20, (100,), 200, 1),
    (100_000, 20, (100,), 200, 5),
    (100_000, 20, (32, 32), 32, 2),
    (5_000, 784, (256, 128), 200, 3),
]


def best(calls, turns, repeats=1):
    """The seconds of each call."""

    def seconds(call):
        start = CLOCK()
        for _ in range(repeats):
            call()
        return (CLOCK() - start) / repeats

    return [min(each) for each in zip(*([*map(seconds, calls)] for _ in range(turns)), strict=True)]


def compare(classes, rows, columns, hidden, batch, epochs):
    if classes:
        X, y = make_classification(rows, columns, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    else:
        X, y = make_regression(rows, columns, noise=5, random_state=0)
        y /= y.std()
    ours = (Classifier if classes else Regressor)(
        hidden, "relu", epochs=epochs, batch_size=batch, learning_rate=0.001, schedule="constant"
    )
    theirs = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=hidden, batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, random_state=0
    )
    both, frame = (ours, theirs), pd.DataFrame(X).add_prefix("x")

    def predicting(rows, repeats):
        return best([lambda each=each: each.predict(rows) for each in both], 5, repeats)

    times = [best([lambda each=each: each.fit(X, y) for each in both], 7 if rows < 1000 else 4)]
    assert ours.n_iter_ == theirs.n_iter_ == epochs
    times += [predicting(X[:1], 100), predicting(X, 1 + 10_000 // rows)]
    scores = " / ".join(f"{each.score(X, y):.2f}" for each in both)
    for each in both:
        each.feature_names_in_ = frame.columns.to_numpy(object)
    times.append(predicting(frame[:1], 10))
    cells = [f"{1000 * a:.3g} / {1000 * b:.4g} ({b / a:.1f}×)" for a, b in times]
    layers = "-".join(map(str, (columns, *hidden)))
    print("", f"{type(ours).__name__} {layers}", f"{rows:,}", batch, epochs, *cells, scores, "", sep=" | ")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    print("Milliseconds, ours / the MLP's\n")
    print(
        "| Network | Rows | Batch | Epochs | fit | predict one | predict all | One row of a frame | Score |"
    )
    print("|---|" + "---:|" * 8)
    for case in CASES:
        for classes in True, False:
            compare(classes, *case)
