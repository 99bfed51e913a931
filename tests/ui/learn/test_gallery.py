from itertools import combinations

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QWidget

from nnplayground.project.examples import EXAMPLES, LADDER
from nnplayground.ui.learn.gallery import FIRST, MORE, CardPicture
from tests.ui.driving import click, named, settle


def open_gallery(window):
    click(window.findChild(QWidget, "examplesButton"))
    return next(each for each in window.findChildren(QWidget, "exampleGallery") if each.isVisible())


def pictures(gallery):
    images = [each.grab().toImage() for each in gallery.findChildren(CardPicture) if each.isVisible()]
    return [np.array(image.constBits(), int) for image in images]


def test_it_lists_every_example_once():
    assert sorted([*FIRST, *MORE, *LADDER[1:]]) == sorted(EXAMPLES)


def test_eight_cards_come_first_and_no_two_pictures_are_alike(open_window, qtbot):
    window = open_window("xor")
    gallery = open_gallery(window)
    assert len(pictures(gallery)) == 8
    click(named(gallery, "More examples"))
    settle(qtbot, window)
    shown = pictures(gallery)
    assert len(shown) == 26
    assert all((np.abs(one - other) > 30).mean() > 0.03 for one, other in combinations(shown, 2))
    click(named(gallery, "Net-4", QAbstractButton))
    assert window.document.title == "net-4"
    gallery = open_gallery(window)
    assert len(pictures(gallery)) == len(shown)
    gallery.close()


def test_the_keyboard_moves_through_the_grid_and_opens_a_card(open_window):
    window = open_window("xor")
    gallery = open_gallery(window)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(gallery.focusWidget(), key)
    assert window.document.title == "spiral"
