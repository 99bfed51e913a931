"""Writing a worked sheet. The PDF is laid out by Qt, so it needs no LaTeX."""

import html
import re
import unicodedata
from pathlib import Path

from PySide6.QtCore import QPointF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QPainter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from nnplayground.base.i18n import tr
from nnplayground.explain.maths.sheet import Sheet, SheetLine
from nnplayground.interchange.worked_sheet import write_sheet_latex
from nnplayground.ui.files.pdf import a4_pages
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.maths import typeset

TEXT_SIZE, RULE_SIZE = 13, 16
SHARPNESS = 6  # of the formulas' pictures
HEADING_GAP = 16
BLANK = "_" * 22


def write_sheet(sheet: Sheet, path: Path) -> None:
    """Writes the sheet as LaTeX or PDF, by the ending."""
    if path.suffix.lower() == ".tex":
        return write_sheet_latex(sheet, path)
    text, font = QTextDocument(), theme.font()
    font.setPixelSize(TEXT_SIZE)
    with a4_pages(path, sheet.title) as writer:
        text.documentLayout().setPaintDevice(writer)
        text.setDefaultFont(font)
        text.setPageSize(QSizeF(writer.width(), writer.height()))
        text.setHtml(_html(sheet, text))
        _keep_headings_with_their_lines(text)
        text.print_(writer)
    return None


def _keep_headings_with_their_lines(text: QTextDocument) -> None:
    layout, height = text.documentLayout(), text.pageSize().height()
    for block in map(text.findBlockByNumber, range(text.blockCount())):
        style = block.blockFormat()
        if style.topMargin() == HEADING_GAP:
            line = text.findBlockByNumber(min(block.blockNumber() + 3, text.blockCount() - 1))
            if (
                layout.blockBoundingRect(block).top() // height
                < layout.blockBoundingRect(line).bottom() // height
            ):
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)


def _html(sheet: Sheet, text: QTextDocument) -> str:
    def heading(title: str, size: int = 15) -> str:
        style = f"margin:{HEADING_GAP}px 0 4px; font-size:{size}px; font-weight:600"
        return f"<p style='{style}'>{html.escape(title)}</p>"

    across = 4 if max(map(len, sheet.given)) < 24 else 2
    cells = [f"<td width={100 // across}%>{_rich(each)}</td>" for each in sheet.given]
    rows = (f"<tr>{''.join(cells[at : at + across])}</tr>" for at in range(0, len(cells), across))
    parts = [heading(sheet.title, 22), f"<p>{html.escape(sheet.task)}</p>", heading(tr("Given"))]
    parts += [
        *(_picture(rule, text) for rule in sheet.rules),
        f"<table width=100% cellpadding=3>{''.join(rows)}</table>",
    ]
    for section in sheet.sections:
        parts += [heading(section.title), *(_picture(rule, text) for rule in section.rules)]
        parts += map(_line, section.lines)
        parts += [f"<p style='margin:4px 0; color:#555'>{_rich(section.note)}</p>"] * bool(section.note)
    return f"<body style='color:black'>{''.join(parts)}</body>"


def _line(line: SheetLine) -> str:
    result = BLANK if line.result is None else f"<b>{line.result}</b>"
    parts = filter(None, (_rich(line.symbol), _rich(line.arithmetic).replace("·", " · "), result))
    gap = 9 if line.result is None else 3
    return f"<p style='margin:{gap}px 0 {gap}px 44px; text-indent:-28px'>{' = '.join(parts)}</p>"


def _rich(text: str) -> str:
    """The text as HTML with real subscripts and superscripts, which every font can print."""
    text = re.sub(r"\^(\d+)", r"<sup>\1</sup>", html.escape(text))
    for tag, pattern in (("sub", "[₀-₉]+(?:,[₀-₉]+)*"), ("sup", "[⁽⁾⁰¹²³⁴-⁹]+")):
        text = re.sub(pattern, rf"<{tag}>\g<0></{tag}>", text)
    return re.sub("[₀-₉⁽⁾⁰¹²³⁴-⁹]", lambda found: unicodedata.normalize("NFKC", found[0]), text)


def _picture(latex: str, text: QTextDocument) -> str:
    formula = typeset(latex)
    size = min(RULE_SIZE, (text.pageSize().width() - 40) / formula.width)
    width, height = size * formula.width + 2, size * (formula.ascent + formula.descent) + 2
    image = QImage(round(width * SHARPNESS), round(height * SHARPNESS), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(SHARPNESS, SHARPNESS)
        formula.paint(painter, QPointF(1, 1 + size * formula.ascent), size, "black")
    name = f"formula{image.cacheKey()}"
    text.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
    return f"<p style='margin:4px 16px'><img src={name} width={round(width)} height={round(height)}></p>"
