"""A data set made ready for a network: split, encoded, and with the user's own drawings mixed in."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from nnplayground.base.immutable import FrozenDict, freeze
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.encoding import Encoder, fit_encoder
from nnplayground.data.specs import Schema
from nnplayground.data.splitting import Part, Split, split_pieces, split_rows
from nnplayground.data.text.windows import LazyRows

# Own drawings are repeated so that a few are noticed, but stay a small share so that the rest is kept.
OWN_SHARE = 0.05
MOST_OWN_REPEATS = 100
RARE = 4  # a class is rare if the commonest has more than this many times its training rows


@dataclass(frozen=True, eq=False)
class PreparedData:
    dataset: Dataset
    split: Split = field(default_factory=Split)
    extras: tuple[str, ...] = ()  # names in EXTRA_FEATURES
    own: Dataset | None = None  # the user's own samples; always training rows
    scaled: bool = True  # whether a table's numbers and numeric targets are standardised

    @property
    def schema(self) -> Schema:
        return self.dataset.schema

    @property
    def shown_schema(self) -> Schema:
        return self.dataset.shown_schema

    @property
    def can_be_scaled(self) -> bool:
        return self.schema.input.standardise

    @cached_property
    def rows(self) -> dict[Part, Indices]:
        """Row numbers in the data set. Each part is in random order."""
        rows = split_rows(self.dataset.as_labelled, self.split)
        freeze(*rows.values())
        return FrozenDict(rows)

    @cached_property
    def pieces(self) -> dict[Part, Indices]:
        """A text's lines or passages in each part, by their numbers in its corpus."""
        return FrozenDict(split_pieces(self.dataset.require_windows().corpus, self.split))

    def texts(self, part: Part) -> list[str]:
        """A text's lines or passages in that part, in the text's order."""
        return self.dataset.require_windows().corpus.texts(self.pieces[part])

    @cached_property
    def training_lines(self) -> frozenset[str]:
        """The lines of a text that are trained on, to tell a copy from something new."""
        return frozenset(line for text in self.texts("train") for line in text.split("\n"))

    def letter_count(self, part: Part) -> int:
        """How many letters of a text are predicted in that part."""
        return int(self.dataset.require_windows().letter_counts[self.pieces[part]].sum())

    @cached_property
    def encoder(self) -> Encoder:
        return fit_encoder(self.dataset, self.rows["train"], self.extras, self.scaled)

    @cached_property
    def _encoded(self) -> dict[Part, Floats]:
        return {}

    def inputs(self, part: Part) -> Floats:
        """A part's rows, as the network takes them. A text's are `LazyRows`."""
        if self.dataset.windows is not None:
            return cast(Floats, LazyRows(self.dataset.windows, False, self.rows[part]))
        encoded = self._encoded.get(part)  # read once, because another thread may call `release`
        if encoded is None:
            encoded = self._encoded[part] = self.encoder.encode(self.dataset.inputs.take(self.rows[part], 0))
            freeze(encoded)
        return encoded

    def release(self) -> None:
        """Give back the memory of the encoded rows; they are made again when asked for."""
        self._encoded.clear()

    def sample(self, count: int) -> Floats:
        """The first training rows, as the network takes them, without encoding all the others."""
        return self.encoder.encode(self.dataset.inputs[self.rows["train"][:count]])

    def sample_targets(self, count: int, outputs: int) -> Floats:
        """The targets of `sample`, as a network with that many outputs should give them."""
        return self.encoder.encode_targets(self.answers("train", count), outputs)

    def answers(self, part: Part, count: int | None = None) -> Floats:
        """A part's targets as (rows, targets): class indices, or values in the user's units.

        With `count`, only those of the first rows.
        """
        return self.dataset.targets[self.rows[part][:count]]

    def targets(self, part: Part, outputs: int) -> Floats:
        """A part's targets, as a network with that many outputs should give them."""
        if self.schema.reconstructs:
            return self.inputs(part)
        if self.dataset.windows is not None:
            return cast(Floats, LazyRows(self.dataset.windows, True, self.rows[part]))
        return self.encoder.encode_targets(self.answers(part), outputs)

    def training_set(self, outputs: int, shuffled: bool = True) -> tuple[Floats, Floats]:
        """The training inputs and targets, in the split's random order, or else in the data set's."""
        order = slice(None) if shuffled else np.argsort(self.rows["train"])
        inputs = self.inputs("train")[order]
        targets = inputs if self.schema.reconstructs else self.targets("train", outputs)[order]
        if self.own is None:
            return inputs, targets
        repeats = int(np.clip(OWN_SHARE * len(inputs) / len(self.own), 1, MOST_OWN_REPEATS))
        own_inputs = self.encoder.encode(self.own.inputs)
        own_targets = self.encoder.encode_targets(self.own.targets, outputs)
        return np.vstack([inputs, *[own_inputs] * repeats]), np.vstack([targets, *[own_targets] * repeats])

    @property
    def held_out_part(self) -> Part:
        """The part to watch while working: validation if there is one, so that the test steers no choice."""
        return "validation" if len(self.rows["validation"]) else self.final_part

    @property
    def final_part(self) -> Part:
        """The part that judges a finished run: test, or failing that validation, or training."""
        return "test" if len(self.rows["test"]) else "validation" if len(self.rows["validation"]) else "train"

    def baseline(self, part: Part) -> float:
        """Accuracy of always guessing training's commonest class, or RMSE of always guessing its mean.

        For a series it is the RMSE of repeating the last value, and for text the size of the alphabet.
        """
        if text := self.schema.input.text:
            return len(text.alphabet)
        if self.schema.input.series:  # the targets are steps, and repeating takes none
            return float(np.sqrt(np.mean(np.square(self.answers(part)))))
        return self.schema.output.baseline(self.answers("train"), self.answers(part))

    @cached_property
    def class_counts(self) -> tuple[int, ...]:
        """The training rows of each class. Letters are not counted, since no text is balanced."""
        if not self.schema.classes or self.schema.input.text:
            return ()
        return tuple(self.dataset.class_counts(self.rows["train"]).tolist())

    @cached_property
    def class_weights(self) -> tuple[float, ...]:
        """The weights N / (K·Nₖ) that give each class the same total. One without training rows gets 1."""
        total, present = sum(self.class_counts), sum(map(bool, self.class_counts))
        return tuple(total / (present * count) if count else 1.0 for count in self.class_counts)

    @cached_property
    def rare_classes(self) -> tuple[int, ...]:
        """The rare classes, the rarest first. With any, accuracy misleads."""
        counts, most = self.class_counts, max(self.class_counts, default=0)
        rare = (label for label, count in enumerate(counts) if 0 < RARE * count < most)
        return tuple(sorted(rare, key=counts.__getitem__))

    @property
    def lead_metric(self) -> str:
        """The score that summaries lead with."""
        return "balanced_accuracy" if self.rare_classes else self.schema.metric

    def lead_baseline(self, part: Part, metric: str | None = None) -> float:
        """What guessing scores in the `lead_metric`, or in the one given."""
        if (metric or self.lead_metric) != "balanced_accuracy":
            return self.baseline(part)
        present = self.dataset.class_counts(self.rows[part]) > 0
        return float(present[np.argmax(self.class_counts)] / max(present.sum(), 1))

    def with_own_sample(self, row: Floats, answer: int) -> "PreparedData":
        own = self.own or Dataset(
            "own samples", self.schema, self.dataset.inputs[:0], self.dataset.targets[:0]
        )
        inputs = np.vstack([own.inputs, row.astype(own.inputs.dtype)])
        return replace(self, own=replace(own, inputs=inputs, targets=np.vstack([own.targets, [answer]])))


def with_test_set(dataset: Dataset, test: Dataset) -> Dataset:
    """The data with that test set in place of any that it came with. Own drawings are all kept."""
    if dataset.labelled is not None:
        return with_test_set(dataset.labelled, test).for_autoencoder
    kept = len(dataset) - (0 if dataset.schema.drawings else dataset.test_rows)
    return replace(
        dataset,
        inputs=np.vstack([dataset.inputs[:kept], test.inputs]),
        targets=np.concatenate([dataset.targets[:kept], test.targets]),
        test_rows=len(test),
        builtin=None,
        generated=None,
        notes=(*dataset.notes, *test.notes),
    )
