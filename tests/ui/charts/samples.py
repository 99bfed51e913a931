"""Each chart, showing data that is simple enough to know by heart."""

from types import SimpleNamespace

import numpy as np
from PySide6.QtGui import QColor

from nnplayground import api
from nnplayground.engine.activations import ACTIVATIONS
from nnplayground.explain.evaluation.luck import Luck, SeedRun
from nnplayground.explain.evaluation.mistakes import Review
from nnplayground.explain.evaluation.roc import Roc
from nnplayground.explain.inside.layer_map import Maps
from nnplayground.explain.inside.response import BINS, Response, Z
from nnplayground.project.experiments import Spread
from nnplayground.ui.charts.lines import Line
from nnplayground.ui.panels.activation.chart import ActivationChart
from nnplayground.ui.panels.compare.luck_chart import LuckChart
from nnplayground.ui.panels.compare.runs import PinnedCurves
from nnplayground.ui.panels.compare.spread import SpreadChart
from nnplayground.ui.panels.curves.chart import Curves, CurvesChart
from nnplayground.ui.panels.fool.picture import Chart, ImageTile, StepsPicture
from nnplayground.ui.panels.importance import Bar, ImportanceBars
from nnplayground.ui.panels.landscape.race import RaceChart
from nnplayground.ui.panels.map.plot import MapPlot
from nnplayground.ui.panels.mistakes.roc_chart import RocChart
from nnplayground.ui.panels.mistakes.scatter import RowPlot

RED, GREEN = QColor("#d02020"), QColor("#109020")


def lines(name="first"):
    """Columns: epochs, loss, accuracy and RMSE."""
    return [
        Line(name, RED, np.array([(0, 1, 0.2, 0), (4, 0.1, 0.8, 0), (10, 0.01, 0.9, 0)])),
        Line("second", GREEN, np.array([(0, 0.9, 0.1, 0), (8, 0.5, 0.5, 0)])),
    ]


def curves(metrics=("loss", "accuracy"), name="first", **more):
    chart = CurvesChart("")
    chart.present(Curves(metrics, lines(name), **more), rewinds=False)
    return chart


def pinned(name="first"):
    chart = PinnedCurves()
    chart.title, chart.lines = "Accuracy", lines(name)
    return chart


def activation():
    chart, tanh = ActivationChart(), ACTIVATIONS["tanh"]
    chart.response = Response(tanh, tanh, 0, Z, np.eye(BINS + 2)[1 + BINS * 3 // 4], -1.0)
    return chart


def race():
    chart = RaceChart()
    chart.losses = {"sgd": np.linspace(8, 2, 101).tolist(), "adam": np.linspace(8, 6, 101).tolist()}
    return chart


def spread(names=("a", "b", "c"), joined=True):
    chart = SpreadChart("Sweep", "sweep", "", "")
    chart.title, chart.names, chart.joined = "Accuracy", list(names), joined
    chart.spreads = [Spread((0.2, 0.4)), Spread((0.5, 0.9)), Spread((0.6,))]
    return chart


def importance(name="large"):
    chart = ImportanceBars()
    chart.present("Harm", [Bar(name, 8, 1), Bar("small", 3, 0.5), Bar("helps", -2, 0.5)])
    return chart


def scatter(residuals=False, target="rain"):
    chart = RowPlot("Rows", "rows", residuals)
    data = SimpleNamespace(shown_schema=SimpleNamespace(targets=[target]))
    actual, predicted, nothing = np.array([0.0, 2, 7, 10]), np.array([1.0, 6, 4, 9]), np.empty(0)
    chart.review = Review(data, "test", np.arange(4), actual, predicted, nothing, nothing)
    return chart


def luck():
    chart, start = LuckChart(), api.load("xor").checkpoint
    stuck = SeedRun(start, np.array([(0, 0.9), (10, 0.9)]), {}, None, "stuck")
    band = np.array([(0, 10), (0.1, 0.1), (0.3, 0.3), (0.6, 0.4), (0.7, 0.7), (0.9, 0.9)])
    chart.title, chart.epochs, chart.luck = "Loss", 10, Luck((stuck,), 1.0, band, None, None)
    chart.pointed.connect(chart.replot)
    return chart


def fooling(name="seven"):
    chart, sizes = StepsPicture(), np.linspace(0, 1, 11)
    chart.present((ImageTile("before"),), Chart("Chance", sizes, ((name, "bad", 1 - sizes),), 6, True))
    return chart


def layer_map():
    """The four rows of XOR, whose classes are 0, 1, 1 and 0."""
    chart, places = MapPlot(), np.array([(1.0, 1), (9, 2), (6, 4), (3, 4)])
    layer = SimpleNamespace(layer=1, units=3, ranges=((0, 10), (0, 5)), places=places)
    chart.present(Maps(api.load("xor").checkpoint, np.arange(4), (layer,)), 0)
    return chart


def roc():
    """At the threshold ½ it finds three of four, with one false alarm in four."""
    chart = RocChart()
    chart.roc = Roc(None, "test", 1, np.array([0.25, 0.6, 0.8, 0.9]), np.array([0.1, 0.2, 0.3, 0.7]))
    return chart
