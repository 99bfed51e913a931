"""Modal dialogs: choosing a file, and confirming what undo cannot take back."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from nnplayground.base.i18n import tr
from nnplayground.ui.desktop.preferences import preferences
from nnplayground.ui.widgets.controls import set_style_property

Answer = QMessageBox.StandardButton

DATA_FILES = (
    "*.csv *.tsv *.tab *.txt *.dat *.data *.train *.test *.xlsx *.xlsm *.xls *.ods "
    "*.json *.jsonl *.ndjson *.arff *.libsvm *.svm *.t *.scale *ubyte *.gz *.bz2 *.xz "
    "*.fasta *.fa *.faa *.fna *.fas"
)


def ask(window: QWidget, question: str, detail: str, answers: Answer, default: Answer) -> Answer:
    """Asks a question in a message box. Closing the box answers Cancel."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "nnplayground", f"{question}\n\n{detail}", answers, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.addButton(Answer.Cancel)
    box.setDefaultButton(default)
    set_style_property(box.button(default), "primary", True)
    if discard := box.button(Answer.Discard):
        discard.setText(tr("&Discard"))
    answer = Answer(box.exec())
    box.deleteLater()
    return answer if answer & answers else Answer.Cancel


def confirm(window: QWidget, question: str, detail: str) -> bool:
    return ask(window, question, detail, Answer.Yes, Answer.Cancel) == Answer.Yes


def ask_file_to_read(window: QWidget, title: str, kind: str, patterns: str) -> Path | None:
    filters = f"{kind} ({patterns});;{tr('All files')} (*)"
    name, _ = QFileDialog.getOpenFileName(window, title, str(_last_folder()), filters)
    return _chosen(name)


def ask_folder(window: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(window, title, str(_last_folder())))


def ask_file_to_write(window: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """Asks for a file to write. `kinds` is ending → title, and the answer has one of those endings."""
    endings = {f"{tr(kind)} (*{ending})": ending for ending, kind in kinds.items()}
    usual = next(iter(kinds))
    # With a choice of kinds, an ending in the suggestion would overrule the kind that is then chosen.
    suggestion = re.sub(r"[^\w .-]+", "-", name).strip(" .-")[:80] + (usual if len(kinds) == 1 else "")
    typed, kind = QFileDialog.getSaveFileName(
        window, title, str(_last_folder() / suggestion), ";;".join(endings)
    )
    path = _chosen(typed)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + endings.get(kind, usual))
    question = tr("Replace {name}?").format(name=path.name), tr("A file of that name is there already.")
    return path if not os.access(path, os.F_OK) or confirm(window, *question) else None


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.home()))))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    preferences().setValue("folder", str(Path(name).parent))
    return Path(name)
