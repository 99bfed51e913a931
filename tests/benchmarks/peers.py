"""The same training in scikit-learn, PyTorch and JAX. Each function returns the seconds that it took."""

import time
import warnings
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from nnplayground.engine.batches import dropout_layers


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
            if source.is_map and index > 1:
                modules.append(nn.Flatten())
            modules.append(nn.Linear(source.units, layer.size))
        if layer.activation in ("tanh", "relu"):
            modules.append(nn.Tanh() if layer.activation == "tanh" else nn.ReLU(inplace=True))
        if index in dropout_layers(architecture, start.settings):
            modules.append(nn.Dropout(start.settings.dropout))
    return nn.Sequential(*modules)


def pytorch(start, layout=torch.contiguous_format):
    settings, model = start.settings, torch_model(start).to(memory_format=layout)
    inputs = torch.tensor(start.data.inputs("train"))
    classes = torch.tensor(start.data.answers("train")[:, 0]).long()
    if start.network.layers[1].has("kernel"):
        inputs = inputs.reshape(-1, *start.network.architecture.shapes[0]).permute(0, 3, 1, 2).contiguous()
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


def jax_weights(network):
    found = []
    for index, layer in enumerate(network.layers[1:], 1):
        w = network.weights(network.architecture.incoming[index][0]).T
        if layer.kind == "convolution":
            w = w.reshape(layer.kernel, layer.kernel, -1, layer.size)
        found.append(() if layer.kind == "max-pool" else (w.copy(), network.biases(index)))
    return found


def jax_loss(start, weights, a, targets, key):
    architecture, dropout = start.network.architecture, start.settings.dropout
    for index, (layer, own) in enumerate(zip(architecture.layers[1:], weights, strict=True), 1):
        side, _, channels = architecture.shapes[index - 1]
        if layer.kind == "convolution":
            maps, layout = a.reshape(-1, side, side, channels), ("NHWC", "HWIO", "NHWC")
            a = jax.lax.conv_general_dilated(maps, own[0], (1, 1), "SAME", dimension_numbers=layout) + own[1]
        elif layer.kind == "max-pool":
            a = a.reshape(-1, side // 2, 2, side // 2, 2, channels).max(axis=(2, 4))
        else:
            a = a.reshape(len(a), -1) @ own[0] + own[1]
        a = {"tanh": jnp.tanh, "relu": jax.nn.relu}.get(layer.activation, lambda z: z)(a)
        if index in dropout_layers(architecture, start.settings):
            a *= jax.random.bernoulli(jax.random.fold_in(key, index), 1 - dropout, a.shape) / (1 - dropout)
    return -(targets * jax.nn.log_softmax(a)).sum() / len(a)


def jax_epoch(start, state, order, inputs, targets):
    settings, rate = start.settings, start.settings.learning_rate

    def step(state, rows):
        weights, m, v, t = state
        key = jax.random.key(t) if settings.dropout else None
        g = jax.grad(partial(jax_loss, start))(weights, inputs[rows], targets[rows], key)
        if settings.optimizer == "sgd":
            return (jax.tree.map(lambda w, g: w - rate * g, weights, g), m, v, t), None

        def adam(w, m, v):
            return w - rate * (m / (1 - 0.9**t) / (jnp.sqrt(v / (1 - 0.999**t)) + 1e-8) + decay * w)

        decay = settings.weight_decay
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
        return (jax.tree.map(adam, weights, m, v), m, v, t + 1), None

    # Inside `scan`, XLA's convolutions are many times slower, so those are compiled one step at a time.
    return step(state, order)[0] if order.ndim == 1 else jax.lax.scan(step, state, order)[0]


class Jax:
    """A whole epoch under `jit` and `scan`, and several seeds under `vmap`. The first call compiles."""

    def __init__(self, *starts):
        self.starts = starts
        epoch = partial(jax_epoch, starts[0])
        self.epoch = jax.jit(jax.vmap(epoch, (0, 0, None, None)) if len(starts) > 1 else epoch)

    def __call__(self):
        first, rng = self.starts[0], np.random.default_rng(0)
        inputs, targets = map(jnp.asarray, first.data.training_set(first.network.output_count))
        states = []
        for start in self.starts:
            weights = jax_weights(start.network)
            states.append((weights, *[jax.tree.map(np.zeros_like, weights)] * 2, np.int32(1)))
        many = len(states) > 1
        state = jax.device_put(jax.tree.map(lambda *each: np.stack(each), *states) if many else states[0])
        began = time.perf_counter()
        for _ in range(first.settings.epochs):
            orders = np.array([rng.permutation(len(inputs)) for _ in states], np.int32)
            orders = orders.reshape(len(states), -1, first.settings.batch_size)
            for order in [orders] if many else orders[0] if first.network.layers[1].has("kernel") else orders:
                state = self.epoch(state, order, inputs, targets)
        jax.block_until_ready(state)
        seconds = time.perf_counter() - began
        assert np.isfinite(state[0][0][0]).all()
        return seconds
