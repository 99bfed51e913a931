"""The Data panel: which set, how it is generated and split, and the optional input features."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from nnplayground.base.i18n import tr
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.dataset import Dataset
from nnplayground.data.encoding import EXTRA_FEATURES, ExtraFeature, possible_extras
from nnplayground.data.painting import blank_points
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import MOST_HELD_OUT
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.project import recipes
from nnplayground.ui.inputs.text.own_text import ask_for_text
from nnplayground.ui.panels.data.picker import (
    OPEN_FILE,
    PAINT_CLASSES,
    PAINT_VALUES,
    PASTE_TEXT,
    TYPE_TABLE,
    DataPicker,
)
from nnplayground.ui.panels.data.summary import DataButton, split_text
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Fold,
    Slider,
    check_box,
    column,
    holding,
    label,
    row,
    set_name_and_tooltip,
)
from nnplayground.ui.widgets.data_gesture import DataGesture, switch_data
from nnplayground.ui.widgets.flow import Flow
from nnplayground.ui.widgets.host import host_of
from nnplayground.ui.widgets.number_field import NumberField
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.widgets.table_editor import edit_table

SLOW_SETS = ("mnist", "usps")


class _Dial(QWidget):
    """A slider with its value beside it."""

    def __init__(self, slider: Slider, spell: Callable[[float], str]) -> None:
        super().__init__(toolTip=slider.toolTip())
        self.slider, self._spell, self._number = slider, spell, label(role="caption")
        self._number.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setAccessibleName(slider.accessibleName())
        self.setLayout(row(slider, self._number, spacing=4))

    def show_value(self, value: float) -> None:
        self.slider.show_value(value)
        self.slider.setFixedWidth(theme.px(88))
        self._number.setFixedWidth(theme.px(28))
        self._number.setText(self._spell(value))


def _may_be_ordered(data: PreparedData) -> bool:
    """Whether the rows' order can mean anything, as it can in a file."""
    return data.split.ordered or data.dataset.timeline is not None or data.schema.source_columns is not None


