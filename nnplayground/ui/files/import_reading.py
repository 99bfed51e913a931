"""Reading and encoding a table or a text for the import preview. This runs off the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.dataset import Dataset
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.images.folders import read_folder
from nnplayground.data.read_options import FORMS, GUESS, ReadOptions
from nnplayground.data.specs import Schema
from nnplayground.data.tables import Plan, Table, build_dataset, guess_plan, load_dataset, read_table
from nnplayground.data.tables.column import TableColumn
from nnplayground.data.tables.guess import updated_plan
from nnplayground.data.tables.idx import is_idx
from nnplayground.data.tables.source import Report, read_bytes, stage
from nnplayground.data.tables.table import parse_table, with_guessed_formats
from nnplayground.data.text.reading import dataset_of, guess_form, looks_like_text, read_text
from nnplayground.project import imported
from nnplayground.state.checkpoint import Checkpoint

SHOWN_ROWS = 20
SHOWN_LETTERS = 5000


@dataclass(frozen=True, eq=False)
class Reading:
    source: Path | str
    table: Table | None = None  # an IDX file has no columns, and so no plan either
    first_rows: tuple[tuple[str, ...], ...] = ()
    plan: Plan | None = None
    dataset: Dataset | None = None  # what the plan makes of the table
    problem: str = ""  # or why it makes nothing
    read_as: str = ""  # “table”, “lines” or “prose”, if the source may be text
    first_lines: str = ""  # of a text

    @property
    def is_folder(self) -> bool:
        return isinstance(self.source, Path) and is_picture_folder(self.source)


def read_source(
    source: Path | str,
    report: Report,
    sheet: str | None = None,
    options: ReadOptions = GUESS,
    expects_text: bool = False,
) -> Reading:
    """Reads a table, or else a text. With `expects_text`, what could be either is text."""
    if isinstance(source, Path) and is_picture_folder(source):
        try:
            return Reading(source, dataset=read_folder(source, report, options))
        except PlaygroundError as error:  # as photos, as drawings or smaller, they may yet be read
            return Reading(source, problem=str(error))
    if options.read_as in FORMS:
        return _read_text(source, options.read_as)
    content = read_bytes(source) if isinstance(source, Path) else source
    if isinstance(content, bytes) and is_idx(content):
        return Reading(source, dataset=load_dataset(source, report=report, options=options))
    is_text = options == GUESS and looks_like_text(content)
    if not (is_text and expects_text):
        try:
            reading = _read_table(source, content, report, sheet, options)
        except PlaygroundError:
            if not is_text:
                raise
        else:
            if not is_text or reading.dataset is not None:
                return replace(reading, read_as="table" if is_text or reading.problem else "")
    return _read_text(source, None)


def _read_text(source: Path | str, form: str | None) -> Reading:
    text = read_text(source)
    reading = Reading(source, read_as=form or guess_form(text.text), first_lines=text.text[:SHOWN_LETTERS])
    try:
        return replace(reading, dataset=dataset_of(text, form))
    except PlaygroundError as error:
        return replace(reading, problem=str(error))


def _read_table(
    source: Path | str, content: bytes | str, report: Report, sheet: str | None, options: ReadOptions
) -> Reading:
    if isinstance(content, str):
        table = read_table(content, report=stage(report, 0.0, 0.8), options=options)
    else:
        parsed = parse_table(Path(source), content, stage(report, 0.0, 0.8), sheet=sheet, options=options)
        table = with_guessed_formats(parsed)
    reading = Reading(source, table, tuple(table.preview(SHOWN_ROWS)), guess_plan(table, options=options))
    return with_dataset(reading, stage(report, 0.8, 1.0))


def with_dataset(reading: Reading, report: Report) -> Reading:
    """The reading with its data set, or with the reason why its plan gives none."""
    assert reading.table is not None and reading.plan is not None
    try:
        return replace(reading, dataset=build_dataset(reading.table, reading.plan, report), problem="")
    except PlaygroundError as error:
        return replace(reading, dataset=None, problem=str(error))


def with_columns_changed(
    reading: Reading, places: list[int], change: Callable[[TableColumn], TableColumn], report: Report
) -> Reading:
    """The reading with some columns changed, such as in their `missing_codes`."""
    assert reading.table is not None and reading.plan is not None
    table = reading.table.with_columns({at: change(reading.table.columns[at]) for at in places})
    return with_dataset(replace(reading, table=table, plan=updated_plan(table, reading.plan, places)), report)


def with_options(old: Reading, options: ReadOptions, report: Report) -> Reading:
    """The source read again with other options. The target and the roles that were chosen stay."""
    if old.table is None or old.plan is None:
        return read_source(old.source, report, options=options)
    chosen = {
        str(at + 1): "category"
        for at in old.plan.places("category")
        if old.table.columns[at].type == "nominal"
    }
    options = replace(options, roles=chosen, header=old.table.has_header)
    new = read_source(old.source, stage(report, 0.0, 0.8), old.table.sheet, options)
    if new.table is None or new.table.names != old.table.names:
        return new
    plan = updated_plan(new.table, old.plan, range(len(old.plan.columns)))
    return with_dataset(replace(new, plan=plan), stage(report, 0.8, 1.0))


def network_suits(now: Checkpoint, schema: Schema) -> bool:
    """Whether the network was made for such data, or was built by hand and is waiting for some."""
    if imported.fits(now, schema) and (now.data is None or now.schema.classes == schema.classes):
        return True
    return not now.is_described or now.schema.takes_rows_of(schema)
