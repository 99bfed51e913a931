"""Importing ONNX files from the real exporters. onnxruntime is the oracle."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

from nnplayground import api
from nnplayground.api import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.images.sizes import resized
from nnplayground.data.specs import Drawing
from nnplayground.explain.inside.fooling import sum_gradient
from nnplayground.interchange.onnx_import import stages
from nnplayground.interchange.onnx_import.importer import import_onnx
from nnplayground.project import imported
from tests.interchange.digit_readers import digit_reader

EXPORTED = Path(__file__).parent / "exported"
RNG = np.random.default_rng(0)


def opened(model, **options):
    return api.Model(import_onnx(model, **options).project)


def runtime(model, rows):
    onnxruntime = pytest.importorskip("onnxruntime")
    session = onnxruntime.InferenceSession(model if isinstance(model, bytes) else model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: rows})


def assert_same(ours, theirs):
    """Within 1e-4 of the largest. Bare sums and logarithms of classes come as probabilities."""
    theirs = np.asarray(theirs, float).reshape(len(ours), -1)
    if theirs.shape[1] == 1 < ours.shape[1]:
        ours = ours[:, 1:]
    elif np.allclose(ours.sum(axis=1), 1) and not np.allclose(theirs.sum(axis=1), 1):
        theirs = np.exp(theirs - np.logaddexp.reduce(theirs, axis=1, keepdims=True))
    assert np.abs(ours - theirs).max() <= 1e-4 * np.abs(theirs).max()


def text_model(body, inputs="float[n,4] x", outputs="float[n,2] y", opset=17, **constants):
    model = parser.parse_model(
        f'<ir_version: 8, opset_import: ["": {opset}]> g ({inputs}) => ({outputs}) {{ {body} }}'
    )
    arrays = {
        name: RNG.normal(size=each).astype("f") if isinstance(each, tuple) else each
        for name, each in constants.items()
    }
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(each), name) for name, each in arrays.items()
    )
    return model


# PyTorch


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("recipe", {"opset_version": 9, "dynamic_axes": {"x": [0]}}),
        ("recipe", {"batch": 4, "dtype": "float64"}),
        ("colour", {"opset_version": 11, "do_constant_folding": False}),
        ("table", {"opset_version": 17}),
        ("table", {"opset_version": 20, "batch": 3}),
        ("flat", {"opset_version": 13, "batch": 2}),
    ],
)
def test_pytorchs_older_exporter(tmp_path, name, options):
    exported = pytest.importorskip("tests.interchange.exported.make_pytorch", exc_type=ImportError).exported
    rows, expected, count = exported(name, tmp_path / "m.onnx", dynamo=False, **options)
    model = api.load(tmp_path / "m.onnx")
    assert_same(model.probabilities(rows), expected)
    if name == "recipe":
        assert (model.info()["layers"], model.info()["parameters"]) == ("144-2×10×10-3×8×8-3×4×4-5-4", count)


def test_weights_in_a_file_beside_the_model(tmp_path):
    path = tmp_path / "models" / "m.onnx"
    path.parent.mkdir()
    source, rows = text_model("y = MatMul (x, w)", w=(4, 2)), np.ones((1, 4), "f")
    expected = rows @ numpy_helper.to_array(source.graph.initializer[0])
    onnx.save(source, path, save_as_external_data=True, location="m.onnx.data", size_threshold=0)
    assert_same(api.load(path).probabilities(rows), expected)
    weights = path.with_suffix(".onnx.data")
    content = weights.read_bytes()
    weights.write_bytes(content[:20])
    with pytest.raises(PlaygroundError, match="cut short"):
        api.load(path)
    weights.unlink()
    with pytest.raises(PlaygroundError, match=r"m\.onnx\.data”, which is missing"):
        api.load(path)
    (tmp_path / "elsewhere").write_bytes(content)
    model = onnx.load(path, load_external_data=False)
    for place in "../elsewhere", str(tmp_path / "elsewhere"):
        for entry in (each for tensor in model.graph.initializer for each in tensor.external_data):
            entry.value = place if entry.key == "location" else entry.value
        path.write_bytes(model.SerializeToString())
        with pytest.raises(PlaygroundError, match="outside the model's folder"):
            api.load(path)


# Keras and scikit-learn


@pytest.mark.parametrize("path", sorted(EXPORTED.glob("*.onnxtxt")), ids=lambda path: path.stem)
def test_keras_and_pytorchs_newer_exporter(path, tmp_path):
    source = parser.parse_model(path.read_text(encoding="utf-8"))
    model = opened(source)
    shape = [side.dim_value for side in source.graph.input[0].type.tensor_type.shape.dim[1:]]
    rows = RNG.uniform(0, 255 if "same" in path.stem else 2, (2, *shape)).astype("f")
    for at, node in reversed(list(enumerate(source.graph.node))):
        if node.op_type == "Erfc":  # which onnxruntime does not know
            source.graph.initializer.append(numpy_helper.from_array(np.float32(1), "one"))
            source.graph.node.insert(at + 1, onnx.helper.make_node("Sub", ["one", "erf"], node.output))
            node.op_type, node.output[0] = "Erf", "erf"
    expected = runtime(source, rows)[0]
    assert_same(model.probabilities(rows), expected)
    model.save(tmp_path / "m.nnp")
    model.export(tmp_path / "m.onnx")
    assert_same(api.load(tmp_path / "m.nnp").probabilities(rows), expected)
    flat = (np.moveaxis(rows, 1, 3) if "colour" in path.stem else rows).reshape(2, -1)  # exports list pixels
    assert_same(api.load(tmp_path / "m.onnx").probabilities(flat), expected)
    model.export(tmp_path / "m.py")
    exec((tmp_path / "m.py").read_text(encoding="utf-8"), code := {})
    assert_same(code["predict"](flat), expected)


@pytest.mark.parametrize("name", ["keras-same", "keras-table"])
def test_imported_forms_have_the_gradients_that_pytorch_gives_their_export(name, tmp_path):
    """Between them, these have pooling that rounds up, other leaks and the exact GELU."""
    torch = pytest.importorskip("torch")
    model = opened(parser.parse_model((EXPORTED / f"{name}.onnxtxt").read_text(encoding="utf-8")))
    model.export(tmp_path / "m.py", torch=True)
    exec((tmp_path / "m.py").read_text(encoding="utf-8"), code := {"__name__": "exported"})
    network = model.checkpoint.network
    inputs = torch.tensor(RNG.normal(size=(1, network.input_count)).astype("f"), requires_grad=True)
    code["Network"]()(inputs)[0, 0].backward()
    ours = sum_gradient(network, network.architecture.output, 0)(inputs.detach().numpy()[0])
    assert_same(ours[None], inputs.grad.numpy())


def fitted_mlp(answers, scaler=True, regressor=False, zipmap=True):
    to_onnx = pytest.importorskip("skl2onnx").to_onnx
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rows = (np.random.default_rng(1).normal(size=(90, 3)) * [1, 50, 0.01] + [0, 1000, 5]).astype("f")
    mlp = (MLPRegressor if regressor else MLPClassifier)(
        hidden_layer_sizes=(8,), solver="lbfgs", max_iter=30, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        pipeline = make_pipeline(*[StandardScaler()] * scaler, mlp).fit(rows, answers(rows))
    return to_onnx(pipeline, rows[:1], options=None if regressor else {"zipmap": zipmap}), pipeline, rows


def three_classes(rows):
    return np.array(["low", "mid", "high"])[np.digitize(rows[:, 1], [980, 1020])]


@pytest.mark.parametrize(
    ("answers", "options"),
    [(three_classes, {}), (lambda rows: 7 * (rows[:, 0] > 0), {"scaler": False, "zipmap": False})],
)
def test_scikit_learns_classifier_keeps_its_labels(answers, options):
    source, pipeline, rows = fitted_mlp(answers, **options)
    model = opened(source)
    assert model.predict(rows) == pipeline.predict(rows).tolist()
    assert_same(model.probabilities(rows), pipeline.predict_proba(rows))


def test_scikit_learns_regressor():
    source, pipeline, rows = fitted_mlp(lambda rows: rows[:, :2], regressor=True)
    assert_same(np.array(opened(source).predict(rows)), pipeline.predict(rows))


@pytest.mark.parametrize("scaler", [True, False])
def test_a_table_that_fits_changes_no_answer(tmp_path, scaler):
    source, pipeline, rows = fitted_mlp(three_classes, scaler)
    some = [
        f"{a},{b},{c},{name}"
        for (a, b, c), name in zip(rows, three_classes(rows), strict=True)
        if name != "high"
    ]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,c,level", *some]))
    model = opened(source).use_data(tmp_path / "t.csv")
    model.save(tmp_path / "m.nnp")
    if scaler:  # the table lacks a class, and so has another mean
        assert api.load(tmp_path / "m.nnp").predict(rows) == pipeline.predict(rows).tolist()
    assert_same(model.probabilities(rows), pipeline.predict_proba(rows))
    assert model.train(1).info()["epochs"] == 1


def test_a_constant_column_keeps_its_input(tmp_path):
    source = text_model("y = MatMul (x, w)", outputs="float[n,1] y", w=(4, 1))
    rows = np.column_stack([RNG.normal(size=(30, 3)), np.full(30, 2)]).round(2).astype("f")
    np.savetxt(tmp_path / "t.csv", np.column_stack([rows, runtime(source, rows)[0]]), delimiter=",")
    assert opened(source).use_data(tmp_path / "t.csv").scores()["train_rmse"] < 1e-5


# Ways of writing that older exporters had


def test_an_old_opset_with_added_biases_and_automatic_padding():
    source = text_model(
        """c = Conv <auto_pad="SAME_LOWER"> (x, k)  z = Add (c, b)
        n = BatchNormalization (z, g, g, g, v)  r = Relu (n)
        p = MaxPool <kernel_shape=[3,3], strides=[2,2], auto_pad="SAME_UPPER"> (r)
        f = Reshape (p, s)  w2 = Reshape (w, s2)  m = MatMul (f, w2)  y = Softmax (m)""",
        "float[1,1,8,8] x", "float[1,2] y", opset=9,
        k=(3, 1, 2, 2), b=(3, 1, 1), g=(3,), v=np.ones(3, "f"), w=(3, 4, 4, 2), s=[1, 48], s2=[48, 2],
    )  # fmt: skip
    rows = RNG.normal(size=(1, 1, 8, 8)).astype("f") / 10
    assert_same(opened(source).probabilities(rows), runtime(source, rows)[0])


@pytest.mark.parametrize(
    "body",
    [
        "z = MatMul (x, w)  r = Relu (z)  a = Mul (r, g)  b = MatMul (a, v)  s = Add (a, b)",
        "a = MatMul (x, w)  n = Mul (a, g)  r = Tanh (n)  b = MatMul (r, v)  s = Add (b, a)",
        "a = MatMul (x, w)  z = MatMul (x, v)  r = Tanh (z)  b = MatMul (r, v)  s = Add (a, b)",
        "a = Concat <axis=1> (x, x, x)  s = MatMul (a, wide)",
    ],
)
def test_signals_that_are_read_twice(body):
    source = text_model(
        f"{body}  y = MatMul (s, last)", w=(4, 4), v=(4, 4), g=(4,), wide=(12, 4), last=(4, 2)
    )
    rows = RNG.normal(size=(5, 4)).astype("f")
    assert_same(opened(source).probabilities(rows), runtime(source, rows)[0])


PADDED = "<pads=[1,1,1,1]>"
BLOCK = f"""b = Conv <auto_pad="SAME_UPPER", strides=[2,2]> (a, k)  r = Relu (b)  c = Conv {PADDED} (r, k, g)
    d = Conv <strides=[2,2]> (a, one, g)  s = Add (c, d)  p = GlobalAveragePool (s)"""
SPELT_NORM = """f = Flatten (x)  a = MatMul (f, w)  m = ReduceMean <axes=[-1]> (a)  d = Sub (a, m)
    q = Mul (d, d)  v = ReduceMean <axes=[-1]> (q)  e = Add (v, epsilon)  s = Sqrt (e)  n = Div (g, s)
    o = Mul (d, n)  p = Add (o, g)"""


@pytest.mark.parametrize(
    ("body", "width"),
    [
        (f"z = Conv {PADDED} (x, k)  a = Relu (z)  {BLOCK}", 3),
        (f"a = Identity (x)  {BLOCK}", 3),
        (
            'a = Conv (x, k, g)  p = AveragePool <kernel_shape=[3,3], auto_pad="SAME_UPPER"> (a)',
            144,
        ),
        ("p = AveragePool <kernel_shape=[3,3], strides=[2,2], ceil_mode=1, count_include_pad=1> (x)", 60),
        ("a = Conv (x, k, g)  p = GlobalMaxPool (a)", 3),
        ("a = Conv (x, k, g)  r = Reshape (a, rows)  p = ReduceMean <axes=[-1]> (r)", 3),
        ("f = Flatten (x)  a = MatMul (f, w)  r = Tanh (a)  p = LayerNormalization <epsilon=0.1> (r, g)", 3),
        (SPELT_NORM, 3),
        ("a = GlobalMaxPool (x)  c = Conv (a, one)  p = ReduceMean <axes=[2,3]> (c)", 3),
    ],
    ids=[
        "shortcut",
        "signed shortcut",
        "same mean",
        "overhang",
        "oblong max",
        "flat mean",
        "epsilon",
        "spelt",
        "one place",
    ],
)
def test_what_no_single_layer_of_ours_does(body, width):
    source = text_model(
        f"{body}  flat = Flatten (p)  y = MatMul (flat, last)", "float[n,3,8,10] x", "float[n,1] y",
        k=(3, 3, 3, 3), one=(3, 3, 1, 1), g=(3,), w=(240, 3), last=(width, 1), rows=[0, 3, -1],
        epsilon=np.float32(0.001),
    )  # fmt: skip
    rows = RNG.uniform(0, 1, (3, 3, 8, 10)).astype("f")
    assert_same(opened(source).probabilities(rows), runtime(source, rows)[0])


def test_a_square_number_of_columns_need_not_be_a_picture():
    source = text_model(
        "n = LayerNormalization (x, g)  y = MatMul (n, w)", "float[n,64] x", g=(64,), w=(64, 2)
    )
    rows = RNG.normal(size=(5, 64)).astype("f")
    assert_same(opened(source).probabilities(rows), runtime(source, rows)[0])


def test_a_model_that_gives_only_the_largest_is_a_classifier():
    source = text_model("z = MatMul (x, w)  y = ArgMax <axis=1> (z)", outputs="int64[n,1] y", w=(4, 3))
    rows = RNG.normal(size=(9, 4)).astype("f")
    assert opened(source).predict(rows) == runtime(source, rows)[0].ravel().tolist()


# Our own exports


@pytest.mark.parametrize("name", ["protein", "xor", "net-5", "autoencoder"])
def test_our_exports_come_back_whole(tmp_path, name):
    before = api.load(name)
    before.export(tmp_path / "m.onnx")
    after = api.load(tmp_path / "m.onnx")
    old, new = before.checkpoint, after.checkpoint
    assert new.network.architecture == old.network.architecture and new.settings == old.settings
    assert np.array_equal(new.network.parameters, old.network.parameters)
    assert (new.schema.classes, new.input_names) == (old.schema.classes, old.schema.column_names)
    rows = old.data.dataset.inputs[:4]
    assert np.array_equal(after.probabilities(rows), before.probabilities(rows))


@pytest.mark.parametrize("name", ["protein", "net-4"])
def test_an_export_without_its_description_keeps_its_names_and_scaling(tmp_path, name):
    before = api.load(name)
    before.export(tmp_path / "m.onnx")
    source = onnx.load(tmp_path / "m.onnx")
    del source.metadata_props[-1]
    after, rows = opened(source), before.checkpoint.data.dataset.inputs[:4].copy()
    rows[0, 0] = np.nan
    assert after.predict(rows) == before.predict(rows) and after.project.title == name
    assert_same(after.probabilities(rows), before.probabilities(rows))


# Refusals


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (text_model("a = MatMul (x, w)  y = Elu (a)", w=(4, 2)), r"Elu at node 2 of 2 \(“y”\)"),
        (
            text_model("a = MatMul (x, w)  y = Clip (a, l, h)", w=(4, 2), l=np.float32(0), h=np.float32(6)),
            "Clip at node 2",
        ),
        (
            text_model("a = MatMul (x, w)  s = Sigmoid (a)  y = Mul (a, s)", w=(4, 2)),
            "Mul, at node 3.*two branches",
        ),
        (text_model("w = ConstantOfShape (s)  y = MatMul (x, w)", s=[10**6, 10**6]), "limits of memory"),
        (text_model("y = MatMul (x, w)", "float[n,20000] x", w=(20000, 2)), "past the limit"),
        (text_model("y = MatMul (x, w)", "float[n,k] x", w=(4, 2)), "how large its input is"),
        (text_model("y = MatMul (x, w)", w=np.full((4, 2), np.nan, "f")), "not finite"),
        (text_model("y = MatMul (x, gone)"), "is damaged"),
        (
            text_model("y = Conv <kernel_shape=[3,1000000000]> (x, k)", "float[n,1,8,8] x", k=(2, 1, 3, 3)),
            "damaged",
        ),
        (
            text_model('y = Sub (x, "n/Sub/y:0")', 'float[n,4] x, float[1,4] "n/Sub/y:0"'),
            "Keras left the mean",
        ),
        (text_model("a = Softmax (x)  y = LogSoftmax (a)"), "LogSoftmax, at node 2.*after a softmax"),
        (text_model("y = Div (w, x)", w=(4,)), "Div, at node 1.*cannot become a layer here.$"),
        (b"", "is damaged"),
        (b"not a model", "is damaged"),
    ],
)
def test_a_refusal_names_its_cause(source, words):
    with pytest.raises(PlaygroundError, match=words):
        import_onnx(source)


def test_a_network_that_differs_from_the_reference_is_refused(monkeypatch):
    source = text_model("a = MatMul (x, w)  y = Softmax (a)", w=100 * RNG.normal(size=(4, 2)).astype("f"))
    dense = stages.dense
    monkeypatch.setattr(stages, "dense", lambda signal, matrix: dense(signal, 1.001 * matrix))
    with pytest.raises(PlaygroundError, match="differ from ONNX's own"):
        import_onnx(source)


def test_any_damage_is_refused_or_harmless():
    content = parser.parse_model(
        (EXPORTED / "keras-same.onnxtxt").read_text(encoding="utf-8")
    ).SerializeToString()
    refused = 0
    for at in range(0, len(content), len(content) // 40):
        try:
            import_onnx(content[:at] + bytes([content[at] ^ 0x15]) + content[at + 1 :])
        except PlaygroundError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize(
    ("name", "line"), [("m.pt", "torch.onnx.export"), ("m.pkl", "to_onnx"), ("m.keras", "model.export")]
)
def test_other_formats_get_the_line_that_exports_them(tmp_path, name, line):
    (tmp_path / name).write_bytes(b"PK")
    with pytest.raises(PlaygroundError, match=line):
        api.load(tmp_path / name)


# Digit readers


@pytest.mark.parametrize(
    ("greys", "shape"), [("0-1", (784,)), ("0-255", (28, 28, 1)), ("standardised", (3, 28, 28))]
)
def test_a_digit_readers_greys_are_found(greys, shape, caplog, tmp_path):
    (tmp_path / "m.onnx").write_bytes(digit_reader(greys, shape).SerializeToString())
    with caplog.at_level(logging.WARNING):
        now = api.load(tmp_path / "m.onnx").checkpoint
    assert now.schema.picture.pixel_range == imported.GREYS[greys].ends
    assert now.data.dataset.builtin == "digits" and now.schema.input.can_be_drawn
    assert "28×28 digits" in caplog.text and imported.GREYS[greys].title in caplog.text


def test_the_shipped_digits_are_laid_out_as_mnists():
    images = opened(digit_reader()).checkpoint.data.dataset.inputs[:300].reshape(-1, 28, 28) + 1
    for profiles in images.sum(axis=1), images.sum(axis=2):
        assert np.median(np.abs(profiles @ np.arange(28) / profiles.sum(axis=1) - 14)) < 0.3
        assert (profiles > 0).sum(axis=1).max() == 20


def test_digits_of_8_by_8_keep_to_the_columns_of_scikit_learns():
    ink = (resized(load_builtin("digits").inputs[:300], Drawing(height=8, width=8)).reshape(-1, 8, 8) + 1) * 8
    assert not ink[:, :, [0, 7]].any() and ink.mean() == pytest.approx(4.88, rel=0.15)  # load_digits' mean


def test_a_digit_reader_keeps_its_answers_on_a_table_of_its_pixels(tmp_path, monkeypatch):
    monkeypatch.setattr(imported, "READS_DIGITS", 0)  # so that it has the shipped digits
    model = opened(
        text_model("y = MatMul (x, w)", "float[n,64] x", "float[n,10] y", w=(64, 10)), greys="0-16"
    )
    rows = RNG.integers(17, size=(60, 64)) * (np.arange(64) > 0)  # a corner never has ink
    before = model.probabilities(rows)
    lines = (",".join(map(str, [*row, at % 10])) for at, row in enumerate(rows))
    (tmp_path / "t.csv").write_text("\n".join([",".join([*(f"p{n}" for n in range(64)), "digit"]), *lines]))
    assert_same(model.use_data(tmp_path / "t.csv").probabilities(rows), before)
    assert len(model.checkpoint.data.dataset) == 60


def test_a_digit_reader_trains_on_and_is_saved_with_its_greys(tmp_path):
    model = opened(digit_reader("0-255")).change(jitter=1.0, learning_rate=1e-5, batch_size=500)
    before = model.scores()["test_loss"]
    model.train(1).save(tmp_path / "m.nnp")
    assert api.load(tmp_path / "m.nnp").scores()["test_loss"] == model.scores()["test_loss"] < before
    assert (tmp_path / "m.nnp").stat().st_size < 1_000_000 and len(load_builtin("digits").inputs[0]) == 256


def test_it_says_so_if_no_greys_work():
    found = import_onnx(text_model("y = MatMul (x, w)", "float[n,784] x", "float[n,10] y", w=(784, 10)))
    assert "reads no digits" in found.notes[0]
    assert found.project.current.data is None and found.project.current.schema.input.can_be_drawn
