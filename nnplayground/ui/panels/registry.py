"""Every panel: where it goes, and the data it applies to. A panel is imported when it is first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from nnplayground.base.i18n import N_
from nnplayground.document.document import Document
from nnplayground.explain.input_space.plane import number_columns
from nnplayground.explain.inside.letter_map import embedding_of
from nnplayground.explain.inside.sequences import filters_of
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.inputs.registry import EDITORS, Editor, editor_for
from nnplayground.ui.widgets.panel import Panel


@dataclass(frozen=True)
class PanelSpec:
    name: str
    title: str
    area: Literal["toolbar", "settings", "input", "answer", "activation", "status", "tabs"]
    source: str  # module:class within `ui`
    applies: Callable[[Checkpoint], object] = lambda now: True
    tip: str = ""
    group: str = ""  # tabs of one group share a place in the tab bar
    leads: Callable[[Checkpoint], object] = lambda now: False  # a tab that is in front when a project opens
    names_step: bool = True  # while it lags behind the training; not where its own axis says so

    def build(self, document: Document) -> Panel:
        panel: Panel = resolve_name(f"nnplayground.ui.{self.source}")(document)
        panel.setObjectName(panel.objectName() or f"{self.name}Panel")
        return panel


def _edits_with(editor: Editor) -> Callable[[Checkpoint], bool]:
    return lambda now: editor_for(now.schema.input) is editor


def _with_images(applies: Callable[[Checkpoint], object]) -> Callable[[Checkpoint], object]:
    """The same test, but false while a collection of drawings has none to train on."""
    return lambda now: applies(now) and now.data and (not _collects(now) or len(now.data.rows["train"]))


def _has_data(now: Checkpoint) -> bool:
    return now.data is not None


def _has_several_rows(now: Checkpoint) -> bool:
    """Whether the data is a table of several rows. One cannot be shuffled, or placed among others."""
    return now.schema.input.can_be_typed and now.data is not None and len(now.data.dataset) > 1


def _judges_rows(now: Checkpoint) -> bool:
    """Whether rows are right or wrong. A truth table says so itself, and a text can go on in many ways."""
    return now.data is not None and not (now.schema.input.is_exhaustive or now.schema.input.text)


def _has_series(now: Checkpoint) -> bool:
    return now.data is not None and now.schema.input.series is not None


def _sees_one_letter(now: Checkpoint) -> bool:
    return now.data is not None and now.schema.input.text is not None and now.schema.input.size == 1


def _embeds_text(now: Checkpoint) -> bool:
    return now.schema.input.text is not None and embedding_of(now.network) is not None


def _reconstructs(now: Checkpoint) -> bool:
    return now.schema.reconstructs


def _collects(now: Checkpoint) -> bool:
    return now.schema.drawings


TAB_GROUPS = {
    "learning": N_("Learning"),
    "mathematics": N_("Mathematics"),
    "inside": N_("Inside"),
    "results": N_("Results"),
}

PANELS = (
    PanelSpec("first", N_("First steps"), "status", "panels.first_steps:FirstStepsPanel"),
    PanelSpec("data", N_("Data"), "toolbar", "panels.data.panel:DataPanel"),
    PanelSpec("training", N_("Training"), "settings", "panels.training:TrainingPanel", _has_data),
    *(PanelSpec(each.name, each.title, each.area, each.source, _edits_with(each)) for each in EDITORS),
    PanelSpec("activation", N_("Activation"), "activation", "panels.activation.panel:ActivationPanel"),
    PanelSpec("diagnosis", N_("Diagnosis"), "status", "panels.diagnosis:DiagnosisPanel", _has_data),
    PanelSpec(
        "truth",
        N_("Truth table"),
        "tabs",
        "inputs.points.truth.panel:TruthTablePanel",
        lambda now: now.data and now.schema.input.is_exhaustive,
        N_("All four cases, right or wrong."),
    ),
    PanelSpec(
        "drawings",
        N_("Drawings"),
        "tabs",
        "inputs.drawing.collection.panel:DrawingsPanel",
        _collects,
        N_("Your classes, and the drawings in each."),
        leads=_collects,
    ),
    PanelSpec(
        "forecast",
        N_("Forecast"),
        "tabs",
        "inputs.series.forecast:ForecastPanel",
        _has_series,
        N_("The series, what the network makes of it, and how it would go on."),
        leads=_has_series,
    ),
    PanelSpec(
        "curves",
        N_("Curves"),
        "tabs",
        "panels.curves.panel:CurvesPanel",
        _has_data,
        N_("Loss and accuracy as training goes on. Drag along them to rewind."),
        group="learning",
        names_step=False,
    ),
    PanelSpec(
        "landscape",
        N_("Landscape"),
        "tabs",
        "panels.landscape.panel:LandscapePanel",
        _has_data,
        N_("See the way that training took, and let optimizers race."),
        group="learning",
    ),
    PanelSpec(
        "compare",
        N_("Compare"),
        "tabs",
        "panels.compare.panel:ComparePanel",
        _has_data,
        N_("Pinned runs, luck, sweeps of one setting, and cross-validation."),
        group="learning",
        names_step=False,
    ),
    PanelSpec(
        "neuron",
        N_("Neuron"),
        "tabs",
        "panels.neuron.panel:NeuronPanel",
        tip=N_("One neuron's sum, with the real numbers."),
    ),
    PanelSpec(
        "formula",
        N_("Formula"),
        "tabs",
        "panels.formula.panel:FormulaPanel",
        tip=N_("The network as mathematics."),
        group="mathematics",
    ),
    PanelSpec(
        "step",
        N_("Backpropagation"),
        "tabs",
        "panels.worked_step.panel:WorkedStepPanel",
        _has_data,
        N_("One sample through backpropagation, number by number."),
        group="mathematics",
    ),
    PanelSpec(
        "surfaces",
        N_("Surfaces"),
        "tabs",
        "panels.surfaces.panel:SurfacesPanel",
        number_columns,
        N_("What each neuron computes, in 3-D."),
        group="inside",
    ),
    PanelSpec(
        "slice",
        N_("Slice"),
        "tabs",
        "inputs.points.panel:SlicePanel",
        lambda now: now.schema.input.can_be_typed and number_columns(now),
        N_("The answer along any two inputs, with the others held at their present values."),
        group="inside",
    ),
    PanelSpec(
        "features",
        N_("Features"),
        "tabs",
        "panels.features.panel:FeaturesPanel",
        _with_images(lambda now: now.schema.input.picture),
        N_("What the hidden neurons have learned to look for."),
        group="inside",
    ),
    PanelSpec(
        "filters",
        N_("Features"),
        "tabs",
        "inputs.sequence.filters:FiltersPanel",
        lambda now: now.schema.input.sequence and filters_of(now.network),
        N_("What the hidden neurons have learned to look for."),
        group="inside",
    ),
    PanelSpec(
        "map",
        N_("Data map"),
        "tabs",
        "panels.map.panel:MapPanel",
        _with_images(lambda now: now.schema.input.picture or _has_several_rows(now)),
        N_("Where the samples lie in each layer."),
        group="inside",
        leads=_reconstructs,
    ),
    PanelSpec(
        "pairs",
        N_("Letter pairs"),
        "tabs",
        "inputs.text.pairs:PairsPanel",
        _sees_one_letter,
        N_("Which letter follows which: as counted in the text, and as the network has learned."),
        group="inside",
    ),
    PanelSpec(
        "letters",
        N_("Letter map"),
        "tabs",
        "inputs.text.letter_map:LetterMapPanel",
        _embeds_text,
        N_("Where the embedding puts each letter."),
        group="inside",
    ),
    PanelSpec(
        "mistakes",
        N_("Mistakes"),
        "tabs",
        "panels.mistakes.panel:MistakesPanel",
        _judges_rows,
        N_("Which samples the network gets wrong, and how."),
        group="results",
    ),
    PanelSpec(
        "threshold",
        N_("Threshold"),
        "tabs",
        "panels.mistakes.threshold:ThresholdPanel",
        lambda now: _judges_rows(now) and len(now.schema.classes) == 2,
        N_("Trade missed rows against false alarms, along the ROC curve."),
        group="results",
    ),
    PanelSpec(
        "importance",
        N_("What matters"),
        "tabs",
        "panels.importance:ImportancePanel",
        _has_several_rows,
        N_("How much worse the network does when one column is shuffled."),
        group="results",
    ),
    PanelSpec(
        "fool",
        N_("Fool it"),
        "tabs",
        "panels.fool.panel:FoolPanel",
        _with_images(lambda now: now.schema.input.picture and now.schema.classes),
        N_("The smallest change of the pixels that gives a wrong answer, and what a neuron wants to see."),
        group="results",
    ),
)
