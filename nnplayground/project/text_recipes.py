"""The starting networks for text, each with settings that suit the text's length."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import USUAL_VALIDATION, Split
from nnplayground.data.text.datasets import recut, usual_window
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer, output_layer
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.settings import Settings
from nnplayground.engine.transformer import transformer as transformer_layers
from nnplayground.state.checkpoint import Checkpoint

TEST_SHARE = 0.1
MOST_TEST_LETTERS = 100_000  # more would take long to score, and say no more
BATCH_LETTERS = 512
LONG_TEXT = 400_000  # letters; from here on a wider network learns more in the same time


def bigram(dataset: Dataset) -> Checkpoint:
    """One letter in. Without biases, the softmax of a letter's weights becomes its row of the counts."""
    data = _prepared(dataset, window=1, every_position=False)
    output = replace(output_layer(data.schema), biases=False)
    plan = Architecture.of([input_layer(data), layers.one_hot(output.size), output])
    return edits.fresh(plan, _settings(0.015, 256, min(1_000_000 / data.letter_count("train"), 200)), data)


def next_letter(dataset: Dataset, hidden: Sequence[int] = (20,)) -> Checkpoint:
    """A few letters in, through an embedding that is two wide, and so can be drawn as a map."""
    data = _prepared(dataset, window=3, every_position=False)
    middle = [layers.embedding(2), *map(layers.dense, hidden)]
    plan = Architecture.of([input_layer(data), *middle, output_layer(data.schema)])
    return edits.fresh(
        plan, _settings(0.02, 128, min(1_000_000 / data.letter_count("train"), 60), 0.03), data
    )


def transformer(dataset: Dataset) -> Checkpoint:
    """The recipe for a user's text. tests/benchmarks/language_model.py measures it.

    The shorter the text, the more dropout and weight decay keep it from being learned by heart.
    """
    windows = dataset.require_windows()
    data = _prepared(dataset, usual_window(windows.corpus, windows.spec.answer_after), every_position=True)
    spec, letters = data.dataset.require_windows().spec, data.letter_count("train")
    is_long = letters > LONG_TEXT
    plan = transformer_layers(
        len(spec.alphabet), spec.window, 64 if is_long else 32, slopes=spec.form == "prose"
    )
    if spec.answer_after:  # a rule to find, which noise would only hide
        return edits.fresh(plan, _settings(0.005, 32, min(500_000 / letters, 500), weight_decay=0.1), data)
    settings = _settings(
        rate=0.005 if is_long else 0.01,
        batch=min(2 ** round(math.log2(BATCH_LETTERS / spec.window)), max(len(data.rows["train"]) // 8, 8)),
        epochs=min((1_200_000 if is_long else 3_000_000) / letters, 6000 / math.sqrt(letters), 100),
        weight_decay=round(min(max(2000 / letters, 0.1), 1.0), 1),
        dropout=round(min(max(0.16 * math.log10(100_000 / letters), 0.0), 0.2), 2),
    )
    return edits.fresh(plan, settings, data)


def on_text(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """A network for text, on another text. It keeps what it has learned about the letters that both have.

    Settings that are still the recipe's for the old text become the recipe's for the new one.
    """
    old, windows = now.schema.input.text, dataset.require_windows()
    assert old is not None
    dataset = recut(dataset, window=None, answer_after=windows.spec.answer_after or old.answer_after)
    if now.data and now.data.dataset.require_windows().corpus.own_text == windows.corpus.own_text:
        dataset = recut(dataset, window=old.window, every_position=old.every_position)  # another test file
        return edits.with_data(now, PreparedData(dataset, now.data.split))
    window = max(old.window, dataset.schema.input.size) if old.every_position else old.window
    data = _prepared(dataset, window, old.every_position)
    recipe = transformer if old.every_position else bigram if old.window == 1 else next_letter
    if now.data is None:
        return edits.with_data(now, data)
    validation, seed = min(now.data.split.validation, USUAL_VALIDATION), now.data.split.seed
    if replace(now.settings, seed=0) == recipe(now.data.dataset).settings:
        now = replace(now, settings=replace(recipe(dataset).settings, seed=now.settings.seed))
    return edits.with_data(now, replace(data, split=replace(data.split, validation=validation, seed=seed)))


def _prepared(dataset: Dataset, window: int, every_position: bool) -> PreparedData:
    corpus = dataset.require_windows().corpus
    share = min(TEST_SHARE, float(f"{MOST_TEST_LETTERS / corpus.test_start:.1g}"))
    split = Split(share, ordered=dataset.is_in_time_order)
    return PreparedData(recut(dataset, window=window, every_position=every_position), split)


def _settings(
    rate: float, batch: int, epochs: float, weight_decay: float = 0.0, dropout: float = 0.0
) -> Settings:
    whole = max(round(epochs), 1)
    return Settings(
        optimizer="adamw" if weight_decay else "adam",
        learning_rate=rate,
        batch_size=batch,
        epochs=whole,
        weight_decay=weight_decay,
        dropout=dropout,
        schedule="trapezoid",
        schedule_epochs=whole,
    )
