"""The part of a step's set-up that concerns the view: putting it on the screen, and reading it from there."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from PIL import Image

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.data.images.photos import exact_bytes, read_photo
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.markup import open_picture
from nnplayground.lessons.reading import LessonFile
from nnplayground.lessons.setup import Setup
from nnplayground.lessons.tried import Tried
from nnplayground.ui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from nnplayground.ui.inputs.drawing.panel import CanvasPanel
    from nnplayground.ui.inputs.text.panel import TextPanel
    from nnplayground.ui.panels.landscape.panel import LandscapePanel

KeepFile = Callable[[bytes, str], str]  # stores content with that ending, and returns its name


def clear_view(document: Document, workspace: Workspace) -> None:
    view = document.view
    view.select(None)
    view.tried = Tried(landscape_mode=view.tried.landscape_mode)  # which is still on show
    view.set_display(temperature=1.0, head=None, grid=None)
    workspace.diagram.forget_additions()
    if workspace.shows("canvas"):
        view.set_probe(None)
        cast("CanvasPanel", workspace.panel("canvas")).tools.normalise.setChecked(True)
    if workspace.shows("text"):  # or the lines of the network before would pass for this one's
        cast("TextPanel", workspace.panel("text")).written.present([])


def apply_view_setup(document: Document, workspace: Workspace, file: LessonFile, setup: Setup) -> None:
    view, network = document.view, document.network
    plan = network.architecture
    if setup.landscape is not None and workspace.shows("landscape"):
        cast("LandscapePanel", workspace.panel("landscape")).show_mode(setup.landscape)
    if setup.tab is not None and workspace.shows(setup.tab):
        workspace.panel(setup.tab)
    if probe := _probe(document, file, setup):
        view.set_probe(probe)
    if spot := setup.spot:
        if spot.layer >= len(plan.shapes) or (spot.unit or 0) >= plan.shapes[spot.layer].units:
            message = tr("there is no neuron {neuron} in layer {layer}.")
            raise PlaygroundError(message.format(neuron=(spot.unit or 0) + 1, layer=spot.layer))
        if spot.source and (not spot.layer or spot.parameter(network) is None):
            raise PlaygroundError(tr("there is no such link."))
        view.select(spot)
    if setup.head or setup.grid:
        heads = {at: layer.heads for at, layer in enumerate(plan.layers) if layer.has("heads")}
        if (setup.head or 1) > max(heads.values(), default=0) or (setup.grid and setup.grid not in heads):
            raise PlaygroundError(tr("this network has no such attention."))
        grid = plan.layers[setup.grid].id if setup.grid else None
        view.set_display(head=setup.head and setup.head - 1, grid=grid)


def present_view(document: Document, workspace: Workspace, keep_file: KeepFile) -> dict[str, Any]:
    """The keys of a set-up that shows what is on the screen."""
    view, grid, tab = document.view, document.view.display.grid, workspace.front_tab
    keys = {
        "scene": workspace.subject,
        "tab": tab or None,
        "landscape": view.tried.landscape_mode if tab == "landscape" else None,
        "select": view.selection and _numbers_of(view.selection),
        "head": None if view.display.head is None else view.display.head + 1,
        "grid": None if grid is None else document.network.architecture.find(grid),
        "thresholds": view.display.thresholds or None,
        **_input_keys(document, keep_file),
    }
    return {key: value for key, value in keys.items() if value is not None}


def _probe(document: Document, file: LessonFile, setup: Setup) -> Probe | None:
    now = document.checkpoint
    spec = now.schema.input
    if setup.probe is not None:
        columns = now.network.input_count if now.data is None else len(now.data.schema.column_names)
        if len(setup.probe) != columns:
            message = ngettext("the probe needs {count} number.", "the probe needs {count} numbers.", columns)
            raise PlaygroundError(message.format(count=columns))
        return Probe(np.array(setup.probe))
    if setup.row is not None:
        if setup.row > len(now.require_data().dataset):
            raise PlaygroundError(tr("the data has no row {row}.").format(row=setup.row))
        return document.view.stored_probe(setup.row - 1)
    if setup.typed is not None:
        if spec.letters is None:
            raise PlaygroundError(tr("this network reads no letters."))
        return Probe(spec.letters.row(setup.typed), text=setup.typed)
    if setup.photo is not None:
        if spec.picture is None:
            raise PlaygroundError(tr("this network reads no pictures."))
        return Probe(read_photo(open_picture(file, setup.photo).convert("RGB"), spec.picture))
    return None


def _input_keys(document: Document, keep_file: KeepFile) -> dict[str, Any]:
    view, spec = document.view, document.checkpoint.schema.input
    if (probe := view.chosen if view.hovering else view.probe) is None:
        return {}
    if probe.text is not None:
        return {"typed": probe.text}
    if probe.stored_row is not None:
        return {"row": int(probe.stored_row) + 1}
    if spec.picture and spec.picture.channels == 3 and (values := exact_bytes(probe.row[None])) is not None:
        Image.fromarray(values.reshape(spec.picture.shape)).save(content := io.BytesIO(), "PNG")
        return {"photo": keep_file(content.getvalue(), ".png")}
    return {"probe": [float(str(value)) for value in probe.row]}  # with no more digits than its type has


def _numbers_of(spot: Spot) -> list[int]:
    """The value of `select`. A skip connection is given as the neuron that it leads to."""
    if spot.unit is None:
        return [spot.layer]
    if spot.source is None or spot.source[0] != spot.layer - 1:
        return [spot.layer, spot.unit + 1]
    return [spot.layer, spot.unit + 1, 0 if spot.is_bias else spot.source[1] + 1]
