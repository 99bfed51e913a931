"""A model that Python has lent to the window. A thread stands in for the process that waits."""

import threading

import pytest

from nnplayground.project import loan as loans
from nnplayground.project.nnp.reader import open_project
from nnplayground.ui.files import saving, shelf
from nnplayground.ui.files.asking import Answer


@pytest.fixture
def asked(monkeypatch):
    questions = []
    monkeypatch.setattr(saving, "ask", lambda *words: questions.append(words[1]) or Answer.Discard)
    return questions


@pytest.fixture
def lent(open_window, tmp_path, asked):
    """The window, the loan, and an event that ends Python's waiting."""
    window, loan, gone = open_window("xor"), loans.Loan(tmp_path), threading.Event()
    loan.given.touch()
    window.file.borrow(loan)

    def wait():
        while not gone.wait(0.005):
            loan.take()

    (python := threading.Thread(target=wait)).start()
    yield window, loan, gone
    gone.set()
    python.join()


def seed_in(loan):
    return open_project(loan.newest()).current.settings.seed


def test_python_gets_each_state_of_its_own_work_and_no_other(qtbot, lent, asked):
    window, loan, _ = lent
    assert window.file.give_back() and loan.newest() is None
    window.document.reset(seed=11)
    qtbot.waitUntil(lambda: loan.newest() is not None)
    assert seed_in(loan) == 11  # which is what a crash would leave
    window.document.reset(seed=12)
    window.open_example("and-gate")
    window.document.reset(seed=13)
    assert not window.file.give_back() and loan.left.exists() and seed_in(loan) == 12
    window.file.go_back()
    window.document.reset(seed=14)
    assert window.close() and seed_in(loan) == 14
    assert not (asked or loan.left.exists() or shelf.kept_work())


def test_closing_asks_once_python_has_gone(lent, asked, monkeypatch):
    window, _, gone = lent
    monkeypatch.setattr(loans, "PATIENCE", 0)
    gone.set()
    window.document.reset(seed=11)
    assert window.close() and len(asked) == 1
