"""The playground's networks as scikit-learn estimators. This module alone needs scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state, check_X_y
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from nnplayground.api import Model
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.base.jobs import finish
from nnplayground.data.arrays import are_plain_numbers, labelled
from nnplayground.data.columns import LABEL_TYPES, named_columns
from nnplayground.data.dataset import Floats
from nnplayground.data.new_rows import rows_for
from nnplayground.data.specs import Classes, Output, Values
from nnplayground.engine.inference import predict
from nnplayground.engine.threads import shared_thread_pool, use_cores
from nnplayground.scripting.arguments import pop_read_options
from nnplayground.scripting.building import check_options
from nnplayground.scripting.fitting import DensePass, fit_job
from nnplayground.scripting.sources import warn
from nnplayground.state.checkpoint import Project

__all__ = ["Classifier", "Regressor"]

NUMBERS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": (np.float64, np.float32),
    "ensure_all_finite": "allow-nan",
}


class FitError(PlaygroundError, ValueError):
    """A mistake in the data or the parameters. scikit-learn expects a ValueError."""


@dataclass(repr=False, eq=False)
class _Estimator(BaseEstimator):  # type: ignore[misc]
    hidden: Sequence[Any] | None = None
    activation: str | None = None
    _: KW_ONLY
    skips: Sequence[Any] | None = None
    epochs: int | None = None
    batch_size: int | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    schedule: str | None = None
    loss: str | None = None
    weight_decay: float | None = None
    l1: float | None = None
    dropout: float | None = None
    patience: int | None = None
    roles: Mapping[Any, str] | None = None
    missing: Any = None
    scale: bool = True
    seed: int = 0
    random_state: Any = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _checked(self, X: Any, y: Any, **for_y: bool) -> tuple[Any, NDArray[Any]]:
        """X as an array, unless it is a frame with more than numbers, and y as an array."""
        try:
            columns = named_columns(X) if hasattr(X, "columns") else None
            is_plain = columns is None or are_plain_numbers(columns)
        except PlaygroundError as error:
            raise FitError(str(error)) from None
        if is_plain:
            X, y = validate_data(self, X, y, **NUMBERS, **for_y)
            return X.toarray() if hasattr(X, "toarray") else X, y
        validate_data(self, X, y, skip_check_array=True)
        return X, check_X_y(np.zeros((len(X), 1)), y, estimator=self, **for_y)[1]

    def _fit(self, X: Any, output: Output, targets: Floats, weights: Floats | None, **options: Any) -> Self:
        options |= {
            name: value for name, value in self.get_params(deep=False).items() if name != "class_weight"
        }
        if isinstance(options["hidden"], Integral):  # as in the MLP
            options["hidden"] = [options["hidden"]]
        scale, state = options.pop("scale"), options.pop("random_state")
        if state is not None:
            options["seed"] = (
                state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
            )
        if options["epochs"] and isinstance(options["epochs"], Integral):
            options["schedule_epochs"] = options["epochs"]
        try:
            reading = pop_read_options(options)
            check_options(options)
            dataset = labelled(X, output, targets, getattr(self, "feature_names_in_", None), reading)
            with use_cores(), shared_thread_pool():
                now = finish(fit_job(dataset, weights, scale, options))
        except PlaygroundError as error:
            raise FitError(str(error)) from None
        warn(dataset.notes)
        self.model_ = Model(Project(type(self).__name__, now))
        self.n_iter_ = now.progress.epoch
        self._pass = DensePass(now) if DensePass.suits(now) else None
        return self

    def _outputs(self, X: Any) -> Floats:
        if not hasattr(self, "model_"):
            check_is_fitted(self, "model_")
        now, notes = self.model_.checkpoint, list[Text]()
        if now.schema.source_columns is not None:
            validate_data(self, X, reset=False, skip_check_array=True)
            try:
                rows = rows_for(now.schema, X, notes, refuse_unknown=False)
            except PlaygroundError as error:
                raise FitError(str(error)) from None
            warn(notes)
        else:
            rows = self._numbers(X)
        # The quick pass is that of the fitted weights, and `model_` may have been changed since.
        if self._pass and self._pass.checkpoint is now and (outputs := self._pass(rows)) is not None:
            return outputs
        check_array(rows, estimator=self, input_name="X", **NUMBERS)
        return now.encoder.decode(predict(now.network, now.encoder.encode(rows)))

    def _numbers(self, X: Any) -> Floats:
        """X as floats. Only doubtful rows get scikit-learn's checks, which outlast a small network."""
        rows = np.asarray(X) if type(X) is np.ndarray or hasattr(X, "columns") else np.empty(0)
        if rows.ndim != 2 or not len(rows) or rows.dtype.kind != "f" or rows.itemsize not in (4, 8):
            rows = validate_data(self, X, reset=False, **NUMBERS)
            return np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)
        names = getattr(self, "feature_names_in_", np.empty(0)).tolist()
        if rows.shape[1] != self.n_features_in_ or list(getattr(X, "columns", ())) != names:
            validate_data(self, X, reset=False, skip_check_array=True)
        return rows


