"""Each chart has its ink where its own axes say that the data is, on screen and in every export."""

from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QWidget

from nnplayground.ui.inputs.text.letter_map import LetterPlot
from nnplayground.ui.panels.landscape.look import GROUND, racer_colour
from nnplayground.ui.style import theme
from tests.ui.charts import samples
from tests.ui.charts.reading import Axes, everywhere
from tests.ui.charts.samples import GREEN, RED
from tests.ui.driving import click, settle


@pytest.fixture
def check(tmp_path):
    def check_chart(chart, inked, clear=(), **axes):
        """Both are lists of (x, y, colour): that colour is there, or is not."""
        pictures, axes = everywhere(chart, tmp_path), Axes(chart, **axes)
        for kind, pixels in pictures.items():
            assert all(map(pixels.has_ink, axes.labels)), f"{kind}: a tick label is not in its place"
            for places, expected in ((inked, True), (clear, False)):
                for x, y, colour in places:
                    assert pixels.has(colour, axes.point(x, y)) == expected, f"{kind}: at {x}, {y}"

    return check_chart


def over_card(colour, opacity):
    ink, card = (np.array(QColor(each).getRgb()[:3]) for each in (colour, theme.colours().card))
    return QColor(*(opacity * ink + (1 - opacity) * card).astype(int).tolist())


def test_learning_curves(shown, check):
    chart = shown(samples.curves())
    check(chart, [(2, 0.55, RED), (6, 0.6, GREEN)], [(2, 0.4, RED), (9, 0.45, GREEN)], part=(0, 0.1, 0.5, 1))
    check(chart, [(7, 0.85, RED), (4, 0.3, GREEN)], [(7, 0.75, RED)], part=(0.5, 0.1, 0.5, 1))


def test_learning_curves_on_a_log_scale(shown, check):
    chart = shown(samples.curves(("loss",), logarithmic=True))
    check(chart, [(2, 0.1**0.5, RED), (7, 0.1**1.5, RED)], [(2, 0.55, RED)], log_y=True)


def test_pinned_runs(shown, check):
    check(shown(samples.pinned()), [(2, 0.5, RED), (4, 0.3, GREEN)], [(4, 0.5, RED)])


def test_a_curve_ends_in_a_dot(shown, tmp_path):
    chart = shown(samples.curves(("accuracy",)))
    beyond = Axes(chart, part=(0, 0.1, 1, 1)).point(8, 0.5) + QPointF(2, 1)
    assert all(pixels.has(GREEN, beyond, reach=0.6) for pixels in everywhere(chart, tmp_path).values())


def test_activation(shown, check):
    chart, text = shown(samples.activation()), theme.colours().text
    bar = over_card(theme.colours().faint, 0.75)
    on_curve = [(z, np.tanh(z), text) for z in (-3, 0.5, 2)]
    on_dot = (-1.06, np.tanh(-1) + 0.06, text)
    check(
        chart,
        [*on_curve, on_dot, (3.1, -0.8, bar)],
        [(2, 0.6, text), (1, -0.8, bar), (4, -0.8, bar)],
        part=(0, 0.1, 1, 1),
    )


def test_race(shown, check):
    chart, sgd, adam = shown(samples.race()), racer_colour("sgd"), racer_colour("adam")
    check(chart, [(50, 5, sgd), (50, 7, adam)], [(50, 6, sgd), (120, 5.6, adam)])


@pytest.mark.parametrize("joined", [True, False], ids=["sweep", "folds"])
def test_spread(shown, check, joined):
    chart, colours = shown(samples.spread(joined=joined)), theme.colours()
    mean, between = colours.of_part("validation"), [(0.5, 0.5, colours.of_part("validation"))]
    inked = [(0, 0.3, mean), (2, 0.6, mean), (1.14, 0.9, colours.faint), (1, 0.5, over_card(mean, 0.4))]
    inked, clear = (inked + between, []) if joined else (inked, between)
    check(chart, inked, [*clear, (2, 0.4, mean)], names={"a": 0, "b": 1, "c": 2})


