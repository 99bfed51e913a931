"""Asking for the learner's name, and saving the file that they hand in."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nnplayground.i18n import N_, tr
from nnplayground.lessons.hand_in import HAND_IN, one_line, save_hand_in
from nnplayground.ui import theme
from nnplayground.ui.files.asking import ask_file_to_write
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.lists import name_field
from nnplayground.ui.widgets.controls import check_box, column, label

Button = QDialogButtonBox.StandardButton


class HandInDialog(QDialog):
    def __init__(self, window: QWidget, attempt: Attempt) -> None:
        super().__init__(window)
        self.setObjectName("handIn")
        self.setWindowTitle(tr("Hand In"))
        self.name = name_field(attempt.learner.name)
        tip = tr("For a shared computer. Your work on all lessons is deleted once the file is saved.")
        self.leave = check_box(tr("Then clear all my work from this computer"), tip, lambda on: None)
        buttons = QDialogButtonBox(Button.Save | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        save = buttons.button(Button.Save)
        save.setProperty("primary", True)
        save.setEnabled(bool(attempt.learner.name))
        self.name.textChanged.connect(lambda text: save.setEnabled(bool(one_line(text))))
        progress, pages = attempt.progress, list(enumerate(attempt.lesson.pages))
        lines = [tr("The file holds your name, your answers, your tries and your networks.")]
        open_steps = [at for at, page in pages if at not in progress.done and (page.asks or page.check)]
        unkept = [at for at, page in pages if page.check and at in progress.done - progress.checked]
        for steps, text in (
            (open_steps, tr("Steps that are not done yet: {steps}.")),
            (unkept, tr("Steps to do again, because their networks were not kept: {steps}.")),
        ):
            lines += [text.format(steps=", ".join(str(at + 1) for at in steps))] if steps else []
        title = label(attempt.file.say(attempt.lesson.title), "title", wrap=True)
        self.setLayout(
            column(title, label("\n".join(lines), wrap=True), self.name, self.leave, buttons, margin=16)
        )
        self.setMinimumWidth(theme.px(420))


def hand_in(window: QWidget, attempt: Attempt) -> bool:
    """Returns whether it was saved and the learner wants their work cleared."""
    attempt.keep_unfinished()
    dialog, lesson = HandInDialog(window, attempt), attempt.lesson
    accepted = dialog.exec()
    name, leave = one_line(dialog.name.text()), dialog.leave.isChecked()
    dialog.deleteLater()
    suggestion, kinds = f"{name} - {attempt.file.say(lesson.title)}", {HAND_IN: N_("Handed-in work")}
    if not accepted or not (path := ask_file_to_write(window, tr("Hand In"), suggestion, kinds)):
        return False
    save_hand_in(path, name, lesson, attempt.progress, attempt.learner.networks(lesson))
    attempt.learner = attempt.learner.named(name)
    attempt.learner.arrive()
    attempt.document.learner = attempt.learner.name
    attempt.document.notify(tr("Saved {name}. Give it to your teacher.").format(name=path.name))
    return leave
