"""The import preview: a dialog that shows how a table or a text was read, and lets every guess be changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import ngettext, tr
from nnplayground.base.jobs import T
from nnplayground.data.dataset import Dataset
from nnplayground.data.read_options import FORMS, GUESS, ReadOptions, split_codes
from nnplayground.data.tables import Plan, Role
from nnplayground.data.tables.missing_codes import parse_codes
from nnplayground.data.tables.source import listed
from nnplayground.data.tables.symbols import as_categories
from nnplayground.document.waiting import Report
from nnplayground.explain.text import text_summary
from nnplayground.project.recipes import needs_new_network
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.files.import_columns import ColumnList
from nnplayground.ui.files.import_reading import (
    Reading,
    network_suits,
    read_source,
    with_columns_changed,
    with_dataset,
    with_options,
)
from nnplayground.ui.files.picture_choices import PictureChoices
from nnplayground.ui.style import theme
from nnplayground.ui.tasks.background import Task, run_in_background
from nnplayground.ui.widgets.controls import (
    STRETCH,
    Choice,
    Segments,
    button,
    card,
    check_box,
    column,
    label,
    row,
    set_name_and_tooltip,
    set_style_property,
)

SIZE = 960, 620


class ImportPreview(QDialog):
    """The preview dialog. `use` gets the data set and whether to keep the hidden layers, and closes it."""

    def __init__(
        self, window: QWidget, reading: Reading, now: Checkpoint, use: Callable[[Dataset, bool], object]
    ) -> None:
        super().__init__(window)
        self.setObjectName("importPreview")
        self.setWindowTitle(tr("Import data"))
        self.reading, self._use = reading, use
        self._task: Task | None = None
        self._options, self._now = GUESS, now
        self._make_controls(now)
        self._lay_out()
        if reading.table is not None or reading.read_as:
            self.resize(min(theme.px(SIZE[0]), window.width()), min(theme.px(SIZE[1]), window.height() - 48))
        self.finished.connect(self._close)
        self._show(reading)

    def work_on(self, title: str, work: Callable[[Report], T], done: Callable[[T], object]) -> None:
        """Starts background work, and cancels any that is under way."""
        if self._task is not None:
            self._task.cancel()
        self._task = run_in_background(self, title, work, done, self._failed)
        self._task.cancel_button.clicked.connect(self.reject)
        self._task.ended.connect(self._idle)
        self.use_button.setEnabled(False)

    def _make_controls(self, now: Checkpoint) -> None:
        self.form = Segments(
            {
                "table": (tr("Table"), tr("Columns, of which one is predicted from the others.")),
                "lines": (
                    tr("List"),
                    tr("One item a line, such as names. It learns to invent more of them."),
                ),
                "prose": (tr("Prose"), tr("Running text, in which a line's end is a letter like any other.")),
            },
            self._read_as,
        )
        self.form.setVisible(False)
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(tr("The start of the text"))
        self.sheet = Choice(tr("Sheet"), tr("The sheet to read."), {}, lambda name: self._read(name, None))
        self.header = check_box(
            tr("First row names the columns"),
            tr("Untick this if the first row is data too."),
            lambda on: self._read(self.sheet.currentData(), on),
        )
        self.images = check_box(
            tr("Rows are images"),
            tr("Read the numbers of a row as the pixels of a square picture."),
            lambda on: self._plan(lambda plan: plan.with_images(on)),
        )
        self.series = check_box(
            tr("Forecast it from its own past"),
            tr("Read the target as a series, whose last values forecast the next, as --as series does."),
            self._read_as_series,
        )
        self.keep_rows = check_box(
            tr("Keep totals"),
            tr("Keep rows that look like totals or footnotes as data, as --keep-rows does."),
            lambda on: self._read_with(keep_rows=on),
        )
        self.missing = QLineEdit(placeholderText=tr("guessed"))
        set_name_and_tooltip(
            self.missing,
            tr("Missing values"),
            tr("What stands for a missing value in every column, as with --missing: -999,unknown or none."),
        )
        self.missing.editingFinished.connect(self._set_missing)
        self.target = Choice(
            tr("Target"),
            tr("The column that the network learns to predict from the others."),
            {},
            lambda at: self._give_role([int(at)], "target") if at else None,
        )
        self.task = Segments(
            {
                "classes": (tr("a class"), tr("Choose among the target's values, with a chance for each.")),
                "number": (tr("a number"), tr("Estimate an amount: regression.")),
            },
            lambda key: self._plan(
                lambda plan: plan.with_task("regression" if key == "number" else "multiclass")
            ),
        )
        self.columns = ColumnList(self.reading)
        self.columns.targets_added.connect(
            lambda places: self._plan(lambda plan: reduce(Plan.with_further_target, places, plan))
        )
        self.columns.role_chosen.connect(self._give_role)
        self.columns.codes_typed.connect(self._set_codes)
        self.columns.case_chosen.connect(lambda places, on: self._change_columns(places, match_case=on))
        self.network = Segments(
            {
                "new": (tr("New network"), tr("Start a new project, with a network that suits this data.")),
                "keep": (
                    tr("Keep my hidden layers"),
                    tr(
                        "Fit only the inputs and outputs of {layers} to this data. Undo takes it back."
                    ).format(layers=now.network.architecture.outline()),
                ),
            },
            lambda key: None,
        )
        dataset = self.reading.dataset
        self.network.show_value(
            "keep" if dataset is not None and network_suits(now, dataset.schema) else "new"
        )
        self.use_button = button(
            tr("Use this data"), tr("Load the data as shown."), self._accept, primary=True
        )
        self.summary = label(role="strong", wrap=True)
        self.pictures = PictureChoices(self._read_with, 96 if self.reading.table is None else 48)
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName(tr("What was filled in, dropped and left out"))
        self.notes.setStyleSheet(f"background: transparent; border: none; color: {theme.colours().muted};")
        self.notes.document().setDocumentMargin(0)
        self.notes.setFixedHeight(theme.px(68))

    def _lay_out(self) -> None:
        source, grid = self.reading.source, theme.GRID
        pasted = tr("Pasted text") if self.reading.first_lines else tr("Pasted table")
        title = label(source.name if isinstance(source, Path) else pasted, "title")
        title.setMinimumWidth(1)
        self.sheet.setFixedWidth(theme.px(160))
        self.missing.setFixedWidth(theme.px(160))
        self.target.setFixedWidth(theme.px(200))
        self._choices = QWidget()
        predict = label(tr("Predict", "a column"), "muted")
        predicting = predict, self.target, label(tr("as"), "muted"), self.task
        self._choices.setLayout(
            column(
                row(*predicting, STRETCH, row(self.images, self.header, self.sheet, spacing=2 * grid)),
                card(column(self.columns, margin=grid // 2)),
                row(label(tr("Missing values"), "muted"), self.missing, STRETCH, self.series, self.keep_rows),
            )
        )
        cancel = button(tr("Cancel"), tr("Leave everything as it was."), self.reject)
        cancel.setAutoDefault(False)
        content = column(
            row(title, STRETCH, self.form),
            self._choices,
            self.text,
            self.pictures,
            column(self.summary, self.notes, spacing=grid // 2),
            row(self.network, STRETCH, cancel, self.use_button),
            spacing=12,
            margin=2 * grid,
        )
        content.setStretch(1, 1)
        content.setStretch(2, 1)
        self.setLayout(content)
        self.setMinimumWidth(theme.px(720))
        self.use_button.setDefault(True)
        (self.use_button if self.reading.table is None else self.columns).setFocus()

    def _read(self, sheet: str | None, header: bool | None) -> None:
        options = replace(self._options, header=header)
        read = partial(read_source, self.reading.source, sheet=sheet, options=options)
        self.work_on(tr("Reading the table"), read, self._show)

    def _read_as(self, form: str) -> None:
        self._options = ReadOptions(form)
        self._read(None, None)

    def _read_with(self, **changes: Any) -> None:
        """Reads the table again with other options, and keeps the roles that were chosen."""
        self._options = replace(self._options, **changes)
        title = tr("Reading the table") if self.reading.table is not None else tr("Reading the pictures")
        self.work_on(title, partial(with_options, self.reading, self._options), self._show)

    def _read_as_series(self, on: bool) -> None:
        assert self.reading.plan is not None
        self.network.show_value("new")  # layers that suited the table do not suit its series
        self.reading = replace(self.reading, plan=self.reading.plan.as_series(on))
        self._read_with(read_as="series" if on else "table", image_size=None)

    def _set_missing(self) -> None:
        codes = split_codes(text) if (text := self.missing.text().strip()) else None
        if codes != self._options.missing:
            self._read_with(missing=codes)

    def _give_role(self, places: list[int], role: Role) -> None:
        def changed(plan: Plan) -> Plan:
            for at in places:
                plan = plan.with_role(at, role)
            return plan

        if role != "category":
            self._plan(changed)
        elif self.reading.plan is not None:
            reading = replace(self.reading, plan=changed(self.reading.plan))
            self.work_on(
                tr("Encoding the table"),
                partial(with_columns_changed, reading, places, as_categories),
                self._show,
            )

    def _set_codes(self, places: list[int], text: str) -> None:
        try:
            self._change_columns(places, missing_codes=parse_codes(text), suspects=())
        except PlaygroundError as error:
            self._failed(error)

    def _change_columns(self, places: list[int], **changes: Any) -> None:
        change = partial(with_columns_changed, self.reading, places, partial(replace, **changes))
        self.work_on(tr("Encoding the table"), change, self._show)

    def _plan(self, change: Callable[[Plan], Plan]) -> None:
        assert self.reading.plan is not None
        self.reading = replace(self.reading, plan=change(self.reading.plan), dataset=None)
        self._show_plan()
        self.work_on(tr("Encoding the table"), partial(with_dataset, self.reading), self._show)

    def _show(self, reading: Reading) -> None:
        self.reading, dataset = reading, reading.dataset
        self._show_plan()
        self._conclude(reading.problem if dataset is None else _summary(dataset), dataset is None)
        self.notes.setPlainText("" if dataset is None else "\n".join(map(str, dataset.notes)))
        can_keep = dataset is None or not needs_new_network(self._now.schema, dataset.schema)
        self.network.setVisible(can_keep)
        if not can_keep:
            self.network.show_value("new")
        self.pictures.show_dataset(dataset)
        self.pictures.setVisible(
            reading.plan.images
            if reading.plan
            else reading.is_folder or bool(dataset and dataset.schema.input.picture)
        )
        self.use_button.setEnabled(dataset is not None)

    def _show_plan(self) -> None:
        table, plan = self.reading.table, self.reading.plan
        self.form.show_value(self.reading.read_as or "table")
        if self.reading.read_as:
            self.form.show()
        self._choices.setVisible(table is not None)
        self.text.setVisible(self.reading.read_as in FORMS)
        self.text.setPlainText(self.reading.first_lines)
        if table is None or plan is None:
            return
        self.sheet.set_options({name: name for name in table.sheets})
        self.sheet.show_value(table.sheet or "")
        self.sheet.setVisible(len(table.sheets) > 1)
        self.header.setChecked(table.has_header)
        self.header.setVisible(table.declaration is None)
        self.keep_rows.setVisible(table.has_totals or self._options.keep_rows)
        self.images.setChecked(plan.images)
        self.images.setVisible(plan.can_be_images)
        targets = plan.places("target")
        dataset, is_number = self.reading.dataset, len(targets) == 1 and table.columns[targets[0]].is_numeric
        as_series = self._options.read_as == "series" or bool(dataset and dataset.schema.input.series)
        self.series.setChecked(as_series)
        self.series.setVisible(as_series or (is_number and not plan.images))
        self.task.setEnabled(not as_series)
        several = ngettext("one of {count} label column", "one of {count} label columns", len(targets))
        if plan.task == "regression":
            several = ngettext("{count} target", "{count} targets", len(targets))
        one_hot = {"": several.format(count=len(targets))} if len(targets) > 1 else {}
        self.target.set_options(one_hot | {str(at): name[:60] for at, name in enumerate(table.names)})
        self.target.show_value(str(targets[0]) if len(targets) == 1 else "")
        self.task.show_value("number" if plan.task == "regression" or as_series else "classes")
        self.columns.show_reading(self.reading)

    def _conclude(self, text: str, problem: bool) -> None:
        self.summary.setText(text)
        set_style_property(self.summary, "role", "problem" if problem else "strong")

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, PlaygroundError):
            raise error
        self._show_plan()
        self._conclude(str(error), problem=True)

    def _idle(self) -> None:
        self._task = None
        self.use_button.setEnabled(self.reading.dataset is not None)

    def _accept(self) -> None:
        if self.reading.dataset is not None:
            self._use(self.reading.dataset, self.network.value == "keep")

    def _close(self) -> None:
        if self._task is not None:
            self._task.cancel()
        self.deleteLater()


def _summary(dataset: Dataset) -> str:
    schema = dataset.schema
    if dataset.windows is not None:
        return text_summary(dataset.windows.corpus)
    inputs, classes = len(schema.column_names), len(schema.classes)
    parts = {
        "rows": ngettext("{count:,} row", "{count:,} rows", len(dataset)).format(count=len(dataset)),
        "inputs": ngettext("{count:,} input", "{count:,} inputs", inputs).format(count=inputs),
        "classes": ngettext("{count:,} class", "{count:,} classes", classes).format(count=classes),
        "target": listed(schema.targets, 3),
    }
    if schema.input.picture:
        parts["rows"] = ngettext("{count:,} picture", "{count:,} pictures", len(dataset)).format(
            count=len(dataset)
        )
    if schema.input.sequence:
        parts["inputs"] = ngettext("up to {count:,} letter", "up to {count:,} letters", inputs).format(
            count=inputs
        )
    if series := schema.input.series:
        summary = tr("A series: {rows}, each with a window of {window:,} to forecast the next {target}.")
        return summary.format_map(parts | {"window": series.window, "target": listed([series.name])})
    if classes:
        return tr("{rows} and {inputs}, to predict {target}: {classes}.").format_map(parts)
    return tr("{rows} and {inputs}, to predict {target}: regression.").format_map(parts)
