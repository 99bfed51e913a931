"""Every panel: where it goes, and the data it applies to. A panel is imported when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from nnplayground.document.document import Document
from nnplayground.explain.plane import number_columns
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.ui.panel import Panel


@dataclass(frozen=True)
class PanelSpec:
    name: str
    title: str
    area: Literal["left", "right", "notes", "tabs"]
    source: str  # module:class within this package
    applies: Callable[[Checkpoint], object] = lambda now: True
    tip: str = ""
    names_step: bool = True  # while it lags behind the training; not where its own axis says so

    def build(self, document: Document) -> Panel:
        panel: Panel = resolve_name(f"{__package__}.{self.source}")(document)
        panel.setObjectName(panel.objectName() or f"{self.name}Panel")
        return panel


def _kind(*kinds: str | None) -> Callable[[Checkpoint], bool]:
    return lambda now: (now.data and now.data.schema.kind) in kinds


_HAS_DATA = _kind("points", "gate", "image", "table")
_HAS_ROWS_TO_SPARE = _kind("points", "image", "table")

PANELS = (
    PanelSpec("first", "Try this", "left", "first_steps:FirstStepsPanel", _kind("image")),
    PanelSpec("data", "Data", "left", "data.panel:DataPanel"),
    PanelSpec("training", "Training", "left", "training:TrainingPanel", _HAS_DATA),
    PanelSpec("canvas", "Try it", "right", "canvas.panel:CanvasPanel", _kind("image")),
    PanelSpec("boundary", "Try it", "right", "boundary.panel:BoundaryPanel", _kind("points", "gate")),
    PanelSpec("row", "Try it", "right", "row.panel:RowPanel", _kind("table", None)),
    PanelSpec("activation", "Selected neuron", "right", "activation.panel:ActivationPanel"),
    PanelSpec("diagnosis", "Diagnosis", "notes", "diagnosis:DiagnosisPanel", _HAS_DATA),
    PanelSpec(
        "truth",
        "Truth table",
        "tabs",
        "truth.panel:TruthTablePanel",
        _kind("gate"),
        "All four cases, right or wrong.",
    ),
    PanelSpec(
        "curves",
        "Curves",
        "tabs",
        "curves.panel:CurvesPanel",
        _HAS_DATA,
        "Loss and accuracy as training goes on. Drag along them to rewind.",
        names_step=False,
    ),
    PanelSpec(
        "neuron", "Neuron", "tabs", "neuron.panel:NeuronPanel", tip="One neuron's sum, with the real numbers."
    ),
    PanelSpec("formula", "Formula", "tabs", "formula.panel:FormulaPanel", tip="The network as mathematics."),
    PanelSpec(
        "step",
        "One step",
        "tabs",
        "worked_step.panel:WorkedStepPanel",
        _HAS_DATA,
        "One sample through backpropagation, number by number.",
    ),
    PanelSpec(
        "surfaces",
        "Surfaces",
        "tabs",
        "surfaces.panel:SurfacesPanel",
        number_columns,
        "What each neuron computes, in 3-D.",
    ),
    PanelSpec(
        "slice",
        "Slice",
        "tabs",
        "boundary.panel:SlicePanel",
        lambda now: _kind("table", None)(now) and number_columns(now),
        "The answer along any two inputs, with the others held at the probe's values.",
    ),
    PanelSpec(
        "features",
        "Features",
        "tabs",
        "features.panel:FeaturesPanel",
        _kind("image"),
        "What the hidden neurons have learned to look for.",
    ),
    PanelSpec(
        "importance",
        "What matters",
        "tabs",
        "importance:ImportancePanel",
        _kind("table"),
        "How much worse the network does when one column is shuffled.",
    ),
    PanelSpec(
        "mistakes",
        "Mistakes",
        "tabs",
        "mistakes.panel:MistakesPanel",
        _HAS_ROWS_TO_SPARE,
        "Which rows the network gets wrong, and how.",
    ),
    PanelSpec(
        "compare",
        "Compare",
        "tabs",
        "compare.panel:ComparePanel",
        _HAS_DATA,
        "Pinned runs, sweeps of one setting, and cross-validation.",
        names_step=False,
    ),
)
