"""The shipped course. Every step with checks is played with the right work, and with plausible wrong work."""

import numpy as np
import pytest

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.progress import WindowState
from nnplayground.lessons.reading import open_lesson, shipped_lessons
from nnplayground.project import recipes
from tests.lessons.playing import (
    Play,
    collect,
    fool,
    look,
    luck,
    other_data,
    output,
    race,
    select,
    show_digit,
    sketch,
    switch_off,
    train,
    tried,
    use,
    weights,
)

BALL = tried(ball_moved=True)
FEATURES = look(tab="features")
OUTLINES = collect("sun", 4), collect("house", 4)
BLACK_HOUSE = sketch("house", black=True)


def few_points(name):
    return other_data(load_builtin(name, Generated(count=4)))


# By lesson and step: the right work, and then wrong work. Doing nothing is tried everywhere.
WORK = {
    "01-neuron": {
        "The activation": (
            [look(probe=[0, 1], clicked=True)],
            [look(probe=[0, 1], hovering=True)],
            [look(probe=[1, 1], clicked=True)],
            [weights(2, -3, -5)],
            [look(probe=[0, 0], clicked=True, selection=Spot(0, 0))],
        ),
        "The bias": (
            [weights(2, -3, 2)],
            [look(probe=[1, 0], hovering=True)],
            [weights(4, -3, 2)],
            [weights(2, -3, -2)],
            [weights(2, -3, 50)],
        ),
    },
    "02-gates": {
        "Build AND": ([weights(2, 2, -3)], [weights(1, 1, -1)], [weights(2, 2, -1)], [train(200)]),
        "Turn it into OR": ([weights(2, 2, -1)], [weights(2, 2, 0)], [weights(4, 4, -3)]),
        "Ten times as large": ([weights(20, 20, -30)], [weights(20, 20, -3)], [weights(20, 20, 30)]),
    },
    "03-perceptron": {
        "A line that learns": ([train(10)], [train(1)], [use([4]), train(50)]),
        "Add a hidden layer": ([use([4]), train(600)], [train(600)], [use([4])], [use([1]), train(600)]),
    },
    "04-three-neurons": {
        "Three soft steps": ([train(120)], [train(5)], [use([8]), train(120)]),
        "Close a shape": (
            [train(30), use([2]), train(30), use([3]), train(100)],
            [use([2]), train(100)],
            [use([3])],
            [use([10]), train(50)],
        ),
        "Take one away": ([switch_off(1, 0)], [use([4]), switch_off(1, 3)], [select(1)]),
    },
    "05-activations": {
        "Take the bend away": ([use(None, "linear"), train(30)], [train(30)], [use(None, "relu"), train(30)]),
        "A sharp bend": ([use(None, "relu"), train(100)], [train(100)], [use(None, "relu")]),
    },
    "06-layers": {
        "Layer feeds layer": ([select(2)], [select(1)], [look(selection=Spot(2))]),
        "Add the neuron": ([use([4, 3])], [use([3, 4])]),  # which has 35 parameters too
    },
    "07-learning": {
        "The landscape": ([weights(0.8, 0.2), BALL], [weights(-1, 0), BALL], [train(100)]),
        "One step downhill": ([weights(-1.702)], [weights(-2.3)], [weights(1)]),
        "Too large a step": (
            [use(learning_rate=2.5), train(3)],
            [use(learning_rate=2.5)],
            [use(learning_rate=0.25), train(3)],
            [weights(-4, -4), BALL, train(3)],
        ),
        "Just right": (
            [use(learning_rate=1), train(1)],
            [use(learning_rate=0.5), train(3)],
            [train(200)],
            [weights(1, 0), BALL, train(1)],
        ),
    },
    "08-backpropagation": {"Update": ([train(1)], [train(2)], [weights(3), train(1)])},
    "09-race": {
        "A race in a bowl": ([race()], [race(sgd=0.001)], [train(100)]),
        "A race in a ravine": ([race()], [race(adam=0.001)]),
        "Stuck": ([train(1000)], [train(100)], [use([4]), train(1000)]),
        "How much was luck?": ([luck(1000)], [look(tab="compare")]),
        "A way out": ([use([4]), train(1000)], [train(1000)], [use([4])]),
    },
    "10-overfitting": {
        "Too good to be true": ([train(500)], [train(100)], [use(weight_decay=0.03), train(500)]),
        "Weight decay": (
            [use(weight_decay=3), train(300)],
            [use(weight_decay=3)],
            [use(weight_decay=0.03), train(300)],
        ),
        "The right price": (
            [use(weight_decay=0.03), train(300)],
            [use(weight_decay=3), train(300)],
            [use(weight_decay=0.001), train(300)],
            [use(weight_decay=0.03), train(50)],
        ),
        "Stop in time": (
            [use(patience=30), train(300)],
            [train(50)],
            [train(300), use(patience=30), train(300)],
        ),
    },
    "11-outputs": {
        "A number": (
            [train(30), look(tab="mistakes")],
            [look(tab="mistakes")],
            [output("linear"), train(30), look(tab="mistakes")],
        ),
        "Mend the output": ([output("linear"), train(100)], [train(100)], [output("relu"), train(100)]),
        "One of many": ([train(30)], [train(1)]),
    },
    "12-postcodes": {
        "Pixels in, digits out": ([train(1)], [show_digit(7)]),
        "Your handwriting": ([show_digit(7)], [show_digit(7, drawn=False)], [show_digit(0)]),
        "What it looks for": ([FEATURES, select(1)], [FEATURES], [select(1)], [FEATURES, select(2)]),
    },
    "13-convolution": {
        "Maps": ([show_digit(8)], [show_digit(0)], [show_digit(8, drawn=False)]),
        "Go deeper": ([FEATURES, select(4)], [FEATURES], [FEATURES, select(2)]),
    },
    "14-own-drawings": {
        "Collect examples": (
            [*OUTLINES, collect("cat", 4, black=True)],
            [*OUTLINES, collect("cat", 4)],
            [*OUTLINES, collect("cat", 1, black=True)],
        ),
        "Nine examples": ([train(100)], [train(1)]),
        "A black house": ([BLACK_HOUSE], [sketch("house")], [sketch("cat")]),
        "Mend the examples": (
            [collect("house", 3, black=True), collect("cat", 3), train(100), BLACK_HOUSE],
            [collect("house", 3, black=True), collect("cat", 3), BLACK_HOUSE],
            [collect("house", 10), train(30), sketch("house")],
        ),
    },
    "15-map": {
        "Through two neurons": ([show_digit(3)], [show_digit(3, drawn=False)]),
        "Walk across the map": ([tried(map_dragged=True)], [show_digit(5)]),
        "A wider middle": (
            [use([128, 64, 10, 64, 128]), train(10)],
            [use([128, 64, 10, 64, 128])],
            [train(1)],
        ),
    },
    "16-fooling": {
        "A good reader": ([show_digit(3)], [show_digit(0)]),
        "Aimed or random": ([fool(8)], [show_digit(8)]),
        "A better reader": ([show_digit(3), fool(8)], [show_digit(8)]),
        "What a neuron wants": ([tried(favourite_shown=True)], [select(1)]),
    },
    "challenge-1-circles": {"": ([train(60)], [use([2]), train(60)], [few_points("circles"), train(200)])},
    "challenge-2-spiral": {"": ([train(400)], [train(5)], [few_points("spiral"), train(200)])},
    "challenge-3-digits": {
        "": ([use([96], "relu", learning_rate=0.002, batch_size=64, jitter=0), train(4)],)
    },
}