def test_importance(shown, check):
    chart, colours = shown(samples.importance()), theme.colours()
    harm, gain = colours.signed(0.6), colours.signed(-0.6)
    inked = [(7.8, 2.2, harm), (2.8, 1.2, harm), (-1.8, 0.2, gain)]
    clear = [(8.3, 2.2, harm), (3.3, 1.2, harm), (-2.3, 0.2, gain)]
    check(chart, inked, clear, names={"helps": 0, "small": 1, "large": 2})


def test_predictions_and_residuals(shown, check):
    test = theme.colours().of_part("test")
    check(shown(samples.scatter()), [(2, 6, test), (7, 4, test)], [(6, 2, test)])
    check(shown(samples.scatter(residuals=True)), [(6, -4, test), (4, 3, test)], [(6, 3, test)])


def test_roc_curve(shown, check):
    test, text = theme.colours().of_part("test"), theme.colours().text
    inked = [(0.1, 0.5, test), (0.4, 0.75, test), (0.5, 0.9, test), (0.25, 0.75, text)]
    check(shown(samples.roc()), inked, [(0.1, 0.75, test), (0.25, 0.5, text)])


def test_luck(shown, check):
    chart, colours = shown(samples.luck(), (760, 240)), theme.colours()
    band, stuck = over_card(colours.muted, 0.45), over_card(colours.bad, 0.5)
    inked = [(5, 0.5, colours.muted), (5, 0.65, band), (5, 0.9, stuck)]
    check(chart, inked, [(5, 0.65, colours.muted), (5, 0.05, band)], part=(0, 0, 0.55, 1))


def test_fooling(shown, check):
    chart, bad = shown(samples.fooling(), (560, 200)), theme.colours().bad
    check(chart, [(0.3, 0.7, bad), (0.6, 0.4, bad)], [(0.8, 0.2, bad)])


def test_landscape(qtbot, open_window, check):
    window = open_window("line")
    panel, text = window.workspace.panel("landscape"), theme.colours().text
    QApplication.processEvents()
    settle(qtbot, window)
    land, (low, _, high) = panel.land, GROUND[theme.colours().name]
    xs, ys = (np.linspace(*span, len(land.heights))[2:-2] for span in land.extent.spans)
    heights = land.heights[2:-2, 2:-2]
    row, column = np.unravel_index(heights.argmin(), heights.shape)
    bottom = xs[column], ys[row]
    check(panel.plot, [(*land.ball, text), (*bottom, low)], [(*bottom, high)])

    click(panel.modes.buttons["one"])
    QApplication.processEvents()
    settle(qtbot, window)
    land = panel.land
    xs, some = np.linspace(*land.extent.spans[0], len(land.heights)), len(land.heights) // 8
    inked = [(xs[some], land.heights[some], text), (land.ball[0], land.loss, text)]
    check(panel.plot, inked, [(xs[4 * some], land.heights[some], text)])


def test_map(shown, check):
    first, second = (over_card(theme.colours().of_class(label), 0.75) for label in (0, 1))
    check(shown(samples.layer_map()), [(1, 1, first), (9, 2, second)], [(9, 2, first), (1, 2, first)])


def test_letter_map(shown, check):
    chart, vowel = LetterPlot(), over_card(theme.colours().of_class(0), 0.5)
    chart.chart = SimpleNamespace(units=2, ranges=((0, 10), (0, 5)), places=np.array([(2.0, 1), (8, 4)]))
    chart.names, chart.classes = ("", ""), ["vowel", "consonant"]
    check(shown(chart), [(2, 1, vowel)], [(8, 4, vowel), (2, 4, vowel)])


def test_boundary(open_window, check):
    window = open_window("spiral")
    plot = window.findChild(QWidget, "boundaryView")
    points, right = plot.scene.points, np.delete(np.arange(len(plot.scene.points)), plot.field.wrong)
    some = right[points.parts[right] == 0][:8]
    inked = [(*points.inputs[row], theme.colours().of_class(int(points.answers[row]))) for row in some]
    check(plot, inked, [(*0.9 * np.array(plot.scene.plane.ranges)[:, 1], colour) for *_, colour in inked])
