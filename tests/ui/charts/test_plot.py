"""What all charts share: plain text, clean exports, the theme, and zoom."""

import re
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QTransform, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from nnplayground.data.specs import Classes
from nnplayground.project import recipes
from nnplayground.ui.files import pictures
from nnplayground.ui.files.pictures import raster, save_picture, widget_picture
from nnplayground.ui.panels.activation.chart import ActivationChart
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.painted_text import PaintedText
from tests.ui.charts import samples
from tests.ui.charts.reading import Axes, everywhere, on_screen
from tests.ui.driving import drag, hover

MARKUP = "<b>&amp;"


def assert_stays_text(chart, folder):
    save_picture(widget_picture(chart), folder / "chart.svg")
    texts = [each.text for each in ElementTree.parse(folder / "chart.svg").findall(".//{*}text")]
    assert any(MARKUP in text for text in texts), texts
    assert MARKUP in PaintedText(chart).text


@pytest.mark.parametrize(
    "make",
    [
        partial(samples.curves, name=MARKUP),
        partial(samples.importance, MARKUP),
        partial(samples.scatter, target=MARKUP),
        partial(samples.fooling, MARKUP),
        partial(samples.spread, (MARKUP, "b", "c")),
    ],
    ids=["run", "column", "target", "class", "value"],
)
def test_names_stay_text(shown, tmp_path, make):
    assert_stays_text(shown(make()), tmp_path)


def test_class_names_stay_text_in_the_boundarys_legend(open_window, tmp_path):
    window = open_window("xor")
    dataset = window.document.checkpoint.data.dataset
    renamed = replace(
        dataset, schema=replace(dataset.schema, output=Classes(("y",), (MARKUP, "b"))), builtin=None
    )
    window.document.edit("Rename", lambda now: recipes.on_dataset(now, renamed))
    QApplication.processEvents()
    assert_stays_text(window.findChild(QWidget, "boundaryView"), tmp_path)


@pytest.mark.parametrize(
    ("make", "place"), [(samples.pinned, (4, 0.5)), (samples.activation, (1, 0)), (samples.luck, (5, 0.9))]
)
def test_the_pointers_marks_are_on_screen_only_and_outlast_an_export(shown, make, place):
    """Also in an export at the screen's own scale."""
    chart = shown(make())

    plain, saved = chart.grab().toImage(), raster(widget_picture(chart), 1)
    hover(chart, chart.graphs[0].point(*place))
    marked = chart.grab().toImage()
    assert marked != plain
    assert raster(widget_picture(chart), 1) == saved
    assert chart.grab().toImage() == marked


def test_the_axes_keep_their_size_in_an_export_of_another_resolution(shown, tmp_path, monkeypatch):
    chart = shown(samples.race())
    monkeypatch.setattr(pictures, "DOTS_PER_INCH", 72)
    assert all(map(everywhere(chart, tmp_path)["svg"].has_ink, Axes(chart).labels))


def test_a_cached_chart_follows_the_theme(shown):
    chart = shown(samples.activation())
    on_curve = Axes(chart, part=(0, 0.1, 1, 1)).point(4.5, 1)
    theme.apply_theme("dark")
    try:
        pixels = on_screen(chart)
        assert pixels.has(theme.DARK.text, on_curve) and pixels.has(theme.DARK.card, QPointF(500, 4))
    finally:
        theme.apply_theme("light")


def test_the_wheel_zooms_about_the_pointer_and_a_drag_takes_the_dots_along(shown):
    chart, ink = shown(samples.scatter()), theme.colours().of_part("test")
    at, before = Axes(chart).point(7, 4), chart.graphs[0].visible_ranges
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, chart.mapToGlobal(at), QPoint(), QPoint(0, 360), *none, False)
    QApplication.sendEvent(chart, wheel)
    for (low, high), (old_low, old_high) in zip(chart.graphs[0].visible_ranges, before, strict=True):
        assert high - low < (old_high - old_low) / 2
    assert on_screen(chart).has(ink, at, reach=4)
    there = at + QPointF(-60, 20)
    drag(chart, [at, there])
    assert (Axes(chart).point(7, 4) - there).manhattanLength() < 6
    assert on_screen(chart).has(ink, there, reach=4) and not on_screen(chart).has(ink, at)


