"""An ONNX model as a project: read, checked against ONNX's reference evaluator, and given an input."""

import json
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import localize, tr
from nnplayground.base.jobs import allow_cancel
from nnplayground.data.specs import Drawing, Picture
from nnplayground.engine import layers
from nnplayground.engine.inference import trace
from nnplayground.engine.network import Network
from nnplayground.interchange.description import KEY
from nnplayground.interchange.onnx_import.file import DamagedError, read_model
from nnplayground.interchange.onnx_import.foreign import numbered_classes, read_foreign, with_usual_settings
from nnplayground.interchange.onnx_import.graph import Graph, Tensor
from nnplayground.interchange.onnx_import.own import read_own
from nnplayground.interchange.onnx_import.stages import Signal
from nnplayground.project import imported
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.imported import Opened
from nnplayground.project.nnp import archive
from nnplayground.state.checkpoint import Checkpoint, Project

TOLERANCE = 1e-4  # of the largest output
DIGITS = numbered_classes(10).classes
MNIST_SIDE, SMALLEST_SIDE = 28, 8
# What onnx and NumPy raise on a graph whose parts do not fit together.
BROKEN = (
    *(DamagedError, archive.DamagedError, onnx.checker.ValidationError, onnx.shape_inference.InferenceError),
    *(
        onnx.defs.SchemaError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        ArithmeticError,
        RuntimeError,
    ),
    AssertionError,
)


def import_onnx(
    source: Path | bytes | onnx.ModelProto, title: str = "model", greys: str | None = None
) -> Opened:
    """Imports a file, its bytes or a model. `greys` is a name in `imported.GREYS`, in place of the guess."""
    name, title = (source.name, source.stem) if isinstance(source, Path) else (title, title)
    title = name if title in EXAMPLES else title  # or the window would take it for that example
    try:
        model = read_model(source.SerializeToString() if isinstance(source, onnx.ModelProto) else source)
        metadata = {each.key: each.value for each in model.metadata_props if model.producer_name == KEY}
        with np.errstate(all="ignore"):
            now, is_whole = _checked(model, metadata)
        title = str(json.loads(metadata["title"])) if "title" in metadata else title
    except OSError as error:
        message = tr("Cannot open {path}: {reason}.").format(path=name, reason=error.strerror or error)
        raise PlaygroundError(message) from error
    except PlaygroundError as error:
        raise PlaygroundError(
            tr("{name} was not imported. {reason}").format(name=name, reason=error)
        ) from error
    except BROKEN as error:
        raise PlaygroundError(tr("{name} is damaged, or is no ONNX model.").format(name=name)) from error
    notes: list[str] = []
    now = _with_own_digits(now) if is_whole else with_kind_of_input(now, greys, notes)
    if greys is not None:
        now = imported.with_greys(now, greys)
    if not is_whole and now.network.cut is not None:
        notes.append(tr("Some layers are written as larger ones with cut links. They compute the same."))
    return Opened(Project(title, now), tuple(notes))


def _checked(model: onnx.ModelProto, metadata: dict[str, str]) -> tuple[Checkpoint, bool]:
    """The network, and whether it is one of our own exports that came back whole."""
    graph, own = Graph(model), None
    if KEY in metadata:
        with suppress(PlaygroundError, *BROKEN):  # its graph may still be readable
            own = read_own(model, metadata[KEY])
    now, tensor, answer = (own, graph.outputs[0], None) if own else read_foreign(graph, metadata)
    if not np.isfinite(now.network.parameters).all():
        raise PlaygroundError(tr("Some of its weights are not finite numbers."))
    rows = _probes(now)
    expected = np.array([graph.run(row, tensor).ravel() for row in rows])
    if not (difference := _difference(now, rows, expected, answer)) <= TOLERANCE:
        text = tr("Rebuilt here, its outputs differ from ONNX's own by {difference} of the largest.")
        raise PlaygroundError(text.format(difference=localize(f"{difference:.2g}")))
    return now, own is not None


def _probes(now: Checkpoint) -> Tensor:
    """Random rows in the source's units. The evaluator is slow on pictures, but each has many windows."""
    if letters := now.schema.input.letters:
        return (
            np.random.default_rng(0).integers(len(letters.alphabet), size=(2, letters.window)).astype(float)
        )
    count, encoder = 2 if now.schema.input.picture else 16, now.encoder
    noise = np.random.default_rng(0).uniform(-1, 2, (count, now.schema.input.size))
    if (picture := now.schema.input.picture) and not now.schema.scaling:
        return np.asarray(np.interp(noise, (-1, 2), picture.pixel_range))
    return np.asarray(encoder.centre + encoder.spread * noise)


