"""The line of tools under the canvas."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.inputs.drawing.pad import Pad
from nnplayground.ui.widgets.controls import STRETCH, IconButton, MenuButton, menu_entry, row


class Tools(QWidget):
    """The Clear button, and a menu of the rarer tools."""

    def __init__(self, pad: Pad) -> None:
        super().__init__()
        self._pad = pad
        self.clear = IconButton("broom", tr("Clear"), tr("Wipe the canvas (Delete)."), pad.clear, named=True)
        self.clear.setObjectName("clearButton")
        self.more = MenuButton(tr("More canvas tools"), tr("The eraser, stored images and more."))
        self.more.setObjectName("moreToolsButton")
        menu = self.more.menu()

        tip = tr("Rub ink out. The right mouse button does so too.")
        self.eraser = menu_entry(menu, "eraser", tr("Eraser"), tip, checkable=True)
        self.eraser.toggled.connect(self._erase)
        pad.pen_wanted.connect(self.eraser.toggle)
        tip = tr("Write several digits side by side: each is boxed and read.")
        self.strip = menu_entry(menu, "postcode", tr("Postcode"), tip, checkable=True)
        tip = tr(
            "Crop the drawing to its ink and scale it to fill the image, as was done for training. "
            "Switch this off and draw small or in a corner to see why."
        )
        self.normalise = menu_entry(menu, "normalise", tr("Normalise"), tip, checkable=True)
        self.normalise.setChecked(True)
        menu.addSeparator()
        tip = tr("Show a random image from the test set, which training never sees.")
        self.random = menu_entry(menu, "randomImage", tr("Random test image"), tip)
        tip = tr("Take the drawing to the trained convolutional network, which reads handwriting best.")
        self.convolution = menu_entry(menu, "tryConvolution", tr("Try convolution"), tip)

        self.setLayout(row(self.clear, STRETCH, self.more, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self) -> None:
        pad = self._pad
        self.clear.setEnabled(bool(pad.strokes) or pad.picture is not None)
        self.eraser.setEnabled(bool(pad.strokes))
        self.eraser.setChecked(self.eraser.isChecked() and bool(pad.strokes))
        self.normalise.setVisible(not pad.is_strip)
        self.strip.setChecked(pad.is_strip)
        self.strip.setVisible(pad.offers_strip)

    def _erase(self, on: bool) -> None:
        self._pad.erasing = on
        if on:
            self._pad.setFocus()
        self._pad.update()
