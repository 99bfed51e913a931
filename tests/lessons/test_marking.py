import csv
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.cli import main
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.lessons.hand_in import save_hand_in
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.progress import Progress, WindowState
from nnplayground.lessons.reading import open_lesson, shipped_lessons
from nnplayground.lessons.student_copy import save_student_copy
from nnplayground.project import recipes
from nnplayground.project.nnp.reader import read_project
from nnplayground.project.nnp.writer import save_project
from nnplayground.state.checkpoint import Project
from tests.lessons.homework import AND, gate, write_lesson


@pytest.fixture
def teacher(tmp_path):
    (tmp_path / "class").mkdir()
    return open_lesson(write_lesson(tmp_path))


def hand_in(file, folder, name, answers=(), networks=(), window=None, **progress):
    """Every step is ticked, whatever the work."""
    kept = {}
    for index, now in dict(networks).items():
        save_project(Project("", now), folder.parent / "kept.nnp")
        kept[index] = (folder.parent / "kept.nnp").read_bytes()
    windows = dict.fromkeys(kept, window or WindowState())
    work = Progress(done=set(range(9)), answers=dict(answers), windows=windows, **progress)
    path = folder / f"{len(list(folder.iterdir()))}.nnwork"
    save_hand_in(path, name, file, work, kept)
    return path


def table(folder, lesson=None):
    return {row["name"]: row for row in csv.DictReader(io.StringIO(mark_folder(folder, lesson).csv()))}


def test_a_workbook_has_numbers_as_numbers_and_all_other_text_as_text(teacher, tmp_path):
    folder, path = tmp_path / "class", tmp_path / "marks.XLSX"
    texts = ["007", "<r>&</r>", "=1+1", "_x0041_", "http://example.org", "{=A1}", "Аня;=B2"]
    for text in texts:
        hand_in(teacher, folder, text, {0: ["5", "5,5"], 3: [text]}, {1: gate(AND)})
    assert main(["marks", str(folder), "-o", str(path)]) == 0
    sheet = openpyxl.load_workbook(path).active
    assert {cell.data_type for line in sheet for cell in line} == {"s", "n"}
    heads, *lines = sheet.values
    assert list(heads) == list(table(folder)["007"]) and table(folder)["007"]["q1_answer"] == "5,5"
    keys = "name", "q4_answer", "score", "out_of", "q1", "q3", "q1_answer", "q1_tries"
    assert [[line[heads.index(key)] for key in keys] for line in lines] == [
        [text, text, 2, 3, 1, None, 5.5, 2] for text in texts
    ]
    assert main(["marks", str(folder), "-o", str(path.with_suffix(".xls"))]) == 1


def test_commands_that_need_a_network_or_data_say_what_else_they_were_given(teacher, tmp_path, capsys):
    save_student_copy(teacher, tmp_path / "a.nnlesson")
    work = hand_in(teacher, tmp_path / "class", "Ann")
    for path, words in (tmp_path / "a.nnlesson", "is a lesson"), (work, "is a learner's handed-in work"):
        for line in (
            ["train", "--data", path],
            ["train", "xor", "--test", path],
            ["train", path],
            ["predict", "xor", path],
            ["predict", "draw", path],
            ["info", path],
            ["export", path, tmp_path / "a.py"],
        ):
            assert main(list(map(str, line))) == 1
            assert f"{path.name} {words}" in capsys.readouterr().err
    assert main(["student-copy", str(work), str(tmp_path / "b.nnlesson")]) == 1
    assert "handed-in work" in capsys.readouterr().err
    assert main(["train", "--data", str(tmp_path / "gate.nnp")]) == 1
    assert "gate.nnp is an nnplayground project" in capsys.readouterr().err


def test_answers_and_networks_are_judged_again(teacher, tmp_path, capsys):
    folder = tmp_path / "class"
    save_student_copy(teacher, tmp_path / "copy.nnlesson")
    student = open_lesson(tmp_path / "copy.nnlesson")
    hand_in(
        student, folder, "Аня", {0: ["5,5"], 1: ["It rises"], 2: ["Four"], 3: ["To\nshift"]}, {1: gate(AND)}
    )
    hand_in(student, folder, "Ben", {0: ["5", "11/2"], 2: ["Four", "Two"]}, {1: gate([1, 1, -9])})
    hand_in(teacher, folder, "Cem", {0: ["5", "6"], 2: ["Four"]}, revealed={0})
    assert main(["marks", str(folder)]) == 0
    out, err = capsys.readouterr()
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(out))}
    marks = {
        name: [row[key] for key in ("q1", "q2", "q3", "score", "first_try")] for name, row in rows.items()
    }
    assert marks == {
        "Аня": ["1", "1", "1", "3", "3"],
        "Ben": ["1", "0", "0", "1", "0"],
        "Cem": ["0", "", "1", "1", "1"],
    }
    assert (rows["Аня"]["q4_answer"], rows["Ben"]["q1_tries"], rows["Ben"]["out_of"]) == (
        "To shift",
        "2",
        "3",
    )
    assert (
        "Hard: q1, “The sum”. Right at once: 1 of 3" in err and "“5” (2×)" in err and "homework.toml" in err
    )


