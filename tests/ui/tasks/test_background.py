import threading

from nnplayground.base.errors import PlaygroundError
from nnplayground.ui.tasks import background
from nnplayground.ui.tasks.background import run_in_background
from tests.ui.driving import click
from tests.ui.files.answering import finish_tasks, notice


def endless(report):
    while True:
        report(0.25)


def test_results_and_refusals_arrive_on_the_gui_thread(qtbot, open_window):
    def refuse(report):
        raise PlaygroundError("Not like that.")

    window, threads = open_window("xor"), []
    run_in_background(
        window.workspace,
        "Working",
        lambda report: threading.current_thread(),
        lambda worker: threads.extend((worker, threading.current_thread())),
    )
    run_in_background(window, "Refusing", refuse, threads.append)
    finish_tasks(qtbot, window)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]
    assert notice(window) == "Not like that."


def test_slow_work_shows_progress_and_ends_on_cancel_or_close(qtbot, open_window, monkeypatch):
    monkeypatch.setattr(background, "PROGRESS_DELAY", 0.05)
    window, results = open_window("xor"), []
    first, second = (run_in_background(window, "Working", endless, results.append) for _ in range(2))
    assert not first.isVisible()
    qtbot.waitUntil(lambda: first.isVisible() and second.isVisible() and first.bar.value() == 250)
    qtbot.waitUntil(lambda: not first.geometry().intersects(second.geometry()))
    click(first.cancel_button)
    qtbot.waitUntil(lambda: background.tasks_of(window) == [second])
    window.close()
    assert not results and not [each for each in threading.enumerate() if "nnplayground task" in each.name]
