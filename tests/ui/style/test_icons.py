import numpy as np
import pytest
from nnplayground.resources import icons
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon

from nnplayground.ui.style import theme
from nnplayground.ui.style.icons import outlines


def pixels(icon, mode=QIcon.Mode.Normal):
    image = icon.pixmap(QSize(48, 48), 1.0, mode).toImage()
    return np.frombuffer(image.constBits(), np.uint32).reshape(48, 48).copy()


def test_every_icon_in_the_source_is_shipped():
    missing = sorted(icons.used() - outlines().keys())
    assert not missing, f"Run: python -m nnplayground.resources.icons {' '.join(missing)}"


def test_names_are_found_wherever_icons_are_named():
    source = 'theme.icon("a" if b == "no" else "c"); IconButton("d", "no"); f(icon="e"); T = {"no": "f-g"}'
    assert icons.names_in(source) == {"a", "c", "d", "e", "f-g"}


def test_an_icon_is_upright_centred_and_in_its_colour(qapp):
    rows, columns = np.nonzero(pixels(theme.icon("close", "#ff0000")) == 0xFFFF0000)
    assert (rows.mean(), columns.mean()) == pytest.approx((23.5, 23.5), abs=0.3)
    down = pixels(theme.icon("chevron-down")) > 0
    inked = np.flatnonzero(down.any(axis=1))
    assert down[inked[-1], 23] and not down[inked[0], 23]
    disabled = pixels(theme.icon("close"), QIcon.Mode.Disabled)
    assert f"#{disabled[24, 24] & 0xFFFFFF:06x}" == theme.colours().border


def test_every_outline_can_be_painted(qapp):
    assert [name for name in outlines() if not pixels(theme.icon(name)).any()] == []


@pytest.mark.qt_log_ignore("Missing")
def test_a_missing_icon_is_named_and_leaves_a_gap(qapp, qtlog):
    assert theme.icon("no-such-icon").isNull()
    assert qtlog.records[0].message.endswith("icons no-such-icon")
