"""Every panel: where it goes, and the data it applies to. A panel is imported when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from nnplayground.document.document import Document
from nnplayground.explain.plane import number_columns
from nnplayground.i18n import N_
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.panel import Panel


@dataclass(frozen=True)
class PanelSpec:
    name: str
    title: str
    area: Literal["toolbar", "settings", "input", "answer", "activation", "status", "tabs"]
    source: str  # module:class within this package
    applies: Callable[[Checkpoint], object] = lambda now: True
    tip: str = ""
    group: str = ""  # tabs of one group share a place in the tab bar
    leads: Callable[[Checkpoint], object] = lambda now: False  # a tab that is in front when a project opens
    names_step: bool = True  # while it lags behind the training; not where its own axis says so

    def build(self, document: Document) -> Panel:
        panel: Panel = resolve_name(f"{__package__}.{self.source}")(document)
        panel.setObjectName(panel.objectName() or f"{self.name}Panel")
        return panel


def _kind(*kinds: str | None) -> Callable[[Checkpoint], bool]:
    return lambda now: (now.data and now.data.schema.kind) in kinds


def _with_images(applies: Callable[[Checkpoint], object]) -> Callable[[Checkpoint], object]:
    """The same test, but false while a collection of drawings has none to train on."""
    return lambda now: applies(now) and now.data and (not _collects(now) or len(now.data.rows["train"]))


_HAS_DATA = _kind("points", "gate", "image", "table")
_HAS_ROWS_TO_SPARE = _kind("points", "image", "table")


def _has_several_rows(now: Checkpoint) -> bool:
    """Whether the data is a table of several rows. One cannot be shuffled, or placed among others."""
    return _kind("table")(now) and len(now.require_data().dataset) > 1


def _reconstructs(now: Checkpoint) -> bool:
    return now.encoder.schema.reconstructs


def _collects(now: Checkpoint) -> bool:
    return now.encoder.schema.drawings


TAB_GROUPS = {
    "learning": N_("Learning"),
    "mathematics": N_("Mathematics"),
    "inside": N_("Inside"),
    "results": N_("Results"),
}

PANELS = (
    PanelSpec("first", N_("First steps"), "status", "first_steps:FirstStepsPanel"),
    PanelSpec("data", N_("Data"), "toolbar", "data.panel:DataPanel"),
    PanelSpec("training", N_("Training"), "settings", "training:TrainingPanel", _HAS_DATA),
    PanelSpec("canvas", N_("Canvas"), "input", "canvas.panel:CanvasPanel", _kind("image")),
    PanelSpec("row", N_("Row"), "input", "row.panel:RowPanel", _kind("table", None)),
    PanelSpec("boundary", N_("Boundary"), "answer", "boundary.panel:BoundaryPanel", _kind("points", "gate")),
    PanelSpec("activation", N_("Activation"), "activation", "activation.panel:ActivationPanel"),
    PanelSpec("diagnosis", N_("Diagnosis"), "status", "diagnosis:DiagnosisPanel", _HAS_DATA),
    PanelSpec(
        "truth",
        N_("Truth table"),
        "tabs",
        "truth.panel:TruthTablePanel",
        _kind("gate"),
        N_("All four cases, right or wrong."),
    ),
    PanelSpec(
        "drawings",
        N_("Drawings"),
        "tabs",
        "drawings.panel:DrawingsPanel",
        _collects,
        N_("Your classes, and the drawings in each."),
        leads=_collects,
    ),
    PanelSpec(
        "curves",
        N_("Curves"),
        "tabs",
        "curves.panel:CurvesPanel",
        _HAS_DATA,
        N_("Loss and accuracy as training goes on. Drag along them to rewind."),
        group="learning",
        names_step=False,
    ),
    PanelSpec(
        "landscape",
        N_("Landscape"),
        "tabs",
        "landscape.panel:LandscapePanel",
        _HAS_DATA,
        N_("The loss as hills and valleys over the weights, and optimizers racing down them."),
        group="learning",
    ),
    PanelSpec(
        "compare",
        N_("Compare"),
        "tabs",
        "compare.panel:ComparePanel",
        _HAS_DATA,
        N_("Pinned runs, luck, sweeps of one setting, and cross-validation."),
        group="learning",
        names_step=False,
    ),
    PanelSpec(
        "neuron",
        N_("Neuron"),
        "tabs",
        "neuron.panel:NeuronPanel",
        tip=N_("One neuron's sum, with the real numbers."),
    ),
    PanelSpec(
        "formula",
        N_("Formula"),
        "tabs",
        "formula.panel:FormulaPanel",
        tip=N_("The network as mathematics."),
        group="mathematics",
    ),
    PanelSpec(
        "step",
        N_("Backpropagation"),
        "tabs",
        "worked_step.panel:WorkedStepPanel",
        _HAS_DATA,
        N_("One sample through backpropagation, number by number."),
        group="mathematics",
    ),
    PanelSpec(
        "surfaces",
        N_("Surfaces"),
        "tabs",
        "surfaces.panel:SurfacesPanel",
        number_columns,
        N_("What each neuron computes, in 3-D."),
        group="inside",
    ),
    PanelSpec(
        "slice",
        N_("Slice"),
        "tabs",
        "boundary.panel:SlicePanel",
        lambda now: _kind("table", None)(now) and number_columns(now),
        N_("The answer along any two inputs, with the others held at their present values."),
        group="inside",
    ),
    PanelSpec(
        "features",
        N_("Features"),
        "tabs",
        "features.panel:FeaturesPanel",
        _with_images(_kind("image")),
        N_("What the hidden neurons have learned to look for."),
        group="inside",
    ),
    PanelSpec(
        "map",
        N_("Map"),
        "tabs",
        "map.panel:MapPanel",
        _with_images(lambda now: _kind("image")(now) or _has_several_rows(now)),
        N_("Where the samples lie in each layer."),
        group="inside",
        leads=_reconstructs,
    ),
    PanelSpec(
        "mistakes",
        N_("Mistakes"),
        "tabs",
        "mistakes.panel:MistakesPanel",
        _HAS_ROWS_TO_SPARE,
        N_("Which rows the network gets wrong, and how."),
        group="results",
    ),
    PanelSpec(
        "importance",
        N_("What matters"),
        "tabs",
        "importance:ImportancePanel",
        _has_several_rows,
        N_("How much worse the network does when one column is shuffled."),
        group="results",
    ),
    PanelSpec(
        "fool",
        N_("Fool it"),
        "tabs",
        "fool.panel:FoolPanel",
        _with_images(lambda now: _kind("image")(now) and now.encoder.schema.classes),
        N_("The smallest change of the pixels that gives a wrong answer, and what a neuron wants to see."),
        group="results",
    ),
)
