"""The layers that read letters, and numbered targets: against PyTorch, differences and the textbook."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch.nn import functional

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import finish
from nnplayground.editing.weight_transfer import Transfer
from nnplayground.engine import layers, passes, reference, threads
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.inference import backpropagate, predict, stack_scores_job, trace
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.learning_rate import RateState
from nnplayground.engine.losses import LOSSES, UNSCORED
from nnplayground.engine.network import Network
from nnplayground.engine.settings import Settings
from nnplayground.engine.trainer import Trainer
from nnplayground.engine.transformer import find_blocks, transformer, with_block
from nnplayground.project.nnp.records import ArchitectureRecord

LETTERS, WINDOW = 7, 5
INPUT = layers.letter_input(WINDOW, LETTERS)
OUTPUT = layers.dense(LETTERS, "softmax")
SMALL = transformer(LETTERS, WINDOW, width=6, blocks=2, heads=2, slopes=True)
PLANS = {
    "transformer": SMALL,
    "one letter": transformer(LETTERS, 1, width=4, blocks=1, heads=1),
    "odd heads": Architecture.of(
        [INPUT, layers.embedding(4), layers.attention(6, 3, 5), layers.per_position(LETTERS, "softmax")]
    ),
    "bigram": Architecture.of(
        [layers.letter_input(1, LETTERS), layers.one_hot(LETTERS), layers.dense(LETTERS, "softmax", False)]
    ),
    "next letter": Architecture.of(
        [INPUT, layers.embedding(2), layers.dense(5), layers.dense(LETTERS, "softmax")]
    ),
    **{
        name: Architecture.of([layers.letter_input(11, LETTERS), layers.embedding(3), *hidden, OUTPUT])
        for name, hidden in {
            "peptides": [layers.sequence_convolution(4), layers.sequence_max_pool(5), layers.dense(3)],
            "tiles": [layers.sequence_convolution(4, "tanh", 4), layers.sequence_max_pool(3)],
            "strides": [
                replace(layers.sequence_convolution(4, "tanh", 3), stride=2),
                replace(layers.sequence_max_pool(3), stride=2, padding=1),
                layers.Layer("global-average-pool"),
            ],
            "whole": [replace(layers.sequence_convolution(4), padding=0), layers.Layer("global-max-pool")],
        }.items()
    },
}


def random_case(plan, rows=6, spread=0.5):
    rng = np.random.default_rng(1)
    inputs = rng.integers(LETTERS, size=(rows, plan.shapes[0].units))
    targets = rng.integers(UNSCORED, LETTERS, size=(rows, plan.shapes[-1].positions))
    targets[0] = UNSCORED
    return Network(plan, rng.normal(0, spread, plan.size)), inputs, targets


def score(network, inputs, targets, loss="cross-entropy"):
    return finish(stack_scores_job(network, inputs, targets, LOSSES[loss], 1.0))[0]


def total(working):
    return working.weights @ working.inputs


def torch_logits(plan, parameters, inputs):
    signals = [torch.tensor(inputs)]
    for index, layer in enumerate(plan.layers[1:], 1):
        own = {b.parameter.name: parameters[b.span].view(b.parameter.shape) for b in plan.blocks_of(index)}
        x = signals[-1]
        match layer.kind:
            case "one-hot":
                z = functional.one_hot(x, LETTERS).double()
            case "embedding":
                z = functional.embedding(x, own["vectors"])
            case "position":
                z = x + own["vectors"]
            case "layer-norm":
                z = functional.layer_norm(x, x.shape[-1:], own["gains"][:, 0])
            case "per-position":
                z = functional.linear(x, own["weights"])
            case "dense":
                z = functional.linear(x.flatten(1), own["weights"])[:, None]
            case "sequence-convolution":
                kernels = own["weights"].unflatten(1, (layer.kernel, -1)).mT
                z = functional.conv1d(x.mT, kernels, None, layer.stride, layer.padding).mT
            case "sequence-max-pool":
                z = functional.max_pool1d(x.mT, layer.kernel, layer.stride, layer.padding).mT
            case "global-max-pool":
                z = x.max(1, keepdim=True).values
            case "global-average-pool":
                z = x.mean(1, keepdim=True)
            case "attention":
                q, k, v = (
                    functional.linear(x, own[name]).unflatten(2, (layer.heads, -1)).transpose(1, 2)
                    for name in ("queries", "keys", "values")
                )
                ahead = torch.arange(x.shape[1]) - torch.arange(x.shape[1])[:, None]
                mask = None
                if layer.slopes:
                    mask = (own["slopes"][..., None] * ahead).masked_fill(ahead > 0, -torch.inf)
                mixed = functional.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None)
                z = functional.linear(mixed.transpose(1, 2).flatten(2), own["output"])
        z = z + sum(signals[each.source] for each in plan.incoming[index][1:])
        z = z + own["biases"][:, 0] if layer.biases else z
        signals.append({"relu": torch.relu, "tanh": torch.tanh}.get(layer.activation, lambda z: z)(z))
    return signals[-1]


@pytest.mark.parametrize("spread", [0.5, 6], ids=["usual", "scores that overflow exp"])
@pytest.mark.parametrize("name", PLANS)
def test_outputs_scores_and_gradients_match_pytorch(name, spread):
    network, inputs, targets = random_case(PLANS[name], spread=spread)
    parameters = torch.tensor(network.parameters, requires_grad=True)
    logits = torch_logits(network.architecture, parameters, inputs)
    loss = functional.cross_entropy(logits.mT, torch.tensor(targets), ignore_index=UNSCORED)
    loss.backward()
    expected, scored = logits.softmax(-1).detach().numpy(), targets != UNSCORED

    np.testing.assert_allclose(predict(network, inputs), expected.reshape(len(inputs), -1), atol=1e-8)
    found, scores = backpropagate(network, inputs, targets, "cross-entropy"), score(network, inputs, targets)
    assert found.loss == pytest.approx(loss.item()) == scores.loss
    assert scores.accuracy == pytest.approx((expected.argmax(-1) == targets)[scored].mean())
    assert scores.rows_right == pytest.approx(((expected.argmax(-1) == targets) | ~scored).all(axis=1).mean())
    errors = expected[scored] - np.eye(LETTERS)[targets[scored]]
    assert scores.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    np.testing.assert_allclose(found.gradient, parameters.grad, rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", PLANS)
def test_each_parameters_gradient_matches_finite_differences(name, loss):
    network, inputs, targets = random_case(PLANS[name])
    gradient, rng = backpropagate(network, inputs, targets, loss).gradient, np.random.default_rng(2)
    for block in network.architecture.blocks:
        nudge = np.zeros_like(gradient)
        nudge[block.span] = 1e-6 * rng.normal(size=block.parameter.size)
        up, down = (
            score(network.with_parameters(network.parameters + each), inputs, targets, loss).loss
            for each in (nudge, -nudge)
        )
        assert gradient @ nudge == pytest.approx((up - down) / 2, rel=1e-4, abs=1e-13)


def test_attention_and_what_it_shows_match_the_textbook():
    network, inputs, _ = random_case(SMALL)
    signals, connection = trace(network, inputs), SMALL.incoming[4][0]
    own, x = network.parameters_of(connection), signals.a[3][0].reshape(WINDOW, -1)
    split = (np.split(own[name], 2) for name in ("queries", "keys", "values"))
    heads = [reference.Head(*each) for each in zip(*split, own["slopes"][:, 0], strict=True)]
    expected = reference.attention(x, heads, own["output"])
    share = (signals.z[4] - signals.a[2])[0].reshape(WINDOW, -1) - network.biases(4)
    np.testing.assert_allclose(share, expected)

    shown = connection.attend(signals.a[3][0], own)
    np.testing.assert_allclose(np.hstack(shown.mixed) @ own["output"].T, expected)
    np.testing.assert_allclose(shown.weights, reference.softmax(shown.scores))
    by_hand = shown.queries[1, 3] @ shown.keys[1, 1] / 3**0.5 - 2 * heads[1].slope
    assert shown.scores[1, 3, 1] == pytest.approx(by_hand)


def test_no_position_sees_a_later_one():
    network, inputs, _ = random_case(SMALL)
    before = predict(network, inputs).reshape(len(inputs), WINDOW, -1)
    for place in range(WINDOW):
        changed = inputs.copy()
        changed[:, place] = (changed[:, place] + 1) % LETTERS
        moved = np.abs(predict(network, changed).reshape(before.shape) - before).max(axis=-1)
        assert (moved[:, :place] == 0).all()
        assert (moved[:, place:] > 0).all()


@pytest.mark.parametrize(("rows_at_once", "cores"), [(64, 1), (8, 1), (2, 1), (8, 2), (2, 2)])
def test_a_step_follows_the_mean_over_letters_however_the_batch_is_split(monkeypatch, rows_at_once, cores):
    monkeypatch.setattr(threads, "_cores", cores)
    for module in (passes, threads):
        monkeypatch.setattr(module, "WORTH_A_THREAD", 1)
    units = sum(shape.units for shape in SMALL.shapes)
    monkeypatch.setattr(passes, "MICRO_BATCH_VALUES", rows_at_once * units)
    monkeypatch.setattr(passes, "MICRO_BATCH_POSITIONS", 0)
    monkeypatch.setattr(passes, "MICRO_BATCH_TEXTS", 0)
    assert passes.micro_batch_rows(SMALL) == rows_at_once
    network, inputs, targets = random_case(SMALL, rows=23)
    settings = Settings(optimizer="sgd", learning_rate=0.1, batch_size=19, row_order="as-given")
    trainer = Trainer(network, settings, inputs.astype(np.uint8), targets.astype(np.int16))
    while trainer.epoch < 1:
        trainer.advance()
    for rows in (slice(19), slice(19, 23)):
        gradient = backpropagate(network, inputs[rows], targets[rows], "cross-entropy").gradient
        network = network.with_parameters(network.parameters - 0.1 * gradient)
    np.testing.assert_allclose(trainer.network().parameters, network.parameters, atol=1e-12)


def test_windows_on_a_text_are_never_copied_whole():
    text = np.random.default_rng(0).integers(LETTERS, size=100_000, dtype=np.int16)
    windows = sliding_window_view(text, 257)
    network = initial_network(transformer(LETTERS, 256, width=2, blocks=0))
    tracemalloc.start()
    Trainer(network, Settings(batch_size=4), windows[:, :-1], windows[:, 1:]).advance()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < windows.nbytes / 8


@pytest.mark.parametrize(
    ("hidden", "skips"),
    [(layers.sequence_convolution(2), []), (layers.dense(2), []), (layers.per_position(2), [(1, 3)])],
)
def test_a_network_that_could_see_the_letters_it_predicts_is_refused(hidden, skips):
    with pytest.raises(PlaygroundError, match="would let it see"):
        Architecture.of([INPUT, layers.embedding(2), hidden, layers.per_position(LETTERS, "softmax")], skips)


@pytest.mark.parametrize("name", ["peptides", "strides", "whole", "odd heads"])
def test_each_units_links_and_working_give_its_value_and_error(name):
    network, inputs, targets = random_case(PLANS[name], rows=2)
    found = backpropagate(network, inputs[1:], targets[1:].clip(0), "cross-entropy")
    z, a, delta = ([each[0] for each in signals] for signals in (found.trace.z, found.trace.a, found.delta))
    for each in network.architecture.connections[1:]:
        own, source, target = network.parameters_of(each), each.source, each.target
        shares = [total(each.explain_forward(unit, a[source], own, 9)) for unit in range(len(z[target]))]
        np.testing.assert_allclose(shares + np.resize(network.biases(target), len(shares)), z[target])
        errors = [
            total(each.explain_backward(u, a[source], own, delta[target], 9)) for u in range(len(a[source]))
        ]
        np.testing.assert_allclose(errors * network.activation(source).derivative(z[source]), delta[source])


def test_the_trapezoid_warms_up_holds_and_falls_and_an_edit_never_moves_it_on():
    settings, state = Settings(schedule="trapezoid", schedule_epochs=100), RateState()
    factors = [state.schedule_factor(settings, epochs) for epochs in (0, 1, 2, 50, 75, 100, 200)]
    assert factors == pytest.approx([0.01, 0.505, 1, 1, 0.505, 0.01, 0.01])
    assert state.rewound(settings, 0.1) == state
    assert state.rewound(settings, 99).schedule_passed(settings, 99) == pytest.approx(0.8)


def test_a_wider_filter_keeps_every_output():
    old, inputs, _ = random_case(PLANS["peptides"])
    wider = replace(old.layers[2], kernel=9, padding=4)
    plan = Architecture((*old.layers[:2], wider, *old.layers[3:]))
    new = Transfer(old, plan, 0, inputs.astype(np.float32)).network
    np.testing.assert_allclose(predict(new, inputs), predict(old, inputs), atol=1e-6)


def test_guessing_letters_costs_the_entropy_of_their_frequencies():
    targets = np.array([[0, 2, UNSCORED], [2, 3, UNSCORED]])
    assert LOSSES["cross-entropy"].of_guessing("softmax", targets) == pytest.approx(1.5 * np.log(2), 1e-5)


@pytest.mark.parametrize("index", [3, 8, 13])
def test_a_block_whose_outputs_are_zero_changes_nothing(index):
    old, inputs, _ = random_case(SMALL)
    plan = with_block(SMALL, index, heads=3)
    assert find_blocks(plan) == [range(3, 8), range(8, 13), range(13, 18)]
    new = random_case(plan)[0]
    kept = (block for block in plan.blocks if not index <= block.layer < index + 5)
    for block, was in zip(kept, SMALL.blocks, strict=True):
        new.values(block)[...] = old.values(was)
    for block in plan.blocks_of(index + 1) + plan.blocks_of(index + 4):
        if block.parameter.name in ("output", "weights", "biases"):
            new.values(block)[...] = 0
    np.testing.assert_array_equal(predict(new, inputs), predict(old, inputs))


@pytest.mark.parametrize("plan", PLANS.values(), ids=PLANS)
def test_the_layers_come_back_from_their_records(plan):
    text = ArchitectureRecord.of(plan).model_dump_json()
    assert ArchitectureRecord.model_validate_json(text).build() == plan


@pytest.mark.parametrize(
    ("plan", "skips", "message"),
    [
        ([INPUT], [], "must first go through"),
        ([INPUT, layers.embedding(2), layers.embedding(2)], [], "must first go through"),
        ([INPUT, layers.embedding(2)], [(0, 2)], "must first go through"),
        ([INPUT, layers.one_hot(3)], [], "one neuron for each letter"),
        ([layers.inputs(1), layers.embedding(2)], [], "reads letters"),
        ([layers.image_input(), layers.attention(4)], [], "reads letters"),
        ([INPUT, layers.embedding(2), replace(layers.attention(2), heads=0)], [], "at least one head"),
        ([layers.letter_input(600, 9), layers.embedding(4), layers.attention(4)], [], "shorter window"),
        ([INPUT, layers.embedding(2), layers.convolution(2)], [], "over an image"),
        ([INPUT, layers.embedding(2), layers.sequence_max_pool(6)], [], "does not fit a length of 5"),
        ([INPUT, layers.embedding(2), layers.sequence_convolution(2, kernel=15)], [], "at most 5"),
    ],
)
def test_what_cannot_work_is_refused(plan, skips, message):
    with pytest.raises(PlaygroundError, match=message):
        Architecture.of([*plan, layers.dense(2, "softmax")], skips)
