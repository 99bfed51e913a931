from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import log_loss

from nnplayground.base.jobs import finish
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import add_skip
from nnplayground.editing.pruning import cut_links
from nnplayground.engine.inference import predict
from nnplayground.engine.layers import dense
from nnplayground.engine.trainer import Trainer
from nnplayground.explain.landscape.choosing import choose_two_parameters, selectable_parameters
from nnplayground.explain.landscape.contours import contour_segments
from nnplayground.explain.landscape.race import RACERS, Descent, Race, fair_rates
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.explain.landscape.survey import Extent, Request, refine_job, survey
from nnplayground.explain.notation.numbers import show_apart
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.run import Run


def opened(name):
    return EXAMPLES[name].open().current


def line(scaled=True):
    now = opened("line")
    return replace(now, data=replace(now.data, scaled=scaled))


def surveyed(now, indices, snapshots=None, reach=3.0, last=None):
    extent = Extent((0.5, -0.25)[: len(indices) or 2], reach, 1.5)
    return finish(survey(Request(now, snapshots or [now], indices, extent), last))


def nodes(land):
    return np.meshgrid(*(np.linspace(*span, len(land.heights)) for span in land.extent.spans))


def whole_slice(now):
    return Slice.along(now.network, (0, now.network.architecture.size - 1), Sample.of(now))


@pytest.mark.parametrize("scaled", [True, False])
def test_the_lines_heights_and_gradient_are_the_textbooks(scaled):
    now = line(scaled)
    x, y = now.data.dataset.inputs[now.data.rows["train"], 0], now.data.answers("train")[:, 0]
    if scaled:
        x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    land = finish(refine_job(surveyed(now, (0, 1))))
    w, b = nodes(land)
    errors = w[..., None] * x + b[..., None] - y
    np.testing.assert_allclose(land.heights, (errors**2).mean(axis=-1) / 2, rtol=1e-4)
    error = land.ball[0] * x + land.ball[1] - y
    np.testing.assert_allclose(land.gradient, [(error * x).mean(), error.mean()], rtol=1e-4)


def test_the_bowl_is_round_and_becomes_a_ravine_without_scaling():
    def narrowness(now):
        ground = whole_slice(now)
        return np.linalg.cond(
            [ground.loss_and_gradient(axis)[1] - ground.loss_and_gradient(0 * axis)[1] for axis in np.eye(2)]
        )

    assert narrowness(line()) == pytest.approx(1, abs=1e-3)
    assert narrowness(line(scaled=False)) > 100


def test_a_hidden_layers_heights_match_a_network_written_out_by_hand():
    now = opened("xor")
    land = surveyed(now, (1, 8))
    x, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    for first, second, height in list(zip(*map(np.ravel, (*nodes(land), land.heights)), strict=True))[::97]:
        p = now.network.parameters.astype(float)
        p[[1, 8]] = first, second
        z = np.tanh(x @ p[:4].reshape(2, 2).T + p[6:8]) @ p[4:6] + p[8]
        assert height == pytest.approx(log_loss(y, 1 / (1 + np.exp(-z))), rel=1e-4)


def with_skip():
    now = opened("29-parameters")
    return edits.with_architecture(now, add_skip(now.network.architecture, 0, 3))


@pytest.mark.parametrize("make", [with_skip, lambda: opened("net-5"), lambda: opened("draw")])
def test_keeping_the_earlier_layers_changes_no_height(make):
    now = make()
    network, sample, places = now.network, Sample.of(now), np.array([[0.3, -1], [2, 0.5], [-1, 1.5]])
    offered = selectable_parameters(network)
    for layer in range(1, len(network.layers)):
        first, *_, last = (index for index, spot in offered.items() if spot.layer == layer)
        ground = Slice.along(network, (last, first), sample)
        assert ground.first_layer == layer
        for place, height in zip(places, finish(ground.heights(places)), strict=True):
            parameters = network.parameters.copy()
            parameters[[last, first]] = place
            chances = predict(network.with_parameters(parameters), sample.inputs)
            assert height == pytest.approx(-np.log(chances[sample.targets == 1]).mean(), rel=1e-3)


def test_moving_the_ball_keeps_the_map_and_any_other_weight_does_not():
    now = opened("xor")
    land = surveyed(now, (0, 1))

    def moved(index):
        return edits.with_weights(
            now, now.network.with_parameters(now.network.parameters + np.eye(9, dtype="f")[index])
        )

    assert surveyed(moved(1), (0, 1), last=land).heights is land.heights
    assert not np.allclose(surveyed(moved(2), (0, 1), last=land).heights, land.heights)


@pytest.mark.parametrize("optimizer", RACERS)
def test_each_racer_goes_where_training_with_its_optimizer_goes(optimizer):
    now = line(scaled=False)
    descent = Descent(whole_slice(now), now.network.parameters.astype(float), optimizer, 0.01)
    settings = replace(now.settings, optimizer=optimizer, learning_rate=0.01)
    trainer = Trainer(now.network, settings, *now.data.training_set(1))
    for _ in range(30):
        descent.step()
        trainer.advance(1)
    np.testing.assert_allclose(descent.places[-1], trainer.network().parameters, atol=1e-4)


