"""The hint bar: the first minute, and each example's sentence."""

import math
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton, QPushButton, QWidget

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.prepared import PreparedData
from nnplayground.document import first_minute
from nnplayground.engine.inference import predict
from nnplayground.explain.notation.numbers import percent
from nnplayground.project.examples import EXAMPLES
from nnplayground.ui.panels import first_steps
from tests.ui.driving import click, drag, named, settle
from tests.ui.hands import Hands

SEVEN = [(90, 70), (170, 70), (250, 70), (200, 170), (150, 280)]
ZIGZAG = [(40 + 30 * turn, 40 + 250 * (turn % 2)) for turn in range(9)]


class Newcomer(Hands):
    @property
    def bar(self):
        return self.window.workspace.panel("first")

    @property
    def reads(self):
        settle(self.qtbot, self.window)
        return f"{self.bar.fact.text()} {self.bar.invitation.text()}" if self.bar.fact.isVisible() else ""

    @property
    def answer(self):
        return self.window.findChild(QWidget, "predictedDigit").text()

    def draw(self, points):
        drag(self.window.findChild(QWidget, "digitCanvas"), points)

    def press(self, text):
        click(named(self.bar, text, QAbstractButton))

    def run(self, action):
        self.window.menus.actions[action].trigger()


@pytest.fixture
def user(open_window, qtbot):
    return Newcomer(open_window(), qtbot)


def test_the_buttons_lead_through_the_first_minute(user, monkeypatch):
    document, trained = user.document, user.document.network
    assert "Draw a digit" in user.reads
    user.draw(SEVEN)
    assert "It reads this as 7." in user.reads and user.answer == "7"
    monkeypatch.setattr(first_minute, "FIRST_PACE", 1000)
    user.press("Forget")
    assert f"so {user.answer} is only a guess" in user.reads and user.answer != "7"
    paces = []
    document.changed.connect(lambda changes: paces.append(document.pace))
    user.press("Train")
    assert "It reads this as 7 again." in user.reads and user.answer == "7"
    assert document.checkpoint.epochs == 1 and not document.running
    assert paces[0] == 1000 and paces == sorted(paces) and paces[-1] == math.inf
    why_worse = (
        f"It gets {percent(document.scores['test'].accuracy)} right; the earlier 98.3% took 200 epochs"
    )
    assert why_worse in user.reads
    user.press("Add a neuron")
    assert f"41,802 at first, {41_802 + 128 + 1 + 10:,} now" in user.reads
    user.carry("layer", user.gap(3))
    assert f"{41_941 + 65 * 66:,} now" in user.reads and why_worse in user.reads
    user.press("Bring it back")
    assert (document.network.parameters == trained.parameters).all() and user.answer == "7"
    user.press("Examples")
    user.window.findChild(QWidget, "exampleGallery").close()
    user.run("undo")
    assert why_worse in user.reads


def test_a_digit_that_is_now_read_otherwise_brings_the_offer_to_train_more(user, monkeypatch):
    document, trained, data = user.document, user.document.network, user.document.checkpoint.data
    shipped = document.checkpoint
    user.run("reset")
    document.step_epoch()
    user.draw(SEVEN)
    assert "It reads this as 7. " in user.reads and "again" not in user.reads
    rows = data.rows["test"][:200]
    inputs = data.encoder.encode(data.dataset.inputs[rows])
    before, now = (predict(each, inputs).argmax(axis=1) for each in (trained, document.network))
    place = (before != now).argmax()
    document.view.set_probe(document.view.stored_probe(int(rows[place])))
    assert f"It reads this as {now[place]}. " in user.reads  # nothing has read this one before
    relearned = document.checkpoint
    document.edit("Back", lambda now: shipped)
    assert f"It reads this as {before[place]}. Nobody" in user.reads
    document.edit("Forth", lambda now: relearned)
    assert f"It says {now[place]}, not {before[place]} as before." in user.reads
    monkeypatch.setattr(first_steps, "MORE_EPOCHS", 1)
    user.press("Train more")
    assert user.reads and document.checkpoint.epochs == 2 and not document.running


def test_training_a_trained_network_says_why_little_changes(user):
    user.run("train")
    user.qtbot.waitUntil(lambda: "more training changes little" in user.bar.fact.text())
    user.press("Pause")
    assert "Draw a digit" in user.reads and not user.document.running


def test_relearning_for_long_does_not_lead_back_to_forgetting(user):
    document = user.document
    user.press("Pick one for me")
    document.step_epoch()
    assert "Now make it forget" in user.reads
    long_run = document.checkpoint
    user.run("reset")
    user.run("fullSpeed")
    document.step_epoch()
    assert "Now drag a neuron" in user.reads
    document.edit("As if trained on", lambda now: long_run)
    assert "fully trained again. Now drag a neuron" in user.reads


def test_the_way_back_to_edited_work_does_not_look_like_the_next_step(user):
    user.carry("layer", user.gap(3))
    user.window.file.replace(EXAMPLES["xor"].open())
    assert not named(user.window, "Go back", QPushButton).property("primary")


def test_the_pace_spreads_the_first_epoch_over_ten_seconds_and_half_of_them_over_30_steps():
    seconds = [1 / first_minute.watching_pace(step) for step in range(469)]
    assert 9 < sum(seconds) < 11.5 and 4 < sum(seconds[:30]) < 6


def test_the_hints_follow_the_other_controls(user):
    document = user.document
    user.draw(ZIGZAG)
    assert "is only a guess. Clear" in user.reads
    assert user.window.findChild(QWidget, "unfamiliarNote").isVisible()
    click(named(user.window, "Clear", QAbstractButton))
    user.run("reset")
    assert "forgotten everything. Draw a digit" in user.reads and document.pace == math.inf
    user.press("Pick one for me")
    assert "guess. Train it" in user.reads and document.pace == first_minute.FIRST_PACE
    user.run("step")
    reads = user.reads  # which waits for the step
    assert f"64 of 39,992. It reads your digit as {user.answer}. Train on" in reads
    user.run("undo")
    click(named(user.window, "Dismiss"))  # the notice that the step went too
    assert f"It reads this as {int(document.view.probe.answer)}." in user.reads and document.pace == math.inf
    user.run("reset")
    user.run("fullSpeed")
    user.run("step")
    assert "64 of" in user.reads and document.pace == math.inf


def test_dismissed_hints_stay_away_until_help_brings_them_back(user, open_window, qtbot):
    user.press("Pick one for me")
    user.press("Forget")
    user.press("Hide the hints")
    assert not user.reads and user.document.pace == math.inf
    user = Newcomer(open_window(), qtbot)
    assert not user.reads
    user.run("hints")
    assert "Draw a digit" in user.reads


def test_an_example_says_what_to_try_until_it_is_changed(open_window, qtbot):
    user, example = Newcomer(open_window("perceptron"), qtbot), EXAMPLES["perceptron"]
    assert user.reads == f"{example.description} {example.invitation}"
    user.carry("layer", user.gap(1))
    assert not user.reads  # "No hidden layer" would be false
    user.run("undo")
    assert user.reads
    user.run("redo")
    user.run("hints")
    assert user.document.title == "draw"


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_each_sentence_applies_to_its_example_as_opened(example):
    now = example.open().current
    assert example.describes(now)
    assert not example.describes(replace(now, data=PreparedData(load_builtin("nand"))))
