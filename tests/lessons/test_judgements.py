"""The teacher's own marks outlast every change around them, and reach each learner's feedback."""

import csv
import io
import shutil
from html.parser import HTMLParser
from pathlib import Path

import openpyxl
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.cli import main
from nnplayground.lessons.feedback import save_feedback
from nnplayground.lessons.hand_in import save_hand_in
from nnplayground.lessons.judgements import judgements_folder
from nnplayground.lessons.marking import mark_folder, network_at
from nnplayground.lessons.progress import Progress, WindowState
from nnplayground.lessons.reading import open_lesson
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.state.checkpoint import Project

ESSAY = "The line could not leave the origin."
HEAD = 'title = "Bias"\nnotes = "PRIVATE"\n[[step]]\ntext = "Look."\nsetup = {example = "and-gate"}\n'
SUM = '[[question]]\ntext = "What is 2 + 3?"\nanswer = 5\nexplanation = "SOLVED"\n'
WHY = '[[question]]\ntext = "Why a bias?"\nmodel_answer = "SOLVED"\nnotes = "PRIVATE"\npoints = 3\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bias.toml").write_text(HEAD + SUM + WHY)
    (tmp_path / "class").mkdir()
    return tmp_path / "class"


def hand_in(path, name, number="4", essay=ESSAY):
    file = open_lesson(path.parent.parent / "bias.toml")
    save_hand_in(
        sent := file.path.with_name("sent"), name, file, Progress(answers={1: [number], 2: [essay]}), {}
    )
    sent.replace(path)


def sheet_of(folder):
    (sheet,) = mark_folder(folder).sheets.values()
    return sheet


def columns(folder, *keys):
    return [[row.get(key) for key in keys] for row in csv.DictReader(io.StringIO(mark_folder(folder).csv()))]


def mark_ann(folder):
    hand_in(folder / "a.nnwork", "Ann")
    (row,) = sheet_of(folder).rows
    row.judge(1, 0.5, "A slip.")
    row.judge(2, 2, "")
    row.judge(None, None, "=Well\ndone")


def test_marks_count_and_can_be_taken_back(folder):
    hand_in(folder / "a.nnwork", "Ann")
    before = mark_folder(folder).csv()
    assert columns(folder, "score", "out_of", "q3", "notes") == [["0", "4", "", "Still to mark: q3."]]
    mark_ann(folder)
    keys = "score", "q2", "q3", "q2_comment", "comment", "notes"
    assert columns(folder, *keys) == [["2.5", "0.5", "2", "A slip.", "'=Well done", "Overruled: q2."]]
    book = folder.parent / "marks.xlsx"
    assert main(["marks", str(folder), "-o", str(book)]) == 0
    cells = dict(zip(*openpyxl.load_workbook(book).active.values, strict=True))
    assert [cells[key] for key in keys[:5]] == [2.5, 0.5, 2, "A slip.", "=Well done"]
    one, other = (sheet_of(folder).rows[0] for _ in range(2))  # as in two windows
    for row, index in (one, 1), (other, 2), (one, None):
        row.judge(index, None, "")
    assert mark_folder(folder).csv() == before
    assert [path.name for path in folder.iterdir()] == ["a.nnwork"]  # so it may be read-only


def test_marks_outlast_renaming_and_a_changed_lesson(folder):
    mark_ann(folder)
    (folder / "a.nnwork").rename(folder / "other.nnwork")
    folder, lesson = folder.rename(folder.with_name("7b")), folder.with_name("bias.toml")
    lesson.write_text(HEAD + SUM + WHY.replace("Why a bias?", "What is a bias for?"))
    assert columns(folder, "score", "q3") == [["2.5", "2"]] and not sheet_of(folder).waiting()
    lesson.write_text(HEAD + WHY.replace("3", "1") + SUM)
    ((score, note),) = columns(folder, "score", "notes")
    assert score == "1.5" and "more points than it is worth now: q2" in note
    lesson.write_text(HEAD + SUM)
    ((score, note),) = columns(folder, "score", "notes")
    assert score == "0.5" and "no longer has" in note
    lesson.write_text(HEAD + SUM + WHY)
    hand_in(folder / "other.nnwork", "Ann", essay="Short.")
    assert columns(folder, "score") == [["2.5"]]


@pytest.mark.parametrize("file", ["class/a.nnwork", "class/b.nnwork", "later/a.nnwork"])
def test_a_second_hand_in_keeps_the_marks_and_says_what_has_changed(folder, file):
    mark_ann(folder)
    (path := folder.parent / file).parent.mkdir(exist_ok=True)
    hand_in(path, "ann", number="5")
    sheet = sheet_of(path.parent)
    row = sheet.rows[-1]
    assert sheet.score(row) == 2.5 and sheet.waiting() == [(row, 1), (row, None)]
    assert "Changed since you marked it: q2, the whole." in sheet.notes(row)
    assert row.judgement(1).answer == "4"
    row.judge(1, None, "")
    assert columns(path.parent, "score")[-1] == ["3"]


