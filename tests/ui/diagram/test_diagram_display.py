"""What the diagram shows: whole layers, signals, numbers, marks and bias nodes."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from nnplayground.explain.inside.selection import BIAS, Spot
from nnplayground.ui.charts.bars import Bars
from nnplayground.ui.diagram.captions import (
    captions_wanted,
    choose_captions,
    dismiss_rect,
    link_point,
    place_captions,
)
from nnplayground.ui.diagram.layout import NUMBERED_NODE
from nnplayground.ui.diagram.picture import diagram_size, paint_diagram
from nnplayground.ui.style import theme
from tests.ui.driving import click, drag, hover, move, press, release, train_for, wait
from tests.ui.hands import Hands

SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def hands(open_window, qtbot):
    return lambda model="29-parameters": Hands(open_window(model), qtbot)


@pytest.fixture
def written(monkeypatch):
    """Each text that a call paints, with its box and its size on the device."""

    def during(paint):
        found = []

        def note(painter, rect, flags, text):
            transform, font = painter.worldTransform(), painter.font()
            box = QFontMetricsF(font).boundingRect(rect, flags, text).adjusted(0, 2, 0, -2)
            found.append((text, transform.mapRect(box), font.pixelSize() * transform.m11()))

        with monkeypatch.context() as patch:
            patch.setattr(QPainter, "drawText", note)
            paint()
        return found

    return during


def repaint(h):
    h.qtbot.waitUntil(lambda: not h.diagram.is_moving)
    h.diagram.fit()  # which also paints the names and headers afresh
    h.diagram.grab()


def with_a_digit(h):
    h.document.view.set_probe(h.document.view.stored_probe(7))
    return h


def test_every_neuron_of_a_wide_layer_is_lit_and_can_be_clicked(hands, written):
    h = with_a_digit(hands("draw"))
    picture = h.diagram.grab().toImage()
    for layer, count in ((1, 128), (2, 64)):
        a = h.document.view.trace.a[layer][0]
        red = np.array([picture.pixelColor(h.cell(layer, unit).toPoint()).red() for unit in range(count)])
        assert (red[a == 0] == QColor(theme.colours().zero).red()).all()
        assert np.corrcoef(a, red)[0, 1] < -0.9
    click(h.diagram, h.cell(1, 100))
    assert h.document.view.selection == Spot(1, 100) and 100 in h.layout.columns[1].shown
    assert f"{len(h.layout.columns[1].shown)} of 128" in [text for text, *_ in written(lambda: repaint(h))]


def test_links_carry_a_digit_to_its_answer_and_the_legend_says_so(hands):
    h = hands("draw")
    legend = h.window.workspace.editor.legend
    assert "weights" in legend.text().lower()
    scene, network = with_a_digit(h).diagram.scene, h.document.network
    assert legend.text() in ("Links: signals ▾", "Signals ▾")
    for place, value in enumerate(scene.values(scene.links)):
        link = scene.links.spot(place)
        entering = 1 if link.is_bias else scene.trace.a[link.source[0]][0, link.source[1]]
        assert value == pytest.approx(network.parameters[link.parameter(network)] * entering, rel=1e-5)
    last = scene.links.targets[scene.links.layers == 3]
    assert np.mean(last == scene.trace.outputs.argmax()) > 0.8
    h.window.menus.actions["signals"].trigger()
    scene = h.diagram.scene
    assert "weights" in legend.text().lower()
    np.testing.assert_array_equal(scene.values(scene.links), network.parameters[scene.links.parameters])
    legend.menu().actions()[1].trigger()
    assert h.diagram.scene.quantity == "signals"


def test_a_line_between_maps_is_a_link_that_exists(hands):
    h = with_a_digit(hands("convolution"))
    for signals in (True, False):
        h.document.view.set_display(signals=signals)
        links = h.diagram.scene.links
        found = [links.spot(place).parameter(h.document.network) for place in range(len(links.lines))]
        assert found == links.parameters.tolist()


def test_the_and_neuron_is_three_numbers(hands, written):
    h = hands("and-gate")
    texts = [text for text, *_ in written(lambda: repaint(h))]
    assert (texts.count("20"), texts.count("−30")) == (2, 1)


def test_an_output_tile_has_its_class_colour(hands):
    h = hands("and-gate")
    picture, tile = h.diagram.grab().toImage(), h.diagram.transform.mapRect(h.layout.columns[1].rect(0))
    for point, index in ((tile.bottomLeft() + QPointF(5, -5), 0), (tile.topRight() + QPointF(-4, 4), 1)):
        assert abs(picture.pixelColor(point.toPoint()).hue() - theme.colours().of_class(index).hue()) < 3


def test_what_undo_or_rewinding_brings_back_is_not_new(hands, qtbot):
    h = hands("spiral")
    train_for(qtbot, h.window, 2)
    h.choose(h.neuron(2), "Remove Layer")
    train_for(qtbot, h.window, 1)
    h.document.rewind(h.document.snapshots()[0])
    assert len(h.layout.columns) == 4 and not h.diagram.new_nodes
    h.document.undo()
    h.document.undo()
    assert len(h.layout.columns) == 4 and not h.diagram.new_nodes


def test_a_new_neuron_stays_marked_and_a_new_layer_is_connected(hands, written):
    h = hands("draw")
    click(h.diagram, h.control(1, "plus"))
    h.choose(h.neuron(2), "Freeze")
    assert 128 in h.layout.columns[1].shown
    assert [text for text, *_ in written(lambda: repaint(h))].count("new") == 1
    h.carry("layer", h.gap(2))
    assert list(h.diagram.new_nodes) == [h.layout.architecture.layers[2].id]
    scene = h.diagram.scene
    into = scene.links.where((scene.links.layers == 2) & (scene.links.sources != BIAS))
    assert len(into.lines) >= 30 and np.abs(scene.strengths(into)).min() > 0.3


def test_a_cut_across_a_folded_layer_counts_the_links_that_are_not_drawn(hands):
    h = hands("draw")
    before, x = h.document.network.parameter_count, h.gap(2).x()
    press(h.diagram, (x, 2), SHIFT)
    move(h.diagram, (x, h.diagram.height() - 2), SHIFT)
    assert h.diagram.gesture.words.startswith("Cut 8,192 weights")
    release(h.diagram, (x, h.diagram.height() - 2), SHIFT)
    assert before - h.document.network.parameter_count == 128 * 64
    assert "8,192" in h.notice


def test_the_handle_moves_a_wide_layer_by_ratios(hands):
    h = hands("draw")
    drag(h.diagram, [h.control(2, "handle"), h.control(2, "handle") - QPointF(0, 110)])
    assert 36 <= h.document.network.layers[2].size <= 44


def test_a_bias_node_is_clicked_and_dragged_out_and_in(hands):
    h = hands()
    assert h.neuron(1).x() < h.gap(2).x() < h.control(2, "bias").x() < h.neuron(2).x()
    hover(h.diagram, h.control(2, "bias"))
    for unit in (0, 1):
        click(h.diagram, h.control(2, "bias"))
        assert h.document.view.selection == Spot.bias_of(2, unit)
    for bring_back in (
        lambda: h.carry("bias", h.neuron(2)),
        lambda: click(h.diagram, h.control(2, "bias")),
        lambda: (click(h.diagram, h.neuron(2)), h.keys(Qt.Key.Key_B)),
    ):
        drag(h.diagram, [h.control(2, "bias"), QPointF(200, -30)])
        assert h.document.network.parameter_count == 29 - 3
        bring_back()
        assert h.document.network.parameter_count == 29


@pytest.mark.parametrize("example", ["convolution", "spiral", "xor", "vanishing-gradients"])
def test_no_text_is_small_clipped_or_overprinted(hands, written, example):
    h = hands(example)
    h.document.view.set_probe(h.document.view.stored_probe(1))

    def check(texts, size):
        assert len(texts) > 5
        for text, box, pixels in texts:
            assert pixels >= 10.99, text
            assert box.left() >= 0 and box.right() <= size.width() and box.bottom() <= size.height(), text
        assert not [(a[0], b[0]) for a, b in combinations(texts, 2) if a[1].intersects(b[1])]

    for size in (QSize(300, 220), QSize(470, 295), QSize(800, 365), QSize(1900, 915)):
        h.diagram.setFixedSize(size)
        check(written(lambda: repaint(h)), size)
    now, size = h.document.checkpoint, diagram_size(h.document.checkpoint)
    image = QImage(size, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        check(written(lambda: paint_diagram(painter, size, now, h.document.view.trace)), size)


def test_tiles_are_large_and_grow_with_the_room(hands):
    choose_captions(False)
    h = hands("spiral")
    assert h.layout.columns[1].node >= 24 and not h.layout.columns[1].folded
    h = hands("draw")
    shown = len(h.layout.columns[1].shown)
    h.diagram.setFixedSize(1900, 915)
    assert len(h.layout.columns[1].shown) >= 1.5 * shown


def test_presenting_hides_the_editing_aids_but_not_the_legend(hands):
    h = hands("draw")
    h.document.view.set_display(editing_aids=False)
    editor = h.window.workspace.editor
    assert set(h.layout.controls(1)) == {"title", "size", "settings", "bias"}
    assert editor.legend.isVisible() and not any(piece.isVisible() for piece in editor.pieces)


def test_the_most_active_are_magnified_and_hold_still_in_training_until_the_user_scrolls(hands, qtbot):
    h = with_a_digit(hands("draw"))
    view, a = h.document.view, h.document.view.trace.a
    shown, focus = h.layout.columns[2].shown, view.focus
    assert set(shown) == set(np.argsort(-a[2][0])[: len(shown)])
    assert view.selection is None and a[1][0, focus.unit] > 0
    h.document.reset()
    shown, focus = h.layout.columns[2].shown, view.focus
    h.document.train()
    qtbot.waitUntil(lambda: h.document.checkpoint.progress.step > 100)
    assert (h.layout.columns[2].shown, view.focus) == (shown, focus)
    h.document.train(False)
    assert view.trace.a[1][0, view.focus.unit] > 0 and h.layout.columns[2].most_active
    click(h.diagram, h.control(2, "later"))
    view.set_probe(view.stored_probe(8))
    assert h.layout.columns[2].shown == tuple(range(len(shown)))
    click(h.diagram, h.control(2, "earlier"))
    assert h.layout.columns[2].most_active


def test_an_autoencoder_magnifies_ink_and_not_paper(hands):
    h = with_a_digit(hands("autoencoder"))
    assert (h.document.view.trace.outputs[0, list(h.layout.columns[-1].shown)] > 0).all()


def test_captions_point_at_a_link_and_a_neuron_until_they_are_dismissed(hands, written):
    h = with_a_digit(hands("draw"))
    assert "Each circle is a neuron" in [text for text, *_ in written(lambda: repaint(h))]
    line, colour, neuron = place_captions(h.diagram.scene)
    tips = [link_point(h.diagram.scene, each.thread_x) for each in (line, colour)]
    assert all(h.diagram.scene.links.nearest(tip, 0.1) is not None for tip in tips)
    assert h.diagram.spot_at(neuron.tip).is_neuron
    assert all(each.place.top() > h.layout.size.height() for each in (line, colour, neuron))
    now, image = h.document.checkpoint, QImage(800, 400, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        saved = written(lambda: paint_diagram(painter, image.size(), now, h.document.view.trace))
    assert not [text for text, *_ in saved if "neuron" in text]
    click(h.diagram, h.diagram.transform.map(dismiss_rect(h.layout).center()))
    assert not (h.layout.options.band or captions_wanted() or hands("xor").layout.options.band)


@pytest.mark.parametrize("example", ["convolution", "autoencoder", "net-4", "vanishing-gradients"])
def test_the_threads_of_the_captions_miss_the_bias_nodes_and_each_other(hands, example):
    h = with_a_digit(hands(example))
    h.window.resize(1024, 768)
    wait(0.02)
    threads = sorted(each.thread_x for each in place_captions(h.diagram.scene))
    biases = [column.bias_rect() for column in h.layout.columns if column.bias]
    assert len(threads) == 3 and np.diff(threads).min() >= 16
    assert not [x for x in threads for bias in biases if bias.left() < x < bias.right()]


def test_a_small_window_keeps_names_numbers_and_kernels(hands, written):
    h = hands("by-hand")
    for example, size, wanted in (
        ("by-hand", (960, 540), {"hidden 1", "x₁", "ŷ₂", "logistic ▾", "0.15"}),
        ("protein", (1024, 768), {"outer membrane", "membrane span"}),
        ("small-convolution", (1024, 768), {"hidden 5", "max pool 2"}),
    ):
        h.window.open_example(example)
        h.window.resize(*size)
        wait(0.02)
        h.diagram.animator.stop()
        assert wanted <= {text for text, *_ in written(lambda: repaint(h))}, example
    assert h.layout.columns[1].kernels and h.layout.columns[3].kernels
    assert h.layout.columns[5].node >= NUMBERED_NODE
    assert len(h.window.findChild(Bars, "answerBars").places()) == 10


def test_a_pooling_unit_marks_its_window_in_its_own_map_only(hands):
    h = with_a_digit(hands("small-convolution"))
    h.diagram.animator.stop()
    maps = [h.diagram.transform.mapRect(h.layout.columns[1].rect(each)).toRect() for each in range(4)]
    before = [h.diagram.grab(each.adjusted(2, 2, -2, -2)).toImage() for each in maps]
    hover(h.diagram, h.neuron(2, 1))
    after = [h.diagram.grab(each.adjusted(2, 2, -2, -2)).toImage() for each in maps]
    assert [old != new for old, new in zip(before, after, strict=True)] == [False, True, False, False]


def test_kernels_are_the_weights_and_a_map_leads_to_its_sliding_kernel(hands, written):
    h = with_a_digit(hands("small-convolution"))
    h.window.workspace.panel("curves")
    h.diagram.animator.stop()
    network, picture, column = h.document.network, h.diagram.grab().toImage(), h.layout.columns[3]
    tile, weights, blues = h.diagram.transform.mapRect(column.kernel_rect(4, 2)), [], []
    for y, x in np.ndindex(3, 3):
        point = tile.topLeft() + QPointF(x + 0.5, y + 0.5) * tile.width() / 3
        link = h.diagram.spot_at(h.diagram.to_diagram(point))
        assert (link.unit % 6, link.source[1] % 4) == (4, 2)
        offset = np.subtract(divmod(link.source[1] // 4, 8), divmod(link.unit // 6, 8))
        assert tuple(offset) == (y - 1, x - 1)
        weights.append(network.parameters[link.parameter(network)])
        blues.append((colour := picture.pixelColor(int(point.x()), int(point.y()))).blue() - colour.red())
    assert np.corrcoef(weights, blues)[0, 1] > 0.95
    hover(h.diagram, h.neuron(3, 2))
    (note,) = [box for text, box, _ in written(h.diagram.grab) if "Conv 3, map 3" in text]
    assert note.bottom() < h.diagram.transform.mapRect(column.rect(0)).top()
    click(h.diagram, h.neuron(3, 2))
    assert h.window.workspace.front_tab == "neuron" and h.document.view.focus.unit % 6 == 2
