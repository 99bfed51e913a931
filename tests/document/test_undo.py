import numpy as np
import pytest

from nnplayground import api
from nnplayground.editing.architecture_edits import add_neuron, remove_layer
from nnplayground.editing.pruning import cut_links, set_parameter
from nnplayground.engine.inference import predict


def grow(document):
    assert document.reshape("Add neuron", lambda plan: add_neuron(plan, 1))


def test_rewinding_is_only_looking(open_document):
    document = open_document()
    tip = document.train_epochs(5)
    document.mark_saved(document.project(), None)
    document.rewind(document.snapshots()[1])
    document.settle()
    assert document.checkpoint.epochs == document.shown_project().current.epochs == 1
    assert document.project().current is document.present is tip
    assert not document.modified and not document.history.undo_steps
    document.undo()
    assert document.checkpoint is tip


def test_unsaved_training_stays_unsaved_when_rewound_to_the_saved_start(open_document):
    document = open_document(api.load("29-parameters").train(2))
    saved = document.checkpoint
    document.train_epochs(2)
    document.rewind(saved)
    assert document.checkpoint is saved and document.modified


@pytest.mark.parametrize(
    "go_on",
    [
        lambda document: document.train_epochs(1),
        lambda document: document.keep_rewound(),
        lambda document: document.change_settings(learning_rate=0.5),
        grow,
    ],
)
def test_going_on_from_a_rewound_moment_says_so_and_one_undo_returns(open_document, go_on):
    document = open_document()
    tip = document.train_epochs(5)
    document.rewind(document.snapshots()[2])
    go_on(document)
    assert document.rewound_from is None and document.project().current.epochs in (2, 3)
    assert document.notices[-1].text == "Going on from epoch 2. Undo returns to epoch 5."
    document.undo()
    assert document.checkpoint is tip


def test_undo_is_silent_when_only_the_edit_goes(open_document):
    document = open_document()
    before = document.train_epochs(2)
    grow(document)
    document.undo()
    assert document.checkpoint is before
    document.redo()
    document.reset()
    document.undo()
    assert not document.notices


def test_undo_names_the_training_that_went_and_can_take_back_only_the_edit(open_document):
    document = open_document()
    before = document.train_epochs(2)
    grow(document)
    trained = document.train_epochs(23)
    document.undo()
    notice = document.notices[-1]
    assert document.checkpoint is before
    assert "from epoch 2 to 25" in notice.text and notice.fix_label == "Undo only the edit"
    notice.fix()
    assert document.network.architecture == before.network.architecture and document.checkpoint.epochs == 25
    rows = trained.sample(200)
    kept, early, late = (predict(each.network, rows) for each in (document.checkpoint, before, trained))
    assert np.abs(kept - late).mean() < np.abs(early - late).mean() / 2
    document.undo()
    assert document.checkpoint is trained


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: document.rewire("Cut", lambda network: cut_links(network, [0, 1])),
        lambda document: document.reshape("Remove layer", lambda plan: remove_layer(plan, 1)),
    ],
)
def test_other_edits_can_be_taken_back_alone(open_document, edit):
    document = open_document()
    before = document.train_epochs(1)
    edit(document)
    document.train_epochs(2)
    document.undo()
    document.notices[-1].fix()
    assert document.network.architecture == before.network.architecture
    assert (document.network.parameter_count, document.checkpoint.epochs) == (29, 3)


def test_a_typed_weight_offers_redo_instead(open_document):
    document = open_document()
    document.rewire("Set weight", lambda network: set_parameter(network, 0, 2))
    trained = document.train_epochs(2)
    document.undo()
    document.notices[-1].fix()
    assert document.checkpoint is trained


def test_redo_names_the_training_that_it_sets_aside(open_document):
    document = open_document()
    grow(document)
    document.undo()
    trained = document.train_epochs(2)
    document.redo()
    assert "from epoch 0 to 2" in document.notices[-1].text
    document.undo()
    assert document.checkpoint is trained


def test_changes_of_settings_on_a_large_network_hold_no_weights(open_document):
    document = open_document(api.build("spiral", hidden=[300, 300], learning_rate=0.001, batch_size=0))
    document.history.budget = 300_000  # less than one checkpoint
    for change in range(6):
        document.train_epochs(1)
        document.change_settings(learning_rate=0.01 + change / 100)
        assert document.history.bytes_used <= document.history.budget
    trained = document.network
    for _ in range(6):
        document.undo()
    assert document.checkpoint.settings.learning_rate == 0.001 and document.network is trained


def test_merging_undo_steps_is_said_once_and_the_first_and_last_stay(open_document):
    document = open_document(api.build("spiral", hidden=[100, 100]))
    document.history.budget, first = 100_000, document.checkpoint
    for _ in range(6):
        last = document.checkpoint
        grow(document)
    assert [step.state for step in document.history.undo_steps] == [first, last]
    assert sum("undone together" in notice.text for notice in document.notices) == 1
