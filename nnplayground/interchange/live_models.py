"""Importing models that live in a Python session: scikit-learn's MLPs and PyTorch modules.

Neither library is imported unless one of its objects is given.
"""

import copy
import io
import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.data.columns import LABEL_TYPES, named_columns, numbers_in, side_by_side
from nnplayground.data.new_rows import rows_for
from nnplayground.data.specs import Classes, Feature, Numbers, Output, Scaling, Schema, Table, Values
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.network import Network
from nnplayground.interchange.onnx_import.foreign import with_usual_settings
from nnplayground.interchange.onnx_import.importer import import_onnx, with_kind_of_input
from nnplayground.project.imported import Opened, with_greys
from nnplayground.state.checkpoint import Checkpoint, Project, subscript

SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")


def import_object(model: Any, example: Any, greys: str | None) -> Opened:
    """Imports a PyTorch module, or a fitted MLP: alone, behind scalers, or as the best of a search."""
    if _is(model, "Module"):
        return _import_module(model, example, greys)
    model = getattr(model, "best_estimator_", model)
    steps = (
        [step for _, step in model.steps if step not in (None, "passthrough")]
        if _is(model, "Pipeline")
        else [model]
    )
    if not (steps and _is(steps[-1], "MLPClassifier", "MLPRegressor")):
        message = tr("“model” must be a name, a path, a scikit-learn MLP or a PyTorch module, not {type}.")
        raise PlaygroundError(message.format(type=type([model, *steps][-1]).__name__))
    *scalers, mlp = steps
    if not hasattr(mlp, "coefs_"):
        raise PlaygroundError(tr("This MLP has no weights yet. Call its fit first."))
    network = _network_of(mlp)
    names = getattr(steps[0], "feature_names_in_", None)
    numbered = (f"x{subscript(unit + 1)}" for unit in range(network.input_count))
    spec = (Numbers if names is None else Table)(
        tuple(map(Feature, numbered if names is None else names)), True
    )
    schema = Schema(spec, _output_of(mlp), scaling=_scaling_of(scalers, network.input_count))
    now, notes = with_usual_settings(Checkpoint(network, described=schema)), list[str]()
    if names is None and schema.classes:
        now = with_kind_of_input(now, greys, notes)
    if greys is not None:
        now = with_greys(now, greys)
    return Opened(Project(type(mlp).__name__, now), tuple(notes))


def _is(model: object, *classes: str) -> bool:
    return any(
        each.__name__ in classes and each.__module__.startswith(("sklearn.", "torch."))
        for each in type(model).__mro__
    )


def _network_of(mlp: Any) -> Network:
    names = [*[mlp.activation] * (len(mlp.coefs_) - 1), mlp.out_activation_]
    if names[-1] == "exp":
        raise PlaygroundError(tr("An MLP with the Poisson loss ends in exp, which is no activation here."))
    dense = (
        layers.dense(len(biases), "linear" if name == "identity" else name)
        for biases, name in zip(mlp.intercepts_, names, strict=True)
    )
    plan = Architecture.of([layers.inputs(len(mlp.coefs_[0])), *dense])
    network = Network(plan, np.empty(plan.size, np.float32))
    for connection, weights, biases in zip(plan.connections, mlp.coefs_, mlp.intercepts_, strict=True):
        network.weights(connection)[...], network.biases(connection.target)[...] = weights.T, biases
    if not np.isfinite(network.parameters).all():
        raise PlaygroundError(tr("Some of its weights are not finite numbers."))
    return network


def _output_of(mlp: Any) -> Output:
    count = mlp.n_outputs_
    if hasattr(mlp, "classes_") and (count == 1 or mlp.out_activation_ == "softmax"):
        if len(mlp.classes_) < 2:
            raise PlaygroundError(tr("This MLP knows only one class."))
        labels = mlp.classes_.tolist()
        return Classes(
            ("class",), tuple(map(str, labels)), LABEL_TYPES.get(np.array(labels).dtype.kind, "text")
        )
    return Values(tuple(f"y{subscript(unit + 1)}" for unit in range(count)) if count > 1 else ("y",))


def _scaling_of(scalers: list[Any], width: int) -> Scaling:
    """The centre and spread of all the scalers together: the rows that become 0 and 1 tell them."""
    rows = np.arange(2.0)[:, None].repeat(width, axis=1)
    for scaler in reversed(scalers):
        if not _is(scaler, *SCALERS) or getattr(scaler, "clip", False):
            message = tr(
                "Only scalers can come before the MLP, not {type}. Load the pipeline's last step alone."
            )
            raise PlaygroundError(message.format(type=scaler))
        rows = scaler.inverse_transform(rows)
    rows = np.asarray(rows)
    return Scaling(tuple(rows[0].tolist()), tuple((rows[1] - rows[0]).tolist())) if scalers else Scaling()


def _import_module(module: Any, example: Any, greys: str | None) -> Opened:
    torch = sys.modules["torch"]

    if example is None:
        raise PlaygroundError(tr("A PyTorch module needs example=, a batch of inputs that it takes."))
    example = example[0] if isinstance(example, tuple) and len(example) == 1 else example
    columns = named_columns(example)
    rows = np.atleast_2d(
        side_by_side([*map(numbers_in, columns.values())]) if columns else numbers_in(example)
    )
    dtype = example.dtype if torch.is_tensor(example) and not example.is_floating_point() else torch.float32
    name = type(module).__name__
    try:
        with warnings.catch_warnings(action="ignore"):
            own = copy.deepcopy(module).cpu().float().eval()  # the user's stays as it is
            onnx = _exported(own, torch.tensor(rows[:1], dtype=dtype))
    except Exception as error:  # the module's own code has run, and can raise anything
        message = tr("PyTorch could not export {name} for an example of shape {shape}: {reason}")
        raise PlaygroundError(message.format(name=name, shape=rows.shape, reason=error)) from error
    opened = import_onnx(onnx, name, greys)
    now = opened.project.current
    if (schema := now.described) is None or schema.input.letters:
        return opened
    if columns and not schema.input.picture:
        schema = replace(schema, input=Table(tuple(map(Feature, columns)), standardise=True))
    if np.isfinite(rows[0]).all():
        schema = replace(schema, example=tuple(rows_for(schema, rows[:1], [])[0].tolist()))
    return replace(opened, project=replace(opened.project, current=replace(now, described=schema)))


def _exported(module: Any, example: Any) -> bytes:
    export, file = sys.modules["torch"].onnx.export, io.BytesIO()
    module(example)  # an example that does not fit is best explained by the module itself
    try:
        export(module, (example,), file, dynamo=False)
    except Exception:  # that exporter is deprecated, but the newer one needs onnxscript and takes seconds
        return bytes(export(module, (example,), dynamo=True, verbose=False).model_proto.SerializeToString())
    return file.getvalue()
