"""Small widgets in the house style. Each control takes a tooltip, because each should teach what it does."""

from collections.abc import Callable, Mapping
from typing import Literal

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QToolButton,
    QWidget,
)

from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.style import theme
from nnplayground.ui.style.text import plain_menu_text, plain_tip

Role = Literal["", "heading", "muted", "caption", "strong", "title", "answer", "problem"]
Item = QWidget | QLayout | None
Shares = Mapping[int, int] | None  # an item's place → its share of the spare room
STRETCH = None  # in `row` and `column`: empty room that grows


def label(text: str = "", role: Role = "", wrap: bool = False) -> QLabel:
    """A label that is always plain text, so that a user's names are never read as markup."""
    made = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    return made


def set_name_and_tooltip(widget: QWidget, name: str, tip: str) -> None:
    """Sets a widget's name for screen readers, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(plain_tip(tip))


def set_style_property(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*items: Item, spacing: int = theme.GRID, margin: int = 0, stretch: Shares = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margin, stretch)


def column(*items: Item, spacing: int = theme.GRID, margin: int = 0, stretch: Shares = None) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margin, stretch)


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], spacing: int, margin: int, stretch: Shares
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    for place, share in (stretch or {}).items():
        box.setStretch(place, share)
    return box


class Form(QFormLayout):
    """A form with muted names on the left and controls on the right."""

    def __init__(self) -> None:
        super().__init__()
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(theme.GRID)
        self.setVerticalSpacing(theme.GRID // 2)
        self.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, control: QWidget, name: str | None = None) -> None:
        caption = label(name or control.accessibleName(), "muted")
        caption.setToolTip(control.toolTip())
        self.addRow(caption, control)


def card(content: QLayout) -> QFrame:
    frame = QFrame()
    frame.setProperty("card", True)
    frame.setLayout(content)
    return frame


def scrolling(content: QWidget) -> QScrollArea:
    """A scroll area around `content` that scrolls only up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def button(text: str, tip: str, pressed: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(plain_menu_text(text))
    made.setProperty("primary", primary)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_name_and_tooltip(made, text, tip)
    made.clicked.connect(lambda: pressed())
    return made


class IconButton(QToolButton):
    """A tool button whose icon follows the theme."""

    def __init__(
        self, icon: str, name: str, tip: str, pressed: Callable[[], object] | None = None, named: bool = False
    ) -> None:
        super().__init__()
        self.setText(plain_menu_text(name))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if named:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        set_name_and_tooltip(self, name, tip)
        self._icon_size = 18
        self.show_icon(icon)
        if pressed is not None:
            self.clicked.connect(lambda: pressed())

    def show_icon(self, name: str, size: int | None = None) -> None:
        self._icon_name, self._icon_size = name, size or self._icon_size
        side = theme.px(self._icon_size)
        self.setIcon(theme.icon(name))
        self.setIconSize(QSize(side, side))
        self.setMinimumHeight(side + theme.GRID)  # squeezed to nothing, its icon could not be drawn

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and hasattr(self, "_icon_name"):
            self.show_icon(self._icon_name)
        super().changeEvent(event)


def action_button(action: QAction, named: bool = False) -> QToolButton:
    """A button for a menu's action: `trainAction` gets `trainButton`."""
    made = QToolButton()
    made.setDefaultAction(action)
    made.setObjectName(action.objectName().removesuffix("Action") + "Button")
    made.setAccessibleName(action.iconText())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if named:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def check_box(text: str, tip: str, toggled: Callable[[bool], object], checked: bool = False) -> QCheckBox:
    """A check box. `toggled` hears only the user, not `setChecked`."""
    made = QCheckBox(plain_menu_text(text))
    made.setChecked(checked)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_name_and_tooltip(made, text, tip)
    made.clicked.connect(lambda: toggled(made.isChecked()))
    return made


class Choice(QComboBox):
    """A drop-down list whose options are key → text. `chosen` hears only the user."""

    def __init__(
        self, name: str, tip: str, options: Mapping[str, str], chosen: Callable[[str], object]
    ) -> None:
        super().__init__()
        set_name_and_tooltip(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaxVisibleItems(16)
        self.set_options(options)
        self.activated.connect(lambda: chosen(self.currentData()))

    def set_options(self, options: Mapping[str, str]) -> None:
        self.clear()
        for key, text in options.items():
            self.addItem(text, key)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 3 * theme.GRID)

    def show_value(self, key: str) -> None:
        self.setCurrentIndex(self.findData(key))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past it must not change a setting

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Ends a text that does not fit in “…”, not in half a letter."""
        super().initStyleOption(option)
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, field.width() + 1
        )


class Segments(QFrame):
    """A few options side by side: key → (text, tooltip). `chosen` hears only the user."""

    def __init__(self, options: Mapping[str, tuple[str, str]], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self.buttons: dict[str, QAbstractButton] = {}
        self._group = QButtonGroup(self)
        for key, (text, tip) in options.items():
            segment = self.buttons[key] = QToolButton()
            segment.setText(plain_menu_text(text))
            segment.setCheckable(True)
            segment.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            set_name_and_tooltip(segment, text, tip)
            self._group.addButton(segment)
        self.setLayout(row(*self.buttons.values(), spacing=0, margin=2))
        self.show_value(next(iter(options)))
        self._group.buttonClicked.connect(lambda: chosen(self.value))

    @property
    def value(self) -> str:
        return next(key for key, segment in self.buttons.items() if segment.isChecked())

    def show_value(self, key: str) -> None:
        self.buttons[key].setChecked(True)


class Slider(QSlider):
    """A slider over real numbers. `moved` hears only the user."""

    def __init__(
        self, name: str, tip: str, low: float, high: float, moved: Callable[[float], object], steps: int = 100
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        set_name_and_tooltip(self, name, tip)
        self.low, self.high = low, high
        self.setRange(0, steps)
        self.valueChanged.connect(lambda: moved(self.number))

    @property
    def number(self) -> float:
        return round(self.low + (self.high - self.low) * self.value() / self.maximum(), 10)

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
            with QSignalBlocker(self):
                self.setValue(round(self.maximum() * share))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class MenuButton(IconButton):
    """A “⋯” button whose menu holds a panel's rarer tools."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__("dots-horizontal", name, tip)
        self.setMenu(QMenu(self, toolTipsVisible=True))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)


