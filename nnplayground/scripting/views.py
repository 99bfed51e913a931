"""The views that can be drawn as figures, and what each applies to. `ui/figures.py` draws them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.explain.input_space.plane import number_columns
from nnplayground.explain.inside.letter_map import embedding_of
from nnplayground.explain.inside.sequences import FILTER_LAYER, filters_of
from nnplayground.interchange.formats import PICTURES
from nnplayground.scripting import arguments
from nnplayground.state.checkpoint import Checkpoint


def _has_rows(now: Checkpoint) -> bool:
    return now.data is not None and len(now.data.rows["train"]) > 0


def _is_judged(now: Checkpoint) -> bool:
    return _has_rows(now) and not now.schema.input.text


def _has_several_rows(now: Checkpoint) -> bool:
    return _has_rows(now) and now.schema.input.can_be_typed and len(now.require_data().dataset) > 1


def _has_pictures(now: Checkpoint) -> bool:
    return _has_rows(now) and now.schema.input.picture is not None


def _attention_layers(now: Checkpoint) -> list[int]:
    return [index for index, layer in enumerate(now.network.layers) if layer.has("heads")]


VIEWS: dict[str, Callable[[Checkpoint], object]] = {
    "diagram": lambda now: True,
    "curves": lambda now: _has_rows(now) and now.curve.points and now.epochs,
    "boundary": lambda now: len(number_columns(now)) == now.schema.input.size <= 2,
    "slice": lambda now: number_columns(now) and now.schema.input.size > 2,
    "confusion": lambda now: _is_judged(now) and now.schema.classes,
    "roc": lambda now: _is_judged(now) and len(now.schema.classes) == 2,
    "residuals": lambda now: _is_judged(now) and not (now.schema.classes or now.schema.reconstructs),
    "reconstructions": lambda now: _is_judged(now) and now.schema.reconstructs,
    "importance": _has_several_rows,
    "forecast": lambda now: _has_rows(now) and now.schema.input.series,
    "features": lambda now: _has_pictures(now) or (now.schema.input.sequence and filters_of(now.network)),
    "map": lambda now: _has_pictures(now) or _has_several_rows(now),
    "surfaces": number_columns,
    "attention": lambda now: now.schema.input.letters and _attention_layers(now),
    "letters": lambda now: now.schema.input.text and embedding_of(now.network) is not None,
    "pairs": lambda now: _has_rows(now) and now.schema.input.text and now.schema.input.size == 1,
}
LAYERS: dict[str, Callable[[Checkpoint], Sequence[int]]] = {
    "features": lambda now: (
        [FILTER_LAYER] if now.schema.input.sequence else range(1, len(now.network.layers))
    ),
    "map": lambda now: range(len(now.network.layers)),
    "attention": _attention_layers,
}
WITH_TEXT = "diagram", "attention"


@dataclass(frozen=True)
class View:
    """All that decides what a figure shows, besides the project."""

    name: str
    layer: int | None = None  # 0 is the input
    text: str | None = None  # what a network for letters is reading
    language: str = "en"


def views_of(now: Checkpoint) -> list[str]:
    return [name for name, applies in VIEWS.items() if applies(now)]


def checked_view(
    now: Checkpoint, name: str, layer: int | None = None, text: str | None = None, language: str | None = None
) -> View:
    """That view, if it and its options apply. It is in English unless a language is asked for."""
    arguments.check("view", name, arguments.TEXT)
    arguments.check("layer", 0 if layer is None else layer, arguments.COUNT)
    arguments.check("text", "" if text is None else text, arguments.TEXT)
    arguments.check("language", language, arguments.NAME)
    if name not in (possible := views_of(now)):
        cause = tr("The view “{view}” does not apply to this model.")
        if name not in VIEWS:
            cause = tr("There is no view “{view}”.")
        elif name == "curves" and _has_rows(now):
            cause = tr("There are no curves until the model has been trained.")
        choices = tr("Choose from {choices}.").format(choices=", ".join(possible))
        raise PlaygroundError(f"{cause.format(view=name)} {choices}")
    unused = tr("The view “{view}” of this model takes no {option}.")
    if layer is not None and name not in LAYERS:
        raise PlaygroundError(unused.format(view=name, option="layer"))
    if layer is not None and layer not in (layers := LAYERS[name](now)):
        named = ", ".join(f"{each} ({now.network.architecture.layer_name(each)})" for each in layers)
        message = tr("The view “{view}” cannot show layer {layer}. Choose from {choices}.")
        raise PlaygroundError(message.format(view=name, layer=layer, choices=named))
    if text is not None:
        if name not in WITH_TEXT or not (letters := now.schema.input.letters):
            raise PlaygroundError(unused.format(view=name, option="text"))
        letters.encode(text)  # which names a letter that it has never seen
    if language not in (None, *i18n.available()):
        message = tr("There is no language “{code}”. Choose from {choices}.")
        raise PlaygroundError(message.format(code=language, choices=", ".join(i18n.available())))
    code = language or (i18n.language().code if i18n.forced() else "en")
    return View(name, None if layer is None else int(layer), text, code)


def picture_ending(path: Path) -> str:
    if (ending := path.suffix.lower()) not in PICTURES:
        message = tr("The ending of “{file}” names no format. Choose from {choices}.")
        raise PlaygroundError(message.format(file=path.name, choices=", ".join(PICTURES)))
    return ending
