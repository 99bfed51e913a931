"""Every optimizer, as the trainer applies it, against other libraries."""

import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import OPTIMIZERS
from nnplayground.engine.settings import FULL_BATCH, Settings
from nnplayground.engine.trainer import Trainer

# Linear regression, whose gradient needs no backpropagation. The last parameter is the bias.
ROWS, ANSWERS = np.split(np.random.default_rng(0).normal(size=(12, 4)), [3], axis=1)
WITH_ONES = np.column_stack([ROWS, np.ones(12)])
START = np.array([0.5, -1.0, 2.0, 1.5])
RATE, STEPS = 0.05, 25


def trained(optimizer, steps=STEPS, rows=ROWS, answers=ANSWERS, **settings):
    network = Network(Architecture.of([layers.inputs(3), layers.dense(1, "linear")]), START)
    trainer = Trainer(
        network, Settings("squared-error", optimizer, RATE, FULL_BATCH, **settings), rows, answers
    )
    while trainer.step < steps:
        trainer.advance()
    return trainer.network().parameters


def gradient(w):
    return WITH_ONES.T @ (WITH_ONES @ w - ANSWERS[:, 0]) / len(ROWS)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_against_pytorch(optimizer):
    torch = pytest.importorskip("torch")
    kind, options = {
        "sgd": (torch.optim.SGD, {}),
        "momentum": (torch.optim.SGD, {"momentum": 0.9}),
        "rmsprop": (torch.optim.RMSprop, {"alpha": 0.9}),
        "adam": (torch.optim.Adam, {}),
        "adamw": (torch.optim.AdamW, {}),
    }[optimizer]
    w, b = (torch.tensor(part, requires_grad=True) for part in np.split(START, [3]))
    theirs = kind([{"params": [w], "weight_decay": 0.3}, {"params": [b], "weight_decay": 0}], RATE, **options)
    for _ in range(STEPS):
        theirs.zero_grad()
        (0.5 * (torch.tensor(ROWS) @ w + b - torch.tensor(ANSWERS[:, 0])).square().mean()).backward()
        theirs.step()
    np.testing.assert_allclose(trained(optimizer, weight_decay=0.3), [*w.tolist(), b.item()], rtol=1e-9)


@pytest.mark.parametrize(
    ("optimizer", "solver", "momentum"), [("sgd", "sgd", 0), ("momentum", "sgd", 0.9), ("adam", "adam", 0)]
)
def test_against_scikit_learn(optimizer, solver, momentum):
    def model():
        return MLPRegressor(
            hidden_layer_sizes=(),
            solver=solver,
            alpha=0,
            learning_rate_init=RATE,
            momentum=momentum,
            nesterovs_momentum=False,
        )

    theirs = model().partial_fit(ROWS, ANSWERS[:, 0])  # only fitting makes its weights
    del theirs._optimizer
    theirs.coefs_[0][:, 0], theirs.intercepts_[0][:] = np.split(START, [3])
    for _ in range(STEPS):
        theirs.partial_fit(ROWS, ANSWERS[:, 0])
    np.testing.assert_allclose(
        trained(optimizer), [*theirs.coefs_[0][:, 0], *theirs.intercepts_[0]], atol=1e-5
    )


@pytest.mark.parametrize("penalty", ["weight_decay", "l1"])
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_penalties_shrink_weights_and_spare_biases(optimizer, penalty):
    # On these rows the loss has no gradient, so only the penalty acts.
    after = trained(optimizer, 3, np.zeros((2, 3)), np.full((2, 1), START[3]), **{penalty: 0.5})
    assert (np.abs(after[:3]) < np.abs(START[:3])).all()
    assert after[3] == START[3]


@pytest.mark.parametrize(
    ("schedule", "factors"),
    [
        ("constant", [1, 1, 1, 1]),
        ("steps", [1, 1 / 4, 1 / 32, 1 / 32]),
        ("exponential", [1, 0.1, 0.01, 0.01]),
        ("cosine", [1, 0.505, 0.01, 0.01]),
    ],
)
def test_a_schedule_falls_and_then_holds(schedule, factors):
    w = START
    for factor in factors:
        w = w - RATE * factor * gradient(w)
    np.testing.assert_allclose(trained("sgd", 4, schedule=schedule, schedule_epochs=2), w, rtol=1e-9)
