"""Every colour, font and icon. Light and dark follow the system unless the user chooses."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from importlib import resources
from pathlib import Path
from string import Template

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QImage, QPalette
from PySide6.QtWidgets import QApplication

from nnplayground.ui.style.icons import outline_icon

GRID = 8  # pixels; margins and gaps are multiples of it, or half of it
LOOK = Path(str(resources.files("nnplayground.resources") / "look"))
TEXT_SIZE = 13
PRESENTATION_ZOOM = 1.3
# Classes differ in shape as well as colour. charts/marks.py has the outline of each.
CLASS_MARKERS = ("o", "s", "t1", "d", "p", "star", "t", "h", "+", "x")


@dataclass(frozen=True)
class Theme:
    name: str
    page: str
    card: str
    raised: str
    field: str
    hover: str
    line: str
    border: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_soft: str
    good: str
    warning: str
    bad: str
    bad_soft: str
    input: str
    hidden: str
    output: str
    train: str
    test: str  # of the test rows' curves; unlike any sign, layer or common class
    error: str  # of δ on its way back through the network
    negative: str  # the diverging scale runs negative, zero, positive
    zero: str
    positive: str
    classes: tuple[str, ...]  # no red or blue, which mean a number's sign
    primary: str = "#2563eb"
    primary_dark: str = "#1d4ed8"

    @cached_property
    def scale(self) -> NDArray[np.uint32]:
        """255 colours as 0xAARRGGBB, from −1 through 0 to 1."""
        stops = np.array([QColor(each).getRgb() for each in (self.negative, self.zero, self.positive)])
        place = np.linspace(-1, 1, 255)
        red, green, blue = (
            np.interp(place, (-1, 0, 1), stops[:, c]).round().astype(np.uint32) for c in range(3)
        )
        return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, np.uint32)

    def signed(self, value: float) -> QColor:
        """The scale's colour for −1…1."""
        return QColor.fromRgb(int(self.scale[round(127 + 127 * min(max(value, -1.0), 1.0))]))

    def signed_pixels(self, values: ArrayLike) -> NDArray[np.uint32]:
        places = 127.5 + 127 * np.fmax(np.fmin(values, 1), -1)
        return np.asarray(self.scale.take(places.astype(np.intp), mode="clip"))

    def error_pixels(self, shares: ArrayLike) -> NDArray[np.uint32]:
        """Colours for δ ÷ the largest |δ|. The square root keeps the small errors of early layers visible."""
        low, high = (np.array(QColor(each).getRgb())[:3] for each in (self.zero, self.error))
        mixed = (low + np.sqrt(np.fmin(np.abs(shares), 1))[..., None] * (high - low)).astype(np.uint32)
        return np.asarray(0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2], np.uint32)

    def of_error(self, share: float) -> QColor:
        return QColor.fromRgb(int(self.error_pixels(share)))

    def heat_image(self, values: ArrayLike) -> QImage:
        """A heat map of a 2-D array of −1…1, first row at the top."""
        return image_of(self.signed_pixels(values))

    def ink_image(self, pixels: ArrayLike) -> QImage:
        """An image of a 2-D array from −1 (paper) to 1 (ink), in the page's own colours."""
        paper, ink = (np.array(QColor(each).getRgb())[:3] for each in (self.field, self.text))
        share = (np.clip(pixels, -1, 1)[..., None] + 1) / 2
        mixed = (paper + share * (ink - paper)).astype(np.uint32)
        return image_of(0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2])

    def of_class(self, index: int) -> QColor:
        return QColor(self.classes[index % len(self.classes)])

    def of_part(self, part: str) -> QColor:
        """The colour of the training, validation or test part, wherever it is drawn."""
        return QColor({"train": self.train, "validation": self.text, "test": self.test}[part])