def test_a_namesake_gets_the_marks_only_on_request(folder):
    hand_in(folder / "b.nnwork", "Ann", essay="Something else altogether.")
    hand_in(folder / "a.nnwork", "Ann")
    sheet_of(folder).rows[0].judge(2, 3, "Yours alone")
    assert columns(folder, "score") == [["3"], ["0"]]
    (folder / "a.nnwork").unlink()
    ((score, note),) = columns(folder, "score", "notes")
    assert score == "0" and "another hand-in of this name: a.nnwork" in note
    sheet_of(folder).rows[0].take_over()
    assert columns(folder, "score") == [["3"]]


def test_a_damaged_store_is_named_and_left_as_it_is(folder):
    mark_ann(folder)
    (path,) = judgements_folder().iterdir()
    path.write_text("{")
    assert str(path) in mark_folder(folder).skipped[0]
    sheet = sheet_of(folder)
    with pytest.raises(PlaygroundError, match="cannot be read"):
        sheet.rows[0].judge(2, 1, "")
    assert path.read_text() == "{" and sheet.score(sheet.rows[0]) == 1


def test_released_hand_ins_are_looked_at_and_scored(tmp_path):
    for name in ("ann-neuron.nnwork", "ann-first-gates.nnwork"):
        shutil.copy(Path(__file__).parent / "released" / "class" / name, tmp_path)
    gates, neuron = mark_folder(tmp_path).sheets.values()
    assert network_at(gates.file, gates.rows[0], 0).caption == "The network of Ann at step 1"
    gates.rows[0].judge(1, 1, "")
    ((row, index),) = neuron.waiting()
    row.judge(index, 1, "")  # an open question without points counts from now on
    assert columns(tmp_path, "score", "out_of") == [["3", "4"], ["2", "5"]]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_feedback_is_each_learners_own_and_their_text_stays_text(folder):
    mark_ann(folder)
    names = ["../<b>Eve", "..\\<b>eve", "CON.x", "Я" * 100, "..."]
    for number, name in enumerate(names):
        hand_in(folder / f"{number}.nnwork", name, essay=f"<script>{number}</script>\n*a* ![](x.png)")
    out = folder.parent / "feedback"
    assert main(["marks", str(folder), "--feedback", str(out)]) == 0
    pages = {path.name.removesuffix(".html"): Page(path) for path in out.iterdir()}
    stems = ["Ann", "b Eve", "CON x", "Я" * 50, "_"]
    assert set(pages) == {*(f"{stem} - Bias" for stem in stems), "b eve - Bias (2)"}
    ann = pages.pop("Ann - Bias").text
    assert all(
        words in ann for words in ("2.5 / 4", "0.5 / 1", "A slip.", "=Well\ndone", ESSAY, "Why a bias?")
    )
    assert not any(words in ann for words in ("PRIVATE", "SOLVED", "Eve", "script"))
    for page in pages.values():
        assert not page.tags & {"script", "b", "em", "img"} and page.text.count("</script>\n*a*") == 1
        assert "Not marked yet" in page.text and "slip" not in page.text and "Ann" not in page.text
    save_feedback(mark_folder(folder), out, solutions=True)
    ann = Page(out / "Ann - Bias.html").text
    assert ann.count("SOLVED") == 2 and "PRIVATE" not in ann


def test_an_open_answer_waits_for_the_teacher_though_its_network_passes(folder):
    (path := folder.with_name("bias.toml")).write_text(HEAD + WHY + "check.train_accuracy = 1")
    file, progress = open_lesson(path), Progress(answers={1: ["asdf"]}, windows={1: WindowState()})
    network = project_bytes(Project("", file.start(1)), "")
    save_hand_in(folder / "a.nnwork", "Ann", file, progress, {1: network})
    assert columns(folder, "score", "out_of", "notes") == [["0", "3", "Still to mark: q2."]]
    (row,) = sheet_of(folder).rows
    row.judge(1, 1, "")
    assert row.marks[1].right and columns(folder, "score", "notes") == [["1", ""]]


def test_comments_on_other_work_stay_out_of_the_feedback(folder):
    mark_ann(folder)
    hand_in(folder / "a.nnwork", "Ann", number="7", essay="A namesake's, in the same file.")
    (path,) = save_feedback(mark_folder(folder), folder.parent / "feedback")
    assert "A slip" not in Page(path).text and "=Well" not in Page(path).text
