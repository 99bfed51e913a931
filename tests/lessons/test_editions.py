"""Work on a lesson stays readable, and is marked fairly, after the lesson has changed."""

import csv
import io
import tomllib
from collections import Counter

import pytest

from nnplayground.lessons.checks import same_data
from nnplayground.lessons.course import course, released_editions
from nnplayground.lessons.editions import carried_over, lesson_key, same_pages
from nnplayground.lessons.hand_in import read_hand_in, save_hand_in
from nnplayground.lessons.lesson import Lesson, Step, joined_choices
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.progress import Progress
from nnplayground.lessons.reading import LessonFile, open_lesson
from nnplayground.lessons.student_copy import save_student_copy
from tests.lessons.changed_course import GATES, RELEASED, ship
from tests.lessons.homework import write_lesson

QUIZ = """
id = "quiz"
title = "Quiz"
notes = "SECRET"
[[step]]
id = "even"
text = "Which are even?"
setup = { example = "xor" }
choices = ["Two", "Three", "Four"]
correct = [1, 3]
points = 2.5
notes = "SECRET"
[[step]]
id = "sum"
text = "1 + 1?"
answer = 2
[[step]]
id = "why"
text = "Why?"
ask = "words"
points = 3
"""
EVEN = joined_choices(["Two", "Four"])


def lesson(text):
    return Lesson.model_validate(tomllib.loads(text))


def hand_in(file, folder, name, *answers):
    progress = Progress(answers={at: [given] for at, given in enumerate(answers)})
    save_hand_in(folder / f"{name}.nnwork", name, file, progress, {})


def marks(folder, *keys):
    rows = csv.DictReader(io.StringIO(mark_folder(folder).csv()))
    return {row["name"]: [row[key] for key in keys] for row in rows}


def test_the_course_has_ids_parts_and_lengths():
    lessons = [file.lesson for file in course()]
    assert len({each.id for each in lessons}) == len(lessons)
    for each in lessons:
        assert each.id[:1].isalpha() and each.part and each.minutes, each.title
        assert all(page.id for page in each.pages), each.title


def test_released_hand_ins_get_the_marks_that_they_got_then(monkeypatch, tmp_path):
    then = (RELEASED / "marks.csv").read_text("utf-8").splitlines()
    assert len(released_editions()) == 33
    assert mark_folder(RELEASED / "class").csv().splitlines() == then
    ship(monkeypatch, tmp_path, GATES)
    assert mark_folder(RELEASED / "class").csv().splitlines() == then


def test_a_lesson_without_an_id_keeps_its_key():
    assert lesson_key(open_lesson(RELEASED / "class" / "homework.toml").lesson) == "9aa0ee6638e2d393"


@pytest.mark.parametrize(
    ("old", "new", "done"),
    [
        ("Which are even?", "Pick the even ones.", {0, 1}),
        ('"Two", "Three", "Four"', '"2", "3", "4"', {0, 1}),
        ('"Three", "Four"]\ncorrect = [1, 3]', '"Four", "Three"]\ncorrect = [1, 2]', {0, 1}),
        ("correct = [1, 3]", "correct = [1]", {1}),
        ('"Four"]', '"Four", "Five"]', {1}),
        ("answer = 2", "answer = 3", {0}),
        ("answer = 2", "answer = 2\ncheck = { pins = 1 }", {0}),
        ('id = "sum"', 'id = "product"', {0}),
        ('id = "sum"', 'id = "new"\ntext = "Read."\n[[step]]\nid = "sum"', {0, 2}),
    ],
)
def test_only_steps_that_ask_the_same_keep_their_ticks(old, new, done):
    changed = lesson(QUIZ.replace(old, new))
    carried = carried_over(Progress(done={0, 1}, answers={0: [EVEN], 1: ["2"]}), lesson(QUIZ), changed)
    assert carried.done == done == set(carried.answers)
    assert all(changed.pages[at].accepts(tries[0]) for at, tries in carried.answers.items())


def test_a_best_counts_only_for_the_same_challenge():
    text = 'id = "c"\ntitle = "C"\nfewest = "parameters"\n[[step]]\nid = "s"\ntext = "t"\n'
    text += 'setup = { data = "moons" }\ncheck = { train_accuracy = 0.5 }'
    changes = [('"t"', '"u"'), ("0.5", "0.9"), ("moons", "spiral"), ("parameters", "hidden_layers")]
    bests = [
        carried_over(Progress(best=9), lesson(text), lesson(text.replace(*each))).best for each in changes
    ]
    assert bests == [9, None, None, None]


