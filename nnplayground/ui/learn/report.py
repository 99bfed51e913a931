"""A PDF of the learner's network, curves and answers."""

import html
from datetime import date
from pathlib import Path

from PySide6.QtCore import QSizeF, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from nnplayground.base.i18n import quoted, tr
from nnplayground.document.document import Document
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.explain.evaluation.comparison import setting_text
from nnplayground.explain.evaluation.recall import recall_texts
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.notation.numbers import show, whole
from nnplayground.lessons.checks import MEASURES
from nnplayground.lessons.markup import plain
from nnplayground.lessons.reading import LessonFile
from nnplayground.project.examples import shown_title
from nnplayground.ui.charts.metrics import part_name, score_text
from nnplayground.ui.files.pdf import a4_pages
from nnplayground.ui.files.pictures import Drawable, diagram_picture, raster, widget_picture
from nnplayground.ui.learn.learner import Learner
from nnplayground.ui.panels.curves.panel import CurvesPanel
from nnplayground.ui.style import theme

PICTURE_WIDTH = 640
ALWAYS_LISTED = ("loss", "optimizer", "learning_rate", "batch_size", "seed")


def save_report(document: Document, path: Path, learner: Learner | None) -> None:
    """Writes the PDF report, with the answers to every lesson that the learner has begun."""
    page = QTextDocument()
    page.setDefaultFont(theme.font(12))
    title = shown_title(document.title)
    parts = [f"<h1>{html.escape(title)}</h1><p>nnplayground, {date.today().isoformat()}</p>"]
    parts.append(f"<p>{tr('Name')}: {html.escape(learner.name if learner else '') or '_' * 40}</p>")
    with theme.printing_theme():
        pictures = [diagram_picture(document.checkpoint, document.view.trace), *_curves(document)]
        for picture in pictures:
            image = raster(picture, 2.5)
            page.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture{len(parts)}"), image)
            width = min(PICTURE_WIDTH, picture.size.width())
            size = f'width="{width}" height="{width * image.height() // image.width()}"'
            parts.append(f'<p><img src="picture{len(parts)}" {size}></p>')
    parts += _facts(document)
    if learner is not None:
        files = learner.lessons()
        files += map(LessonFile.of_past, learner.earlier(files))
        parts += (part for file in files for part in _answers(file, learner))
    page.setHtml(f'<body style="color: {theme.LIGHT.text}">{"".join(parts)}</body>')

    with a4_pages(path, title) as writer:
        page.setPageSize(QSizeF(writer.width(), writer.height()))
        page.print_(writer)


def _curves(document: Document) -> list[Drawable]:
    """The learning curves, drawn by a panel of their own, since the window's may be hidden or small."""
    if not document.checkpoint.curve.points:
        return []
    panel = CurvesPanel(document)
    panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    panel.resize(760, 260)
    panel.show()
    panel.deleteLater()
    return [widget_picture(each) for each in panel.findChildren(QWidget) if each.property("picture")]


def _table(title: str, lines: list[tuple[str, ...]]) -> str:
    cells = ("".join(f"<td>{html.escape(cell)}</td>" for cell in line) for line in lines)
    return f'<h3>{html.escape(title)}</h3><table cellpadding="3"><tr>{"</tr><tr>".join(cells)}</tr></table>'


def _facts(document: Document) -> list[str]:
    now = document.checkpoint
    layers: list[tuple[str, ...]] = [
        (line.layer, tr(now.network.activation(index).title), line.sum, whole(line.parameters))
        for index, line in enumerate(count_lines(now.network), 1)
    ]
    parts = [_table(tr("Network"), [*layers, (tr("parameters"), "", "", whole(now.network.parameter_count))])]
    if now.data is not None:
        lines: list[tuple[str, ...]] = [
            (tr("data"), now.data.dataset.title),
            (tr("epochs"), show(now.epochs, 4)),
        ]
        for name, (title, _) in SETTINGS.items():
            if name in ALWAYS_LISTED or (
                name != "epochs" and getattr(now.settings, name) != getattr(Settings(), name)
            ):
                lines.append((tr(title), setting_text(now.settings, name)))
        loss = tr("scaled loss {loss}") if now.encoder.scales_targets else tr("loss {loss}")
        both = ("accuracy", "balanced_accuracy") if now.schema.classes else ()
        metrics = dict.fromkeys((now.data.lead_metric, *both))
        for part, score in document.scores.items():
            texts = (score_text(part, metric, score) for metric in metrics)
            lines.append((*texts, loss.format(loss=show(score.loss))))
        parts.append(_table(tr("Training"), lines))
        if (held_out := document.scores.get(now.data.final_part)) and held_out.recall:
            title = f"{tr('Recall by class')} ({part_name(now.data.final_part)})"
            parts.append(_table(title, list(recall_texts(now.data, held_out.recall))))
    return parts


def _answers(file: LessonFile, learner: Learner) -> list[str]:
    lesson, progress = file.lesson, learner.progress(file.past or file.lesson)
    if not progress.done and not progress.answers:
        return []
    lines: list[tuple[str, ...]] = []
    for index, page in enumerate(lesson.pages):
        asked = plain(file.say(page.text).strip().split("\n\n")[-1])
        given = (file.say_answer(page, each) for each in progress.answers.get(index, []))
        solved = index in progress.done and index not in progress.revealed
        unjudged = page.asks and not page.graded
        lines.append(("–" if not solved else "•" if unjudged else "✓", asked, ", ".join(map(quoted, given))))
    if progress.best is not None and lesson.fewest:
        lines.append(
            ("", tr("Personal best"), f"{tr(MEASURES[lesson.fewest].title)}: {show(progress.best, 6)}")
        )
    title = file.say(lesson.title)
    return [_table(tr("{title} (an earlier version)").format(title=title) if file.past else title, lines)]