def test_a_corrected_or_reordered_teachers_copy_decides(teacher, tmp_path):
    hand_in(teacher, tmp_path / "class", "Ann", {0: ["5"], 2: ["Four"]})
    head, third, fourth = teacher.path.read_text().replace("answer = 5.5", "answer = 5").split("[[question]]")
    teacher.path.write_text("[[question]]".join([head, fourth, third]))
    row = table(tmp_path / "class")["Ann"]
    assert (row["q1"], row["q4"]) == ("1", "1") and "another version" in row["notes"]


def test_a_second_answer_key_in_the_folder_is_never_taken_silently(teacher, tmp_path):
    folder = tmp_path / "class"
    hand_in(teacher, folder, "Ann", {0: ["7"]})
    (folder / "a.toml").write_text(teacher.path.read_text().replace("answer = 5.5", "answer = 7"))
    assert "Choose one" in mark_folder(folder).skipped[0]
    assert table(folder, teacher.path)["Ann"]["q1"] == "0"


def test_shipped_lessons_are_found_and_easier_data_earns_nothing(tmp_path):
    (folder := tmp_path / "class").mkdir()
    path = tmp_path / "mine.toml"
    text = 'title = "T"\n[[step]]\ntext = "t"\nsetup = {data = "spiral"}\n'
    text += 'check = {data = "spiral", rows = {at_least = 4}}'
    rows = load_builtin("spiral", Generated(count=20))
    for lock, data, mark in [
        ("", rows, "1"),
        ("lock_data = true\n", rows, "0"),
        ("", replace(rows, inputs=rows.inputs / 2), "0"),
    ]:
        path.write_text(lock + text)
        given = hand_in(open_lesson(path), folder, "Ann", networks={0: recipes.starter(data)})
        assert table(folder)["Ann"]["q1"] == mark
        given.unlink()
    first = open_lesson(shipped_lessons()[0])
    index, page = next(
        (at, page) for at, page in enumerate(first.lesson.pages) if page.graded and not page.check
    )
    hand_in(first, folder, "Ann", {index: [page.right_answer]})
    assert table(folder)["Ann"][f"q{index + 1}"] == "1"


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("a;=B1", "a;'=B1"), ('x,"y"\n\x1b[2J', 'x,"y" [2J'), ("<b>Ö</b>", "<b>Ö</b>")],
)
def test_names_and_answers_stay_text(teacher, tmp_path, name, cell):
    hand_in(teacher, tmp_path / "class", name, {3: [name]})
    assert table(tmp_path / "class")[cell]["q4_answer"] == cell


def test_damaged_files_are_named_and_skipped(teacher, tmp_path):
    folder = tmp_path / "class"
    good = hand_in(teacher, folder, "Ann", {0: ["5.5"]}, {1: gate(AND)})
    hand_in(teacher, folder, "Odd", {}, {1: gate(AND)}, WindowState(probe=[1, 2, 3])).rename(
        folder / "probe.nnwork"
    )
    work = zipfile.ZipFile(good).read("work.json")
    (folder / "cut.nnwork").write_bytes(good.read_bytes()[:-40])
    (folder / "empty.nnwork").touch()
    broken = {
        "json": {"work.json": b"[" * 5000},
        "network": {"work.json": work, "step-2.nnp": b"PK nothing"},
        "missing": {"work.json": work},
        "large": {"work.json": b" " * 6_000_000},
        "other": {"work.json": json.dumps(json.loads(work) | {"lesson": "Unknown"})},
    }
    for name, entries in broken.items():
        with zipfile.ZipFile(folder / f"{name}.nnwork", "w", zipfile.ZIP_DEFLATED) as archive:
            for entry, content in entries.items():
                archive.writestr(entry, content)
    skipped = {line.split()[1].removesuffix(".nnwork:") for line in mark_folder(folder).skipped}
    assert skipped == {"cut", "empty", "probe", *broken} and list(table(folder)) == ["Ann"]


def test_the_student_copy_holds_no_solution_and_needs_no_other_file(teacher, tmp_path):
    path = tmp_path / "class" / "copy.nnlesson"
    assert main(["student-copy", str(teacher.path), str(path)]) == 0
    with zipfile.ZipFile(path) as archive:
        assert sorted(archive.namelist()) == ["lesson.json", "neuron.png", "step-1.nnp"]
        text = archive.read("lesson.json").decode()
        project = read_project(io.BytesIO(archive.read("step-1.nnp")), "")
    assert not any(word in text for word in ("SECRET", "5.5", "correct", '"answer"', "replies"))
    assert not project.pins and np.array_equal(project.current.network.parameters, [2, 3, 0.5])
    student = open_lesson(path)
    assert [page.kind for page in student.lesson.pages] == ["number", "choice", "choice", "words"]
    assert np.array_equal(student.start(0).network.parameters, [2, 3, 0.5])
    with pytest.raises(PlaygroundError, match="is a student copy"):
        hand_in(student, path.parent, "Ann")
        mark_folder(path.parent, path)