def _difference(now: Checkpoint, rows: Tensor, expected: Tensor, answer: Signal | None) -> float:
    """How far our outputs are from the evaluator's, as a share of the largest."""
    signals = trace(now.network, now.encoder.encode(now.schema.from_source(rows)))
    if answer is None:
        ours = now.encoder.decode(signals.outputs) + (rows[:, -1:] if now.schema.input.series else 0)
    elif now.network.layers[-1].activation == "softmax":
        # A sure answer hides any error, so the logarithms are compared, on the scale of the sums.
        z = signals.z[-1].astype(np.float64)
        ours, expected = (
            z - np.logaddexp.reduce(z, 1)[:, None],
            expected if answer.is_logarithm else np.log(expected),
        )
        return float(np.abs(ours.clip(-600) - expected.clip(-600)).max() / max(np.abs(z).max(), 1))
    else:
        ours = signals.outputs[:, answer.units.ravel()] * answer.scale.ravel() + answer.shift.ravel()
    least = 1.0 if now.network.activation(-1).finite_bounds else 1e-30
    return float(np.abs(ours - expected).max() / max(np.abs(expected).max(), least))


def _with_own_digits(now: Checkpoint) -> Checkpoint:
    takes_digits = now.schema.input.can_be_drawn and now.schema.classes == DIGITS
    return (
        imported.on_digits(now)
        if takes_digits and imported.trial(now).accuracy >= imported.READS_DIGITS
        else now
    )


def with_kind_of_input(now: Checkpoint, greys: str | None, notes: list[str]) -> Checkpoint:
    """Gives a digit reader the canvas and the shipped digits, and says what was guessed."""
    drawn, picture = _on_canvas(now), now.schema.input.picture
    if drawn and not now.schema.scaling:  # an earlier export of ours, which states its greys
        return _with_own_digits(drawn)
    found = None
    if drawn and drawn.schema.classes == DIGITS:
        found = imported.trial(drawn, greys) if greys else imported.best_greys(drawn)
        allow_cancel()
    size = drawn and f"{drawn.schema.picture.height}×{drawn.schema.picture.width}"
    score = found and localize(f"{found.accuracy:.0%}")
    if drawn and found and found.greys and found.accuracy >= imported.READS_DIGITS:
        text = tr(
            "It reads {size} digits. With the greys {greys}, it gets {score} of {count} shipped digits right."
        )
        title = tr(imported.GREYS[found.greys].title)
        notes.append(text.format(size=size, greys=title, score=score, count=imported.TRIED_DIGITS))
        return imported.on_digits(imported.with_greys(drawn, found.greys))
    if (
        drawn
        and drawn.schema.picture.shape == (MNIST_SIDE, MNIST_SIDE, 1)
        and (picture or found or now.schema.classes)
    ):
        now = drawn
    elif picture:
        now = _as_classifier(now)
    if not now.schema.input.picture:
        if not now.schema.classes and now.network.output_count > 1:
            notes.append(
                tr("Its outputs are shown as they are. A table with classes makes them probabilities.")
            )
        return now
    if found:
        notes.append(
            tr("It reads no digits in any of the usual greys: at best it gets {score} right.").format(
                score=score
            )
        )
    if now.schema.scaling and greys is None:
        guess = "0-255" if min(now.schema.scaling.spread) > 16 else "0-1"  # the file itself scales bytes
        now = imported.with_greys(now, guess)
        text = tr("The file does not say what greys it expects, so it gets {greys}.")
        notes.append(text.format(greys=imported.GREYS[guess].title))
    return now


def _on_canvas(now: Checkpoint) -> Checkpoint | None:
    """The network as one for drawings, if its input is a square, or a row that could be one."""
    network, picture = now.network, now.schema.input.picture
    side = math.isqrt(network.input_count)
    height, width, channels = picture.shape if picture else (side, side, 1)
    if (
        height * width * channels != network.input_count
        or height != width
        or side < SMALLEST_SIDE
        or channels not in (1, 3)
    ):
        return None
    if not picture and not all(isinstance(each, layers.Dense) for each in network.architecture.outgoing(0)):
        return None  # a normalisation or a residual sum needs the row as it is
    first = replace(layers.image_input(height, width, channels), id=network.layers[0].id)
    architecture = replace(network.architecture, layers=(first, *network.layers[1:]))
    ends = picture.pixel_range if picture else (0, 1)
    spec: Picture = Drawing(height=height, width=width, channels=channels, pixel_range=ends)
    network = Network(architecture, network.parameters, network.cut)
    return _as_classifier(replace(now, network=network, described=replace(now.schema, input=spec)))


def _as_classifier(now: Checkpoint) -> Checkpoint:
    """A network for pictures with several outputs tells classes apart. Bare sums get their softmax."""
    network, schema, size = now.network, now.schema, now.network.output_count
    scaling = schema.scaling
    is_scaled = scaling is not None and (scaling.target_centre, scaling.target_spread) != ((0,), (1,))
    if schema.classes or is_scaled or not 2 <= size <= limits.MAX_CLASSES or size == network.input_count:
        return with_usual_settings(now)
    *before, last = network.layers
    last = replace(last, activation="softmax") if last.activation == "linear" else last
    network = replace(network, architecture=replace(network.architecture, layers=(*before, last)))
    return with_usual_settings(
        replace(now, network=network, described=replace(schema, output=numbered_classes(size)))
    )
