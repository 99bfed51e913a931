from dataclasses import replace

import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.jobs import finish
from nnplayground.lessons.checks import MEASURES, Situation
from nnplayground.lessons.conditions import Condition, measured
from nnplayground.lessons.lesson import Range
from nnplayground.lessons.markup import figures_in, open_picture, safe_latex, to_html
from nnplayground.lessons.progress import MAX_TRIES, Progress, WindowState
from nnplayground.lessons.reading import open_lesson, shipped_lessons, shipped_messages
from nnplayground.project import recipes
from tests.lessons.homework import AND, gate, write_lesson


def test_markup_has_tables_and_formulas_but_no_html_and_no_links():
    text = "<img src=x> [a](page.html) $5 and $6, $x_1$\n\n| a |\n|---|\n| $y$ |\n\n$$z$$\n\n![p](my%20p.png)"
    html = to_html(text, lambda figure: "")
    assert "<table" in html and "<img" not in html and "<a" not in html and "$5 and $6" in html
    assert [each.source for each in figures_in(text)] == ["x_1", "y", "z", "my p.png"]


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a\a}\a",
        r"\hspace{9999em}",
        r"a\\[9999em]b",
        "{" * 12 + "}" * 12,
        "}" * 30 + "{(" * 20 + "x" + ")}" * 20,
        "x" * 401,
        r"\begin{array}",
        r"\sqrt" * 12 + " x",
    ],
)
def test_latex_is_bounded(latex):
    assert safe_latex(latex) is None
    assert safe_latex(r"\frac{\partial L}{\partial w} < \begin{pmatrix}1 & 2\\ 3 & 4\end{pmatrix}")


def test_pictures_come_only_from_beside_the_lesson(tmp_path):
    file = open_lesson(write_lesson(tmp_path / "lesson"))
    assert open_picture(file, "neuron.png").size == (600, 120)
    (outside := tmp_path / "outside.png").write_bytes(file.read("neuron.png"))
    for name in ("../outside.png", "..\\outside.png", str(outside), outside.as_uri()):
        with pytest.raises(PlaygroundError, match="not a file beside the lesson"):
            open_picture(file, name)
    with pytest.raises(PlaygroundError, match="not a PNG"):
        open_picture(file, "homework.toml")


@pytest.mark.parametrize(
    ("name", "wanted", "value", "words"),
    [
        ("train_accuracy", Range(at_least=0.95), 0.62, "The score must be at least 95% (now 62.0%)."),
        ("train_accuracy", Range(at_least=0.95), 0.94996, "The score must be at least 95% (now 94.996%)."),
        ("rate", Range(at_least=0.1, at_most=1), 3.0, "The score must be between 0.1 and 1 (now 3)."),
        ("activation", "relu", "tanh", "The score must be ReLU (now tanh)."),
        ("test_loss", Range(at_most=2), None, "The score must be at most 2."),
        ("selected", "neuron", "link", "Click a neuron."),
        ("answer", "7", None, "Draw something first."),
        ("steps_trained", 2.0, 1, "The number of training steps must be 2 (now 1)."),
        (
            "steps_trained",
            2.0,
            3,
            "It has trained for too long. Set the step up again, with the round arrow.",
        ),
    ],
)
def test_an_unmet_condition_says_what_it_needs(name, wanted, value, words):
    assert Condition(name, wanted, value, "score").words() == words


def test_measures_tell_a_real_boundary_from_none():
    def read(now, *names):
        situation = finish(measured(Situation(now, gate(AND), {}, WindowState(probe=[1, 0]))))
        return [MEASURES[name].read(situation) for name in names]

    names = "train_accuracy", "classes_predicted", "worst_class_accuracy", "bias", "largest_weight", "x2", "z"
    assert read(gate(AND), *names, "data_unchanged", "rows") == [1, 2, 1, -30, 20, 0, -10, True, 4]
    assert read(gate([0, 0, -1]), *names) == [0.75, 1, 0, -1, 0, 0, -1]
    other = recipes.open_model("overfitting").current
    gap, train, validation, same = read(other, "loss_gap", "train_loss", "validation_loss", "data_unchanged")
    assert gap == pytest.approx(validation - train) and not same
    assert len(read(replace(gate(AND), data=None), *MEASURES)) == len(MEASURES)


def test_the_first_and_the_latest_tries_are_kept():
    progress = Progress()
    for given in range(200):
        progress.add_try(0, str(given))
    assert progress.answers[0] == ["0", *map(str, range(201 - MAX_TRIES, 200))]


def test_only_shipped_lessons_go_through_the_catalogue(monkeypatch, tmp_path):
    shipped, messages = open_lesson(shipped_lessons()[0]), {text for _, text in shipped_messages()}
    monkeypatch.setattr("nnplayground.lessons.reading.tr", lambda text: "de" if text in messages else text)
    assert {shipped.say(text) for text in shipped.lesson.texts() if text} == {"de"}
    assert open_lesson(write_lesson(tmp_path)).say(shipped.lesson.title) == shipped.lesson.title
