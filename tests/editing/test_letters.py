"""Edits of networks that read letters: what grows changes no output, and all else keeps what it can."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.prepared import PreparedData
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.editing import architecture_edits as change
from nnplayground.editing import edits
from nnplayground.editing import transformer_blocks as blocks
from nnplayground.editing.pruning import prune
from nnplayground.engine.inference import trace
from nnplayground.engine.settings import Settings
from nnplayground.engine.transformer import transformer
from nnplayground.explain.maths.counting import count_lines
from nnplayground.project import text_recipes
from tests.editing.test_carry_over import possible_edits
from tests.editing.test_every_kind import edited, train

WORDS = "\n".join(
    a + b + c for a in ("an", "bo", "ca", "do") for b in ("n", "r", "ll") for c in ("a", "ie", "on")
)


@cache
def trained(name="transformer"):
    dataset = text_dataset("words", corpus_of(WORDS + "\n", "lines"))
    if name != "transformer":
        return train(getattr(text_recipes, name)(dataset), 25)
    spec = dataset.schema.input.text
    plan = transformer(len(spec.alphabet), spec.window, width=8, blocks=2, heads=2, slopes=True)
    return train(
        edits.fresh(
            plan, Settings(optimizer="adam", learning_rate=0.02, batch_size=8), PreparedData(dataset)
        ),
        10,
    )


def chances(now, texts=("", "a", "bo")):
    """In float64, where the order of a sum's terms hardly shows."""
    spec, network = (
        now.schema.input.text,
        now.network.with_parameters(now.network.parameters.astype(np.float64)),
    )
    rows = np.array([spec.row(text) for text in texts], np.float64)
    return np.array([spec.next_of(*each) for each in zip(rows, trace(network, rows).outputs, strict=True)])


def named(now, layer, name):
    return now.network.parameters_of(now.network.architecture.incoming[layer][0])[name]


@pytest.mark.parametrize(
    ("edit", "layer", "name", "silent"),
    [
        ((blocks.insert_block, 3), 7, "weights", np.s_[:]),
        ((blocks.insert_block, 8), 9, "output", np.s_[:]),
        ((blocks.insert_block, 13), 14, "output", np.s_[:]),
        ((change.add_layer, 8, "attention"), 9, "output", np.s_[:]),
        ((change.resize_layer, 4, 4), 4, "output", np.s_[:, 8:]),
        ((change.add_neuron, 6), 7, "weights", np.s_[:, 32:]),
    ],
)
def test_a_new_block_head_or_neuron_changes_no_output_and_then_learns(edit, layer, name, silent):
    after = edited(trained(), *edit)
    np.testing.assert_allclose(chances(after), chances(trained()), rtol=0, atol=1e-14)
    assert after.unadjusted is None and not named(after, layer, name)[silent].any()
    assert named(train(after, 1), layer, name)[silent].any()


def test_a_wider_stream_changes_no_output_and_its_new_channels_part():
    wider = edited(trained(), change.resize_layer, 1, 12)
    assert wider.network.architecture.outline() == "7-12-2h-32-12-2h-32-12-11"
    np.testing.assert_allclose(chances(wider), chances(trained()), atol=1e-4)  # only ε is not made up for
    assert np.ptp(named(wider, 1, "vectors")[:, 8:], axis=1).max() == 0
    assert np.linalg.matrix_rank(named(train(wider, 2), 1, "vectors")[:, 8:], tol=1e-5) == 4


@pytest.mark.parametrize(
    ("name", "by"), [("transformer", 3), ("transformer", -3), ("next_letter", 2), ("bigram", 1)]
)
def test_another_window_cuts_the_text_anew_and_keeps_the_answers(name, by):
    before = trained(name)
    window = before.network.input_count + by
    after = edited(before, change.resize_layer, 0, window)
    assert after.schema.input.text.window == after.network.input_count == window
    assert after.progress.step == before.progress.step and after.data.texts("test") == before.data.texts(
        "test"
    )
    np.testing.assert_allclose(chances(after), chances(before), rtol=0, atol=1e-14)


