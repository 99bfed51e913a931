import numpy as np
import pytest

from nnplayground.explain.input_space.plane import plane_of
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.surfaces import raster
from nnplayground.explain.surfaces.neurons import NeuronSurfaces, Surface, round_span, rows_on
from nnplayground.explain.surfaces.walk import walk
from nnplayground.project.examples import EXAMPLES

SIDE = 13


def landscape(name, probe=None):
    now = EXAMPLES[name].open().current
    plane = plane_of(now)
    return NeuronSurfaces(now, plane, rows_on(now, plane, 50), probe, SIDE)


def test_the_and_gate_goes_from_its_plane_to_a_straight_boundary():
    land = landscape("and-gate", np.array([1.0, 1.0]))
    plane, bent, rounded, boundary = stages = walk(land, Spot(1, 0))
    x1, x2 = np.meshgrid(*[np.linspace(-0.25, 1.25, SIDE)] * 2)
    z = 20 * x1 + 20 * x2 - 30
    assert plane.caption == "z = 20·x₁ + 20·x₂ − 30"
    assert plane.pictures[0].values == pytest.approx(z, abs=1e-4)
    assert plane.pictures[0].at_probe == 10
    assert sorted(plane.pictures[0].at_rows) == [-30, -10, -10, 10]
    assert bent.pictures[0].values == pytest.approx(1 / (1 + np.exp(-z)), abs=1e-5)
    assert (rounded.pictures[0].values == (z > 0))[np.abs(z) > 1e-3].all()
    assert "straight" in boundary.caption
    assert all(len(stage.pictures[0].at_rows) == 4 for stage in stages)


def test_the_surfaces_times_the_weights_on_their_labels_add_up_to_the_logit():
    land = landscape("three-neurons")
    land.now.network.parameters.setflags(write=True)
    land.now.network.biases(2)[...] = 0.5, -0.75
    land = NeuronSurfaces(land.now, land.plane, land.rows, None, SIDE)
    sources, logit, softmax, *_ = walk(land, Spot(2, 1))
    weights = [float(each.label.split("× ")[1].replace("−", "-")) for each in sources.pictures]
    total = sum(weight * each.values for weight, each in zip(weights, sources.pictures, strict=True))
    assert (sources.pictures[-1].values == 1).all()
    assert total == pytest.approx(logit.pictures[0].values, abs=0.01)
    first, second = softmax.pictures
    assert second.values == pytest.approx(1 - first.values, abs=1e-6)
    assert second.label == "ŷ(B) = 1 − ŷ(A)"


def test_a_wide_layer_shows_its_strongest_and_the_selected_neuron_and_says_so():
    land = landscape("spiral")
    land.now.network.parameters.setflags(write=True)
    weights = land.now.network.weights(land.now.network.architecture.connections[-1])
    weights[0, [4, 9]] = 50, -50
    sources = walk(land, Spot(3, 0), selected=Spot(2, 0))[0]
    assert [each.spot for each in sources.pictures] == [
        Spot(2, 0),
        Spot(2, 4),
        Spot(2, 9),
        Spot.bias_of(3, 0),
    ]
    assert "3 strongest of 16" in sources.caption


@pytest.mark.parametrize(
    ("values", "span"),
    [([-3.2, 1], (-4, 4)), ([0.2, 14], (0, 15)), ([-0.07, 0], (-0.08, 0)), ([0, 0], (0, 1))],
)
def test_height_axes_end_on_round_numbers(values, span):
    assert round_span(np.array(values)) == pytest.approx(span)


@pytest.mark.parametrize("yaw", [0, 0.55, np.pi / 2, 2.5, 4, 5.5])
def test_the_picture_is_that_of_a_depth_buffer(yaw):
    """A great many points of a wavy surface are sorted by distance and plotted one over the other."""

    def height(x, y):
        return 0.5 + 0.45 * np.sin(5 * x) * np.cos(4 * y)

    camera, width, tall, side = raster.Camera(yaw, 0.4), 90, 70, 61
    lines = raster.Sightlines(camera, width, tall, 300, side)
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2)
    # The three lowest bits, which the underside keeps, carry x.
    drawn = lines.draw(lines.read(height(x, y)), (lines.read(x) * 7).round().astype(np.uint32) | 0xFF000000)

    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-0.5, 0.5, 400)] * 2))
    right, away = x * np.cos(yaw) - y * np.sin(yaw), x * np.sin(yaw) + y * np.cos(yaw)
    up = away * np.sin(0.4) + (height(x + 0.5, y + 0.5) - 0.5) * camera.box_height * np.cos(0.4)
    columns = ((right / camera.extent[0] + 0.5) * width).astype(int).clip(0, width - 1)
    rows = ((0.5 - up / camera.extent[1]) * tall).astype(int).clip(0, tall - 1)
    expected, order = np.full((tall, width), -1.0), np.argsort(-away)
    expected[rows[order], columns[order]] = (x[order] + 0.5) * 7

    covered = drawn.pixels != 0
    assert np.mean(covered != (expected >= 0)) < 0.04
    both = covered & (expected >= 0)
    assert np.mean(np.abs((drawn.pixels & 7)[both] - expected[both]) < 1) > 0.95


def test_points_behind_a_ridge_are_hidden():
    values = np.zeros((9, 9))
    values[4] = 1
    lines = raster.Sightlines(raster.Camera(0, 0.3), 80, 60, 80, 9)
    palette = raster.shaded_palette(np.zeros(raster.SCALE_COLOURS, np.uint32))
    drawn = raster.rasterise(Surface("", values, (0, 1), 0), lines, palette, dark=False)
    in_front, behind, above = lines.hidden(drawn, np.array([[0.5, 0.1, 0], [0.5, 0.9, 0], [0.5, 0.9, 1]]))
    assert behind and not in_front and not above