every_lesson = pytest.mark.parametrize("path", shipped_lessons(), ids=lambda path: path.stem)


@every_lesson
def test_only_right_work_meets_the_checks(path):
    file, work, play = open_lesson(path), WORK[path.stem], Play(recipes.blank(), WindowState())
    assert list(work) == [page.title for page in file.lesson.pages if page.check]
    for index, page in enumerate(file.lesson.pages):
        play = play.arrive(file, index)
        if page.check:
            right, *wrong = work[page.title]
            for number, works in enumerate([[], *wrong]):
                assert play.do(works).unmet(file, index), f"{page.title}: wrong work {number} passes"
            play = play.do(right)
            assert not play.unmet(file, index), page.title


def test_the_worked_numbers_are_those_of_the_exercise():
    x, y = np.array([0.05, 0.1]), np.array([0.01, 0.99])
    first, second = np.array([[0.15, 0.2], [0.25, 0.3]]), np.array([[0.4, 0.45], [0.5, 0.55]])
    z = first @ x + 0.35
    a = 1 / (1 + np.exp(-z))
    out = 1 / (1 + np.exp(-second @ a - 0.6))
    delta = (out - y) * out * (1 - out)
    hidden, gradient = delta @ second * a * (1 - a), delta[0] * a[0]
    numbers = z[0], np.sum((out - y) ** 2) / 2, delta[0], gradient, hidden[0], 0.4 - 0.5 * gradient
    steps = open_lesson(next(path for path in shipped_lessons() if "backprop" in path.name)).lesson.step
    assert all(step.accepts(f"{number:.6f}") for step, number in zip(steps, numbers, strict=True))


@every_lesson
def test_every_answer_gets_a_response(path):
    for page in open_lesson(path).lesson.pages:
        assert page.explanation or page.model_answer
        assert not page.graded or (page.hints and page.replies)
        assert all(page.accepts(choice) != bool(page.replies_to(choice)) for choice in page.choices)
        assert page.choices or not any(map(page.accepts, page.replies))
        assert not any(name.startswith("test_") for name in page.check)
        assert not any("probe" in text for text in page.texts())
