"""A ring around the control that a lesson's step means."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from nnplayground.lessons.lesson import Lesson
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import Fold
from nnplayground.ui.widgets.panel import Panel
from nnplayground.ui.workspace.workspace import Workspace

# A lesson's name for a control, and its object name.
CONTROLS = {
    **{place.name: f"{place.name}Panel" for place in PANELS},
    "diagram": "networkDiagram",
    "tabs": "lowerTabs",
    "counter": "parameterCounter",
    "score": "score",
    "train": "trainButton",
    "step-button": "stepButton",
    "epoch-button": "epochButton",
    "reset": "resetButton",
    "full-speed": "fullSpeedButton",
    "neuron-piece": "neuronPiece",
    "layer-piece": "layerPiece",
    "learning-rate": "learningRate",
    "batch-size": "batchSize",
    "optimizer": "optimizer",
    "more-settings": "moreSettings",
    "weight-decay": "weightDecay",
    "dropout": "dropout",
    "schedule": "schedule",
    "patience": "patience",
    "balance": "balance",
    "choose-data": "chooseData",
    "text-line": "textInput",
    "temperature": "temperature",
    "why": "whyButton",
    "samples": "writingSamples",
    "window-length": "windowLength",
}
TRAINING_CONTROLS = (
    "learning-rate",
    "batch-size",
    "optimizer",
    "more-settings",
    "weight-decay",
    "dropout",
    "schedule",
    "patience",
    "balance",
)
TABS = {place.name for place in PANELS if place.area == "tabs"}
RING = 4
MOVEMENTS = QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide


def _with_parents(widget: QWidget | None) -> list[QWidget]:
    return [] if widget is None else [widget, *_with_parents(widget.parentWidget())]


def panel_of(control: str | None) -> str | None:
    """The name of the panel that has to be shown for that control."""
    if control in TRAINING_CONTROLS:
        return "training"
    return "data" if control == "choose-data" else next((p.name for p in PANELS if p.name == control), None)


def tools_of(lesson: Lesson) -> frozenset[str] | None:
    """The controls that the lesson lists or points at. None is all."""
    if lesson.tools is None:
        return None
    return frozenset({*lesson.tools, *(page.point_at or "" for page in lesson.pages)})


class Pointer(QWidget):
    """A ring around a control or, while that is out of sight, around the fold or tab that leads there."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window())
        self._workspace = workspace
        self._control: str | None = None
        self._targets: list[QWidget] = []
        workspace.rearranged.connect(self._ring_control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: QWidget | None = None
        self._watched: list[QWidget] = []
        self.hide()

    def point_at(self, control: str | None, reveal: bool = False) -> None:
        """Rings that control. With `reveal` it is first brought into view."""
        self._control = control
        if reveal:
            self._reveal()
        self._ring_control()

    def _reveal(self) -> None:
        workspace, panel = self._workspace, panel_of(self._control)
        if panel and workspace.shows(panel) and self._control != "choose-data":
            workspace.panel(panel)
        if (target := self._find()) is None:
            return
        if workspace.settings.isAncestorOf(target):
            workspace.unfold_settings()
        elif workspace.is_enlarged and not target.isVisibleTo(self.window()):
            workspace.enlarge(False)
        for fold in self._folds(target):
            fold.unfold()
        workspace.scroll_to(target)

    def _find(self) -> QWidget | None:
        return None if self._control is None else self.window().findChild(QWidget, CONTROLS[self._control])

    def _folds(self, target: QWidget | None) -> list[Fold]:
        folds = self.window().findChildren(Fold) if target else []
        return [fold for fold in folds if target and fold.body.isAncestorOf(target)]

    def _ring_control(self) -> None:
        for widget in filter(isValid, self._watched):
            widget.removeEventFilter(self)
        target, tabs, name = self._find(), self._workspace.tabs, self._control or ""
        ways: list[QWidget | None] = [target, *self._folds(target)]
        if target is not None and self._workspace.settings.isAncestorOf(target):
            ways.append(self.window().findChild(QWidget, "settingsRowButton"))
        if name in TABS and tabs.offers(name):
            ways += [tabs.switch.buttons.get(name), tabs.bar]
        self._targets = [each for each in ways if each is not None]
        self._watched = [above for each in self._targets for above in _with_parents(each)]
        for widget in self._watched:  # it moves when any of its parents does
            widget.installEventFilter(self)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A window that is being destroyed still hides its children, one by one.
        if event.type() in MOVEMENTS and all(map(isValid, self._watched)):
            self._follow()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours().hidden), 2.5))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5), 8, 8)

    def _follow(self) -> None:
        target = self.target = next((each for each in self._targets if each.isVisibleTo(self.window())), None)
        self.setVisible(target is not None)
        if target is None:
            return
        seen = QRect(target.mapTo(self.window(), QPoint()), target.size())
        for parent in _with_parents(target):
            seen &= QRect(parent.mapTo(self.window(), QPoint()), parent.size())
        gap = RING + 3 * isinstance(target, Panel)  # a panel's text starts at its very edge
        self.setGeometry(seen.adjusted(-gap, -gap, gap, gap))
        # Only the ring belongs to this widget, so a live view inside it does not repaint it.
        self.setMask(
            QRegion(self.rect()) - QRegion(self.rect().adjusted(RING + 1, RING + 1, -RING - 1, -RING - 1))
        )
        self.raise_()