def test_points_and_several_choices_from_the_student_copy_to_a_reworded_lesson(tmp_path):
    (path := tmp_path / "quiz.toml").write_text(QUIZ)
    save_student_copy(open_lesson(path), tmp_path / "quiz.nnlesson")
    copy = open_lesson(tmp_path / "quiz.nnlesson")
    assert b"SECRET" not in copy.packed["lesson.json"] and copy.lesson.pages[0].several
    hand_in(copy, tmp_path, "Ann", EVEN, "2")
    hand_in(open_lesson(path), tmp_path, "Ben", "Two", "2")
    assert not any(page.graded for page in read_hand_in(tmp_path / "Ben.nnwork", "")[0].asked.lesson.pages)
    assert marks(tmp_path, "score", "out_of", "q1", "q1_answer") == {
        "Ann": ["3.5", "6.5", "2.5", "Two; Four"],
        "Ben": ["1", "6.5", "0", "Two"],
    }
    for old, new in ("Quiz", "Test"), ("Which are", "Who is"), ("Four", "Vier"), ("1 + 1", "One and one"):
        path.write_text(path.read_text().replace(old, new))
    assert marks(tmp_path, "score") == {"Ann": ["3.5"], "Ben": ["1"]}
    path.write_text(QUIZ.replace('"Four"', '"4", "Five"'))
    assert marks(tmp_path, "notes") == {
        "Ann": ["It was made with another version of the lesson."],
        "Ben": [""],
    }


@pytest.mark.parametrize("as_copy", [False, True])
def test_a_hand_in_of_the_course_is_marked_after_the_course_has_changed(monkeypatch, tmp_path, as_copy):
    file = open_lesson(ship(monkeypatch, tmp_path / "course", QUIZ)[0])
    (folder := tmp_path / "class").mkdir()
    if as_copy:
        save_student_copy(file, tmp_path / "quiz.nnlesson")
        file = open_lesson(tmp_path / "quiz.nnlesson")
    hand_in(file, folder, "Ann", EVEN, "2")
    ship(monkeypatch, tmp_path / "course", QUIZ.replace("Quiz", "Test").replace("Four", "4"))
    assert marks(folder, "lesson", "score") == {"Ann": ["Test", "3.5"]}
    other = QUIZ.replace('"sum"', '"product"').replace("answer = 2", "answer = 1").replace("Four", "4")
    ship(monkeypatch, tmp_path / "course", other)
    score, answer, notes = marks(folder, "score", "q2_answer", "notes")["Ann"]
    assert (score, answer) == ("2.5" if as_copy else "3.5", "2") and "in the file itself" in notes


def test_each_choice_is_first_for_as_many_learners_unless_order_matters():
    step = Step(id="a", text="?", choices=["a", "b", "c"])
    firsts = Counter(step.choice_order(str(seed))[0] for seed in range(900))
    assert all(250 < firsts[at] < 350 for at in range(3))
    ordered = step.model_copy(update={"ordered": True})
    assert all(ordered.choice_order(str(seed)) == [0, 1, 2] for seed in range(9))


def test_an_older_hand_in_does_not_replace_the_last_answer():
    progress = Progress(answers={0: ["A", "B", "A"]})
    progress.merge(Progress(answers={0: ["A", "B"]}))
    assert progress.answers == {0: ["A", "B", "A"]}


@pytest.mark.parametrize("setup", ['data = "moons", noise = 0.6', 'data = "visitors", window = 3'])
def test_an_edition_knows_the_data_that_its_networks_are_marked_on(tmp_path, setup):
    (path := tmp_path / "quiz.toml").write_text(QUIZ.replace('example = "xor"', setup))
    file = open_lesson(path)
    assert same_data(LessonFile.of_past(file.edition()).start(0).data, file.start(0).data)


def test_a_step_on_the_teachers_own_network_stays_the_same_when_it_moves(tmp_path):
    step = '[[step]]\nid = "{}"\ntext = "Train."\nsetup.example = "gate.nnp"\ncheck.train_accuracy = 1\n'
    path, copies = write_lesson(tmp_path), []
    for ids in "a", "ba":
        path.write_text('id = "own"\ntitle = "Own"\n' + "".join(map(step.format, ids)))
        save_student_copy(open_lesson(path), tmp_path / f"{ids}.nnlesson")
        copies.append(open_lesson(tmp_path / f"{ids}.nnlesson").lesson)
    assert same_pages(*copies) == {0: 1}


def test_a_student_copy_of_the_course_speaks_the_learners_language(speak, tmp_path):
    save_student_copy(file := course()[0], tmp_path / "copy.nnlesson")
    speak("de")
    copy, text = open_lesson(tmp_path / "copy.nnlesson"), file.lesson.title
    assert copy.say(text) == LessonFile.of_past(copy.edition()).say(text) == file.say(text) != text
    assert not copy.lesson.part
