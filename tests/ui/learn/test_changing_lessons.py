"""The list of lessons, choices, and work on earlier editions, in the real window."""

import shutil

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from nnplayground.base.home import home
from nnplayground.lessons.reading import open_lesson
from nnplayground.lessons.student_copy import save_student_copy
from nnplayground.ui.learn import learner as learners
from nnplayground.ui.learn.handing_in import HandInDialog
from tests.lessons.changed_course import GATES, RELEASED, ship
from tests.ui.driving import click, named, type_into
from tests.ui.learn.test_classroom import shown, start
from tests.ui.learn.test_lessons import Learner

QUIZ = """
id = "quiz"
title = "Quiz"
part = "Second"
[[step]]
id = "even"
text = "Which are even?"
setup = { example = "xor" }
choices = ["2", "3", "4", "5", "7", "9"]
correct = [1, 3]
replies = { 2 = "Three is odd.", 4 = "Five is odd." }
points = 2
"""


@pytest.fixture
def course(monkeypatch, tmp_path):
    last = QUIZ.replace('"quiz"', '"last"').replace('"Quiz"', '"Last"\nshort_path = true')
    return ship(monkeypatch, tmp_path / "course", GATES, QUIZ, last)


@pytest.fixture
def me(course, open_window, qtbot):
    return Learner(open_window("xor"), qtbot)


def press(me, name):
    click(named(me.panel, name, QAbstractButton))
    me.qtbot.wait(1)


def be(me, name):
    me.panel.dismiss()
    learners.Learner(name).arrive()
    me.panel.show_list()


def test_work_stored_by_the_released_programs_is_seen_whole(me, course):
    shutil.copytree(RELEASED / "home", home(), dirs_exist_ok=True)
    be(me, "Ann")
    assert "1. Logic  2/4" in shown(me)
    start(me, course[0])
    progress = me.panel.attempt.progress
    assert progress.done == {1, 2} and progress.answers == {1: ["OR", "NAND"]} and progress.checked == {2}
    assert me.panel.attempt.learner.network(me.panel.attempt.lesson, 2).network.parameters.tolist() == [
        2,
        2,
        -3,
    ]
    start(me, RELEASED / "class" / "homework.toml")
    assert me.panel.attempt.progress.done == {0, 1}

    me.panel.show_list()
    press(me, "Your earlier work")
    assert "Circles  best: 105" in shown(me) and "AND and OR by hand  2/4" in shown(me)
    press(me, "AND and OR by hand")
    assert "Ten times as large  ✓" in shown(me) and "Turn it into OR  ✓" not in shown(me)
    assert "the outputs get closer to 0 and 1" in shown(me) and "You answered: “7”, “−2”" in shown(me)
    buttons = [each for each in me.panel.findChildren(QAbstractButton) if each.text() == "Open the network"]
    buttons[-1].click()
    assert me.document.network.parameters.tolist() == [20, 20, -30]

    be(me, "")
    press(me, "Your earlier work")
    assert "Circles  best: 105" in shown(me)
    press(me, "A neuron")
    assert "You answered: “1”, “-0.5”" in shown(me) and "“It is an accurate simulation" in shown(me)


def test_a_released_hand_in_comes_back_and_what_still_counts_is_ticked(me, course):
    me.window.lessons.open(RELEASED / "class" / "ann-gates.nnwork")
    assert "You answered: “Nothing changes”" in shown(me)
    start(me, course[0])
    assert me.panel.attempt.progress.done == {1, 2}


