"""A lesson that was begun in the window, with questions added by hand."""

from nnplayground.lessons.hand_in import save_hand_in
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.own import OwnLesson
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import open_lesson


def with_questions():
    lesson = OwnLesson.new()
    lesson.insert(0, {"text": "", "setup": {"example": "xor"}})
    sums = (f'\n[[step]]\ntext = "1 + {number}?"\nanswer = {1 + number}\n' for number in (1, 2))
    lesson.path.write_text(lesson.path.read_text() + "".join(sums))
    return lesson


def test_a_step_without_an_id_can_be_brought_back():
    (lesson := with_questions()).remove(1)
    (step,) = lesson.removed()
    assert lesson.bring_back(step) == 2 and lesson.outline().steps[2].answer == 2
    for text in "One", "One and", "One and one":
        lesson.change(2, text=text)
    assert [step["text"] for step in lesson.removed()] == ["1 + 1?"]


def test_marking_finds_it(tmp_path):
    file = open_lesson(with_questions().path)
    save_hand_in(tmp_path / "a.nnwork", "Ann", file, Progress(answers={1: ["2"], 2: ["4"]}), {})
    (sheet,) = mark_folder(tmp_path).sheets.values()
    assert (sheet.score(sheet.rows[0]), sheet.out_of) == (1, 2)
