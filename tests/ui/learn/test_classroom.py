"""A teacher's own lesson in the real window: feedback, the lock, learners, handing in and marking."""

import pytest
from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QLabel, QTableWidget, QWidget

from nnplayground.base.home import home
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import open_lesson
from nnplayground.lessons.student_copy import save_student_copy
from nnplayground.project import recipes
from nnplayground.ui.files.owners import set_present_learner
from nnplayground.ui.files.shelf import kept_work
from nnplayground.ui.learn import learner as learners
from tests.lessons.homework import AND, write_lesson
from tests.ui.driving import click, drag, hover, named, settle, type_into
from tests.ui.files.answering import submenu
from tests.ui.learn.test_lessons import Learner


@pytest.fixture
def lesson(tmp_path):
    return write_lesson(tmp_path / "teacher")


@pytest.fixture
def me(open_window, qtbot):
    return Learner(open_window("xor"), qtbot)


def start(me, path, step=""):
    if step:
        path.write_text(f'title = "T"\nshow = ["boundary", "curves"]\n[[step]]\ntext = "t"\n{step}')
    me.window.lessons.open(path)
    settle(me.qtbot, me.window)
    return me.panel.page


def shown(me):
    return " ".join(each.text() for each in me.panel.findChildren(QLabel) if each.isVisible())


def save_as(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))


def test_a_wrong_answer_gets_its_reply_then_a_hint_then_the_solution(me, lesson):
    page = start(me, lesson)
    me.qtbot.waitUntil(lambda: shown(me).count("<img") == 6)
    type_into(page.field, "five")
    assert "not a number" in page.verdict.text() and not me.panel.attempt.tries
    type_into(page.field, "5")
    assert "forgot the bias" in shown(me) and "Multiply" not in shown(me) and page.solution_button.isHidden()
    type_into(page.field, "6")
    assert "forgot the bias" not in shown(me) and "Multiply" in shown(me)
    click(page.solution_button)
    assert "5.5" in page.solution.source and me.panel.attempt.is_done and "Right" not in shown(me)


def test_a_prediction_is_tried_then_explained_and_never_wrong(me, lesson):
    start(me, lesson)
    click(me.panel.next)
    page = me.panel.page
    assert "AND gate" not in shown(me) and not me.panel.pointer.isVisible()
    click(page.choices[0])
    settle(me.qtbot, me.window)
    assert "AND gate" in shown(me) and "Not quite" not in shown(me) and "SECRET" not in shown(me)
    assert (
        "○ The training accuracy must be 100% (now 25.0%)." in page.conditions.text()
        and me.find("gateWeights").isVisible()
    )
    me.set_gate(*AND)
    me.qtbot.waitUntil(lambda: "lower for every input" in shown(me))
    me.panel.attempt.turn_to(3)
    assert "origin" not in shown(me)
    QTest.keyClicks(me.panel.page.essay, "To shift")
    click(me.panel.page.submit)
    assert "origin" in shown(me)


def test_a_finished_own_lesson_stays_listed_and_is_in_the_report(me, lesson, monkeypatch, tmp_path):
    type_into(start(me, lesson).field, "5,5")
    me.panel.show_list()
    assert "Gates at home  1/4" in shown(me)
    pages, set_html = [], QTextDocument.setHtml
    monkeypatch.setattr(
        QTextDocument, "setHtml", lambda page, html: (pages.append(html), set_html(page, html))
    )
    save_as(monkeypatch, tmp_path / "report.pdf")
    me.window.menus.actions["report"].trigger()
    assert any("Gates at home" in html and "“5,5”" in html for html in pages)


def test_locked_data_refuses_painting_until_the_lesson_is_closed(me, tmp_path):
    start(me, tmp_path / "a.toml", 'setup = { data = "spiral" }\nlock_data = true')
    before, other = me.document.checkpoint.data, recipes.open_model("xor").current
    tools, view = me.find("boundaryPanel").tools, me.find("boundaryView")
    me.qtbot.waitUntil(tools.isHidden)
    drag(view, [(share * view.width(), 0.4 * view.height()) for share in (0.2, 0.4, 0.6, 0.8)])
    assert not me.document.edit("Other data", lambda now: other) and "keeps its data" in me.notice
    assert me.document.checkpoint.data is before and me.document.reset()
    me.panel.dismiss()
    me.qtbot.waitUntil(tools.isVisible)
    assert me.document.edit("Paint", lambda now: other)


def test_hovering_is_not_clicking(me, tmp_path):
    start(me, tmp_path / "a.toml", 'setup = { data = "moons" }\ncheck = { clicked = true }')
    view = me.find("boundaryView")
    hover(view, place := QPointF(0.3 * view.width(), 0.3 * view.height()))
    assert me.document.view.hovering and not me.panel.attempt.is_done
    click(view, place)
    assert me.panel.attempt.is_done