def test_a_teachers_lesson_keeps_its_work_when_it_gains_ids_and_is_reworded(me, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'title = "T"\n[[step]]\ntext = "1 + 1?"\nsetup.data = "moons"\nanswer = 2'
    )
    type_into(start(me, path).field, "2")
    path.write_text('id = "mine"\n' + path.read_text() + '\nid = "sum"')
    assert start(me, path).field.text() == "2"
    me.panel.show_list()
    assert "earlier work" not in shown(me)
    path.write_text(path.read_text().replace("1 + 1", "One and one"))
    assert start(me, path).field.text() == "2" and me.panel.attempt.is_done
    path.write_text(path.read_text().replace("answer = 2", "answer = 3"))
    assert start(me, path).field.text() == "" and not me.panel.attempt.is_done
    me.panel.show_list()
    press(me, "Your earlier work")
    assert shown(me).count("T  ✓") == 2


def test_several_choices_are_shuffled_for_each_learner_and_get_their_replies(me, course):
    def order(name):
        be(me, name)
        return [
            each.accessibleName() for each in sorted(start(me, course[1]).choices, key=lambda each: each.y())
        ]

    assert order("Ann") != order("Ben") != order("Ann") == order("ann")
    page = me.panel.page
    click(page.submit)
    assert "Choose at least one" in shown(me) and "2 points" in shown(me)
    for at in 0, 1, 2:
        click(page.choices[at])
    click(page.submit)
    assert "Three is odd" in shown(me) and "Five" not in shown(me) and not me.panel.attempt.is_done
    click(page.choices[1])
    click(page.submit)
    assert "✓ Right" in shown(me) and me.panel.attempt.is_done


def test_an_answer_in_a_student_copy_gets_no_tick(me, course, tmp_path):
    save_student_copy(open_lesson(course[0]), copy := tmp_path / "copy.nnlesson")
    start(me, copy)
    me.panel.attempt.turn_to(3)
    type_into(me.panel.page.field, "5")
    me.qtbot.waitUntil(lambda: "•" in shown(me))
    assert "✓" not in shown(me)


def test_the_list_opens_one_part_and_next_follows_the_short_path(me, course):
    me.panel.show_list()
    assert "1. Logic" in shown(me) and "15 min" in shown(me) and "Quiz" not in shown(me)
    assert "argue" not in shown(me)
    press(me, "Notes for the teacher")
    assert "<strong>argue" in shown(me)
    press(me, "Second")
    assert "2. Quiz" in shown(me) and "Logic" not in shown(me)
    press(me, "Short path")
    assert "3. Last" in shown(me) and "Quiz" not in shown(me)
    press(me, "Logic")
    assert "argue" in shown(me)
    me.panel.attempt.turn_to(3)
    press(me, "Next lesson")
    assert me.panel.attempt.lesson.id == "last" and me.panel.next.text() == "Finish"
    me.panel.change_learner()
    be(me, "Ann")
    assert "1. Logic" in shown(me) and "argue" not in shown(me)


@pytest.mark.parametrize(("title", "carried"), [("Week 2", ""), ("Week 1", "2")])
def test_two_files_with_one_id_keep_their_own_answers(me, tmp_path, title, carried):
    text = 'id = "week"\ntitle = "Week 1"\n[[step]]\nid = "a"\ntext = "Why?"\nsetup.data = "moons"'
    text += '\nask = "words"'
    (one := tmp_path / "one.toml").write_text(text)
    (two := tmp_path / "two.toml").write_text(text.replace("Why", "How").replace("Week 1", title))
    start(me, one)
    me.panel.attempt.answer("2")
    assert start(me, two).essay.toPlainText() == carried
    me.panel.attempt.answer("3")
    me.panel.show_list()
    assert [start(me, path).essay.toPlainText() for path in (one, two)] == ["2", "3"]


def test_ticked_choices_are_not_called_unfinished_at_handing_in(me, course, tmp_path):
    def warns():
        dialog = HandInDialog(me.window, me.panel.attempt)
        return any("not done yet" in each.text() for each in dialog.findChildren(QLabel))

    save_student_copy(open_lesson(course[1]), copy := tmp_path / "copy.nnlesson")
    page = start(me, copy)
    assert warns()
    click(page.choices[0])
    assert not warns()