@dataclass(repr=False, eq=False)
class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A network that tells classes apart, trained on all the rows that `fit` gets.

    The parameters are those of `api.build`, and None takes its recipe's value. `scale` standardises the
    inputs. `random_state`, if given, takes the place of `seed`. `class_weight` is "balanced", or a weight
    for each class. Once fitted, `model_` is the `api.Model`.
    """

    _: KW_ONLY
    class_weight: str | Mapping[Any, float] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        name = _name(y)
        X, y = self._checked(X, y)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        weights, balance = _weights(sample_weight, len(y)), self.class_weight == "balanced"
        if not (balance or self.class_weight is None):
            weights = _weights(
                compute_sample_weight(self.class_weight, y) * (1 if weights is None else weights), len(y)
            )
        if not np.ptp(codes if weights is None else codes[weights > 0]):
            raise FitError(tr("There is only one class, so there is nothing to learn."))
        labels = classes.tolist()
        output = Classes(
            (name,), tuple(map(str, labels)), LABEL_TYPES.get(np.array(labels).dtype.kind, "text")
        )
        self._fit(X, output, codes.astype(float), weights, balance=balance)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._outputs(X)

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self._outputs(X))

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self._outputs(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A network that predicts one number or several, trained on all the rows that `fit` gets.

    The parameters are those of `api.build`, and None takes its recipe's value. `scale` standardises the
    inputs and targets. `random_state`, if given, takes the place of `seed`. Once fitted, `model_`
    is the `api.Model`.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        name, heads = _name(y), getattr(y, "columns", None)
        X, y = self._checked(X, y, multi_output=True, y_numeric=True)
        targets = check_array(y, dtype=float, ensure_2d=False, input_name="y").reshape(len(y), -1)
        numbered = [f"y{at + 1}" for at in range(targets.shape[1])] if y.ndim > 1 else [name]
        output = Values(tuple(map(str, numbered if heads is None else heads)))
        self._fit(X, output, targets.copy(), _weights(sample_weight, len(y)))
        self._is_flat = y.ndim == 1
        return self

    def predict(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        return outputs[:, 0] if self._is_flat else outputs


def _name(y: Any) -> str:
    return name if isinstance(name := getattr(y, "name", None), str) and name else "y"


def _weights(given: Any, rows: int) -> Floats | None:
    if given is None:
        return None
    weights = check_array(
        np.full(rows, given) if np.isscalar(given) else given,
        dtype=float,
        ensure_2d=False,
        input_name="sample_weight",
    )
    if weights.shape != (rows,) or weights.min() < 0 or not weights.any():
        raise FitError(tr("Give one weight for each row: none below zero, and not all zero."))
    return np.asarray(weights)
