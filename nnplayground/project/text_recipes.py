"""The starting networks for text, each with settings that suit the text's length."""

from collections.abc import Sequence
from dataclasses import replace

from nnplayground.data.dataset import Dataset
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Split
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
LONG_TEXT = 400_000  # letters; from here on a wider network learns more in the same time


def bigram(dataset: Dataset) -> Checkpoint:
    """One letter in. Without biases, the softmax of a letter's weights becomes its row of the counts."""
    data = _prepared(dataset, window=1, every_position=False)
    output = replace(output_layer(data.schema), biases=False)
    plan = Architecture.of([input_layer(data), layers.one_hot(output.size), output])
    return edits.fresh(plan, _settings(data, 0.05, 256, 1_000_000, 200), data)


def next_letter(dataset: Dataset, hidden: Sequence[int] = (64,)) -> Checkpoint:
    """A few letters in, through an embedding that is two wide, and so can be drawn as a map."""
    data = _prepared(dataset, window=3, every_position=False)
    middle = [layers.embedding(2), *map(layers.dense, hidden)]
    plan = Architecture.of([input_layer(data), *middle, output_layer(data.schema)])
    return edits.fresh(plan, _settings(data, 0.02, 128, 2_000_000, 60), data)


def transformer(dataset: Dataset) -> Checkpoint:
    """The recipe for a user's text. tests/benchmarks/language_model.py measures it."""
    windows = dataset.require_windows()
    data = _prepared(dataset, window=usual_window(windows.corpus), every_position=True)
    spec, letters = data.dataset.require_windows().spec, data.letter_count("train")
    if spec.answer_after:
        plan = transformer_layers(len(spec.alphabet), spec.window)
        return edits.fresh(plan, _settings(data, 0.005, 32, 400_000, 100, weight_decay=0.1), data)
    width = 64 if letters > LONG_TEXT else 32
    plan = transformer_layers(len(spec.alphabet), spec.window, width, slopes=spec.form == "prose")
    return edits.fresh(plan, _settings(data, 0.01, 32, 1_500_000, 15, weight_decay=0.1), data)


def on_text(now: Checkpoint, dataset: Dataset) -> Checkpoint:
    """A network for text, on another text. It keeps what it has learned about the letters that both have."""
    old, windows = now.schema.input.text, dataset.require_windows()
    assert old is not None
    window = max(old.window, usual_window(windows.corpus)) if old.every_position else old.window
    dataset = recut(dataset, answer_after=windows.spec.answer_after or old.answer_after)
    data = _prepared(dataset, window, old.every_position)
    if now.data is None:
        return edits.with_data(now, data)
    if (
        now.data.dataset.require_windows().corpus.own_text == windows.corpus.own_text
    ):  # with another test file
        return edits.with_data(now, PreparedData(recut(data.dataset, window=old.window), now.data.split))
    # As many letters as before go through the schedule, however long the text is.
    ratio = min(now.data.letter_count("train") / data.letter_count("train"), 1)
    epochs, length = (
        max(round(ratio * each), 1) for each in (now.settings.epochs, now.settings.schedule_epochs)
    )
    return edits.with_settings(edits.with_data(now, data), epochs=epochs, schedule_epochs=length)


def _prepared(dataset: Dataset, window: int, every_position: bool) -> PreparedData:
    corpus = dataset.require_windows().corpus
    share = min(TEST_SHARE, float(f"{MOST_TEST_LETTERS / corpus.test_start:.1g}"))
    split = Split(share, ordered=dataset.is_in_time_order)
    return PreparedData(recut(dataset, window=window, every_position=every_position), split)


def _settings(
    data: PreparedData, rate: float, batch: int, letters: int, most_epochs: int, weight_decay: float = 0.0
) -> Settings:
    """Settings that go through about that many letters."""
    epochs = min(max(round(letters / data.letter_count("train")), 1), most_epochs)
    return Settings(
        optimizer="adamw" if weight_decay else "adam",
        learning_rate=rate,
        batch_size=batch,
        epochs=epochs,
        weight_decay=weight_decay,
        schedule="trapezoid",
        schedule_epochs=epochs,
    )
