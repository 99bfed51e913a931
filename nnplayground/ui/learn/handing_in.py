"""Asking for the learner's name, and saving the file that they hand in."""

from contextlib import suppress

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from nnplayground.base.i18n import N_, tr
from nnplayground.lessons.hand_in import HAND_IN, MAX_HAND_IN_BYTES, KeptProject, one_line, save_hand_in
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.ui.files.asking import ask_file_to_write
from nnplayground.ui.files.saving import ProjectFile
from nnplayground.ui.files.shelf import KeptWork, Slot
from nnplayground.ui.learn.attempt import Attempt
from nnplayground.ui.learn.lists import name_field
from nnplayground.ui.style import theme
from nnplayground.ui.tasks.background import wait_in_background
from nnplayground.ui.widgets.controls import check_box, column, label

Button = QDialogButtonBox.StandardButton


class HandInDialog(QDialog):
    def __init__(self, window: QWidget, attempt: Attempt) -> None:
        super().__init__(window)
        self.setObjectName("handIn")
        self.setWindowTitle(tr("Hand In"))
        self.name = name_field(attempt.learner.name)
        tip = tr("For a shared computer. Open the file that you hand in, and you can go on where you were.")
        words, shared = tr("Then clear this lesson from this computer"), attempt.learner.shares_computer
        self.leave = check_box(words, tip, lambda on: None, shared)
        buttons = QDialogButtonBox(Button.Save | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        save = buttons.button(Button.Save)
        save.setProperty("primary", True)
        save.setEnabled(bool(attempt.learner.name))
        self.name.textChanged.connect(lambda text: save.setEnabled(bool(one_line(text))))
        progress, pages = attempt.progress, list(enumerate(attempt.lesson.pages))
        lines = [tr("The file holds your name, your answers, your tries and your networks.")]
        typed = {at for at, draft in progress.drafts.items() if draft.strip()}  # which is handed in too
        unfinished = (at for at, page in pages if page.check or (page.asks and at not in typed))
        open_steps = [at for at in unfinished if at not in progress.done]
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


def hand_in(file: ProjectFile, attempt: Attempt) -> list[KeptWork] | None:
    """Write the learner's file. If the lesson is to be cleared, returns what the file has from the shelf."""
    window, document, lesson, learner = file.window, attempt.document, attempt.lesson, attempt.learner
    attempt.keep_unfinished()
    attempt.progress = learner.progress(lesson)  # with what another window has added
    dialog = HandInDialog(window, attempt)
    accepted = dialog.exec()
    name, leave = one_line(dialog.name.text()), dialog.leave.isChecked()
    dialog.deleteLater()
    suggestion, kinds = f"{name} - {attempt.file.say(lesson.title)}", {HAND_IN: N_("Handed-in work")}
    if not accepted or not (path := ask_file_to_write(window, tr("Hand In"), suggestion, kinds)):
        return None
    present, record = document.project(), KeptProject(page=attempt.index, draft=document.draft)
    progress = attempt.progress.model_copy(update={"page": attempt.index, "seed": attempt.seed})

    def write(report: object) -> list[KeptWork]:
        file.autosaver.wait()
        networks, taken = learner.networks(lesson), []
        kept = [(record, project_bytes(present, path.name))]
        room = MAX_HAND_IN_BYTES // 2 - sum(map(len, networks.values()))
        for work in learner.kept(lesson):
            if (place := work.origin.lesson) and (room := room - work.size) > 0:
                with suppress(OSError, ValueError):
                    content = Slot(work.folder).project_file.read_bytes()
                    kept.append(
                        (KeptProject(page=place.page, draft=work.origin.draft, id=work.folder.name), content)
                    )
                    taken.append(work)
        save_hand_in(path, name, attempt.file, progress, networks, kept)
        return taken

    taken = wait_in_background(window, tr("Saving {name}").format(name=path.name), write)
    attempt.learner = learner.named(name)
    attempt.learner.arrive()
    if attempt.learner != learner and document.lesson is not None:
        document.set_lesson(attempt.learner.name, document.lesson)
        file.forget_previous()  # which has the earlier name; File ▸ Recover has it under the new one
    document.notify(tr("Saved {name}. Give it to your teacher.").format(name=path.name))
    return taken if leave else None
