"""The Mistakes tab: which samples the network gets wrong, and how."""

from PySide6.QtWidgets import QSizePolicy

from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.base.jobs import Job
from nnplayground.data.splitting import PARTS, Part
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.evaluation.mistakes import Review, review
from nnplayground.explain.evaluation.reconstructions import Reconstructions, reconstructions_job
from nnplayground.explain.notation.numbers import fixed
from nnplayground.state.checkpoint import NO_DRAWINGS
from nnplayground.ui.charts.metrics import PART_TITLES
from nnplayground.ui.panels.mistakes.matrix import ConfusionMatrix
from nnplayground.ui.panels.mistakes.pairs import WorstImages
from nnplayground.ui.panels.mistakes.samples import SampleList
from nnplayground.ui.panels.mistakes.scatter import ResidualCharts
from nnplayground.ui.widgets.controls import STRETCH, Choice, Segments, column, label, row
from nnplayground.ui.widgets.panel import Panel

MOST_LISTED, MOST_CLASSES = 200, 10
PART_TIPS = {
    "train": N_("The samples that the network learns from."),
    "validation": N_("Samples kept aside for making choices, such as when to stop."),
    "test": N_("Samples that training never sees: the honest score."),
}


class MistakesPanel(Panel):
    watches = Change.WEIGHTS | Change.DATA | Change.RUNNING | Change.PROBE
    throttled = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.review: Review | None = None
        self._wanted: str | None = None  # the part that the user chose
        self._job = self.background(self._start, self._show)
        self.matrix, self.charts, self.samples = ConfusionMatrix(), ResidualCharts(), SampleList()
        self.worst = WorstImages()
        self.worst.picked.connect(self._probe)
        self.matrix.chosen.connect(self._list_samples)
        self.matrix.chosen.connect(self.samples.scrollToTop)
        self.charts.picked.connect(self._probe)
        self.samples.picked.connect(self._probe)
        self.parts = Segments(
            {part: (tr(PART_TITLES[part]), tr(PART_TIPS[part])) for part in PARTS}, self._choose_part
        )
        self.target = Choice(
            tr("Target"), tr("The target whose errors are shown."), {}, lambda key: self._choose_target()
        )
        self.caption = label(role="caption", wrap=True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._layout = row(
            self.matrix,
            self.charts,
            self.worst,
            column(
                row(self.parts, self.target, STRETCH),
                self.caption,
                self.samples,
                STRETCH,
                spacing=4,
                stretch={2: 1000},
            ),
            stretch={0: 5, 1: 6, 2: 8, 3: 3},
        )
        self.setLayout(self._layout)

    def refresh(self, changes: Change) -> None:
        data, probe = self.document.checkpoint.data, self.document.view.probe
        if data is None:
            return
        if changes & Change.DATA:
            for part in PARTS:
                self.parts.buttons[part].setVisible(len(data.rows[part]) > 0)
            self.parts.setVisible(len(data.dataset) > 0)
            self.parts.show_value(self._part)
            self.target.set_options({str(at): name[:40] for at, name in enumerate(data.shown_schema.targets)})
            redraws = data.schema.reconstructs
            self.target.setVisible(len(data.schema.targets) > 1 and not redraws)
            self.worst.setVisible(redraws)
            self.samples.setVisible(not redraws)
            self.matrix.setVisible(bool(data.schema.classes))
            self._layout.setStretch(0, min(len(data.schema.classes), 5))  # a small matrix leaves no gap
            self.charts.setVisible(not data.schema.classes and not redraws)
            no_rows = tr(NO_DRAWINGS) if data.schema.drawings else tr("Paint some points first.")
            empty = tr("Checking the samples…") if len(data.dataset) else no_rows
            self.matrix.empty_text = self.charts.empty_text = self.worst.empty_text = empty
            self.matrix.cell = None
            self._show(None)
            self._job.restart()
        elif changes & (Change.WEIGHTS | Change.RUNNING):
            self._job.ask()
        if changes & (Change.PROBE | Change.THEME):
            self.samples.probed_row = self.worst.probed_row = probe.stored_row if probe else None
            self.samples.doItemsLayout()
            self._show_charts()

    @property
    def _part(self) -> Part:
        data = self.document.checkpoint.data
        assert data is not None
        return next((p for p in PARTS if p == self._wanted and len(data.rows[p])), data.held_out_part)

    def _choose_part(self, part: str) -> None:
        self._wanted = part
        self._job.restart()

    def _choose_target(self) -> None:
        self._show(None)  # which also ends a zoom into the other target's range
        self._job.restart()

    def _start(self) -> Job[Review | Reconstructions] | None:
        now = self.document.checkpoint
        if now.data is None or not len(now.data.dataset):
            return None
        self.document.view.note_tried(chose_test=self._part == "test")
        if now.data.schema.reconstructs:
            return reconstructions_job(now.network, now.data, self._part)
        return review(now.network, now.data, self._part, self.target.currentIndex())

    def _show(self, found: Review | Reconstructions | None) -> None:
        self.review = result = found if isinstance(found, Review) else None
        self.worst.found = found if isinstance(found, Reconstructions) else None
        if result is not None and self.matrix.cell and max(self.matrix.cell) >= len(result.confusion):
            self.matrix.cell = None
        self._show_charts()
        self._list_samples()

    def _show_charts(self) -> None:
        classes = self.review is not None and self.review.data.schema.classes
        self.matrix.review = self.review if classes else None
        self.matrix.update()
        self.worst.update()
        self.charts.present(None if classes else self.review, self.samples.probed_row)

    def _list_samples(self) -> None:
        result, cell = self.review, self.matrix.cell
        places: list[int] = [] if result is None else result.places(cell).tolist()
        self.samples.present(result, places[:MOST_LISTED])
        text = "" if result is None else _summary(result, cell, len(places))
        self.caption.setText(text if self.worst.found is None else _errors_by_class(self.worst.found))

    def _probe(self, stored_row: int) -> None:
        view = self.document.view
        view.set_probe(view.stored_probe(stored_row))


def _errors_by_class(found: Reconstructions) -> str:
    count = len(found.rows)
    text = ngettext("{rows:,} image.", "The worst of {rows:,} images come first.", count).format(rows=count)
    if errors := [f"{name}:\u00a0{fixed(error, 2)}" for name, error in found.by_class()[:MOST_CLASSES]]:
        text += "\n\n" + tr("RMSE by class") + "\n" + " · ".join(errors)
    return text


def _summary(result: Review, cell: tuple[int, int] | None, found: int) -> str:
    classes, checked = result.data.shown_schema.classes, len(result.rows)
    sampled = checked < len(result.data.rows[result.part])
    if not classes:
        text = ngettext("{rows:,} sample: target → answer.", "{rows:,} samples: target → answer.", checked)
    elif cell is None and not found:
        text = ngettext("{rows:,} sample, and it is right.", "All {rows:,} samples right.", checked)
    elif cell is None:
        text = ngettext(
            "{found:,} of {rows:,} sample wrong.", "{found:,} of {rows:,} samples wrong.", checked
        )
    elif cell[0] == cell[1]:
        text = tr("{found:,} × “{actual}” right.")
    else:
        text = tr("{found:,} × “{actual}” taken for “{said}”.")
    actual, said = (classes[index] for index in cell) if cell else ("", "")
    sentences = [text.format(found=found, rows=checked, actual=actual, said=said)]
    if cell and cell[0] == cell[1]:
        sentences.append(tr("Least sure first."))
    elif found > 1:
        sentences.append(
            tr("The worst {count}.").format(count=MOST_LISTED) if found > MOST_LISTED else tr("Worst first.")
        )
    return " ".join([*sentences, *[tr("Only part of the data was checked.")] * sampled])
