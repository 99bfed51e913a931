"""Lessons go on with the learner's own work: after other work, other learners, a restart and a hand-in."""

import zipfile

import pytest
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtGui import QMouseEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from nnplayground.base.home import home
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.lessons.hand_in import read_hand_in
from nnplayground.lessons.reading import open_lesson
from nnplayground.lessons.student_copy import save_student_copy
from nnplayground.project import recipes
from nnplayground.ui.files.owners import set_present_learner
from nnplayground.ui.files.shelf import Slot, kept_work
from nnplayground.ui.learn import learner as learners
from nnplayground.ui.learn.handing_in import HandInDialog
from tests.lessons.homework import AND, write_lesson
from tests.ui.driving import LEFT, NO_KEYS, click, named, release, type_into
from tests.ui.files.answering import Answer, answering, choosing, submenu
from tests.ui.files.test_keeping import draw, rows
from tests.ui.learn.test_lessons import Learner, lesson_named

DRAWINGS = lesson_named("own-drawings")


@pytest.fixture
def start(open_window, qtbot):
    """Starts the program, and a lesson in it under a name."""

    def started(lesson=None, name="Ann", source="xor"):
        set_present_learner(None)
        me = Learner(open_window(source), qtbot)
        if lesson:
            be(me, name)
            me.window.lessons.open(lesson)
        return me

    return started


@pytest.fixture
def homework(tmp_path):
    (tmp_path / "home").mkdir()
    save_student_copy(open_lesson(write_lesson(tmp_path / "teacher")), tmp_path / "home" / "gates.nnlesson")
    return tmp_path / "home" / "gates.nnlesson"


def be(me, name):
    me.window.menus.actions["changeLearner"].trigger()
    type_into(named(me.panel, "Your name"), name)


def hand_in(me, path, monkeypatch):
    """Returns whether clearing was ticked."""
    ticks = []
    monkeypatch.setattr(HandInDialog, "exec", lambda dialog: ticks.append(dialog.leave.isChecked()) or 1)
    with choosing(write=path):
        me.window.menus.actions["handIn"].trigger()
    return ticks[0]


def offered(me):
    return [action.text() for action in submenu(me.window, "Recover") if "“" in action.text()]


@pytest.mark.parametrize("closes_the_column", [False, True])
def test_another_learner_neither_sees_nor_costs_the_drawings(start, closes_the_column):
    me = start(DRAWINGS)
    draw(me.window, 12)
    me.panel.attempt.turn_to(1)
    if closes_the_column:
        me.panel.dismiss()
    with answering():
        be(me, "Ben")
    assert me.document.title == "draw" and not me.document.undo_label and not offered(me)
    assert (
        not me.window.menus.actions["goBack"].isEnabled()
        and not me.window.workspace.notices.fix_button.isVisible()
    )
    me.window.lessons.open(DRAWINGS)
    assert (rows(me.window), me.panel.attempt.index) == (0, 0)
    be(me, "ann")
    assert len(offered(me)) == 1
    me.window.lessons.open(DRAWINGS)
    assert (rows(me.window), me.panel.attempt.index) == (12, 1)


def test_a_lesson_goes_on_after_an_example_and_after_a_restart(start):
    me = start(DRAWINGS)
    draw(me.window, 3)
    me.panel.attempt.turn_to(2)
    with answering():
        me.window.open_example("rain")
        me.window.lessons.open(DRAWINGS)
        assert (rows(me.window), me.panel.attempt.index) == (3, 2) and me.document.undo_label
        assert me.window.close()
    later = start(DRAWINGS)
    assert (rows(later.window), later.panel.attempt.index) == (3, 2)
    later.panel.attempt.turn_to(0, afresh=True)
    later.window.file.autosaver.wait()
    assert rows(later.window) == 0 and "3 samples of your own" in offered(later)[0]


def test_without_the_shelf_a_lesson_goes_on_from_its_last_kept_network(start):
    """That is all that version 2 stored."""
    me = start(DRAWINGS)
    draw(me.window, 3)
    assert me.window.close()
    for work in kept_work():
        Slot(work.folder).discard()
    assert rows(start(DRAWINGS).window) == 3


def test_a_step_that_is_done_shows_the_network_that_did_it(start):
    me = start(lesson_named("gates"))
    me.set_gate(20, 20, -30)
    click(me.panel.next)
    click(me.panel.back)
    assert me.panel.attempt.is_done and me.document.network.parameters.tolist() == [20, 20, -30]


def test_other_data_after_closing_the_lesson_is_no_longer_its_work(start):
    me = start(DRAWINGS)
    draw(me.window, 3)
    me.panel.dismiss()
    me.document.edit("Change data", lambda now: recipes.switched_to(now, load_builtin("moons")))
    me.window.lessons.open(DRAWINGS)
    assert rows(me.window) == 3 and "kept under File ▸ Recover" in me.notice


def test_reopening_a_hand_in_keeps_later_writing_and_makes_no_copies(start, tmp_path, monkeypatch):
    me = start(DRAWINGS)
    draw(me.window, 1)
    me.panel.attempt.turn_to(0, afresh=True)
    me.panel.attempt.turn_to(5)
    for text in "Snow", " and", " more":
        hand_in(me, tmp_path / "ann.nnwork", monkeypatch)
        me.panel.page.essay.moveCursor(QTextCursor.MoveOperation.End)
        QTest.keyClicks(me.panel.page.essay, text)
        me.window.opener.open_file(tmp_path / "ann.nnwork")
    me.window.file.autosaver.wait()
    assert me.panel.page.essay.toPlainText() == "Snow and more" and "Going on with" in me.notice
    assert len(kept_work()) == 3  # the drawing, and what was open at the second and third time


