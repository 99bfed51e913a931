"""Training speed against scikit-learn and PyTorch: python -m tests.benchmarks.training [NAME…]

Everyone gets the same rows, float32, batch size and optimizer, and one thread. The contenders take turns,
and each figure is the median of the repeats. It needs the `bench` extra.
"""

import os
import sys
import time
import warnings
from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Split
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.batches import dropping_layers
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.engine.settings import Settings
from nnplayground.jobs import finish
from nnplayground.project import edits
from nnplayground.project.adapt_to_data import input_layer
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run

REPEATS = 7


def digits(rows):
    every = load_builtin("digits")
    dataset = replace(every, inputs=every.inputs[:rows], targets=every.targets[:rows], test_rows=0)
    return PreparedData(dataset, Split(test=0))


def dense(data, hidden, activation="tanh", **settings):
    plan = [
        *(layers.dense(size, activation) for size in hidden),
        layers.dense(len(data.schema.classes), "softmax"),
    ]
    return edits.fresh(Architecture.of([input_layer(data), *plan]), Settings(**settings), data)


def cases():
    points = PreparedData(load_builtin("moons", Generated(1000)), Split(test=0))
    recipe = EXAMPLES["convolution"].recipe()
    plain = replace(recipe.settings, jitter=0, epochs=1)  # the others have no jitter to compare with
    adam = {"optimizer": "adam", "learning_rate": 0.001}
    return {
        "2-8-8-2": dense(points, (8, 8), optimizer="sgd", learning_rate=0.03, batch_size=10, epochs=30),
        "256-12-10": dense(digits(7168), (12,), batch_size=32, epochs=10, **adam),
        "256-128-64-10": dense(digits(7168), (128, 64), batch_size=64, epochs=6, **adam),
        "256-512-512-10": dense(digits(7168), (512, 512), batch_size=256, epochs=2, **adam),
        "convolution": edits.fresh(recipe.network.architecture, plain, digits(2048)),
    }


def ours(start):
    run = Run(start, curves=False)
    finish(run.until(start.settings.epochs))
    return run.train_seconds


def scikit_learn(start):
    """For two classes it has one output where we have two, which can only help it."""
    settings = start.settings
    model = MLPClassifier(
        [layer.size for layer in start.network.layers[1:-1]],
        "tanh",
        solver=settings.optimizer,
        alpha=0,
        batch_size=settings.batch_size,
        learning_rate_init=settings.learning_rate,
        momentum=0,
        nesterovs_momentum=False,
        max_iter=settings.epochs,
        n_iter_no_change=settings.epochs,
        random_state=0,
    )
    inputs, classes = start.data.inputs("train"), start.data.answers("train")[:, 0].astype(int)
    began = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(inputs, classes)
    assert model.coefs_[0].dtype == np.float32 and model.n_iter_ == settings.epochs
    return time.perf_counter() - began


def torch_model(start):
    nn, architecture = torch.nn, start.network.architecture
    modules = []
    for index, layer in enumerate(architecture.layers[1:], 1):
        source = architecture.shapes[index - 1]
        window = layer.kernel, layer.stride, layer.padding
        if layer.kind == "convolution":
            modules.append(nn.Conv2d(source.channels, layer.size, *window))
        elif layer.kind == "max-pool":
            modules.append(nn.MaxPool2d(*window))
        else:
            if source.side > 1 and index > 1:
                modules.append(nn.Flatten())
            modules.append(nn.Linear(source.units, layer.size))
        if layer.activation in ("tanh", "relu"):
            modules.append(nn.Tanh() if layer.activation == "tanh" else nn.ReLU(inplace=True))
        if index in dropping_layers(architecture, start.settings):
            modules.append(nn.Dropout(start.settings.dropout))
    return nn.Sequential(*modules)


