import doctest
import itertools
import json
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from nnplayground import api
from nnplayground.data.painting import add_points
from nnplayground.explain.notation.typed_numbers import cells_of, dataset_of
from nnplayground.project.exercise import with_edited_table

MANUAL = Path(__file__).parents[1] / "docs" / "reference" / "python.md"
ROWS = np.random.default_rng(0).normal(size=(80, 3))


def test_the_manuals_examples_run_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert failed == 0 < attempted


def test_values_come_back_in_the_users_units():
    answers = 5000 + 100 * ROWS[:, 0]
    model = api.build(api.table(ROWS, answers), hidden=[], learning_rate=0.05).train(100)
    np.testing.assert_allclose(model.predict(ROWS), answers, atol=1)
    test = model.checkpoint.data.rows["test"]
    by_hand = np.sqrt(np.mean((np.array(model.predict(ROWS[test])) - answers[test]) ** 2))
    assert model.scores()["test_rmse"] == pytest.approx(by_hand, abs=1e-4)


@pytest.mark.parametrize("kind", [bool, int, str, object])
def test_answers_that_are_not_floats_are_classes(kind):
    answers = (ROWS[:, 1] > 0).astype(kind)
    model = api.build(api.table(ROWS, answers, np.array(["a", "b", "c"]))).train(40)
    assert np.mean(np.array(model.predict(ROWS)) == answers) > 0.9


def test_numpy_numbers_serve_as_settings(tmp_path):
    model = api.build("xor", hidden=[np.int64(3)], learning_rate=np.float32(0.5), seed=np.int64(2))
    model.train(np.int64(2)).save(tmp_path / "xor.nnp")
    assert api.load(tmp_path / "xor.nnp").checkpoint.settings == model.checkpoint.settings
    assert json.loads(json.dumps(model.info()))["epochs"] == 2


def test_divergence_leaves_the_model_as_it_was():
    model = api.build("plane").train(1).change(optimizer="sgd", learning_rate=50)
    before = model.checkpoint
    with pytest.raises(api.PlaygroundError, match=r"diverged.*learning rate 50 is too high"):
        model.train()
    assert model.checkpoint is before


class Frame:
    """As little of a data frame as the interface relies on."""

    def __init__(self, **columns):
        self.columns = columns

    def __getitem__(self, name):
        return self.columns[name]


@pytest.fixture(params=["bare", "pandas"])
def frame(request):
    if request.param == "bare":
        return Frame
    pandas = pytest.importorskip("pandas")
    return lambda **columns: pandas.DataFrame(columns)


def test_a_frames_columns_are_matched_by_name(frame):
    area, age, floor = ROWS.T
    model = api.build(api.table(frame(area=area, age=age), 3 * area - age), hidden=[]).train(5)
    assert model.checkpoint.input_names == ("area", "age")
    assert model.predict(frame(floor=floor, Age=age, area=area)) == model.predict(ROWS[:, :2])
    assert model.predict({"age": 2, "area": 1}) == model.predict([1, 2]) != model.predict([2, 1])
    with pytest.raises(api.PlaygroundError, match="no column “age”"):
        model.predict(frame(area=area, floor=floor))
    unnamed = api.build(api.table(ROWS[:, :2], floor))
    assert unnamed.predict(frame(area=area, age=age)) == unnamed.predict(ROWS[:, :2])


def test_a_frame_gives_a_files_categories_as_text(frame, tmp_path):
    lines = [f"{n * 7 % 23},{'ab'[n % 2]},{n * 1.5 + 9 * (n % 2)}" for n in range(40)]
    (tmp_path / "flats.csv").write_text("\n".join(["area,side,price", *lines]))
    model = api.build(tmp_path / "flats.csv", target=3)
    by_hand = model.predict([[5, 0, 1], [6, np.nan, np.nan]])
    assert model.predict(frame(side=["b", None], area=[5, 6])) == by_hand
    with pytest.raises(api.PlaygroundError, match="“side” has the value “c”"):
        model.predict(frame(side=["c"], area=[5]))


@pytest.mark.parametrize("gap", [None, np.nan, np.float32("nan"), np.datetime64("NaT"), ""])
@pytest.mark.parametrize("others", [("a", "b"), (1, 2), (0.5, 1.5), (True, False)])
def test_a_missing_answer_is_never_a_class(others, gap):
    with pytest.raises(api.PlaygroundError, match="index 2 is missing"):
        api.table(ROWS[:3], [*others, gap])


@pytest.mark.parametrize(
    ("answers", "classes"),
    [
        (np.random.default_rng(0).integers(500, 1500, 200), 0),
        (np.random.default_rng(0).integers(100, 900, 5000), 0),
        (np.arange(200), 0),
        ([120, 95, 310, 88, 240], 0),
        ([0, 1, 2], 3),
        ([-1, 1], 2),
        ([3, 5, 8] * 2, 3),
        (np.arange(400) % 100, 100),
        (np.arange(300) % 30 * 7, 30),
        (np.arange(200).astype(str), 200),
    ],
)
def test_integers_are_classes_where_that_is_plausible(answers, classes):
    assert len(api.table(np.ones((len(answers), 1)), answers).schema.classes) == classes


