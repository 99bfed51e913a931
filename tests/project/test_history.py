from dataclasses import replace

import numpy as np

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.data.images import drawings
from nnplayground.data.prepared import PreparedData
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import add_neuron
from nnplayground.project import own_drawings
from nnplayground.project.history import History, UndoStep
from nnplayground.project.run import Run
from nnplayground.state.checkpoint import Pin


def start():
    return api.build("xor", hidden=[30, 30], dropout=0.1).checkpoint


def grown(history, now, **step):
    history.record(UndoStep("Add neuron", now, **step), now.curve)
    return edits.with_architecture(now, add_neuron(now.network.architecture, 1))


def test_a_gesture_is_one_step():
    history, first = History(), start()
    now = grown(history, grown(history, first, gesture="drag"), gesture="drag")
    history.end_gesture()
    grown(history, now, gesture="drag")
    assert [step.state for step in history.undo_steps] == [first, now]


def test_old_edits_merge_within_the_budget_and_the_beginning_stays():
    history, first = History(400_000), start()
    now = first
    for _ in range(60):
        now = grown(history, now)
        assert history.bytes_used <= history.budget
    assert 10 <= len(history.undo_steps) < 60
    assert history.undo_steps[0].state is first
    assert history.merged_steps == 60 - len(history.undo_steps)


def test_snapshots_thin_to_the_budget_and_each_repeats_the_run():
    history = History(300_000)
    end = finish(Run(start(), history.keep).until(100))
    moments = history.snapshots(end.curve)
    held = sum(each.network.parameters.nbytes + each.progress.moments.nbytes for each in moments)
    assert held < history.bytes_used <= history.budget
    epochs = [moment.progress.epoch for moment in moments]
    assert (epochs[0], epochs[-1]) == (0, 100) and max(np.diff(epochs)) < 25
    again = finish(Run(moments[5]).until(100))
    np.testing.assert_array_equal(again.network.parameters, end.network.parameters)


def test_rewinding_reaches_back_across_an_edit():
    history = History()
    now = grown(history, finish(Run(start(), history.keep).until(2)))
    end = finish(Run(now, history.keep).until(4))
    assert [each.network.layers[1].size for each in history.snapshots(end.curve)] == [30, 30, 30, 31, 31, 31]


def test_an_abandoned_run_gives_way_first_and_pins_count():
    history = History(300_000)
    old = finish(Run(start(), history.keep).until(50))
    history.pins = tuple(Pin("", replace(old), {}) for _ in range(8))
    new = finish(Run(edits.reset(old), history.keep).until(50))
    assert history.snapshots(new.curve) and not history.snapshots(old.curve)
    assert history.bytes_used <= history.budget


def test_the_copies_of_a_collection_of_drawings_stay_within_the_budget():
    images = np.random.default_rng(0).uniform(-1, 1, (330, 256))
    collection = drawings.collection("mine", ("a", "b"), images[:300], np.arange(300) % 2)
    history, now = History(3_000_000), own_drawings.start(PreparedData(collection))
    for image in images[300:]:
        history.record(UndoStep("Add drawing", now), now.curve)
        now = own_drawings.with_collection(now, drawings.with_drawings(now.data, image[None], np.array([0])))
    assert sum(step.state.data.dataset.inputs.nbytes for step in history.undo_steps) <= history.budget
    assert history.undo_steps[0].state.data.dataset is collection


def test_undoing_a_setting_leaves_the_split_alone():
    before = api.load("protein").checkpoint
    before = replace(before, settings=replace(before.settings, patience=5))  # with no validation rows
    trained = finish(Run(edits.with_settings(before, dropout=0.1)).until(1))
    undone = edits.with_settings_of(trained, before)
    assert undone.settings == before.settings
    assert undone.data is before.data
