"""The examples: each is a data set, a network and a recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import resources

import numpy as np

from nnplayground.base.i18n import N_, tr
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.builtin.texts import PLACES, local_places
from nnplayground.data.dataset import Dataset, Generated
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import DRAWING
from nnplayground.data.splitting import Split
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import (
    Layer,
    Skip,
    convolution,
    dense,
    embedding,
    local,
    max_pool,
    sequence_convolution,
)
from nnplayground.engine.settings import FULL_BATCH, TEXTBOOK, Settings
from nnplayground.project import own_drawings, text_recipes
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Checkpoint, Project

START_UP_EXAMPLE = "draw"
LADDER = tuple(f"net-{number}" for number in range(1, 6))


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    description: str  # what it is
    invitation: str  # what to try
    data: str
    layers: tuple[Layer, ...]  # all but the input
    settings: Settings
    split: Split = field(default_factory=Split)
    generated: Generated | None = None
    skips: tuple[Skip, ...] = ()  # between layers by their numbers
    parameters: tuple[float, ...] = ()  # set by hand: weights, then biases
    ships_trained: bool = False
    most_samples: int | None = None  # on larger data the recipe runs fewer epochs
    scaled: bool = True
    autoencoder: bool = False  # each image is its own target
    collects: bool = False  # it starts without rows, for the user's own drawings
    attraction: str = ""  # the panel that shows its point, and gets the most room; or "diagram"

    def recipe(self) -> Checkpoint:
        """The example's checkpoint with fresh weights."""
        if self.collects:
            return own_drawings.start(PreparedData(own_drawings.empty_collection()))
        dataset = load_builtin(self.data, self.generated)
        data = PreparedData(
            dataset.for_autoencoder if self.autoencoder else dataset, self.split, scaled=self.scaled
        )
        return edits.fresh(
            Architecture.of([input_layer(data), *self.layers], self.skips), self.settings, data
        )

    def describes(self, now: Checkpoint) -> bool:
        """Whether the data and the hidden layers are still the example's."""
        if now.data is None or not (
            now.data.schema.drawings if self.collects else now.data.dataset.as_labelled.builtin == self.data
        ):
            return False
        return _hidden(self.layers) == _hidden(now.network.layers[1:])

    @property
    def file_name(self) -> str:
        """Where it lies, if it ships trained."""
        return f"{self.name}.nnp"

    def recipes_by_file(self) -> dict[str, Checkpoint]:
        """What to train for each of the files that ship."""
        return {self.file_name: self.recipe()}

    def open(self) -> Project:
        if self.ships_trained:
            with (resources.files("nnplayground.resources") / "examples" / self.file_name).open("rb") as file:
                return read_project(file, self.name)
        start = self.recipe()
        if self.parameters:
            start = replace(
                start, network=start.network.with_parameters(np.array(self.parameters, np.float32))
            )
        return Project(self.name, start)


@dataclass(frozen=True, kw_only=True)
class TextExample(Example):
    """An example whose layers and settings follow from its text. Place names are in the user's language."""

    start: Callable[[Dataset], Checkpoint]
    data: str = PLACES[0]
    layers: tuple[Layer, ...] = ()
    settings: Settings = field(default_factory=Settings)
    ships_trained: bool = True

    @property
    def local_data(self) -> str:
        return local_places() if self.data in PLACES else self.data

    @property
    def file_name(self) -> str:
        return self._file_for(self.local_data)

    def recipes_by_file(self) -> dict[str, Checkpoint]:
        return {self._file_for(data): self.start(load_builtin(data)) for data in self._texts}

    def recipe(self) -> Checkpoint:
        return self.start(load_builtin(self.local_data))

    def describes(self, now: Checkpoint) -> bool:
        if now.data is None or now.data.dataset.builtin not in self._texts:
            return False
        return self._hidden_layers == _hidden(now.network.layers[1:])

    @property
    def _texts(self) -> tuple[str, ...]:
        return PLACES if self.data in PLACES else (self.data,)

    def _file_for(self, data: str) -> str:
        return f"{self.name}{data.removeprefix('places') if data in PLACES else ''}.nnp"

    @cached_property
    def _hidden_layers(self) -> list[tuple[str, int, str]]:
        return _hidden(self.recipe().network.layers[1:])


def _hidden(layers: Sequence[Layer]) -> list[tuple[str, int, str]]:
    return [(layer.kind, layer.size, layer.activation) for layer in layers[:-1] if layer.neurons]