def test_a_chart_that_was_hidden_while_zooming_out_comes_back_whole(shown):
    chart = shown(samples.curves())
    QTest.keyClick(chart, "+")
    assert [graph.is_zoomed for graph in chart.graphs] == [True, True]
    chart.resize(300, 200)
    QTest.keyClick(chart, "0")
    chart.resize(560, 240)
    assert [graph.is_zoomed for graph in chart.graphs] == [False, False]


def test_a_legend_that_keeps_changing_leaves_no_items_behind(shown):
    chart = shown(samples.curves())
    count = len(chart.view.scene().items())
    for index in range(5):
        chart.present(replace(chart.curves, lines=samples.lines(f"run {index}")), rewinds=False)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(chart.view.scene().items()) == count


def test_a_legend_keeps_the_spaces_in_a_name(shown, tmp_path):
    save_picture(widget_picture(shown(samples.curves(name="a   b"))), tmp_path / "chart.svg")
    assert ">a   b<" in (tmp_path / "chart.svg").read_text("utf-8")


def test_a_dot_on_the_axis_stays_whole_when_zoomed(shown):
    chart = shown(samples.curves(("accuracy",), later=samples.lines(), present=5.0))
    QTest.keyClick(chart, "+")
    foot = chart.graphs[0].point(5, chart.graphs[0].y_scale.low)
    assert on_screen(chart).has(theme.colours().text, foot + QPointF(0, 2.5), reach=0.6)


def test_the_histogram_follows_new_rows_behind_a_cached_curve(shown):
    chart = shown(samples.activation())
    axes, first = Axes(chart, part=(0, 0.1, 1, 1)), chart.response
    chart.present(first)
    before = on_screen(chart)
    chart.present(replace(first, shares=first.shares[::-1]))
    after = on_screen(chart)
    spots = [axes.point(z, -0.6).toPoint() for z in (-3.15, 1, 3.15)]
    changed = [(after.rgb != before.rgb)[at.y(), at.x()].any() for at in spots]
    assert changed == [True, False, True]
    assert after.has(theme.colours().text, axes.point(-3.15, -1))


def test_the_boundary_stays_inside_what_a_new_field_repaints(open_window):
    plot = open_window("xor").findChild(QWidget, "boundaryView")
    plot.show_field(replace(plot.field, boundary=None), rounded=False)
    bare = on_screen(plot)
    plot.show_field(replace(plot.field, boundary=np.array([[(0.4, 0), (0.6, 1)]])), rounded=False)
    rows, columns = np.nonzero((on_screen(plot).rgb != bare.rgb).any(axis=2))
    drawn = QRect(QPoint(columns.min(), rows.min()), QPoint(columns.max(), rows.max()))
    assert plot.scene.frame.box.toRect().contains(drawn)


def test_an_svg_clips_none_of_its_text(shown, tmp_path):
    """Qt's own renderer ignores clips, but browsers do not."""
    pair = QWidget()
    row = QHBoxLayout(pair)
    row.addWidget(samples.scatter())
    row.addWidget(samples.scatter(residuals=True))
    save_picture(widget_picture(shown(pair)), tmp_path / "chart.svg")
    svg, checked = ElementTree.parse(tmp_path / "chart.svg"), []

    def numbers(text):
        return np.array(re.findall(r"-?[\d.]+(?:e-?\d+)?", text), float)

    for clipped in svg.findall(".//{*}g[@clip-path]"):
        name = clipped.get("clip-path")[len("url(#") : -1]
        corners = numbers(svg.find(f".//{{*}}clipPath[@id='{name}']/{{*}}path").get("d")).reshape(-1, 2)
        for group in clipped:
            for text in group.findall("{*}text"):
                start = QPointF(float(text.get("x")) + 1, float(text.get("y")))
                at = QTransform(*numbers(group.get("transform"))).map(start).toTuple()
                assert (corners.min(axis=0) <= at).all() and (at <= corners.max(axis=0)).all(), text.text
                checked.append(text.text)
    assert "Residual" in checked


def test_a_chart_that_was_hidden_while_a_picture_was_taken_is_painted_later(qtbot):
    qtbot.addWidget(window := QWidget())
    (chart := ActivationChart()).setParent(window)
    chart.hide()
    with qtbot.waitExposed(window):
        window.show()
    window.grab()
    chart.show()
    assert chart.view.viewport().updatesEnabled()