def test_an_embedding_and_one_hot_letters_take_each_others_place():
    without = edited(trained("next_letter"), change.remove_layer, 1)
    assert without.network.layers[1].kind == "one-hot"
    np.testing.assert_allclose(chances(without), chances(trained("next_letter")), atol=0.02)
    assert edited(without, change.add_layer, 1, "embedding").network.architecture.outline().startswith("3-8-")


def test_blocks_are_removed_and_moved_with_the_stream_whole():
    plan = trained().network.architecture
    first, second = blocks.blocks_in(plan)
    swapped = blocks.move_block(plan, first, second.stop)
    assert swapped.layers[3:13] == plan.layers[8:13] + plan.layers[3:8]
    assert blocks.stream_layers(swapped) == blocks.stream_layers(plan) == [2, 4, 7, 9, 12]
    assert blocks.stream_layers(blocks.remove_branches(plan, first)) == [2, 4, 7]
    assert blocks.stream_layers(change.remove_layer(plan, 4)) == [2, 5, 7, 10]  # with its normalisation
    assert blocks.stream_layers(change.remove_layer(plan, 2)) == [1, 3, 6, 8, 11]


def test_the_counter_gains_what_a_block_and_a_head_hold():
    before = trained().network.parameter_count
    block = 2 * 8 + (4 * 8 * 8 + 2 + 8) + 2 * 8 + (8 * 32 + 32) + (32 * 8 + 8)  # 2 slopes
    network = edited(trained(), blocks.insert_block, 8).network
    assert network.parameter_count == before + block
    assert edited(trained(), change.add_neuron, 4).network.parameter_count == before + 4 * 4 * 8 + 1
    for line in count_lines(network):
        terms = line.sum.replace("shared", "").replace(",", "").split("+")
        assert sum(np.prod([int(n) for n in term.split("×")]) for term in terms) == line.parameters


@pytest.mark.parametrize(
    ("name", "edit", "words"),
    [
        ("transformer", (change.add_layer, 8, "dense"), "see the letters"),
        ("transformer", (change.add_layer, 1, "per-position"), "first go through one embedding"),
        ("transformer", (blocks.insert_block, 5), "outside other blocks"),
        ("transformer", (change.remove_layer, 1), "Remove the blocks first"),
        ("transformer", (change.move_layer, 4, 5), "break the residual stream"),
        ("transformer", (change.resize_layer, 4, 0), "at least one head"),
        ("transformer", (change.resize_layer, 0, 0), "window must lie between"),
        ("bigram", (change.add_layer, 2, "attention"), "several letters"),
        ("bigram", (change.add_neuron, 1), "as many neurons|one neuron for each letter"),
    ],
)
def test_what_cannot_apply_is_refused_in_words(name, edit, words):
    with pytest.raises(PlaygroundError, match=words):
        edited(trained(name), *edit)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["transformer", "next_letter", "bigram"])
def test_any_chain_of_edits_gives_the_network_that_was_asked_for(name, seed):
    rng, now = np.random.default_rng(seed), trained(name)
    now = replace(now, network=prune(now.network, 0.1))
    for _ in range(4):
        choices = list(possible_edits(now))
        architecture = choices[rng.integers(len(choices))]
        now, title = edits.with_architecture(now, architecture), architecture.outline()
        network = now.network
        assert network.architecture.shapes == architecture.shapes, title
        assert network.input_count == now.schema.input.text.window, title
        assert np.isfinite(network.parameters).all() and network.parameters.dtype == np.float32, title
        assert network.cut is None or not network.parameters[network.cut].any(), title
        assert now.progress.moments.shape == (2, architecture.size) and now.progress.moments[1].min() >= 0, (
            title
        )
    assert np.isfinite(chances(train(now, 1))).all()
