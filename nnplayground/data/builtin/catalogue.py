"""The built-in data sets, in the order in which they are offered."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.builtin import digits, peptides, points, protein, series, texts
from nnplayground.data.builtin.by_hand import load_by_hand
from nnplayground.data.builtin.gates import gate
from nnplayground.data.dataset import Dataset, Generated
from nnplayground.data.specs import InputKind

Report: TypeAlias = Callable[[float], object]


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    description: str
    kind: InputKind
    generated: Generated | None  # the default controls, for a set that has them
    loader: Callable[[Generated, Report], Dataset]  # call `load_builtin`, which also names the result


def _points(
    name: str, title: str, description: str, make: Callable[[Generated], Dataset], count: int = 300
) -> Entry:
    return Entry(name, title, description, "points", Generated(count), lambda settings, _: make(settings))


def _stored(name: str, title: str, description: str, kind: InputKind, load: Callable[[], Dataset]) -> Entry:
    return Entry(name, title, description, kind, None, lambda *_: load())


def _gate(name: str, description: str, outputs: tuple[int, int, int, int]) -> Entry:
    return _stored(name, name.upper(), description, "gate", lambda: gate(outputs))


def _places(name: str, title: str, description: str) -> Entry:
    return _stored(name, title, description, "text", lambda: texts.load_places(name))


def _usps(_: Generated, report: Report) -> Dataset:
    # Imported late: the table reader and urllib would slow every start.
    from nnplayground.data.builtin.usps import load_usps

    return load_usps(report)


_ENTRIES = (
    _stored(
        "digits",
        N_("Digits"),
        N_("Scanned and pen-drawn digits, prepared as the canvas prepares yours."),
        "drawing",
        digits.load_digits,
    ),
    _stored(
        "mnist",
        N_("MNIST"),
        N_("The standard 60,000 training and 10,000 test digits, at 16×16."),
        "drawing",
        digits.load_mnist,
    ),
    Entry(
        "usps",
        N_("USPS postcodes"),
        N_("Digits from real envelopes, downloaded on first use."),
        "drawing",
        None,
        _usps,
    ),
    _points("blobs", N_("Two blobs"), N_("A straight line can separate them."), points.blobs),
    _points("curve", N_("Curve"), N_("Two classes on either side of a curved boundary."), points.curve),
    _points("moons", N_("Moons"), N_("Two half circles that reach into each other."), points.moons),
    _points("circles", N_("Circles"), N_("One class inside a ring of the other."), points.circles),
    _points("xor-points", N_("XOR points"), N_("Opposite corners belong together."), points.xor_points),
    _points("spiral", N_("Two spirals"), N_("Two arms wound around each other."), points.spiral, 500),
    _points(
        "three-spirals", N_("Three spirals"), N_("Three arms, three classes."), points.three_spirals, 600
    ),
    _points(
        "clusters", N_("Four blobs"), N_("Four classes, each around its own centre."), points.clusters, 400
    ),
    _points(
        "rare", N_("A rare class"), N_("One point in twenty is B, and lies among the A."), points.rare, 1000
    ),
    _points("plane", N_("Plane"), N_("Predict the height of a tilted plane."), points.plane),
    _points("hills", N_("Hills"), N_("Predict the height of two hills and two hollows."), points.hills, 500),
    _points(
        "rain",
        N_("Rain"),
        N_("Predict the chance of rain from cloud cover (made-up data)."),
        points.rain,
        100,
    ),
    _points("line", N_("Line"), N_("Points along a straight line, with x from 0 to 10."), points.line, 100),
    _points("slope", N_("Slope"), N_("Points along a straight line, with x around 0."), points.slope, 100),
    _points("wave", N_("Wave"), N_("Predict a noisy sine wave from one input."), points.wave, 150),
    _gate("and", N_("1 when both inputs are 1."), (0, 0, 0, 1)),
    _gate("or", N_("1 when at least one input is 1."), (0, 1, 1, 1)),
    _gate("nand", N_("0 when both inputs are 1."), (1, 1, 1, 0)),
    _gate("nor", N_("1 when both inputs are 0."), (1, 0, 0, 0)),
    _gate("xor", N_("1 when the inputs differ. One neuron cannot learn it."), (0, 1, 1, 0)),
    _gate("xnor", N_("1 when the inputs agree. One neuron cannot learn it."), (1, 0, 0, 1)),
    _stored(
        "protein",
        N_("Protein sites"),
        N_("At which of eight sites in an E. coli cell a protein ends up."),
        "table",
        protein.load_protein,
    ),
    _stored(
        "protein-membrane",
        N_("Protein in a membrane?"),
        N_("Whether an E. coli protein ends up in a membrane."),
        "table",
        protein.load_protein_membrane,
    ),
    _stored(
        "protein-score",
        N_("Protein score"),
        N_("Predict one score of an E. coli protein from its other six."),
        "table",
        protein.load_protein_score,
    ),
    _stored(
        "peptides",
        N_("Peptides"),
        N_("Short proteins, letter by letter: some kill microbes, and the others span a membrane."),
        "sequence",
        peptides.load_peptides,
    ),
    _stored(
        "visitors",
        N_("Visitors"),
        N_("A museum's visitors, month by month (made-up data)."),
        "series",
        series.load_visitors,
    ),
    _stored(
        "random-walk",
        N_("Random walk"),
        N_("A price that goes up or down each month by the toss of a coin."),
        "series",
        series.load_random_walk,
    ),
    _places("places-en", N_("British places"), N_("The names of British towns and villages.")),
    _places("places-de", N_("German places"), N_("The names of German towns and villages.")),
    _places("places-ru", N_("Russian places"), N_("The names of Russian towns and villages.")),
    _stored(
        "sums",
        N_("Sums"),
        N_("Every sum of two two-digit numbers, such as 17+25=042."),
        "text",
        texts.load_sums,
    ),
    _stored(
        "by-hand",
        N_("By hand"),
        N_("One row of two inputs and two targets, from Matt Mazur's exercise."),
        "table",
        load_by_hand,
    ),
)
CATALOGUE: dict[str, Entry] = {entry.name: entry for entry in _ENTRIES}

_loaded: dict[str, Dataset] = {}


def load_builtin(
    name: str, generated: Generated | None = None, report: Report = lambda share: None
) -> Dataset:
    """A built-in set. `generated` overrides a generated set's controls; `report` follows a download."""
    if name in _loaded:
        return _loaded[name]
    if name not in CATALOGUE:
        raise PlaygroundError(
            tr('There is no built-in data set "{name}". There are: {choices}.').format(
                name=name, choices=", ".join(CATALOGUE)
            )
        )
    entry = CATALOGUE[name]
    rows = entry.loader(generated or entry.generated or Generated(), report)
    dataset = replace(rows, name=entry.title, builtin=name)
    if entry.generated is None:
        _loaded[name] = dataset
    return dataset
