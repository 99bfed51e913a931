"""A folder of photos in the window: the preview, a photo of one's own, and the views in colour."""

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nnplayground import api
from nnplayground.explain.inside.selection import Spot
from nnplayground.ui.files.import_preview import ImportPreview
from nnplayground.ui.inputs.row.verdict import Verdict
from tests.discs import discs
from tests.ui.driving import click, named, settle
from tests.ui.files.answering import drop, finish_tasks, notice


def test_a_network_for_ink_says_what_it_makes_of_a_photo(qtbot, open_window, tmp_path):
    window = open_window("draw")
    drop(qtbot, window, discs(tmp_path, 1) / "red" / "0.png")
    assert "sees only ink" in notice(window)


def test_photos_from_the_preview_to_fool_it(qtbot, open_window, tmp_path):
    window = open_window("xor")
    drop(qtbot, window, discs(tmp_path / "discs", 5))
    preview, document = window.findChild(ImportPreview), window.document

    def offered():
        finish_tasks(qtbot, window)
        return preview.pictures.samples.dataset.schema.picture.shape

    assert offered() == (32, 32, 3) and preview.pictures.kind.value == "photos"
    click(preview.pictures.kind.buttons["drawings"])
    assert offered() == (16, 16, 1) and not preview.pictures.sizes.isVisible()
    click(preview.pictures.kind.buttons["photos"])
    assert offered() == (32, 32, 3)
    QTest.keyClick(preview.pictures.sizes, Qt.Key.Key_Home)
    assert offered() == (16, 16, 3)
    click(preview.use_button)
    finish_tasks(qtbot, window)

    Image.new("RGB", (300, 100), (255, 0, 51)).save(tmp_path / "mine.png")
    drop(qtbot, window, tmp_path / "mine.png")
    mine, panel = np.tile([1, -1, -0.6], 256), window.workspace.panel("picture")
    np.testing.assert_allclose(document.view.probe.row, mine, atol=1e-6)
    click(named(panel, "Next sample"))
    assert document.view.probe.stored_row is not None
    panel.photos.menu().actions()[0].trigger()
    np.testing.assert_allclose(document.view.probe.row, mine, atol=1e-6)

    document.view.select(Spot(1, 0))
    features = window.workspace.panel("features")
    settle(qtbot, window)
    kernel = document.network.weights(document.network.architecture.incoming[1][0])[0].reshape(3, 3, 3)
    shown = features.features.pictures.image(0).pixelColor(2, 0).getRgb()[:3]
    np.testing.assert_allclose(shown, 127.5 * (1 + kernel[0, 2] / np.abs(kernel).max()), atol=0.51)

    fool = window.workspace.panel("fool")
    click(fool.start)
    qtbot.waitUntil(lambda: fool.result is not None)
    assert fool.result.fooled and np.allclose(fool.result.images[0], mine)


def test_the_answers_caption_is_translated(qtbot, open_window, tmp_path, speak):
    api.build(discs(tmp_path / "discs", 3), image_size=8).train(1).save(tmp_path / "discs.nnp")
    speak("de")
    window = open_window(tmp_path / "discs.nnp")
    settle(qtbot, window)
    assert window.findChild(Verdict).readings[0].target == "Klasse"