def shown_title(title: str) -> str:
    """A project's title for the screen. An example is stored under its name, but shown as in the gallery."""
    return tr(EXAMPLES[title].title) if title in EXAMPLES else title


def _ladder(number: int, description: str, *hidden: Layer) -> Example:
    """One of the five networks of The Elements of Statistical Learning, section 11.7."""
    # A unit that sums all 256 pixels would saturate at the rate that suits one with a small window.
    windowed = any(layer.kernel > 1 for layer in hidden)
    settings = Settings(
        learning_rate=0.01 if windowed else 0.003,
        batch_size=16,
        epochs=60,
        weight_decay=0.0005,
        jitter=1.0,
        schedule="cosine",
        schedule_epochs=60,
    )
    layers = (*hidden, dense(10, "softmax"))
    return Example(
        f"net-{number}",
        f"Net-{number}",
        description,
        N_("Press Train, and compare its score and its parameters with those of the other four."),
        "digits",
        layers,
        settings,
        attraction="diagram" if windowed else "",
    )


_SHARED_MAPS = convolution(2, "tanh", kernel=3, stride=2, padding=1, bias_per_unit=True)
_POINTS = Settings(learning_rate=0.02, batch_size=20, epochs=300)

EXAMPLES = {
    example.name: example
    for example in (
        Example(
            "draw",
            N_("Draw a digit"),
            N_("A trained neural network that reads your handwriting at once."),
            N_("Draw a digit in the square on the left."),
            "digits",
            (dense(128, "relu"), dense(64, "relu"), dense(10, "softmax")),
            Settings(
                optimizer="adamw",
                batch_size=64,
                epochs=200,
                weight_decay=0.07,
                jitter=1.5,
                schedule="cosine",
                schedule_epochs=200,
            ),
            ships_trained=True,
        ),
        Example(
            "convolution",
            N_("Convolution"),
            N_("Shared weights and pooling: the best digit reader here."),
            N_("Draw a digit, and see each layer mark its strokes and corners."),
            "digits",
            (
                convolution(24),
                convolution(24),
                max_pool(),
                convolution(48),
                max_pool(),
                dense(128, "relu"),
                dense(10, "softmax"),
            ),
            Settings(
                optimizer="adamw",
                learning_rate=0.006,
                batch_size=64,
                epochs=50,
                weight_decay=0.1,
                dropout=0.1,
                jitter=1.0,
                schedule="trapezoid",
                schedule_epochs=50,
            ),
            ships_trained=True,
            most_samples=600_000,
            attraction="diagram",
        ),
        Example(
            "small-convolution",
            N_("A sliding kernel"),
            N_("Four small patterns slide over your drawing, and mark where they fit."),
            N_("Draw a digit, and click any map in the diagram."),
            "digits",
            (convolution(4), max_pool(), convolution(6), max_pool(), dense(32, "relu"), dense(10, "softmax")),
            Settings(
                optimizer="adamw",
                learning_rate=0.01,
                batch_size=64,
                epochs=50,
                weight_decay=0.02,
                jitter=1.0,
                schedule="cosine",
                schedule_epochs=50,
            ),
            ships_trained=True,
            most_samples=1_500_000,
            attraction="neuron",
        ),
        Example(
            "autoencoder",
            N_("A map of digits"),
            N_("Squeezes 256 pixels through two neurons, and draws them again."),
            N_("Drag across the map, and watch one digit melt into another."),
            "digits",
            (
                dense(128, "leaky-relu"),
                dense(64, "tanh"),
                dense(2, "tanh"),  # spreads the digits over a square; linear ones crowd most into the middle
                dense(64, "leaky-relu"),
                dense(128, "leaky-relu"),
                dense(DRAWING.size, "tanh"),
            ),
            Settings(
                "squared-error",
                "adamw",
                0.002,
                batch_size=128,
                epochs=100,
                weight_decay=0.02,
                schedule="cosine",
                schedule_epochs=100,
            ),
            most_samples=3_000_000,
            ships_trained=True,
            autoencoder=True,
            attraction="map",
        ),
        Example(
            "own-drawings",
            N_("Your own drawings"),
            N_("Draw any things a few times each, and it learns to tell them apart."),
            N_("Draw on the left, and add each drawing to its class. Then press Train, and draw again."),
            "digits",
            (convolution(24), convolution(24), max_pool(), convolution(48), max_pool(), dense(3, "softmax")),
            own_drawings.SETTINGS,
            most_samples=own_drawings.MOST_SAMPLES,
            collects=True,
            attraction="canvas",
        ),
        Example(
            "zip-code",
            N_("Postcodes, 1989 style"),
            N_("The classic 256-12-10: logistic units, squared error, one digit at a time."),
            N_("Draw a digit, press Train, and watch twelve neurons learn to read it."),
            "digits",
            (dense(12, "logistic"), dense(10, "logistic")),
            Settings("squared-error", "sgd", 0.1, batch_size=1, epochs=20),
        ),
        Example(
            "and-gate",
            N_("AND gate"),
            N_("One logistic neuron, which starts with weights 20 and 20 and bias −30."),
            N_("Set the bias b to −10, beside the truth table, and it becomes an OR gate."),
            "and",
            (dense(1, "logistic"),),
            Settings(optimizer="sgd", learning_rate=1.0, batch_size=FULL_BATCH, epochs=1000),
            parameters=(20, 20, -30),
        ),
        Example(
            "xor",
            N_("XOR"),
            N_("One or the other, but not both: no straight line parts the colours."),
            N_("Press Train, and watch two hidden neurons get all four corners right."),
            "xor",
            (dense(2, "tanh"), dense(1, "logistic")),
            # With only two hidden neurons, about half of all seeds end in a local minimum.
            Settings(optimizer="sgd", learning_rate=0.5, batch_size=FULL_BATCH, epochs=2000, seed=6),
        ),
        Example(
            "xor-stuck",
            N_("XOR, stuck"),
            N_("From this start it is caught in a local minimum."),
            N_("Press Train, and see it stall. Then add a hidden neuron, and train on."),
            "xor",
            (dense(2, "tanh"), dense(1, "logistic")),
            Settings(optimizer="sgd", learning_rate=0.5, batch_size=FULL_BATCH, epochs=2000, seed=4),
            attraction="landscape",
        ),
        Example(
            "line",
            N_("Fitting a line"),
            N_("The smallest network. It learns like a ball rolling into a bowl."),
            N_("Press Train, and watch it roll down to the line that fits best."),
            "line",
            (dense(1, "linear"),),
            # On unscaled data this rate is just stable, and zigzags down the ravine.
            Settings("squared-error", "sgd", 0.045, batch_size=FULL_BATCH, epochs=300),
            parameters=(-2, -1.5),
            attraction="landscape",
        ),
        Example(
            "perceptron",
            N_("Logistic neuron"),
            N_("No hidden layer, so the boundary is always straight."),
            N_("Press Train, and watch the line turn until it parts the two colours."),
            "blobs",
            (dense(1, "logistic"),),
            replace(_POINTS, optimizer="sgd", learning_rate=0.02),
        ),
        Example(
            "three-neurons",
            N_("Three neurons"),
            N_("Three logistic neurons bend the boundary into a curve."),
            N_("Press Train. Then delete a hidden neuron, and see what two can do."),
            "curve",
            (dense(3, "logistic"), dense(2, "softmax")),
            replace(_POINTS, learning_rate=0.05, epochs=600, schedule="cosine", schedule_epochs=600),
        ),
        Example(
            "29-parameters",
            N_("29 parameters"),
            N_("2-3-3-2: small enough to count and check every number."),
            N_("Count the links and the biases. Then click the parameter count to check."),
            "moons",
            (dense(3), dense(3), dense(2, "softmax")),
            replace(_POINTS, learning_rate=0.01, seed=3),
        ),
        Example(
            "by-hand",
            N_("By hand"),
            N_("Matt Mazur's 2-2-2 exercise: one step of backpropagation, number by number."),
            N_("Go through the step stage by stage, and check it with a calculator."),
            "by-hand",
            (dense(2, "logistic"), dense(2, "logistic")),
            replace(TEXTBOOK, epochs=10_000),
            Split(test=0.0),
            parameters=(0.15, 0.20, 0.25, 0.30, 0.40, 0.45, 0.50, 0.55, 0.35, 0.35, 0.60, 0.60),
            scaled=False,
            attraction="step",
        ),
        Example(
            "spiral",
            N_("Spiral"),
            N_("The hard one: two arms wound round each other."),
            N_("Press Train, and watch the boundary wind itself between the arms."),
            "spiral",
            (dense(16), dense(16), dense(1, "logistic")),
            replace(_POINTS, learning_rate=0.01, batch_size=32, epochs=500),
        ),
        Example(
            "rain",
            N_("Chance of rain"),
            N_("One input, one output: a network is just a curve."),
            N_("Press Train, and watch three neurons add up to the curve."),
            "rain",
            (dense(3), dense(1, "linear")),
            # With this seed the untrained curve lies within 0…1, as a chance must.
            replace(_POINTS, loss="squared-error", learning_rate=0.03, epochs=500, seed=2),
        ),
        Example(
            "overfitting",
            N_("Overfitting"),
            N_("Few noisy points, a large network: it learns the noise by heart."),
            N_("Press Train: it gets better on its training points, and worse on the test points."),
            "moons",
            (dense(32, "relu"), dense(32, "relu"), dense(1, "logistic")),
            Settings(learning_rate=0.005, batch_size=FULL_BATCH, epochs=1000),
            Split(test=0.5, validation=0.25),
            Generated(count=300, noise=0.8, seed=4),
            attraction="boundary",
        ),
        Example(
            "vanishing-gradients",
            N_("Vanishing gradients"),
            N_("Six logistic layers stall: the error fades on its way back."),
            N_("Press Train, and see little happen. Then switch the hidden layers to ReLU."),
            "circles",
            (*[dense(8, "logistic")] * 6, dense(1, "logistic")),
            replace(_POINTS, optimizer="sgd", learning_rate=0.05, epochs=150),
        ),
        Example(
            "residuals",
            N_("Residual connections"),
            N_("Shortcuts carry the error back through a deep stack of logistic layers."),
            N_("Press Train, and see it learn. Then right-click to remove the three skips, and Reset."),
            "circles",
            (dense(8, "logistic"), *[dense(8, "logistic"), dense(8, "linear")] * 3, dense(1, "logistic")),
            replace(_POINTS, optimizer="sgd", learning_rate=0.3, epochs=150),
            skips=tuple(Skip(source, source + 2, "residual") for source in (1, 3, 5)),
            attraction="diagram",
        ),
        Example(
            "protein",
            N_("Where a protein goes"),
            N_("Predicts from seven measurements where in a cell a protein ends up."),
            N_("Press Train. Then change a measurement on the left, and watch the answer."),
            "protein",
            (dense(12), dense(8, "softmax")),
            Settings(learning_rate=0.01, batch_size=32, epochs=150, weight_decay=0.01),
            attraction="row",
        ),
        Example(
            "peptides",
            N_("Reading proteins"),
            N_("Filters slide along a protein's letters, and tell a germ killer from a piece of membrane."),
            N_(
                "Press Reset, then Train: some filters come to like water-repelling letters, "
                "others positive ones."
            ),
            "peptides",
            (embedding(8), sequence_convolution(6), Layer("global-max-pool"), dense(1, "logistic")),
            Settings(optimizer="adamw", learning_rate=0.01, batch_size=32, epochs=30, weight_decay=0.5),
            ships_trained=True,
            attraction="filters",
        ),
        TextExample(
            "bigram",
            N_("Pairs of letters"),
            N_("One letter in, the next one out: the smallest language model."),
            N_("Press Reset, then Train, and watch its weights become the table of counts."),
            start=text_recipes.bigram,
            attraction="pairs",
        ),
        TextExample(
            "next-letter",
            N_("A map of letters"),
            N_("Guesses the next letter from three, each turned into a point on a map."),
            N_("Press Reset, then Train, and watch the vowels gather on the map."),
            start=text_recipes.next_letter,
            attraction="letters",
        ),
        TextExample(
            "transformer",
            N_("Transformer"),
            N_("A tiny chatbot's engine. It invents place names, letter by letter."),
            N_("Type the start of a place name on the left, and press Write."),
            start=text_recipes.transformer,
            attraction="diagram",
        ),
        TextExample(
            "sums",
            N_("Learning to add"),
            N_("A transformer adds two-digit numbers that it has never seen together."),
            N_("Type a sum such as 17+25=, press Write, and see which digits it looks at."),
            data="sums",
            start=text_recipes.transformer,
            attraction="diagram",
        ),
        _ladder(1, N_("No hidden layer: ten weighted sums of the pixels.")),
        _ladder(2, N_("Twelve hidden neurons, fully connected."), dense(12)),
        _ladder(3, N_("Each neuron sees only a small patch."), local(stride=2, padding=1), local(kernel=5)),
        _ladder(4, N_("Two maps that share their weights, then patches."), _SHARED_MAPS, local(kernel=5)),
        _ladder(
            5,
            N_("Shared weights twice: the most links, the fewest parameters."),
            _SHARED_MAPS,
            convolution(4, "tanh", kernel=5, padding=0, bias_per_unit=True),
        ),
    )
}
