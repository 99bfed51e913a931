"""Every lesson, played through the real window. Each check fails before its step and passes after."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QWidget

from nnplayground.lessons.reading import open_lesson, shipped_lessons
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.learn.gallery import SECTIONS
from nnplayground.ui.learn.report import save_report
from tests.ui.driving import click, drag, hover, named, settle, type_into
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

    def use_activation(self, title):
        for layer in (1, 2):
            self.choose(self.neuron(layer), "Activation", title)

    def draw_seven(self):
        drag(self.find("digitCanvas"), [(50, 40), (100, 40), (150, 40), (120, 100), (90, 160)])

    def type_bias(self, text):
        click(self.diagram, self.neuron(1))
        self.keys(Qt.Key.Key_Return)
        self.type(text)

    def point_top_left(self):
        view = self.find("boundaryView")
        hover(view, QPointF(0.3 * view.width(), 0.15 * view.height()))

    def widen_and_slow_down(self):
        self.choose(self.neuron(1), "Activation", "ReLU")
        click(self.diagram, self.control(1, "size"))
        self.type("96")
        self.set("learningRate", "0.002")
        self.set("batchSize", "64")

    def open_tab(self, title):
        bar = self.find("lowerTabs")
        click(bar, bar.tabRect(next(i for i in range(bar.count()) if bar.tabText(i) == title)).center())


def train(learner):
    learner.train()


def then_train(action):
    return lambda learner: (action(learner), learner.train())


def select(layer):
    return lambda learner: click(learner.diagram, learner.neuron(layer))


# For each lesson, what the learner does at each step that checks the network.
SOLUTIONS = {
    "01-neuron": [Learner.point_top_left, lambda me: me.type_bias("4")],
    "02-activations": [
        train,
        then_train(lambda me: me.use_activation("tanh")),
        then_train(lambda me: me.use_activation("ReLU")),
    ],
    "03-gates": [lambda me: me.set_gate(20, 20, -30), lambda me: me.set_gate(20, 20, -10)],
    "04-perceptron": [train, then_train(lambda me: me.carry("layer", me.gap(1)))],
    "05-three-neurons": [train, select(1), lambda me: me.keys(Qt.Key.Key_Space)],
    "06-layers": [select(2), lambda me: me.open_tab("Formula"), lambda me: me.carry("neuron", me.neuron(1))],
    "07-learning": [
        lambda me: click(me.find("stepButton")),
        train,
        then_train(lambda me: me.set("learningRate", "5")),
    ],
    "08-overfitting": [
        train,
        then_train(lambda me: me.set("weightDecay", "0.03")),
        then_train(lambda me: me.set("patience", "30")),
    ],
    "09-outputs": [train, train, train],
    "10-postcodes": [train, Learner.draw_seven, select(1)],
    "11-convolution": [train, lambda me: (me.draw_seven(), select(4)(me))],
    "challenge-1-circles": [train],
    "challenge-2-spiral": [train],
    "challenge-3-digits": [then_train(Learner.widen_and_slow_down)],
}


def answer(learner, page):
    shown = learner.panel.page
    if page.choices:
        click(shown.choices[page.correct % len(page.choices)])
    else:
        type_into(shown.field, str(page.answer + 1))
    assert not learner.panel.attempt.is_done and "Not quite" in shown.verdict.text()
    if page.choices:
        click(shown.choices[page.correct - 1])
    else:
        type_into(shown.field, f"{page.answer:,g}")


@pytest.mark.parametrize("path", shipped_lessons(), ids=lambda path: path.stem)
def test_playing_the_lesson(path, open_window, qtbot):
    learner = Learner(open_window("xor"), qtbot)
    lesson, solutions = open_lesson(path).lesson, iter(SOLUTIONS[path.stem])
    click(learner.find("lessonsButton"))
    qtbot.waitUntil(learner.panel.isVisible)
    named(learner.panel, lesson.title, QAbstractButton).click()
    qtbot.waitUntil(lambda: learner.panel.attempt is not None)
    for page in lesson.pages:
        settle(qtbot, learner.window)
        assert learner.panel.attempt.page == page and not learner.notice.startswith("“")
        assert not learner.panel.attempt.is_done
        assert learner.panel.pointer.isVisible() == (page.point_at is not None)
        if page.asks:
            answer(learner, page)
        else:
            next(solutions)(learner)
        qtbot.waitUntil(lambda: learner.panel.attempt.is_done)
        assert page.explanation
        click(learner.panel.next)
    assert learner.panel.attempt is None and next(solutions, None) is None


def test_progress_and_the_personal_best_are_remembered(open_window, qtbot):
    gates, circles = shipped_lessons()[2], shipped_lessons()[11]
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(gates)
    learner.set_gate(20, 20, -30)
    learner.window.lessons.open(circles)
    learner.train()
    best = learner.document.network.parameter_count

    window = open_window("xor")
    window.lessons.open(gates)
    assert window.lessons.panel.attempt.index == 1
    window.lessons.open(circles)
    assert window.lessons.panel.attempt.progress.best == best


def test_a_lesson_never_costs_unsaved_work(open_window, qtbot):
    learner = Learner(open_window("29-parameters"), qtbot)
    learner.keys(Qt.Key.Key_Plus)
    before = set(QApplication.topLevelWidgets())
    learner.window.lessons.open(shipped_lessons()[0])
    (other,) = (each for each in set(QApplication.topLevelWidgets()) - before if each.isVisible())
    assert learner.outline == "2-4-3-2" and other.lessons.panel.attempt is not None
    assert other.close()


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
    assert window.workspace.shows("boundary") and not window.workspace.settings.isVisible()
    window.lessons.panel.dismiss()
    assert window.workspace.settings.isVisible()


def test_the_report_is_a_pdf_with_the_network_and_curves(open_window, qtbot, tmp_path):
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(shipped_lessons()[3])
    learner.train()
    save_report(learner.window.document, tmp_path / "report.pdf", learner.panel.attempt.learner)
    written = (tmp_path / "report.pdf").read_bytes()
    assert written.startswith(b"%PDF") and written.count(b"/Subtype /Image") >= 2


def test_the_gallery_lists_every_example_once():
    assert sorted(name for names in SECTIONS.values() for name in names) == sorted(EXAMPLES)


def test_the_gallery_opens_an_example_by_keyboard(open_window, qtbot):
    window = open_window("xor")
    click(window.findChild(QWidget, "examplesButton"))
    gallery = window.findChild(QWidget, "exampleGallery")
    QTest.keyClick(named(gallery, "Spiral", QAbstractButton), Qt.Key.Key_Return)
    assert window.document.title == "spiral"


@pytest.mark.parametrize(("action", "words"), [("shortcuts", "Ctrl+T"), ("about", "Alpaydin")])
def test_help(open_window, action, words):
    window = open_window("xor")
    window.menus.actions[action].trigger()
    sheet = window.findChild(QWidget, "helpSheet")
    assert any(words in label.text() for label in sheet.findChildren(QLabel))
    sheet.close()


def test_work_from_one_lesson_can_be_had_back_in_the_next(open_window, qtbot):
    learner = Learner(open_window("xor"), qtbot)
    learner.window.lessons.open(shipped_lessons()[11])
    learner.keys(Qt.Key.Key_Plus)
    built = learner.document.network
    learner.window.lessons.open(shipped_lessons()[0])
    assert learner.outline == "2-1"
    learner.document.undo()
    assert learner.document.network is built
