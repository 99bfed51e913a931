from contextlib import closing

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from nnplayground import api
from nnplayground.base.jobs import finish
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe, Snapshot
from nnplayground.explain.input_space.boundary import Lattice, field_job, shown_points
from nnplayground.explain.input_space.plane import plane_of

pytestmark = pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
FRAME, Y = load_iris(return_X_y=True, as_frame=True)
X = FRAME.to_numpy()


@pytest.mark.parametrize(
    ("activation", "answers"),
    [("relu", Y), ("tanh", Y == 1), ("logistic", Y.map("abc".__getitem__)), ("identity", Y * 1.0)],
)
def test_an_mlp_answers_as_it_did_with_its_scalers_names_and_labels(activation, answers, tmp_path):
    mlp = MLPClassifier((6, 5), activation, max_iter=5, learning_rate_init=0.05, random_state=0)
    source = make_pipeline(MinMaxScaler(), StandardScaler(), mlp).fit(FRAME, answers)
    api.load(source).save(tmp_path / "mlp.nnp")
    model = api.load(tmp_path / "mlp.nnp")
    np.testing.assert_allclose(
        model.probabilities(FRAME.iloc[:, ::-1]), source.predict_proba(FRAME), atol=1e-5
    )
    assert list(map(repr, model.predict(X))) == list(map(repr, source.predict(FRAME).tolist()))
    np.testing.assert_array_equal(model.weights[1], mlp.coefs_[1].T.astype(np.float32))
    in_window = Snapshot(model.checkpoint, Probe(X[70])).trace.outputs
    np.testing.assert_allclose(in_window, model.activations(X[70])[-1], atol=1e-6)
    model.use_data((FRAME, answers.astype("category")), test=0)
    assert model.scores()["train_accuracy"] == pytest.approx(source.score(FRAME, answers))


def test_an_mlp_may_give_several_numbers_or_labels_or_read_digits():
    values = MLPRegressor(hidden_layer_sizes=4, max_iter=2).fit(X, X[:, :2])
    np.testing.assert_allclose(api.load(values).predict(X), values.predict(X), atol=1e-5)
    labels = MLPClassifier(4, max_iter=2).fit(X, (X - X.mean(axis=0)) > 0)
    np.testing.assert_allclose(api.load(labels).predict(X), labels.predict_proba(X), atol=1e-5)
    digits, classes = load_digits(return_X_y=True)
    reader = MLPClassifier(32, max_iter=8, learning_rate_init=0.01, random_state=0).fit(digits, classes)
    np.testing.assert_allclose(
        api.load(reader).probabilities(digits), reader.predict_proba(digits), atol=1e-4
    )


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (MLPClassifier, "Call its fit first"),
        (Ridge, "not Ridge"),
        (lambda: make_pipeline(PCA(2), MLPRegressor(max_iter=1)).fit(X, Y), "not PCA"),
    ],
)
def test_other_objects_are_refused_by_name(model, cause):
    with pytest.raises(api.PlaygroundError, match=cause):
        api.load(model())


def test_a_pytorch_module_answers_as_it_did_and_stays_as_it_was(tmp_path):
    torch = pytest.importorskip("torch")
    nn, example = torch.nn, torch.rand(5, 3, 6, 8, dtype=torch.float64, requires_grad=True)
    net = nn.Sequential(
        nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten(), nn.Dropout(), nn.Linear(96, 3)
    ).double()
    model = api.load(net, example=example)
    assert net.training and net[0].weight.dtype == torch.float64
    np.testing.assert_allclose(
        model.probabilities(example), net.eval()(example).softmax(1).detach(), atol=1e-5
    )
    plain = nn.Sequential(nn.Linear(4, 5), nn.GELU(), nn.Linear(5, 1))
    expected = plain(torch.tensor(X).float()).detach()[:, 0]
    np.testing.assert_allclose(
        api.load(plain, example=FRAME).predict(FRAME.iloc[:, ::-1]), expected, atol=1e-5
    )
    model.save(tmp_path / "net.nnp")
    with closing(Document(api.load(tmp_path / "net.nnp").project)) as document:
        first = model.checkpoint.encoder.encode(document.view.probe.row[None])
    np.testing.assert_allclose(first.reshape(6, 8, 3), example[0].permute(1, 2, 0).detach(), atol=1e-6)
    for example, cause in (None, "needs example="), (X[:, :3], "cannot be multiplied"):
        with pytest.raises(api.PlaygroundError, match=cause):
            api.load(plain, example=example)


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_the_boundary_of_a_network_without_data_is_in_the_units_of_its_source(kind):
    source = make_pipeline(StandardScaler(), kind(hidden_layer_sizes=(5,), max_iter=5, random_state=0)).fit(
        X[:, :2], Y
    )
    now = api.load(source).checkpoint
    plane = plane_of(now, X[0, :2])
    field = finish(field_job(now, Lattice(now, plane, 4), shown_points(now)))
    expected = getattr(source, "predict_proba", source.predict)(plane.lattice(np.linspace(0, 1, 4)))
    np.testing.assert_allclose(field.values.ravel(), expected.ravel(), atol=1e-4)