def test_what_is_pointed_at_is_brought_into_view_also_while_presenting(me, tmp_path):
    steps = 'setup = { data = "moons" }\npoint_at = "patience"\ncheck = { patience = 7 }\n'
    start(me, tmp_path / "a.toml", steps + '[[step]]\ntext = "u"\npoint_at = "formula"\ncheck = { pins = 1 }')
    me.window.look.choose("light", True)
    try:
        assert me.panel.pointer.target is me.find("patience") and me.find("patience").isVisible()
        click(me.find("moreSettings"))
        assert me.panel.pointer.target is me.find("moreSettings")
        click(me.panel.next)
        assert me.panel.pointer.target is me.find("formulaPanel")
        me.window.workspace.panel("curves")
        assert me.panel.pointer.target is me.find("lowerTabs")
    finally:
        me.window.look.choose("light", False)


def test_work_without_a_name_loads_only_for_who_claims_it(me, lesson):
    learners.Learner().remember(open_lesson(lesson).lesson, Progress(done={0}, answers={0: ["5.5"]}))
    assert start(me, lesson) is None and "Who is learning?" in shown(me)
    type_into(me.find("learnerName"), "Ben")
    assert me.panel.page.field.text() == "" and not me.panel.attempt.is_done
    me.window.menus.actions["changeLearner"].trigger()
    click(named(me.panel, "The work without a name is mine", QAbstractButton))
    assert start(me, lesson).field.text() == "5.5" and me.panel.attempt.is_done
    set_present_learner(None)  # as at the next start
    me.panel.show_list()
    assert "Who is learning?" in shown(me)


def test_a_lessons_autosave_is_offered_only_to_its_learner(me, lesson, open_window, qtbot):
    learners.Learner("Ann").arrive()
    start(me, lesson)
    me.document.change_settings(learning_rate=0.321)
    me.window.file.autosaver.close(keep_work=True)
    set_present_learner(None)  # as at the next start
    later = Learner(open_window("xor"), qtbot)

    def offered(name=None):
        if name:
            later.window.menus.actions["changeLearner"].trigger()
            type_into(later.find("learnerName"), name)
        return any("Gates" in action.text() for action in submenu(later.window, "Recover"))

    assert "waits for its learner" in later.notice
    assert not offered() and not offered("Ben") and offered("ann")
    click(later.window.workspace.notices.fix_button)
    assert later.document.checkpoint.settings.learning_rate == 0.321
    later.window.file.autosaver.close(keep_work=True)
    learners.Learner("Ben").clear()
    assert [work.origin.learner for work in kept_work()] == ["ann"]
    learners.Learner("Ann").clear()
    assert not kept_work()


def test_progress_is_cleared_for_one_lesson_or_for_all(me, lesson, monkeypatch):
    monkeypatch.setattr("nnplayground.ui.learn.panel.confirm", lambda *_: True)
    other = lesson.with_name("other.toml")
    type_into(start(me, other, 'setup = { data = "moons" }\nanswer = -0.5').field, "-0.5")
    type_into(start(me, lesson).field, "5.5")
    me.window.menus.actions["clearLesson"].trigger()
    assert not me.panel.attempt.is_done and me.panel.page.field.text() == ""
    assert start(me, other).field.text() == "-0.5"
    me.window.menus.actions["clearProgress"].trigger()
    assert not learners.Learner().has_work and me.document.undo_label is None


def test_from_the_student_copy_to_the_marks(me, lesson, monkeypatch, tmp_path):
    save_student_copy(open_lesson(lesson), copy := tmp_path / "copy.nnlesson")
    me.window.opener.open_file(copy)
    type_into(me.panel.page.field, "5")
    assert "saved" in me.panel.page.verdict.text()
    type_into(me.panel.page.field, "5,5")
    click(me.panel.next)
    click(me.panel.page.choices[0])
    me.set_gate(*AND)
    me.qtbot.waitUntil(lambda: me.panel.attempt.is_done)
    click(me.panel.next)
    click(me.panel.page.choices[2])
    click(me.panel.next)
    QTest.keyClicks(me.panel.page.essay, "Typed, never sent")

    def sign():
        dialog = me.window.findChild(QWidget, "handIn")
        dialog.leave.click()
        QTest.keyClicks(dialog.name, "<b>Ann")
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)

    save_as(monkeypatch, lesson.parent / "ann.nnwork")
    QTimer.singleShot(0, sign)
    click(me.panel.next)
    assert not list(home().glob("classwork/*/*")) and not kept_work()
    assert not learners.Learner("<b>Ann").progress(open_lesson(copy).lesson).answers

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(lesson.parent))
    me.window.menus.actions["marks"].trigger()
    me.qtbot.waitUntil(lambda: me.find("marksDialog") is not None)
    table = me.find("marksDialog").findChild(QTableWidget)
    cells = [table.item(0, place).text() for place in range(6)]
    assert cells == ["<b>Ann", "2 / 3", "(✓)", "✓", "✗", "? Typed, never sent"]
    save_as(monkeypatch, tmp_path / "marks.csv")
    click(named(me.find("marksDialog"), "Save the Table…", QAbstractButton))
    assert (tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()[1].startswith("<b>Ann,ann.nnwork,")
    me.find("marksDialog").close()
