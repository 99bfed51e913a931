"""Taking a lesson without a window. A piece of work is a function that changes the `Play`."""

from dataclasses import dataclass, replace

import numpy as np

from nnplayground.base.jobs import finish
from nnplayground.data.images.drawings import with_drawings
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.editing import architecture_edits, edits
from nnplayground.editing.pruning import set_parameter
from nnplayground.explain.evaluation.luck import luck_job
from nnplayground.explain.inside.fooling import attack_job
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.landscape.race import Race, fair_rates
from nnplayground.explain.landscape.slices import Sample, Slice
from nnplayground.explain.landscape.survey import Extent
from nnplayground.lessons.checks import MEASURES, Situation
from nnplayground.lessons.conditions import conditions, measured
from nnplayground.lessons.progress import WindowState
from nnplayground.lessons.reading import open_lesson, shipped_lessons
from nnplayground.project import recipes
from nnplayground.project.own_drawings import with_collection
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Checkpoint
from tests.handwriting import DIGITS, THINGS, strokes_of

SHADING = "|23 73 14 84 15 85 16 86 17 87 28 78"


@dataclass(frozen=True)
class Play:
    now: Checkpoint
    window: WindowState

    def arrive(self, file, index):
        setup = file.lesson.pages[index].setup
        window = WindowState() if setup.starts_afresh else self.window
        given = {"probe": setup.probe, "tab": setup.tab, "selection": setup.spot}
        changes = {key: value for key, value in given.items() if value} | {"clicked": False}
        return Play(file.set_up(self.now, range(index, index + 1)), window.model_copy(update=changes))

    def do(self, works):
        for work in works:
            self = work(self)
        return self

    def unmet(self, file, index):
        checks = file.lesson.checks(file.lesson.pages[index])
        situation = Situation(self.now, file.start(index), {}, self.window)
        if any(MEASURES[name].scored for name in checks):
            situation = finish(measured(situation))
        return [each.words() for each in conditions(checks, situation) if not each.holds]


def shipped(lesson):
    return next(file for file in map(open_lesson, shipped_lessons()) if file.lesson.id == lesson)


def play_through(lesson, work):
    """`work` has each checked step's right work, and then wrong work. Doing nothing is tried too."""
    file, play = shipped(lesson), Play(recipes.blank(), WindowState())
    assert list(work) == [page.id for page in file.lesson.pages if page.check]
    for index, page in enumerate(file.lesson.pages):
        play = play.arrive(file, index)
        if page.check:
            right, *wrong = work[page.id]
            for number, works in enumerate([[], *wrong]):
                assert play.do(works).unmet(file, index), f"{page.id}: wrong work {number} passes"
            play = play.do(right)
            assert not (unmet := play.unmet(file, index)), f"{page.id}: {unmet}"


def edit(change):
    return lambda play: replace(play, now=change(play.now))


def look(**state):
    return lambda play: replace(play, window=play.window.model_copy(update=state))


def tried(**done):
    return lambda play: look(tried=replace(play.window.tried, **done))(play)


def select(layer):
    return look(selection=Spot(layer, 0))


def train(epochs):
    return edit(lambda now: finish(Run(now, curves=False).until(int(now.epochs) + epochs)))


def steps(count):
    def stepped(now):
        run = Run(now, curves=False)
        for _ in range(count):
            run.advance(1)
        return run.checkpoint()

    return edit(stepped)


def use(hidden=None, activation=None, **settings):
    return edit(lambda now: recipes.adjusted(now, hidden, activation, **settings))


def weights(*values):
    def changed(now):
        network = now.network
        for index, value in enumerate(values):
            network = set_parameter(network, index, value)
        return edits.with_weights(now, network)

    return edit(changed)


def reshape(change):
    return edit(lambda now: edits.with_architecture(now, change(now.network.architecture)))


def switch_off(layer, neuron):
    return reshape(lambda plan: architecture_edits.switch_neuron(plan, layer, neuron))


def output(activation):
    return reshape(
        lambda plan: architecture_edits.replace_layer(
            plan, plan.output, replace(plan.layers[-1], activation=activation)
        )
    )


def other_data(dataset):
    return edit(lambda now: recipes.on_dataset(now, dataset))


def show_digit(digit, drawn=True):
    """The mean of its class stands in for a clear drawing."""

    def work(play):
        rows = play.now.data.dataset.as_labelled
        return look(probe=rows.inputs[rows.labels == digit][:200].mean(0).tolist(), drawn=drawn)(play)

    return work


def small_digit(digit):
    """In the top left corner, and not normalised."""
    shape = next(shape for each, shape in DIGITS if each == digit)
    return look(
        probe=ink_strokes([0.05 + 0.4 * each for each in strokes_of(shape)], (1, 1)).tolist(), drawn=True
    )


def sketches(thing, count, black, seed):
    rng, shape = np.random.default_rng(seed), THINGS[thing] + SHADING * black
    return np.array([ink_strokes([200 * each for each in strokes_of(shape, rng)]) for _ in range(count)])


def collect(thing, count, black=False):
    def added(now):
        images, labels = sketches(thing, count, black, 0), np.full(count, list(THINGS).index(thing))
        return with_collection(now, with_drawings(now.data, images, labels))

    return edit(added)


def sketch(thing, black=False):
    return look(probe=sketches(thing, 1, black, 1)[0].tolist(), drawn=True)


def race(**rates):
    def work(play):
        network, axes = play.now.network, (0, 1)
        ground = Slice.along(network, axes, Sample.of(play.now))
        ball = ground.place_of(network)
        held = Race(ground, ball, fair_rates(ground, ball, Extent.around_zero(network, axes).reach) | rates)
        finish(held.run())
        return tried(race_winner=next(iter(held.finishes()), ""))(play)

    return work


def luck(epochs):
    def work(play):
        now = edits.with_settings(play.now, epochs=epochs)
        return tried(stuck_runs=finish(luck_job(now, lambda _: None)).count("stuck"))(play)

    return work


def fool(target):
    def work(play):
        attack = finish(attack_job(play.now.network, np.array(play.window.probe, np.float32), target))
        return tried(fooled_by=float(attack.sizes[-1]) if attack.fooled else None)(play)

    return work
