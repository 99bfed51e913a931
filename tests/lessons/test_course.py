"""The shipped course. Every step with checks is played with the right work, and with plausible wrong work."""

import numpy as np
import pytest

from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Generated
from nnplayground.engine.inference import predict
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.progress import WindowState
from nnplayground.lessons.reading import open_lesson, shipped_lessons
from tests.lessons.playing import (
    Play,
    collect,
    fool,
    look,
    luck,
    other_data,
    output,
    play_through,
    race,
    select,
    shipped,
    show_digit,
    sketch,
    small_digit,
    steps,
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
    "neuron": {
        "the-activation": (
            [look(probe=[0, 1], clicked=True)],
            [look(probe=[0, 1], hovering=True)],
            [look(probe=[1, 1], clicked=True)],
            [weights(2, -3, -5)],
            [look(probe=[0, 0], clicked=True, selection=Spot(0, 0))],
        ),
        "the-bias": (
            [weights(2, -3, 2)],
            [look(probe=[1, 0], hovering=True)],
            [weights(4, -3, 2)],
            [weights(2, -3, -2)],
            [weights(2, -3, 50)],
        ),
    },
    "gates": {
        "build-and": ([weights(2, 2, -3)], [weights(1, 1, -1)], [weights(2, 2, -1)], [train(200)]),
        "turn-it-into-or": ([weights(2, 2, -1)], [weights(2, 2, 0)], [weights(4, 4, -3)]),
        "ten-times-as-large": ([weights(20, 20, -30)], [weights(20, 20, -3)], [weights(20, 20, 30)]),
    },
    "perceptron": {
        "a-threshold": ([weights(2, 2, -3)], [weights(2, 2, 3)], [weights(2, 2, -4)], [weights(1, 1, -1.5)]),
        "the-learning-rule": ([steps(2)], [steps(1)], [steps(3)], [weights(2, 1, -1.5)]),
        "until-all-are-right": ([steps(8)], [steps(3)], [steps(4)], [weights(2, 2, -3)]),
        "many-points": ([train(40)], [steps(5)], [weights(1, 1, 0)]),
        "add-a-hidden-layer": ([use([4]), train(600)], [train(600)], [use([4])], [use([1]), train(600)]),
    },
    "three-neurons": {
        "three-soft-steps": ([train(120)], [train(5)], [use([8]), train(120)]),
        "close-a-shape": (
            [train(30), use([2]), train(30), use([3]), train(100)],
            [use([2]), train(100)],
            [use([3])],
            [use([10]), train(50)],
        ),
        "take-one-away": ([switch_off(1, 0)], [use([4]), switch_off(1, 3)], [select(1)]),
    },
    "activations": {
        "take-the-bend-away": ([use(None, "linear"), train(30)], [train(30)], [use(None, "relu"), train(30)]),
        "a-sharp-bend": ([use(None, "relu"), train(100)], [train(100)], [use(None, "relu")]),
    },
    "layers": {
        "layer-feeds-layer": ([select(2)], [select(1)], [look(selection=Spot(2))]),
        "add-the-neuron": ([use([4, 3])], [use([3, 4])]),  # which has 35 parameters too
    },
    "learning": {
        "the-landscape": ([weights(0.8, 0.7), BALL], [weights(-1, 0), BALL], [train(100)]),
        "a-step-downhill": ([train(1)], [train(2)], [weights(-1.8)], [weights(1)]),
        "too-large-a-step": (
            [use(learning_rate=2.5), train(3)],
            [use(learning_rate=2.5)],
            [use(learning_rate=0.25), train(3)],
            [weights(-4, -4), BALL, train(3)],
        ),
        "just-right": (
            [use(learning_rate=1), train(2)],
            [use(learning_rate=0.5), train(3)],
            [train(200)],
            [weights(1, 0.5), BALL, train(1)],
        ),
    },
    "backpropagation": {"update": ([train(1)], [train(2)], [weights(3), train(1)])},
    "race": {
        "a-race-in-a-bowl": ([race()], [race(sgd=0.001)], [train(100)]),
        "a-race-in-a-ravine": ([race()], [race(adam=0.001)]),
        "stuck": ([train(1000)], [train(100)], [use([4]), train(1000)]),
        "how-much-was-luck": ([luck(1000)], [look(tab="compare")]),
        "a-way-out": ([use([4]), train(1000)], [train(1000)], [use([4])]),
    },
    "overfitting": {
        "too-good-to-be-true": ([train(500)], [train(100)], [use(weight_decay=0.03), train(500)]),
        "weight-decay": (
            [use(weight_decay=3), train(300)],
            [use(weight_decay=3)],
            [use(weight_decay=0.03), train(300)],
        ),
        "the-right-price": (
            [use(weight_decay=0.03), train(300)],
            [use(weight_decay=3), train(300)],
            [use(weight_decay=0.001), train(300)],
            [use(weight_decay=0.03), train(50)],
        ),
        "stop-in-time": (
            [use(patience=30), train(300)],
            [train(50)],
            [train(300), use(patience=30), train(300)],
        ),
        "judge-once": ([look(tab="mistakes"), tried(chose_test=True)], [look(tab="mistakes")]),
    },
    "outputs": {
        "a-number": (
            [train(30), look(tab="mistakes")],
            [look(tab="mistakes")],
            [output("linear"), train(30), look(tab="mistakes")],
        ),
        "mend-the-output": ([output("linear"), train(100)], [train(100)], [output("relu"), train(100)]),
        "one-of-many": ([train(20)], [train(1)]),
    },
    "postcodes": {
        "pixels-in-digits-out": ([train(1)], [show_digit(7)]),
        "your-handwriting": ([show_digit(7)], [show_digit(7, drawn=False)], [show_digit(0)]),
        "what-it-looks-for": ([FEATURES, select(1)], [FEATURES], [select(1)], [FEATURES, select(2)]),
    },
    "convolution": {
        "maps": ([show_digit(8)], [show_digit(0)], [show_digit(8, drawn=False)]),
        "go-deeper": ([FEATURES, select(4)], [FEATURES], [FEATURES, select(2)]),
        "anywhere": ([small_digit(8)], [show_digit(8)]),
    },
    "own-drawings": {
        "collect-examples": (
            [*OUTLINES, collect("cat", 4, black=True)],
            [*OUTLINES, collect("cat", 4)],
            [*OUTLINES, collect("cat", 1, black=True)],
        ),
        "nine-examples": ([train(100)], [train(1)]),
        "a-black-house": ([BLACK_HOUSE], [sketch("house")], [sketch("cat")]),
        "mend-the-examples": (
            [collect("house", 3, black=True), collect("cat", 3), train(100), BLACK_HOUSE],
            [collect("house", 3, black=True), collect("cat", 3), BLACK_HOUSE],
            [collect("house", 10), train(30), sketch("house")],
        ),
    },
    "map": {
        "through-two-neurons": ([show_digit(3)], [show_digit(3, drawn=False)]),
        "walk-across-the-map": ([tried(map_dragged=True)], [show_digit(5)]),
        "a-wider-middle": (
            [use([128, 64, 10, 64, 128]), train(10)],
            [use([128, 64, 10, 64, 128])],
            [train(1)],
        ),
    },
    "fooling": {
        "a-good-reader": ([show_digit(3)], [show_digit(0)]),
        "aimed-or-random": ([fool(8)], [show_digit(8)]),
        "a-better-reader": ([show_digit(3), fool(8)], [show_digit(8)]),
        "what-a-neuron-wants": ([tried(favourite_shown=True)], [select(1)]),
    },
    "challenge-circles": {
        "fewest": ([train(60)], [use([2]), train(60)], [few_points("circles"), train(200)])
    },
    "challenge-spiral": {"fewest": ([train(400)], [train(5)], [few_points("spiral"), train(200)])},
    "challenge-digits": {
        "fewest": ([use([96], "relu", learning_rate=0.002, batch_size=64, jitter=0), train(4)],)
    },
}

every_lesson = pytest.mark.parametrize("path", shipped_lessons(), ids=lambda path: path.stem)


@pytest.mark.parametrize("lesson", WORK)
def test_only_right_work_meets_the_checks(lesson):
    play_through(lesson, WORK[lesson])


def test_without_cropping_a_small_8_in_a_corner_is_misread():
    play = small_digit(8)(Play(shipped("convolution").start(0), WindowState()))
    assert predict(play.now.network, np.array([play.window.probe], np.float32)).argmax() != 8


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


@pytest.mark.parametrize(
    ("lesson", "index", "words"),
    [
        ("batches", 2, "The batch size must be 4."),
        ("rare-classes", 3, "Tick Balance classes."),
        ("postcodes", 0, "Train for one epoch (0 so far)."),
    ],
)
def test_an_unmet_check_speaks_of_what_the_screen_shows(lesson, index, words):
    file = shipped(lesson)
    assert Play(file.start(index), WindowState()).unmet(file, index)[0] == words
