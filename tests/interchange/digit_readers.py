"""A digit reader such as another program would export, quick enough to make in a test."""

from functools import cache

import numpy as np
from onnx import numpy_helper, parser
from PIL import Image

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.project.imported import GREYS


@cache
def _layers():
    """Random ReLUs under a least-squares output, for digits of 20×20 in the middle of 28×28, from 0 to 1."""
    digits, rng = load_builtin("digits"), np.random.default_rng(0)
    small = digits.inputs[:20_000:10].reshape(-1, 16, 16) / 2 + 0.5
    rows = np.array([np.pad(Image.fromarray(each).resize((20, 20)), (5, 3)).ravel() for each in small])
    targets = np.eye(10)[digits.labels[:20_000:10]]
    first = (rows - rows.mean(axis=0)).T @ targets @ rng.normal(size=(10, 60)) / 1000
    biases = -rows.mean(axis=0) @ first + rng.normal(size=60)
    hidden = np.column_stack([np.maximum(rows @ first + biases, 0), np.ones(len(rows))])
    last = np.linalg.lstsq(hidden, 8 * targets)[0]
    return first, biases, last[:-1], last[-1]


def digit_reader(greys="0-1", shape=(784,)):
    (first, biases, last, last_biases), (paper, ink) = _layers(), GREYS[greys].ends
    channels = int(np.prod(shape)) // 784
    first = np.tile(first, (channels, 1)) / channels / (ink - paper)
    model = parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 17]>
        reader (float[n,{",".join(map(str, shape))}] x) => (float[n,10] y)
        {{ f = Flatten (x)  z = Gemm (f, w1, b1)  a = Relu (z)  y = Gemm (a, w2, b2) }}"""
    )
    arrays = {"w1": first, "b1": biases - paper * first.sum(axis=0), "w2": last, "b2": last_biases}
    model.graph.initializer.extend(
        numpy_helper.from_array(each.astype("f"), name) for name, each in arrays.items()
    )
    return model