def test_a_named_learners_other_work_is_private_too(start):
    me = start(DRAWINGS)
    me.window.open_example("xor")
    me.document.change_settings(learning_rate=0.123)
    be(me, "Ben")
    assert me.document.title == "draw" and not offered(me)
    later = start()
    (claim,) = submenu(later.window, "Recover")
    claim.trigger()
    click(named(later.panel, "I am Ben", QAbstractButton))
    assert not offered(later)
    be(later, "Ann")
    assert "“XOR”" in offered(later)[0]


def test_two_windows_on_one_lesson_keep_each_others_answers(start, homework):
    one, other = start(homework), start(homework)
    other.panel.attempt.turn_to(2)
    type_into(one.panel.page.field, "5.5")
    click(other.panel.page.choices[1])
    type_into(one.panel.page.field, "6")
    answers = learners.Learner("Ann").progress(one.panel.attempt.lesson).answers
    assert answers == {0: ["5.5", "6"], 2: [other.panel.attempt.page.choices[1]]}


def test_the_second_half_of_a_double_click_answers_nothing(start, homework):
    me = start(homework)
    me.panel.attempt.turn_to(2)
    choice = me.panel.page.choices[0]
    at = QPointF(choice.rect().center())
    QApplication.sendEvent(choice, QMouseEvent(QEvent.Type.MouseButtonDblClick, at, at, LEFT, LEFT, NO_KEYS))
    release(choice, at)
    assert not me.panel.attempt.tries


def test_a_home_that_cannot_be_written_is_named_and_handing_in_works(start, homework, tmp_path, monkeypatch):
    (tmp_path / "blocked").write_text("a file where the folder should be")
    monkeypatch.setenv("NNPLAYGROUND_HOME", str(tmp_path / "blocked" / "home"))
    me = start(homework)
    type_into(me.panel.page.field, "5.5")
    assert "cannot be stored" in me.notice
    me.panel.attempt.turn_to(1)
    click(me.panel.page.choices[0])
    me.set_gate(*AND)
    me.qtbot.waitUntil(lambda: me.panel.attempt.is_done)
    with answering(Answer.Cancel):
        assert not me.window.close()
    hand_in(me, tmp_path / "ann.nnwork", monkeypatch)
    work, entries = read_hand_in(tmp_path / "ann.nnwork", "")
    assert work.pages[0].tries == ["5.5"] and work.pages[1].window and "step-2.nnp" in entries
    monkeypatch.setenv("NNPLAYGROUND_HOME", str(tmp_path / "free"))  # so that the window can be closed


def test_clearing_is_ticked_on_a_shared_computer_and_the_hand_in_brings_all_back(
    start, tmp_path, monkeypatch
):
    me, path = start(lesson_named("neuron")), tmp_path / "ann.nnwork"
    type_into(me.panel.page.field, "7")
    me.window.lessons.open(DRAWINGS)
    draw(me.window, 2)
    me.panel.attempt.turn_to(0, afresh=True)
    draw(me.window, 5, seed=1)
    me.panel.attempt.turn_to(5)
    QTest.keyClicks(me.panel.page.essay, "Snow")
    assert not hand_in(me, path, monkeypatch) and rows(me.window) == 5
    be(me, "Ben")
    be(me, "Ann")
    me.window.lessons.open(DRAWINGS)
    assert hand_in(me, path, monkeypatch) and me.document.title == "draw" and "Saved ann.nnwork" in me.notice
    ann = learners.Learner("Ann")
    assert not kept_work() and not list(home().glob("classwork/*/*.nnp"))
    assert ann.progress(open_lesson(lesson_named("neuron")).lesson).answers == {0: ["7"]}

    monkeypatch.setenv("NNPLAYGROUND_HOME", str(tmp_path / "another computer"))
    later = start(source=str(path))
    attempt = later.panel.attempt
    assert (attempt.learner, attempt.index, attempt.tries, rows(later.window)) == (ann, 5, ["Snow"], 5)
    later.window.file.autosaver.wait()
    assert "2 samples of your own" in offered(later)[0]


@pytest.mark.parametrize("of_version_2", [False, True])
def test_a_hand_in_finds_its_student_copy_and_its_ticks(start, homework, tmp_path, monkeypatch, of_version_2):
    me, path = start(source=str(homework)), homework.with_name("ann.nnwork")
    learners.Learner("Ann").arrive()
    me.window.lessons.open(homework)
    type_into(me.panel.page.field, "5.5")
    me.panel.attempt.turn_to(1)
    click(me.panel.page.choices[0])
    me.set_gate(*AND)
    me.qtbot.waitUntil(lambda: me.panel.attempt.is_done)
    hand_in(me, path, monkeypatch)
    if of_version_2:
        work, entries = read_hand_in(path, "")
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("work.json", work.model_dump_json(exclude={"page", "kept"}))
            archive.writestr("step-2.nnp", entries["step-2.nnp"])

    monkeypatch.setenv("NNPLAYGROUND_HOME", str(tmp_path / "another computer"))
    later = start(source=str(path))
    progress = later.panel.attempt.progress
    assert (
        progress.done == {0, 1}
        and progress.checked == {1}
        and later.document.network.parameters.tolist() == list(AND)
    )
    homework.unlink()
    with choosing(read=""):
        later.window.opener.open_file(path)
    assert "lesson “Gates at home” is needed too" in later.notice