ODD_VALUES = [
    None,
    True,
    4,
    -1,
    2.5,
    np.nan,
    1j,
    10**400,
    "",
    "\0",
    b"x",
    [],
    [[1], [1, 2]],
    [None],
    {},
    {1},
    print,
]
ODD_VALUES += [
    np.zeros((2, 2)),
    np.zeros((2, 2, 2)),
    np.array(1),
    {"a": [1], "b": [1, 2]},
    iter([1]),
    [{}, {}],
]
CALLS = {
    "load": {"model": "xor"},
    "table": {"rows": [[1], [2]], "answers": [1, 2], "names": None},
    "build": {"data": "xor", "target": None, "test": None, "hidden": None, "loss": None, "patience": None},
    "use_data": {"data": "flats.csv", "target": None, "test": None},
    "change": {"hidden": None, "activation": None, "optimizer": None, "jitter": None, "seed": None},
    "reset": {"hidden": None, "activation": None, "start": None, "learning_rate": None},
    "train": {"epochs": 1, "report": bool},
    "cross_validate": {"folds": 2, "report": bool},
    "predict": {"rows": [1, 2]},
    "save": {"path": "a.nnp"},
    "export": {"path": "a.tex", "torch": False},
}


@pytest.mark.parametrize("name", CALLS)
def test_no_argument_of_a_wrong_type_raises_a_raw_exception(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("flats.csv").write_text("a,b\n" + "".join(f"{n},{n / 3}\n" for n in range(20)))
    start, refusals = api.build("blobs", hidden=[], epochs=1).project, 0
    for argument, value in itertools.product(CALLS[name], ODD_VALUES):
        try:
            (getattr(api, name, None) if name in api.__all__ else getattr(api.Model(start), name))(
                **CALLS[name] | {argument: value}
            )
        except api.PlaygroundError:
            refusals += 1
    assert refusals >= len(ODD_VALUES) - 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: api.build("xor", rate=1), "no setting “rate”"),
        (lambda: api.build("xor", activation=3), "“activation” must be a name, not 3"),
        (lambda: api.build("moons").cross_validate(2.5), "“folds” must be a whole number"),
        (lambda: api.table(ROWS[:2], [[1], [1, 2]]), "one answer per row"),
        (lambda: api.build("xor", hidden=8), "list of sizes"),
        (lambda: api.build("xor", batch_size=2.5), "whole number"),
        (lambda: api.build("xor", learning_rate="fast"), "must be a number"),
        (lambda: api.build("xor").train(-1), "epochs"),
        (lambda: api.build("xor").predict([1, 2, 3]), "needs 2 numbers"),
        (lambda: api.build("xor").predict([["a", "b"]]), "numbers only"),
        (lambda: api.table(ROWS, [1, 2]), "one answer per row"),
        (lambda: api.table(np.empty((0, 2)), []), "one answer per row"),
        (lambda: api.table(ROWS[:2], [1, 2], ["a"]), "3 columns but 1 names"),
        (lambda: api.table(ROWS[:2], ["a", None]), "needs an answer"),
        (lambda: api.table(ROWS[:2], ["a", "a"]), "from 2 to"),
    ],
)
def test_mistakes_are_named(call, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        call()


def test_ctrl_c_keeps_the_training_and_it_goes_on_exactly(monkeypatch):
    whole, model = api.build("moons").train(30), api.build("moons")
    finish = api.finish

    def pressed_inside(job):
        for count, done in enumerate(job):
            if done > 0 and count > 2:
                signal.raise_signal(signal.SIGINT)
            yield done

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(api, "finish", lambda job, report: finish(pressed_inside(job), report))
        model.train(30)
    assert model.checkpoint.progress.step > 0
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    model.train(30 - model.info()["epochs"])
    np.testing.assert_array_equal(model.checkpoint.network.parameters, whole.checkpoint.network.parameters)


class Categories(list):
    dtype = "category"


LABELS = {
    "integers": np.array([-1, 10, 2]),
    "unsigned": np.array([0, 1], np.uint8),
    "booleans": [True, False],
    "floats": [1.0, -0.5, 1e6],
    "digits as text": ["01", "10", "2"],
    "bytes": np.array([b"good", b"b\xe4d"]),
}


def model_of(name, columns=3):
    answers = [LABELS[name][row % len(LABELS[name])] for row in range(12)]
    rows = np.array([[row % len(LABELS[name]), row / 100, 0][:columns] for row in range(12)])
    table = api.table(rows, Categories(answers) if name == "floats" else answers)
    model = api.build(table, hidden=[], learning_rate=0.3, patience=0).train(40)
    return model, rows, np.array(answers).tolist()


def typed(labels):
    return [(type(label), label) for label in labels]


@pytest.mark.parametrize("name", LABELS)
def test_labels_come_back_as_they_came_in_after_saving_and_editing_the_table(name, tmp_path):
    model, rows, answers = model_of(name)
    assert typed(model.predict(rows)) == typed(answers)
    cells = cells_of(model.checkpoint.data.dataset)
    edited = dataset_of("table", [*cells, cells[-1]], [False, False, False, True], True)
    model.checkpoint = with_edited_table(model.checkpoint, edited)
    model.save(tmp_path / "model.nnp")
    assert typed(api.load(tmp_path / "model.nnp").predict(rows)) == typed(answers)


@pytest.mark.parametrize(
    ("name", "labels"), [("integers", (-1, 2, 10, 11)), ("booleans", ("False", "True", "A"))]
)
def test_a_painted_class_is_the_next_number_or_makes_the_labels_text(name, labels):
    dataset = model_of(name, 2)[0].checkpoint.data.dataset
    assert add_points(dataset, [0, 0], len(labels) - 1).schema.output.typed_classes == labels


def test_the_diagram_is_exported_without_loading_qt(tmp_path):
    code = "import sys; from nnplayground import api; api.load('xor').export('m.svg'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "nnplayground.api" in done.stdout and "PySide6" not in done.stdout, done.stderr
    assert ElementTree.parse(tmp_path / "m.svg").find(".//{*}text") is not None