def menu_entry(menu: QMenu, name: str, text: str, tip: str, checkable: bool = False) -> QAction:
    """Adds an action to a menu. `name` is its object name, less "Action"."""
    action = menu.addAction(text)
    action.setObjectName(f"{name}Action")
    action.setToolTip(plain_tip(tip))
    action.setCheckable(checkable)
    return action


def left_unfolded(name: str) -> bool:
    """Whether the user left that part of the window unfolded, now or before a restart."""
    return bool(preferences().value(f"unfolded/{name}", False, bool))


def remember_unfolded(name: str, on: bool) -> None:
    preferences().setValue(f"unfolded/{name}", on)


class Fold(IconButton):
    """A button that shows and hides `body`. It starts as the user last left it."""

    def __init__(self, object_name: str, name: str, tip: str, body: QWidget) -> None:
        super().__init__("chevron-down", name, tip, self._choose, named=True)
        self.setObjectName(object_name)
        self.body = body
        self.setCheckable(True)
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the chevron follows the words
        self.restore()

    def unfold(self, on: bool = True) -> None:
        """Shows or hides the body without remembering it: only the user's own clicks are remembered."""
        self.setChecked(on)
        if not on or self.body.parentWidget() is not None:  # or it would open as a window of its own
            self.body.setVisible(on)
        self.show_icon("chevron-up" if on else "chevron-down", 16)

    def restore(self) -> None:
        self.unfold(left_unfolded(self.objectName()))

    def _choose(self) -> None:
        remember_unfolded(self.objectName(), self.isChecked())
        self.restore()


def holding(content: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(content)
    return widget
