"""A PDF of the learner's network, curves and answers."""

import html
from datetime import date
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt, QUrl
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QWidget

from nnplayground.document.document import Document
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.explain.counting import count_lines
from nnplayground.explain.numbers import show
from nnplayground.files import replacing
from nnplayground.i18n import tr
from nnplayground.lessons.lesson import Lesson
from nnplayground.lessons.reading import read_lesson, shipped_lessons
from nnplayground.ui import theme
from nnplayground.ui.charts.metrics import score_text
from nnplayground.ui.files.pictures import DOTS_PER_INCH, Picture, diagram_picture, raster, widget_picture
from nnplayground.ui.learn.progress import measure_title, progress_in
from nnplayground.ui.panels.curves.panel import CurvesPanel

PICTURE_WIDTH = 640
ALWAYS_LISTED = ("loss", "optimizer", "learning_rate", "batch_size", "seed")


def save_report(document: Document, path: Path, lesson: Lesson | None) -> None:
    """With the answers to `lesson` and to every shipped lesson that has been begun."""
    page = QTextDocument()
    page.setDefaultFont(theme.font(12))
    parts = [f"<h1>{html.escape(document.title)}</h1><p>nnplayground, {date.today().isoformat()}</p>"]
    parts.append(f"<p>{tr('Name')}: {'_' * 40}</p>")
    with theme.on_paper():
        pictures = [diagram_picture(document.checkpoint, document.view.trace), *_curves(document)]
        for picture in pictures:
            image = raster(picture, 2.5)
            page.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture{len(parts)}"), image)
            width = min(PICTURE_WIDTH, picture.size.width())
            size = f'width="{width}" height="{width * image.height() // image.width()}"'
            parts.append(f'<p><img src="picture{len(parts)}" {size}></p>')
    parts += _facts(document)
    shipped = [read_lesson(each) for each in shipped_lessons()]
    for each in shipped if lesson is None or lesson in shipped else [lesson, *shipped]:
        parts += _answers(each)
    page.setHtml(f'<body style="color: {theme.LIGHT.text}">{"".join(parts)}</body>')

    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(document.title)
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(18, 18, 18, 18), QPageLayout.Unit.Millimeter)
    page.setPageSize(QSizeF(writer.width(), writer.height()))
    page.print_(writer)
    with replacing(path) as file:
        file.write(buffer.data().data())


def _curves(document: Document) -> list[Picture]:
    """Drawn by a panel of its own, since the window's may be hidden or small."""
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
        (line.layer, now.network.activation(index).title, line.sum, f"{line.parameters:,}")
        for index, line in enumerate(count_lines(now.network), 1)
    ]
    parts = [_table(tr("Network"), [*layers, (tr("parameters"), "", "", f"{now.network.parameter_count:,}")])]
    if now.data is not None:
        lines: list[tuple[str, ...]] = [
            (tr("data"), now.data.dataset.name),
            (tr("epochs"), show(now.epochs, 4)),
        ]
        for name, (title, allowed) in SETTINGS.items():
            if name in ALWAYS_LISTED or (
                name != "epochs" and getattr(now.settings, name) != getattr(Settings(), name)
            ):
                value = getattr(now.settings, name)
                lines.append(
                    (tr(title), tr(allowed[value].title) if isinstance(allowed, dict) else f"{value:g}")
                )
        loss = tr("scaled loss {loss}") if now.encoder.scales_targets else tr("loss {loss}")
        for part, score in document.scores.items():
            lines.append(
                (
                    score_text(part, now.data.schema.metric, score),
                    loss.format(loss=show(score.loss)),
                )
            )
        parts.append(_table(tr("Training"), lines))
    return parts


def _answers(lesson: Lesson) -> list[str]:
    progress = progress_in(lesson)
    if not progress.done and not progress.answers:
        return []
    lines: list[tuple[str, ...]] = []
    for index, page in enumerate(lesson.pages):
        words = QTextDocument()
        words.setMarkdown(page.text, QTextDocument.MarkdownFeature.MarkdownNoHTML)
        asked = words.toPlainText().splitlines()[-1:] or [""]
        tries = ", ".join(f"“{given}”" for given in progress.answers.get(index, []))
        lines.append(("✓" if index in progress.done else "–", asked[0], tries))
    if progress.best is not None and lesson.fewest:
        lines.append(("", tr("Personal best"), f"{progress.best:,.6g} {measure_title(lesson.fewest)}"))
    return [_table(lesson.title, lines)]
