"""Lessons in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QWidget

from nnplayground.document.changes import Change
from nnplayground.lessons.reading import open_lesson, shipped_lessons
from nnplayground.ui.learn.report import save_report
from tests.ui.driving import click, drag, hover, settle, type_into
from tests.ui.hands import Hands


class Learner(Hands):
    @property
    def panel(self):
        return self.window.lessons.panel

    def find(self, name):
        return self.window.findChild(QWidget, name)

    def train(self):
        if not self.window.menus.actions["fullSpeed"].isChecked():
            click(self.find("fullSpeedButton"))
        click(self.find("trainButton"))
        self.qtbot.waitUntil(lambda: self.panel.attempt.is_done, timeout=90_000)
        self.document.train(False)

    def set(self, name, text):
        if not self.find(name).isVisible():
            click(self.find("moreSettings"))
        type_into(self.find(name), text)

    def set_gate(self, *values):
        for field, value in zip(self.find("gateWeights").findChildren(QLineEdit), values, strict=True):
            type_into(field, str(value))

    def type_bias(self, text):
        click(self.diagram, self.neuron(1))
        self.keys(Qt.Key.Key_Return)
        self.type(text)

    def click_top_left(self):
        view = self.find("boundaryView")
        place = QPointF(0.3 * view.width(), 0.15 * view.height())
        hover(view, place)
        assert not self.panel.attempt.is_done
        click(view, place)

    def drag_ball_to_the_bottom(self):
        plot = self.find("landscapePanel").plot
        self.qtbot.waitUntil(lambda: plot.land is not None)
        area, places = plot.map_area, np.array([plot.land.ball, (1, 0.5)])
        shares = plot.land.extent.shares(places)
        drag(plot, [(area.left() + x * area.width(), area.bottom() - y * area.height()) for x, y in shares])

    def take_the_drawn_step(self):
        panel = self.find("landscapePanel")
        self.qtbot.waitUntil(lambda: panel.land is not None and panel.land.steps is not None)
        click(panel.take_step)

    def step_at(self, rate, steps):
        self.set("learningRate", rate)
        self.step(steps)

    def step(self, steps):
        for _ in range(steps):
            click(self.find("stepButton"))
            settle(self.qtbot, self.window)


def lesson_named(name):
    return next(path for path in shipped_lessons() if path.stem.endswith(name))


# What the learner does at each step that has checks. tests/lessons/test_course.py plays the whole course.
SOLUTIONS = {
    "neuron": [Learner.click_top_left, lambda me: me.type_bias("2")],
    "perceptron": [
        lambda me: me.set_gate(2, 2, 3),
        lambda me: me.step(2),
        lambda me: me.step(8),
        Learner.train,
        lambda me: (me.carry("layer", me.gap(1)), me.train()),
    ],
    "learning": [
        Learner.drag_ball_to_the_bottom,
        Learner.take_the_drawn_step,
        lambda me: me.step_at("2.5", 3),
        lambda me: me.step_at("1", 2),
    ],
}


def answer(learner, page):
    """First wrongly, which gets the reply that fits."""
    shown = learner.panel.page
    if page.kind == "words":
        QTest.keyClicks(shown.essay, "Because")
        click(shown.submit)
        return
    wrong, reply = next(iter(page.replies.items()))
    click(shown.choices[int(wrong) - 1]) if page.choices else type_into(shown.field, wrong)
    if page.graded:
        assert "Not quite" in shown.verdict.text() and reply[:12] in shown.reply.text()
        click(shown.choices[page.correct - 1]) if page.choices else type_into(shown.field, f"{page.answer:g}")


@pytest.mark.parametrize("name", SOLUTIONS)
def test_playing_the_lesson(name, open_window, qtbot):
    learner = Learner(open_window("xor"), qtbot)
    lesson, solutions = open_lesson(lesson_named(name)).lesson, iter(SOLUTIONS[name])
    click(learner.find("lessonsButton"))
    qtbot.waitUntil(learner.panel.isVisible)
    entries = {each.accessibleName(): each for each in learner.panel.findChildren(QAbstractButton)}
    if not entries[lesson.title].isVisible():
        entries[lesson.part].click()
        qtbot.waitUntil(entries[lesson.title].isVisible)
    entries[lesson.title].click()
    qtbot.waitUntil(lambda: learner.panel.attempt is not None)
    for page in lesson.pages:
        settle(qtbot, learner.window)
        assert learner.panel.attempt.page == page and not learner.panel.attempt.is_done
        if page.asks:
            answer(learner, page)
        if page.check:
            assert not learner.panel.attempt.is_done
            next(solutions)(learner)
        qtbot.waitUntil(lambda: learner.panel.attempt.is_done)
        click(learner.panel.next)
    assert learner.panel.attempt is None and next(solutions, None) is None


def test_every_step_finds_its_control_and_is_not_ticked_by_skipping(open_window, qtbot):
    learner = Learner(open_window("xor"), qtbot)
    for path in shipped_lessons():
        learner.window.lessons.open(path)
        learner.window.workspace.notices.hide()  # that the lesson before is kept
        attempt = learner.panel.attempt
        for index, page in enumerate(attempt.lesson.pages[: len(attempt.lesson.step)]):
            attempt.turn_to(index)
            if page.asks and page.check:
                attempt.answer(page.right_answer or "1")
            learner.diagram.refresh(Change.ARCHITECTURE)  # as the next frame would
            assert not (attempt.is_done or learner.notice or learner.diagram.new_nodes), page.title
            assert learner.panel.pointer.isVisible() == (page.point_at is not None), page.title


def test_progress_and_the_personal_best_are_remembered(open_window, qtbot):
    gates, circles = lesson_named("gates"), lesson_named("circles")
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(gates)
    learner.set_gate(20, 20, -30)
    learner.window.lessons.open(circles)
    learner.train()
    best = learner.document.network.parameter_count

    window = open_window("xor")
    window.lessons.open(gates)
    assert window.lessons.panel.attempt.is_done
    window.lessons.open(circles)
    assert window.lessons.panel.attempt.progress.best == best


def test_a_lesson_never_costs_unsaved_work(open_window, qtbot):
    learner = Learner(open_window("29-parameters"), qtbot)
    learner.keys(Qt.Key.Key_Plus)
    learner.window.lessons.open(shipped_lessons()[0])
    assert learner.outline == "2-1" and learner.panel.attempt is not None
    click(learner.window.workspace.notices.fix_button)
    assert learner.outline == "2-4-3-2" and learner.panel.attempt is None and learner.document.undo_label


def test_a_teachers_text_stays_text_and_only_the_chosen_panels_show(open_window, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'title = "<b>x</b>"\nshow = ["boundary"]\n[[step]]\ntext = "<i>y</i> ![z](secret.png)"\n'
        'setup = { data = "moons" }\n'
    )
    window = open_window("xor")
    window.lessons.open(path)
    shown = " ".join(label.text() for label in window.lessons.panel.page.findChildren(QLabel))
    assert "&lt;i&gt;y" in shown and "<img" not in shown
    assert window.workspace.shows("boundary") and not window.workspace.shows("training")
    window.lessons.panel.dismiss()
    assert window.workspace.shows("training")


def test_the_report_is_a_pdf_with_the_network_and_curves(open_window, qtbot, tmp_path):
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(lesson_named("circles"))
    learner.train()
    save_report(learner.window.document, tmp_path / "report.pdf", learner.panel.attempt.learner)
    written = (tmp_path / "report.pdf").read_bytes()
    assert written.startswith(b"%PDF") and written.count(b"/Subtype /Image") >= 2


@pytest.mark.parametrize(("action", "words"), [("shortcuts", "Ctrl+T"), ("about", "Alpaydin")])
def test_help(open_window, action, words):
    window = open_window("xor")
    window.menus.actions[action].trigger()
    sheet = window.findChild(QWidget, "helpSheet")
    assert any(words in label.text() for label in sheet.findChildren(QLabel))
    sheet.close()


def test_work_from_one_lesson_can_be_had_back_in_the_next(open_window, qtbot):
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(lesson_named("circles"))
    learner.keys(Qt.Key.Key_Plus)
    built = learner.document.network
    learner.window.lessons.open(shipped_lessons()[0])
    assert learner.outline == "2-1"
    learner.window.menus.actions["goBack"].trigger()
    assert learner.document.network is built and learner.panel.attempt.lesson.title == "Circles"


def test_the_report_names_every_kind_of_setting(open_window, monkeypatch, tmp_path):
    document, pages = open_window("xor").document, []
    document.change_settings(row_order="as-given", batch_size=0, seed=123456789, start="zero")
    monkeypatch.setattr(QTextDocument, "setHtml", lambda page, html: pages.append(html))
    save_report(document, tmp_path / "report.pdf", None)
    for name, value in ("row order", "as given"), ("batch size", "all"), ("seed", "123456789"):
        assert f"<td>{name}</td><td>{value}</td>" in pages[-1]