LIGHT = Theme(
    "light",
    page="#f2f4f7",
    card="#ffffff",
    raised="#ffffff",
    field="#fbfcfd",
    hover="#eef1f5",
    line="#e3e7ed",
    border="#cfd5df",
    faint="#98a2b3",
    muted="#5d6879",
    text="#1d2433",
    accent="#2563eb",
    accent_soft="#dfe9fd",
    good="#0f8a5f",
    warning="#b76a00",
    bad="#cc2f3f",
    bad_soft="#fbe1e3",
    input="#16a071",
    hidden="#ec8a14",
    output="#2f78e6",
    train="#7d889b",
    test="#a8329f",
    error="#7c3aed",
    negative="#d9485f",
    zero="#f5f5f6",
    positive="#1f78c8",
    classes=(
        "#ea8a10",
        "#0e9888",
        "#8b5cf6",
        "#c9b208",
        "#d95fc0",
        "#8a6244",
        "#6aa121",
        "#667085",
        "#5b2a86",
        "#1f5f4a",
    ),
)
DARK = Theme(
    "dark",
    page="#111419",
    card="#1b1f27",
    raised="#333a47",
    field="#14171d",
    hover="#262c36",
    line="#2b313c",
    border="#3d4554",
    faint="#687386",
    muted="#9aa5b6",
    text="#e7eaf0",
    accent="#6ea3ff",
    accent_soft="#24385c",
    good="#3fcf97",
    warning="#f2b04d",
    bad="#ff7b86",
    bad_soft="#52262d",
    input="#34c38f",
    hidden="#f7a23b",
    output="#5b9dff",
    train="#8f9aad",
    test="#e07be0",
    error="#b794ff",
    negative="#f4667c",
    zero="#232832",
    positive="#4aa8f5",
    classes=(
        "#f7a23b",
        "#2fc4b2",
        "#a988ff",
        "#e6d44a",
        "#f08ad8",
        "#c49a78",
        "#98cc50",
        "#9aa5b6",
        "#d9c4ff",
        "#a8e6cf",
    ),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


@dataclass
class _InUse:
    theme: Theme = LIGHT
    zoom: float = 1.0


_in_use = _InUse()


def colours() -> Theme:
    return _in_use.theme


@contextmanager
def printing_theme() -> Iterator[None]:
    """Uses the light theme during the block, for printing."""
    before, _in_use.theme = _in_use.theme, LIGHT
    try:
        yield
    finally:
        _in_use.theme = before


def presenting() -> bool:
    return _in_use.zoom > 1


def px(size: float) -> int:
    """A length that grows with the text in presentation mode."""
    return round(size * _in_use.zoom)


def font(size: float = TEXT_SIZE, strong: bool = False) -> QFont:
    made = QFont(_family())
    made.setPixelSize(px(size))
    made.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


def letter_font(size: float = TEXT_SIZE, strong: bool = False) -> QFont:
    """The font for letters that stand alone: in it, a small l and a capital I differ."""
    made = font(size, strong)
    for variant in "cv05", "cv08":
        made.setFeature(QFont.Tag(variant), 1)
    return made


def icon(name: str, colour: str | None = None) -> QIcon:
    """The icon of that name in Material Design Icons 6, such as "play". resources/icons.py adds more."""
    theme = colours()
    return outline_icon(name, colour or theme.muted, theme.border)


def translucent(colour: str | QColor, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(opacity)
    return made


def image_of(pixels: NDArray[np.uint32]) -> QImage:
    """An image of a 2-D array of 0xAARRGGBB."""
    pixels = np.ascontiguousarray(pixels, np.uint32)
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32).copy()


def apply_theme(choice: str = "system", presentation: bool = False) -> None:
    """Styles the application. `choice` is "light", "dark" or "system"."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = _in_use.theme = THEMES.get(choice, DARK if dark else LIGHT)
    _in_use.zoom = PRESENTATION_ZOOM if presentation else 1.0
    sizes = {"small": px(11), "normal": px(TEXT_SIZE), "large": px(17), "huge": px(44)}
    sheet = Template((LOOK / "style.qss").read_text("utf-8")).substitute(
        asdict(theme), look=LOOK.as_posix(), **sizes
    )
    if sheet == app.styleSheet():
        return
    if not app.styleSheet():
        app.setStyle("Fusion")
        app.setWindowIcon(QIcon(str(LOOK / "icon.svg")))
    app.setFont(font())
    app.setPalette(_palette(theme))
    app.setStyleSheet(sheet)


@cache
def _family() -> str:
    """Loads our own font and returns its family, so that the layout is the same on every machine."""
    ids = [QFontDatabase.addApplicationFont(str(path)) for path in sorted(LOOK.glob("*.otf"))]
    return QFontDatabase.applicationFontFamilies(ids[0])[0]


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.card))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (theme.field, (role.Base,)),
        (theme.hover, (role.AlternateBase,)),
        (theme.accent_soft, (role.Highlight,)),
        (theme.accent, (role.Link, role.Accent)),
        (theme.faint, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette
