"""The neuron view, the formula view and the worked step."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest

from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import parse_number
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.maths import Maths
from tests.projects import PROJECTS
from tests.ui.driving import click, drag, hover, named, settle, type_into


@pytest.fixture
def show(open_window, qtbot):
    def show_panel(example, name):
        window = open_window(example)
        panel = window.workspace.panel(name)
        settle(qtbot, window)
        return window, window.document, panel

    return show_panel


def test_a_formula_is_painted_in_the_themes_colour_and_wraps(show, qtbot):
    window, document, _ = show("and-gate", "neuron")
    maths = Maths(document, r"\frac{q}{17}", r"{} + \blacksquare", size=40, colour="accent")
    qtbot.addWidget(maths)
    settle(qtbot, window)
    maths.resize(maths.sizeHint())
    image = maths.grab().toImage()
    pixels = [image.pixel(x, y) for x in range(image.width()) for y in range(image.height())]
    assert pixels.count(QColor(theme.colours().accent).rgb()) > 100
    assert maths.heightForWidth(maths.width() - 20) > 1.5 * maths.height()


def test_typing_and_dragging_a_neurons_weights(show):
    _, document, panel = show("and-gate", "neuron")
    document.view.set_probe(document.view.stored_probe(3))
    assert [line.product for line in panel.picture.lines] == ["−30", "20", "20"]
    assert panel.picture.result.z == "z₁⁽¹⁾ = 10"
    type_into(named(panel, "w₁₂⁽¹⁾"), "1/2")
    assert panel.picture.result.z == "z₁⁽¹⁾ = −9.5"

    slider = named(panel, "Slider for w₁₁⁽¹⁾")
    handle, y = 7 + (slider.width() - 14) * slider.value() / slider.maximum(), slider.height() / 2
    drag(slider, [(handle - moved, y) for moved in (0, 10, 20, 30)])
    assert document.network.parameters[0] < 5
    document.undo()
    assert document.network.parameters.tolist() == [20, 0.5, -30]


def test_hundreds_of_terms_add_up_and_the_selected_one_is_shown(show):
    _, document, panel = show("net-2", "neuron")
    panel.form.buttons["list"].click()
    picture, link = panel.picture, Spot(1, 3, (0, 200))
    assert "training sample" in panel.caption.text()
    document.view.select(link)
    seen = set()
    for _ in range(2):
        total = sum(parse_number(line.product) for line in picture.lines)
        assert total == pytest.approx(parse_number(picture.result.z.split("=")[1]), abs=2e-3)
        assert picture.lines[-1].name == f"the other {258 - len(picture.lines)} together"
        assert link in [line.link for line in picture.lines]
        seen |= {line.link for line in picture.lines}
        QTest.keyClick(picture.browser, Qt.Key.Key_End)
    assert len(seen) > len(picture.lines)
    click(picture, picture.columns.cell(0, 0, 40).center())
    assert document.view.selection == Spot.bias_of(1, 3)


def test_cells_and_links_light_each_other_and_cells_can_be_typed(show, qtbot):
    window, document, panel = show("29-parameters", "formula")
    click(panel.pages.buttons["matrices"])
    settle(qtbot, window)
    cells, link = panel.matrices, Spot(2, 1, (1, 2))
    index = link.parameter(document.network)
    hover(cells, cells.cell(index).center())
    assert document.view.hovered == link
    document.view.hover(Spot(1, 0, (0, 1)))
    assert cells.hovered == 1

    click(cells, cells.cell(index).center())
    cells.setFocus()
    QTest.keyClick(cells, Qt.Key.Key_Up)
    assert document.view.selection == Spot(2, 0, (1, 2))
    QTest.keyClick(cells, Qt.Key.Key_Minus)
    QTest.keyClicks(cells.editor, "1/4")
    QTest.keyClick(cells.editor, Qt.Key.Key_Return)
    assert document.network.parameters[index - 3] == -0.25
    assert not cells.editor.isVisible()
    click(named(panel, "Copy as LaTeX"))
    assert r"& -0.25 \\" in QGuiApplication.clipboard().text()


def test_the_cost_of_the_and_gate(show):
    _, document, panel = show("and-gate", "formula")
    click(panel.pages.buttons["cost"])
    document.change_settings(weight_decay=0.01)
    assert panel.cost.text().startswith("C = 3.405e−5 + ½·0.01·800 = 4 ")  # ¾·ln(1 + e⁻¹⁰) and 20² + 20²


def test_walking_through_a_step_applying_it_and_undoing_it(show, qtbot):
    window, document, panel = show("xor", "step")
    stages = []
    for _ in range(7):
        click(named(panel, "Next"))
        emphasis = document.view.display.emphasis
        stages.append((emphasis.stage[0], emphasis.layer))
    assert stages == [("f", 1), ("f", 2), ("l", 2), ("b", 2), ("b", 1), ("c", 1), ("u", 1)]
    first = panel.step.row
    click(named(panel, "Another sample"))
    settle(qtbot, window)
    assert not np.array_equal(panel.step.row, first)

    document.view.select(Spot(2, 0, (1, 1)))
    before, shown = document.network, panel.page.rows[-1][0]
    assert shown.result in panel.sums.accessibleName()
    click(named(panel, "Apply"))
    assert document.network.parameters[5] == shown.value != before.parameters[5]
    document.undo()
    assert document.network is before

    settle(qtbot, window)
    document.train()
    assert document.view.display.emphasis is None
    document.train(False)
    settle(qtbot, window)
    assert document.view.display.emphasis is not None
    window.workspace.panel("neuron")
    assert document.view.display.emphasis is None


def test_every_kind_of_network_can_be_shown(show, qtbot):
    window, document, _ = show("xor", "neuron")
    for name in ("convolution", "regression", "no data"):
        document.open(PROJECTS[name]())
        neuron = window.workspace.panel("neuron")
        for layer in range(len(document.network.layers)):
            document.view.select(Spot(layer, 0))
            neuron.grab()
            as_grids = document.network.layers[layer].has("kernel")
            assert neuron.grids.isVisible() == as_grids
            assert as_grids or bool(neuron.picture.lines) == (layer > 0)
        formula = window.workspace.panel("formula")
        for page in formula.pages.buttons.values():
            click(page)
            settle(qtbot, window)
            formula.grab()
        if window.workspace.shows("step"):
            step = window.workspace.panel("step")
            settle(qtbot, window)
            for _ in range(step.track.maximum()):
                QTest.keyClick(step.track, Qt.Key.Key_Right)
                assert step.page.rows
            assert step.page.title.startswith("Update")


def test_the_arrow_keys_walk_through_a_neurons_terms(open_window):
    window = open_window("and-gate")
    picture = window.workspace.panel("neuron").picture
    picture.setFocus()
    for line in list(picture.lines):
        QTest.keyClick(picture, Qt.Key.Key_Down)
        assert window.document.view.selection == line.link
