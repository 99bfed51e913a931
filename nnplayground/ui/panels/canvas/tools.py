"""The line of tools under the canvas."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from nnplayground.i18n import tr
from nnplayground.ui.panels.canvas.pad import Pad
from nnplayground.ui.text import plain_tip
from nnplayground.ui.widgets.controls import STRETCH, IconButton, row

LABELLED, BARE = Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly


class Tools(QWidget):
    """The common ones are buttons, and the rare ones a menu."""

    def __init__(self, pad: Pad) -> None:
        super().__init__()
        self._pad = pad
        self.clear = IconButton("broom", tr("Clear"), tr("Wipe the canvas (Delete)."), pad.clear)
        self.undo = IconButton("undo", tr("Undo"), tr("Take back the last stroke (Backspace)."), pad.undo)
        self.redo = IconButton("redo", tr("Redo"), tr("Bring back the stroke (Ctrl+Y)."), pad.redo)
        self.undo.setAccessibleName(tr("Undo stroke"))
        self.redo.setAccessibleName(tr("Redo stroke"))
        tip = tr("Write several digits side by side: each is boxed and read.")
        self.strip = IconButton("email-outline", tr("Postcode"), tip)
        self.strip.setAccessibleName(tr("Postcode strip"))
        self.strip.setCheckable(True)
        self.more = IconButton("chevron-down", tr("More"), tr("The eraser, stored images and more."))
        self.more.setAccessibleName(tr("More canvas tools"))
        self.more.setText(tr("More ▾"))
        self._menu = QMenu(self, toolTipsVisible=True)
        self.more.setMenu(self._menu)
        self.more.setPopupMode(IconButton.ToolButtonPopupMode.InstantPopup)

        tip = tr("Rub ink out. The right mouse button does so too.")
        self.eraser = self._entry("eraser", tr("Eraser"), tip)
        self.eraser.setCheckable(True)
        self.eraser.toggled.connect(self._erase)
        pad.pen_wanted.connect(self.eraser.toggle)
        tip = tr(
            "Crop the drawing to its ink and scale it to fill the image, as was done for training. "
            "Switch this off and draw small or in a corner to see why."
        )
        self.normalise = self._entry("normalise", tr("Normalise"), tip)
        self.normalise.setCheckable(True)
        self.normalise.setChecked(True)
        self._menu.addSeparator()
        tip = tr("Show a random image from the test set, which training never sees.")
        self.random = self._entry("randomImage", tr("Random test image"), tip)
        tip = tr("Take the drawing to the trained convolutional network, which reads handwriting best.")
        self.convolution = self._entry("tryConvolution", tr("Try convolution"), tip)

        self._buttons = {  # the first keep their labels longest
            "clearButton": self.clear,
            "undoStrokeButton": self.undo,
            "moreToolsButton": self.more,
            "stripButton": self.strip,
            "redoStrokeButton": self.redo,
        }
        for name, tool in self._buttons.items():
            tool.setObjectName(name)
        self.setLayout(row(self.clear, self.undo, self.redo, STRETCH, self.strip, self.more, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self, with_aids: bool) -> None:
        pad = self._pad
        self.clear.setEnabled(bool(pad.strokes) or pad.picture is not None)
        self.undo.setEnabled(bool(pad.earlier))
        self.redo.setEnabled(bool(pad.later))
        self.eraser.setEnabled(bool(pad.strokes))
        self.eraser.setChecked(self.eraser.isChecked() and bool(pad.strokes))
        self.normalise.setVisible(not pad.is_strip)
        self.strip.setChecked(pad.is_strip)
        for tool, wanted in (self.strip, pad.offers_strip), (self.redo, with_aids):
            if tool.isHidden() == wanted:
                tool.setVisible(wanted)
                self.fit_labels()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_labels()

    def fit_labels(self) -> None:
        shown = [tool for tool in self._buttons.values() if not tool.isHidden()]
        for tool in shown:
            tool.setToolButtonStyle(
                Qt.ToolButtonStyle.ToolButtonTextOnly if tool in (self.strip, self.more) else LABELLED
            )
        for tool in shown[:0:-1]:
            if sum(each.sizeHint().width() for each in shown) > self.width():
                tool.setToolButtonStyle(BARE)

    def _entry(self, name: str, text: str, tip: str) -> QAction:
        action = self._menu.addAction(text)
        action.setObjectName(f"{name}Action")
        action.setToolTip(plain_tip(tip))
        return action

    def _erase(self, on: bool) -> None:
        self._pad.erasing = on
        if on:
            self._pad.setFocus()
        self._pad.update()