def pytorch(start, layout=torch.contiguous_format):
    settings, model = start.settings, torch_model(start).to(memory_format=layout)
    inputs = torch.tensor(start.data.inputs("train"))
    classes = torch.tensor(start.data.answers("train")[:, 0]).long()
    if start.network.layers[1].uses_window:
        inputs = inputs.reshape(-1, 1, 16, 16)
    optimizer = {
        "sgd": torch.optim.SGD,
        "adam": partial(torch.optim.Adam, fused=True),
        "adamw": partial(torch.optim.AdamW, fused=True, weight_decay=settings.weight_decay),
    }[settings.optimizer](model.parameters(), settings.learning_rate)
    began = time.perf_counter()
    for _ in range(settings.epochs):
        for rows in torch.randperm(len(inputs)).split(settings.batch_size):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(inputs[rows]), classes[rows]).backward()
            optimizer.step()
    return time.perf_counter() - began


def products_alone(start):
    """Each weight matrix takes part in three products, and the first in two: the inputs need no gradient."""
    architecture, settings = start.network.architecture, start.settings
    piece = min(settings.batch_size, micro_batch_rows(architecture))
    products = []
    for connection in architecture.connections:
        if connection.weight_count:
            w = start.network.weights(connection).copy()
            rows = piece * connection.target_shape.units // len(w)
            a, z = np.ones((rows, w.shape[1]), np.float32), np.ones((rows, len(w)), np.float32)
            products += [partial(a.dot, w.T, z.copy()), partial(z.T.dot, a, w.copy())]
            products += [partial(z.dot, w, a.copy())] * (connection.source > 0)
    began = time.perf_counter()
    for _ in range(settings.epochs * len(start.data.rows["train"]) // piece):
        for product in products:
            product()
    return time.perf_counter() - began


def compare(name, start):
    contenders = {"ours": ours, "products": products_alone, "PyTorch": pytorch}
    if start.network.layers[1].uses_window:
        contenders["channels last"] = partial(pytorch, layout=torch.channels_last)
    else:
        contenders["scikit-learn"] = scikit_learn
    turns = [{who: train(start) for who, train in contenders.items()} for _ in range(REPEATS + 1)][1:]
    samples = start.settings.epochs * len(start.data.rows["train"])
    rates = {who: samples / median(turn[who] for turn in turns) for who in contenders}
    mine, limit = rates.pop("ours"), rates.pop("products")
    others = ", ".join(f"{who} {rate:,.0f}" for who, rate in rates.items())
    lead = mine / max(rates.values())
    print(f"{name}: {mine:,.0f} samples/s; {others}; {lead:.2f}× the faster; products {mine / limit:.0%}")


def late_epochs():
    """A high rate kills many ReLUs, and Adam's moments for them then fade towards subnormal floats."""
    start = dense(digits(2048), (128, 64), "relu", optimizer="adam", learning_rate=0.01, batch_size=64)
    early = finish(Run(start, curves=False).until(4))
    late = finish(Run(early, curves=False).until(499))

    def next_epoch(checkpoint):
        run = Run(checkpoint, curves=False)
        finish(run.until(checkpoint.progress.epoch + 1))
        return run.train_seconds

    turns = [(next_epoch(early), next_epoch(late)) for _ in range(5 * REPEATS)]
    fifth, five_hundredth = (1000 * median(seconds) for seconds in zip(*turns, strict=True))
    print(f"late-epochs: epoch 5 takes {fifth:.2f} ms, epoch 500 takes {five_hundredth:.2f} ms")


def main(names=()):
    torch.set_num_threads(1)
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    print(f"{os.cpu_count()} cores; OpenBLAS on {', '.join(kernels)}; ", end="")
    print(f"PyTorch {torch.__version__} on {torch.backends.cpu.get_cpu_capability()}")
    with threadpool_limits(1):
        for name, start in cases().items():
            if name in names or not names:
                compare(name, start)
        if "late-epochs" in names or not names:
            late_epochs()


if __name__ == "__main__":
    main(sys.argv[1:])
