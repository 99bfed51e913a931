"""Help ▸ Manual: the contents beside one page."""

from pathlib import Path
from string import Template

from PySide6.QtCore import QRectF, QSize, Qt, QUrl
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from nnplayground.base.i18n import language, tr
from nnplayground.lessons.manual import Manual, guide_pages, manual_folder
from nnplayground.ui.style import theme
from nnplayground.ui.style.look import Look
from nnplayground.ui.widgets.controls import STRETCH, button, column, label, row

TEXT_SIZE = 15
WIDEST_TEXT = 800
CONTENTS_WIDTH = 250
DARK_OPACITY = 0.82  # the pictures are light, and would glare on a dark page
STYLE = Template(
    """
    h1, h2, h3, strong, th { font-weight: 600; }
    h1 { font-size: xx-large; margin-top: 12px; }
    h2 { font-size: x-large; margin-top: 26px; margin-bottom: 0; }
    h3 { font-size: large; margin-top: 18px; margin-bottom: 0; }
    p, li { line-height: 125%; }
    p, table, pre { margin-top: 10px; margin-bottom: 10px; }
    p.picture { line-height: 100%; }
    li { margin-top: 3px; }
    ul, ol { margin-left: -14px; }
    a { color: $accent; text-decoration: none; }
    table { border-collapse: collapse; }
    td, th { padding: 6px 16px 6px 0; border-bottom: 1px solid $line; }
    th { color: $muted; text-align: left; }
    pre { white-space: pre-wrap; background: $hover; }
    code { font-size: medium; }
    """
)


class PageView(QTextBrowser):
    """Shows a Markdown page in a column of readable width. Links and history are QTextBrowser's own."""

    def __init__(self, manual: Manual) -> None:
        super().__init__()
        self._manual, self._width = manual, theme.px(WIDEST_TEXT)
        self.page = Path()  # `source` lags behind while a page loads
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def doSetSource(self, url: QUrl | str, type: object = None) -> None:
        # By its ending a page would go to Qt's own Markdown reader, which takes no style sheet.
        super().doSetSource(self.source().resolved(url), QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, type: int, name: QUrl | str) -> object:
        path = Path(QUrl(name).toLocalFile())
        if type == QTextDocument.ResourceType.ImageResource.value:
            return self._fitted(QImage(path))
        self.page = path
        return self._html()

    def render_again(self) -> None:
        """Lays the page out for the present theme and width, and stays at the same place."""
        bar = self.verticalScrollBar()
        place = bar.value()
        self.document().clear()  # drops the scaled pictures
        self.setHtml(self._html())
        bar.setValue(place)

    def resizeEvent(self, event: QResizeEvent) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width()
        width = min(theme.px(WIDEST_TEXT), room - 4 * theme.GRID)
        margin = (room - width) // 2
        if margin != self.viewportMargins().left():
            self.setViewportMargins(margin, 0, margin, 0)
        super().resizeEvent(event)
        if width != self._width:
            self._width = width
            self.render_again()

    def _html(self) -> str:
        style = STYLE.substitute(vars(theme.colours()))
        body = self._manual.html(self.page).replace("<table>", '<table width="100%">')
        body = body.replace('<img src="', f'<img src="{self.page.parent.as_uri()}/')
        return f'<style>{style}</style><body style="font-size: {theme.px(TEXT_SIZE)}px">{body}</body>'

    def _fitted(self, picture: QImage) -> QImage:
        """The picture at the column's width and in a frame. Qt's own scaling would blur its text."""
        ratio, colours = self.devicePixelRatioF(), theme.colours()
        width = round(min(self._width - 2 * theme.GRID, picture.width()) * ratio)
        scaled = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        framed = QImage(scaled.size(), QImage.Format.Format_ARGB32_Premultiplied)
        framed.fill(0)
        with QPainter(framed) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(DARK_OPACITY if colours is theme.DARK else 1)
            painter.setBrush(QBrush(scaled))
            painter.setPen(QColor(colours.border))
            painter.drawRoundedRect(
                QRectF(framed.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6 * ratio, 6 * ratio
            )
        framed.setDevicePixelRatio(ratio)
        return framed


class ManualWindow(QDialog):
    """It has no parent, since it would then always cover the window in which its steps are followed."""

    def __init__(self, room: QSize) -> None:
        super().__init__(None, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setObjectName("manual")
        self.setWindowTitle(tr("Manual"))
        manual = Manual(language().code)
        self._pages = [*guide_pages(), manual_folder() / "reference" / "README.md"]
        self.view = PageView(manual)
        self.view.setAccessibleName(tr("Manual"))
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName(tr("Contents"))
        self.contents.setFixedWidth(theme.px(CONTENTS_WIDTH))
        self.contents.addItems([*map(manual.title, self._pages[:-1]), tr("Reference")])
        self.contents.currentRowChanged.connect(self._open)
        self.contents.clicked.connect(lambda index: self._open(index.row()))
        self.view.sourceChanged.connect(self._mark_page)

        self.back = button(tr("Back"), tr("Return to the page before."), self.view.backward)
        self.back.setEnabled(False)
        self.view.backwardAvailable.connect(self.back.setEnabled)
        close = button(tr("Close"), tr("Close this window."), self.close)
        for each in (self.back, close):
            each.setAutoDefault(False)
        note = label(
            tr("The guide is model-translated. Its pictures show the English window."), "muted", True
        )
        side = column(self.contents, note, row(self.back, STRETCH, close))
        note.setFixedWidth(self.contents.width())
        note.setHidden(language().code == "en")
        self.setLayout(row(side, self.view, margin=theme.GRID, stretch={1: 1}))
        size = QSize(theme.px(CONTENTS_WIDTH + WIDEST_TEXT + 90), theme.px(720))
        self.resize(size.boundedTo(room - QSize(48, 48)))
        self.contents.setCurrentRow(0)
        self.view.setFocus()

    def _open(self, place: int) -> None:
        if self.view.page != self._pages[place]:
            self.view.setSource(QUrl.fromLocalFile(self._pages[place]))

    def _mark_page(self) -> None:
        """Selects the page in the contents. The last entry stands for all that is not in the guide."""
        page = self.view.page
        self.contents.blockSignals(True)
        self.contents.setCurrentRow(self._pages.index(page) if page in self._pages else len(self._pages) - 1)
        self.contents.blockSignals(False)


_manuals: dict[QWidget, ManualWindow] = {}


def show_manual(window: QWidget, look: Look) -> None:
    """Brings up that window's manual, at the page where it was left. It lives as long as the window."""
    if window not in _manuals:
        _manuals[window] = ManualWindow(window.size())
        look.applied.connect(_manuals[window].view.render_again)
        window.destroyed.connect(_manuals[window].deleteLater)
        window.destroyed.connect(lambda: _manuals.pop(window))
    manual = _manuals[window]
    manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
    manual.show()
    manual.raise_()
    manual.activateWindow()
