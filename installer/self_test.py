"""`nnplayground --self-test` in a bundle: uses every part that freezing could have left out, in German."""

import json
import os
import re
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nnplayground.ui.window import MainWindow

COMMAND = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "nnplayground"]
SIZES = [n * 37 % 61 for n in range(60)]  # out of order, or they would be taken for row numbers
ROWS: list[tuple[str | int, ...]] = [
    ("Größe", "Höhe", "Art"),
    *((n, n % 7, "größer" if n >= 30 else "kürzer") for n in SIZES),
]
GERMAN = re.compile(r"\b(und|der|die|das|ist|ein|eine)\b")
# Together they have most panels.
EXAMPLES = "draw", "and-gate", "rain", "protein", "own-drawings", "bigram", "next-letter", "peptides"
PATIENCE_SECONDS = 120


def require(fact: object, name: str) -> None:
    print("ok    " if fact else "FAILED", name, flush=True)
    if not fact:
        sys.exit(1)


def command(*arguments: str | Path) -> str:
    done = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS
    )
    if done.returncode:
        require(False, f"{arguments[0]}: {done.stderr}")
    return done.stdout


def check_commands(folder: Path) -> None:
    from PIL import Image

    from nnplayground.interchange.spreadsheet import write_workbook

    workbook, table, model = folder / "Maße.xlsx", folder / "Maße.csv", folder / "Maße.nnp"
    with workbook.open("wb") as file:
        write_workbook(file, "Maße", ROWS)
    table.write_text("\n".join(";".join(map(str, row)) for row in ROWS), "cp1252")
    for path in (workbook, table):
        facts = json.loads(command("train", "--data", path, "--epochs", "100", "--json", "-o", model))
        learned = facts["classes"] == ["größer", "kürzer"] and facts["train_accuracy"] > 0.8
        require(learned, f"trains on a {path.suffix} file, and saves")
    require("\ngrößer," in command("predict", model, table), "reopens and predicts")
    command("export", model, folder / "a.onnx")
    require("\ngrößer," in command("predict", folder / "a.onnx", table), "exports ONNX, and imports it")
    command("export", model, folder / "a.png")
    with Image.open(folder / "a.png") as picture:
        require(picture.getcolors(100) is None, "exports a picture")
    require(command("predict", "draw", folder / "a.png").startswith("file"), "reads a picture")


def wait_until(done: Callable[[], object]) -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    loop, deadline = QEventLoop(), time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        QTimer.singleShot(30, loop.quit)
        loop.exec()
        if done():
            return
    require(False, "finishes in time")


def check_stroke(window: "MainWindow") -> None:
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QLabel, QWidget

    canvas, answer = window.findChild(QWidget, "digitCanvas"), window.findChild(QLabel, "predictedDigit")
    assert canvas and answer
    seven = [QPoint(x, y) * (canvas.height() / 10) for x, y in ((3, 2), (5, 2), (7, 2), (6, 5), (5, 8))]
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=seven[0])
    for point in seven:
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=seven[-1])
    wait_until(lambda: not window.document.is_busy)
    require(answer.text() == "7", "reads a drawn 7")


def check_panels(window: "MainWindow") -> None:
    from nnplayground.ui.panels.registry import PANELS
    from nnplayground.ui.widgets.maths import typeset

    unseen = {spec.name: spec for spec in PANELS}
    for example in EXAMPLES:
        window.document.mark_saved(window.document.project(), None)
        window.open_example(example)
        for name in filter(window.workspace.shows, list(unseen)):
            panel = window.workspace.panel(unseen.pop(name).name)
            wait_until(lambda: not window.document.is_busy)
            panel.grab()
    rest = [resolve_name(f"nnplayground.ui.{spec.source}") for spec in unseen.values()]
    require(
        len(rest) < len(PANELS) / 4,
        f"opens {len(PANELS) - len(rest)} panels, and loads the other {len(rest)}",
    )
    require("<path" in typeset(r"\frac{\partial E}{\partial w}").svg, "typesets a formula")


def check_lesson(window: "MainWindow") -> None:
    from PySide6.QtCore import QCoreApplication, QLibraryInfo, QTranslator
    from PySide6.QtWidgets import QLabel

    from nnplayground.base.i18n import tr
    from nnplayground.lessons.reading import shipped_lessons

    window.lessons.open(shipped_lessons()[0])
    wait_until(lambda: not window.document.is_busy)
    text = " ".join(label.text() for label in window.lessons.panel.findChildren(QLabel) if label.isVisible())
    require(text, "opens a lesson")
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    require(
        all(QTranslator().load(f"qtbase_{each}", folder) for each in ("de", "ru")), "has Qt's translations"
    )
    require(len(GERMAN.findall(text)) >= 5 and " the " not in text, "shows the lesson in German")
    require(tr("Close") != "Close", "shows its own words in German")
    require(QCoreApplication.translate("QPlatformTheme", "Cancel") == "Abbrechen", "shows Qt's in German")


def check_manual(window: "MainWindow") -> None:
    from PySide6.QtCore import QUrl
    from PySide6.QtGui import QImage
    from PySide6.QtWidgets import QApplication, QTextBrowser

    window.menus.actions["manual"].trigger()
    manual = next(each for each in QApplication.topLevelWidgets() if each.objectName() == "manual")
    (page,) = manual.findChildren(QTextBrowser)
    require(len(GERMAN.findall(page.toPlainText())) >= 5, "shows the guide in German")
    pictures = [each.toImageFormat().name() for each in page.document().allFormats() if each.isImageFormat()]
    require(
        pictures and all(QImage(QUrl(each).toLocalFile()).width() for each in pictures), "has its pictures"
    )


def check_window() -> None:
    from nnplayground.document.changes import Notice
    from nnplayground.ui import create_window, launch
    from nnplayground.ui.desktop.crashes import ExceptionHook, log_path
    from nnplayground.ui.window import MainWindow

    app, window = launch.application(), create_window()
    assert isinstance(window, MainWindow)
    heard: list[Notice] = []
    ExceptionHook(heard.append, app).install()  # Qt would only print what is raised in a slot
    window.document.noticed.connect(heard.append)
    try:
        window.show_on_screen()
        wait_until(lambda: not window.document.is_busy)
        require(not app.windowIcon().pixmap(32).isNull(), f"opens its window, on {app.platformName()}")
        check_stroke(window)
        check_panels(window)
        check_lesson(window)
        check_manual(window)
    finally:
        window.shut_down(keep_work=False)
        if log_path().exists():
            print(log_path().read_text("utf-8"))
    faults = [notice.text for notice in heard if notice.problem]
    require(not faults, " ".join(["meets no fault", *faults]))


def main() -> int:
    try:
        check_all()
    except Exception:  # the window's hook would keep it from the console
        traceback.print_exc()
        return 1
    return 0


def check_all() -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.environ.update(NNPLAYGROUND_HOME=folder, NNPLAYGROUND_LANGUAGE="de")
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        import ssl

        import truststore

        from nnplayground.system.notices import notices

        require(truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT).check_hostname, "can check certificates")
        wanted = "the nnplayground authors\n\nPermission", "ICU License", "\npyo3 "
        require(all(words in notices() for words in wanted), "carries its notices, ICU's and the crates' too")
        check_commands(Path(folder))
        check_window()
