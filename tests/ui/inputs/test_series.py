"""A series in the window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nnplayground import api
from nnplayground.explain.evaluation.comparison import differences
from nnplayground.ui.inputs.series.time_axis import TimeScale
from nnplayground.ui.panels.registry import PANELS
from nnplayground.ui.style import theme
from tests.project.test_series import SERIES
from tests.ui.charts.reading import Axes, everywhere
from tests.ui.driving import click, settle, type_into
from tests.ui.files.answering import drop, run
from tests.ui.files.test_importing import press, preview_of

VALUES = SERIES["season"][:60] + 40


@pytest.fixture
def opened(open_window, qtbot, tmp_path):
    (path := tmp_path / "a.csv").write_text("\n".join(["level", *map(str, VALUES)]))
    model = api.build(path, read_as="series", window=12).train()
    model.save(path.with_suffix(".nnp"))
    window = open_window(str(path.with_suffix(".nnp")))
    settle(qtbot, window)
    chart = window.findChild(QWidget, "forecastChart")
    qtbot.waitUntil(lambda: bool(chart.graphs))
    return window, chart, model


def test_the_charts_have_their_ink_where_their_axes_say(opened, tmp_path):
    (window, chart, model), colours = opened, theme.colours()
    axes = Axes(chart, part=(0, 0.15, 1, 0.85))  # the values are counted from 1
    click(chart, axes.point(31, 40).toTuple())
    inked = [(4, VALUES[3], colours.faint), (25, VALUES[24], colours.input)]
    inked += [
        (55, model.predict(VALUES[:54], 1)[0], colours.test),
        (67, model.predict(VALUES)[6], colours.output),
    ]
    close_up = window.findChild(QWidget, "windowChart")
    near = [(-5, VALUES[24], colours.input), (1, model.predict(VALUES[:30], 1)[0], colours.output)]
    for plot, scale, places in ((chart, axes, inked), (close_up, Axes(close_up), near)):
        for kind, pixels in everywhere(plot, tmp_path).items():
            for x, y, colour in places:
                assert pixels.has(colour, scale.point(x, y)), f"{kind}: at {x}, {y}"
                assert not pixels.has(colour, scale.point(x, y + 12)), f"{kind}: above {x}, {y}"


def test_the_window_moves_into_the_future_and_changes_its_length(opened, qtbot):
    window, chart, model = opened
    panel, document = window.workspace.panel("window"), window.document
    click(chart, Axes(chart, part=(0, 0.15, 1, 0.85)).point(62, 40).toTuple())
    qtbot.keyClick(chart, Qt.Key.Key_Right)
    (reading,) = panel.verdict.readings
    assert panel.time.text() == "63" and float(reading.answer) == pytest.approx(
        model.predict(VALUES)[2], 1e-5
    )
    type_into(panel.length, "31")
    assert document.network.input_count == 12 and panel.length.property("invalid")
    type_into(panel.length, "15")
    type_into(window.workspace.panel("forecast").steps, "40")
    qtbot.waitUntil(lambda: chart.forecasts is not None and len(chart.forecasts.future) == 40)
    assert document.network.input_count == 15
    assert differences([model.checkpoint, document.checkpoint]) == {
        "layers": ["12-16-1", "15-16-1"],
        "window": ["12", "15"],
    }
    document.undo()
    np.testing.assert_array_equal(document.network.parameters, model.checkpoint.network.parameters)


def test_every_tab_opens_with_either_split(opened, qtbot):
    window = opened[0]
    window.workspace.unfold_settings()
    click(window.findChild(QWidget, "dataOptions"))
    click(window.findChild(QWidget, "orderedSplit"), (8, 8))
    assert not window.document.checkpoint.data.split.ordered
    for spec in PANELS:
        if window.workspace.shows(spec.name):
            window.workspace.panel(spec.name)
            settle(qtbot, window)
            window.repaint()  # an error while painting fails the test


def test_a_column_is_made_a_series_in_the_preview_and_continued_into_a_file(open_window, qtbot, tmp_path):
    path, out, window = tmp_path / "a.csv", tmp_path / "out.csv", open_window("xor")
    path.write_text("\n".join(["season,flow", *(f"{1900 + n},{each}" for n, each in enumerate(VALUES))]))
    drop(qtbot, window, path)
    preview = preview_of(window)
    press(qtbot, window, preview.series)
    assert preview.summary.text().startswith("A series: 45 rows")
    press(qtbot, window, preview.use_button)
    run(qtbot, window, "predictFile", read=path, write=out)
    years, forecasts = np.loadtxt(out, delimiter=",", skiprows=1, encoding="utf-8-sig").T
    assert years.tolist() == list(range(1960, 1975))
    assert forecasts == pytest.approx(api.Model(window.document.project()).predict(VALUES))


@pytest.mark.parametrize(
    ("days", "labels"),
    [(1500, ["1970", "1972", "1974"]), (200, ["1970-01", "1970-04", "1970-07"]), (9, ["1970-01-05"])],
)
def test_ticks_lie_on_the_dates_that_they_name(days, labels):
    ticks = replace(TimeScale(0, days), stride=86_400).ticks((0, days), 200, 30, lambda text: 6 * len(text))
    assert list(ticks.values()) == labels
    assert list(ticks) == [np.datetime64(each, "D").astype(int) for each in labels]


def test_a_change_of_the_window_is_marked_and_undone_at_the_same_time_of_the_series(opened, qtbot):
    window, chart, _ = opened
    panel, document = window.workspace.panel("window"), window.document
    click(chart, Axes(chart, part=(0, 0.15, 1, 0.85)).point(41, 40).toTuple())
    type_into(panel.length, "5")
    assert document.checkpoint.curve.marks[-1].text == "window changed"
    for step, length in ((document.undo, 12), (document.redo, 5)):
        step()
        settle(qtbot, window)
        assert (document.network.input_count, panel.time.text()) == (length, "41")