class DataPanel(Panel):
    watches = Change.DATA | Change.SETTINGS

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._gesture = DataGesture(document)
        self.picker: DataPicker | None = None  # built when first wanted, so that launch is quick
        self._button = DataButton()
        self._button.clicked.connect(self._pick)
        self._options = Flow(padding=4)

        tip = tr("How many points to generate. Fewer are easier to learn by heart.")
        self._count = self._field("pointCount", tr("Points"), tip, partial(self._generate, "count"))
        tip = tr("How far the points stray from the pattern.")
        self._noise = self._dial("noise", tr("Noise"), tip, 1.0, partial(self._generate, "noise"), show)
        whole_percent = partial(percent, decimals=0)
        tip = tr("The share of rows kept from training, to judge it fairly. They steer nothing.")
        self._test = self._dial(
            "testShare", tr("Test"), tip, 0.9, partial(self._split, "test"), whole_percent
        )
        tip = tr("The share of rows that early stopping watches. They are not trained on.")
        self._validation = self._dial(
            "validationShare", tr("Validation"), tip, 0.5, partial(self._split, "validation"), whole_percent
        )
        tip = tr("Another seed gives other points of the same pattern.")
        self._seed = self._field("pointSeed", tr("Point seed"), tip, partial(self._generate, "seed"))
        tip = tr("Another seed puts other rows into the test and validation sets.")
        self._split_seed = self._field("splitSeed", tr("Split seed"), tip, partial(self._split, "seed"))
        tip = tr(
            "Learn from the earlier rows and test on the latest, as when predicting the future. A random "
            "split of dated rows flatters the network. Without dates, the last rows count as the latest."
        )
        self._ordered = check_box(tr("Test on the latest rows"), tip, self._order)
        self._ordered.setObjectName("orderedSplit")
        self._options.add(self._ordered, "")
        tip = tr(
            "Take each column's mean off and divide by its spread, for numeric targets too. "
            "Switched off, the network gets the numbers as they are."
        )
        self._scaled = check_box(tr("Scale the numbers"), tip, self._scale)
        self._scaled.setObjectName("scaleNumbers")
        self._options.add(self._scaled, "")
        self._in_order = check_box(
            tr("Rows in order"),
            tr(
                "Train on the rows from first to last, as textbooks do, "
                "instead of shuffling them for each epoch."
            ),
            lambda on: document.change_settings(row_order="as-given" if on else "shuffled"),
        )
        self._in_order.setObjectName("rowsInOrder")
        self._options.add(self._in_order, "")
        tip = tr(
            "Training rows teach, validation rows steer early stopping, and test rows only judge. "
            "Click to change them."
        )
        self._fold = Fold("dataOptions", tr("Data options"), tip, self._options)

        self._chips = {name: self._chip(feature) for name, feature in EXTRA_FEATURES.items()}
        self._extras = QWidget()
        self._extras.setObjectName("extraFeatures")
        self._extras.setLayout(row(*self._chips.values(), spacing=3))
        self._options.add(self._extras, tr("Extra inputs"))
        self.setLayout(row(self._button))
        self._fold_and_options = holding(column(row(STRETCH, self._fold), self._options, spacing=0))
        self.companion = holding(column(self._fold_and_options))

    def refresh(self, changes: Change) -> None:
        if changes & Change.THEME and self.picker is not None:
            self.picker.deleteLater()
            self.picker = None
        data = self.document.checkpoint.data
        self._button.show_data(data)
        splits = data is not None and not data.schema.input.is_exhaustive
        generated = data.dataset.generated if data is not None and data.dataset.builtin else None
        extras = [] if data is None else [feature.name for feature in possible_extras(data.schema)]
        self._fold_and_options.setVisible(splits or bool(extras))
        self._options.show_item(self._extras, bool(extras))
        self._options.show_item(self._split_seed, data is not None and splits and not data.split.ordered)
        self._options.show_item(self._ordered, data is not None and splits and _may_be_ordered(data))
        self._options.show_item(self._count, generated is not None)
        self._options.show_item(self._noise, generated is not None)
        self._options.show_item(self._seed, generated is not None)
        self._options.show_item(self._test, data is not None and splits and not data.dataset.test_rows)
        self._options.show_item(self._validation, splits)
        self._options.show_item(self._scaled, data is not None and data.can_be_scaled)
        if data is None:
            return
        self._scaled.setChecked(data.scaled)
        self._ordered.setChecked(data.split.ordered)
        self._in_order.setChecked(not self.document.checkpoint.settings.shuffles)
        self._fold.setText((splits and split_text(data)) or tr("Data options"))
        self._test.show_value(data.split.test)
        self._validation.show_value(data.split.validation)
        self._split_seed.show_value(data.split.seed)
        if generated is not None:
            self._count.show_value(generated.count)
            self._noise.show_value(generated.noise)
            self._seed.show_value(generated.seed)
        if changes & Change.THEME:
            edge = f"QToolButton:!focus {{ border-color: {theme.colours().border}; }}"
            self._extras.setStyleSheet(
                f"QToolButton {{ padding: 2px 4px; font-size: {theme.px(12)}px; }} {edge}"
            )
        for name, chip in self._chips.items():
            chip.setVisible(name in extras)
            chip.setChecked(name in data.extras)

    # Building

    def _field(self, object_name: str, name: str, tip: str, change: Callable[[Any], object]) -> NumberField:
        def entered(value: float) -> None:
            change(value)
            self._finish()

        field = NumberField(name, tip, entered, whole=True)
        field.setObjectName(object_name)
        self._options.add(field)
        return field

    def _dial(
        self,
        object_name: str,
        name: str,
        tip: str,
        most: float,
        change: Callable[[Any], object],
        spell: Callable[[float], str],
    ) -> _Dial:
        def moved(value: float) -> None:
            change(value)
            if not slider.isSliderDown():
                self._finish()

        slider = Slider(name, tip, 0, most, moved, steps=round(20 * most))
        slider.setPageStep(2)
        slider.setObjectName(object_name)
        slider.sliderReleased.connect(self._finish)
        dial = _Dial(slider, spell)
        self._options.add(dial)
        return dial

    def _chip(self, feature: ExtraFeature) -> QToolButton:
        chip = QToolButton()
        chip.setText(feature.title)
        chip.setCheckable(True)
        chip.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tip = tr("Give the network {name} as one more input. A good input can do a hidden layer's work.")
        set_name_and_tooltip(chip, feature.title, tip.format(name=feature.title))
        chip.clicked.connect(lambda: self._switch_extra(feature, chip.isChecked()))
        return chip

    # Choosing a set

    def _pick(self) -> None:
        self.picker = self.picker or DataPicker(self, self._choose)
        data = self.document.checkpoint.data
        self.picker.pop_up(self._button, None if data is None else data.dataset.builtin)

    def _choose(self, key: str) -> None:
        data = self.document.checkpoint.data
        if key == OPEN_FILE:
            host_of(self).choose_data_file()
        elif key == TYPE_TABLE:
            edit_table(self, self.document)
        elif key == PASTE_TEXT:
            ask_for_text(self)
        elif key in (PAINT_CLASSES, PAINT_VALUES):
            self._use(blank_points(regression=key == PAINT_VALUES))
        elif data is not None and key == data.dataset.builtin:
            return
        elif key in SLOW_SETS:
            from nnplayground.ui.tasks.background import run_in_background

            title = tr("Loading {name}").format(name=CATALOGUE[key].title)
            run_in_background(self, title, lambda report: load_builtin(key, report=report), self._use)
        else:
            self._use(load_builtin(key))

    def _use(self, dataset: Dataset) -> None:
        switch_data(self.document, lambda now: recipes.switched_to(now, dataset))

    # Changing it a little

    def _generate(self, name: str, value: Any) -> None:
        def generated(data: PreparedData) -> PreparedData:
            old, builtin = data.dataset.generated, data.dataset.builtin
            if old is None or builtin is None or getattr(old, name) == value:
                return data
            return replace(data, dataset=load_builtin(builtin, replace(old, **{name: value})))

        self._gesture.change(tr("New points"), generated)

    def _split(self, name: str, value: Any) -> None:
        def split(data: PreparedData) -> PreparedData:
            allowed: Any = value
            other = {"test": data.split.validation, "validation": data.split.test}.get(name)
            if other is not None:
                allowed = min(value, round(MOST_HELD_OUT - other, 6))
                if allowed + other > MOST_HELD_OUT:  # by a rounding error
                    allowed = MOST_HELD_OUT - other
            return replace(data, split=replace(data.split, **{name: allowed}))

        self._gesture.change(tr("New split"), split)

    def _order(self, on: bool) -> None:
        self._split("ordered", on)
        self._finish()

    def _scale(self, on: bool) -> None:
        label = tr("Scale the numbers") if on else tr("Leave the numbers unscaled")
        self._gesture.change(label, lambda data: replace(data, scaled=on))
        self._finish()

    def _switch_extra(self, feature: ExtraFeature, on: bool) -> None:
        def switched(data: PreparedData) -> PreparedData:
            kept = tuple(name for name in data.extras if name != feature.name)
            return replace(data, extras=(*kept, feature.name) if on else kept)

        text = tr("Add {input}") if on else tr("Remove {input}")
        self._gesture.change(text.format(input=feature.title), switched)
        self._finish()

    def _finish(self) -> None:
        self._gesture.finish()
        self.refresh(Change.DATA)  # a refused value goes back