def raced(now, **rates):
    ground, start = whole_slice(now), now.network.parameters[[0, -1]].astype(float)
    race = Race(ground, start, fair_rates(ground, start, 4) | rates)
    finish(race.run())
    return race


def test_plain_descent_wins_in_the_bowl_and_loses_in_the_ravine():
    assert next(iter(raced(line(), sgd=1.0).finishes().items())) == ("sgd", 1)
    finishes = raced(line(scaled=False)).finishes()
    assert finishes and "sgd" not in finishes


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_racer_that_diverges_drops_out_alone():
    race = raced(line(), sgd=1e6)
    assert [name for name, each in race.descents.items() if each.diverged] == ["sgd"]
    assert "sgd" not in race.finishes() and race.finishes()


def test_nobody_wins_on_a_perceptrons_flat_steps():
    now = opened("and-gate")
    steps = now.network.architecture.of([now.network.layers[0], dense(1, "step")])
    race = raced(edits.fresh(steps, replace(now.settings, loss="squared-error"), now.data))
    assert not race.finishes()
    assert all(np.array_equal(each.places[-1], race.start) for each in race.descents.values())


def test_the_runs_plane_is_the_closest_through_its_end_and_says_what_it_misses():
    snapshots = []
    finish(Run(opened("29-parameters"), snapshots.append).until(40))
    land = surveyed(snapshots[3], (), snapshots, reach=1)
    path = np.array([each.network.parameters for each in snapshots], float)
    svd = TruncatedSVD(2, algorithm="arpack").fit(path - path[-1])
    flattened = svd.inverse_transform(svd.transform(path - path[-1])) + path[-1]
    np.testing.assert_allclose(land.path.places @ land.ground.directions + path[-1], flattened, atol=1e-6)
    assert land.path.share == pytest.approx(
        1 - ((path - flattened) ** 2).sum() / path.var(axis=0).sum() / len(path)
    )
    assert land.true_loss == pytest.approx(snapshots[3].curve.points[-1].scores["train"].loss, rel=1e-5)
    assert land.loss != pytest.approx(land.true_loss, rel=1e-3)
    assert all(land.extent.holds(place) for place in land.path.places)
    assert surveyed(snapshots[0], (), snapshots[:1]) is None


def test_the_stuck_xor_lies_in_a_hollow_that_no_racer_leaves():
    stuck = finish(Run(opened("xor-stuck")).until(2000))
    assert stuck.curve.points[-1].scores["train"].loss > 0.3
    assert all(each.losses[-1] > 0.3 for each in raced(stuck).descents.values())
    indices = tuple(spot.parameter(stuck.network) for spot in choose_two_parameters([], stuck))
    land = finish(survey(Request(stuck, [stuck], indices, Extent.around_zero(stuck.network, indices))))
    assert land.heights.min() < 0.1  # the better valley is in view
    parameters = stuck.network.parameters.copy()
    parameters[list(indices)] = [axis.ravel()[land.heights.argmin()] for axis in nodes(land)]
    freed = finish(Run(edits.with_weights(stuck, stuck.network.with_parameters(parameters))).until(2500))
    assert freed.curve.points[-1].scores["train"].accuracy == 1


def test_the_unscaled_line_zigzags_and_stays_stable():
    path = []
    finish(Run(line(scaled=False), path.append).until(300))
    moves = np.diff([each.network.parameters[0] for each in path[:6]])
    assert (moves[1:] * moves[:-1] < 0).all()
    assert path[-1].curve.points[-1].scores["train"].loss < 0.1
    assert np.ptp(path[-1].data.inputs("test")) > 7  # the test rows lie all along the line


def test_contours_of_a_cone_are_whole_circles():
    x, y = np.meshgrid(*[np.linspace(-0.5, 0.5, 65)] * 2)
    pieces = contour_segments(np.hypot(x, y), np.array([0.3]))
    np.testing.assert_allclose(np.hypot(*(pieces - 0.5).T), 0.3, atol=1e-3)
    assert np.hypot(*np.diff(pieces, axis=1).T).sum() == pytest.approx(0.6 * np.pi, rel=1e-3)


def test_a_cut_link_is_neither_offered_nor_kept():
    now = opened("xor")
    chosen, cut = choose_two_parameters([], now), cut_links(now.network, [0])
    assert 0 not in selectable_parameters(cut)
    assert [spot.parameter(cut) for spot in choose_two_parameters(chosen, replace(now, network=cut))] == [
        8,
        1,
    ]


def test_the_landscape_does_not_start_with_the_weights_of_a_dead_neuron():
    now = opened("draw")
    layer, unit = choose_two_parameters([], now)[0].source
    parameters = now.network.parameters.copy()
    parameters[now.network.bias_index(layer, unit)] = -1000
    dead = replace(now, network=now.network.with_parameters(parameters))
    assert (layer, unit) not in [spot.source for spot in choose_two_parameters([], dead)]


def test_the_ends_of_a_nearly_flat_landscape_read_differently():
    assert show_apart(1.1512e-5, 1.1534e-5) == ("1.151e−5", "1.153e−5")
    assert show_apart(0.12345, 2.5) == ("0.123", "2.5")
    assert show_apart(1 / 3, 1 / 3) == ("0.333", "0.333")
