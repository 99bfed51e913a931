"""nnplayground from Python, without a window. The command line is built on this."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import Text, tr
from nnplayground.base.jobs import Job, T, finish
from nnplayground.data.arrays import dataset_from_arrays
from nnplayground.data.dataset import Dataset, Floats
from nnplayground.data.fasta_folders import is_picture_folder
from nnplayground.data.new_rows import rows_for, series_values
from nnplayground.data.prepared import PreparedData
from nnplayground.document import edit_report
from nnplayground.editing import edits
from nnplayground.engine.inference import predict
from nnplayground.engine.threads import shared_thread_pool, use_cores
from nnplayground.engine.trainer import DivergedError
from nnplayground.explain.diagnosis.divergence import divergence_message
from nnplayground.explain.evaluation.forecasts import next_values, run_on, series_of
from nnplayground.explain.evaluation.leaks import LEAKS, leak_warning, trained_rows_in
from nnplayground.interchange.formats import PICTURES, export_network
from nnplayground.interchange.models import open_model
from nnplayground.project import recipes, writing
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.experiments import CrossValidation, cross_validate, with_seeds
from nnplayground.project.imported import options_to_fit
from nnplayground.project.many_runs import train_many
from nnplayground.project.nnp.writer import save_project
from nnplayground.project.run import Run, measure
from nnplayground.scripting import arguments, building, inside, showing
from nnplayground.scripting.figure import Figure, facts_line, summary_html
from nnplayground.scripting.layer_lists import layer, pop_layer_list
from nnplayground.scripting.progress import reporting
from nnplayground.scripting.sources import Targets, is_named, open_data, warn, with_test_share
from nnplayground.scripting.views import checked_view
from nnplayground.state.checkpoint import Checkpoint, Project, Scores
from nnplayground.system.signals import deferring_ctrl_c

__all__ = ["Figure", "Model", "PlaygroundError", "build", "layer", "load", "table"]

Report = Callable[[float], object]


class Model:
    """A network with its data and settings."""

    _project: Project
    _editable: inside.Editable | None  # the arrays that `weights` and its kin handed out

    def __init__(self, project: Project) -> None:
        self.project = project
        self.train_seconds = 0.0

    @property
    def project(self) -> Project:
        if self._editable and (changed := self._editable.changes(self._project.current.network)):
            self._project = replace(self._project, current=edits.with_weights(self._project.current, changed))
        return self._project

    @project.setter
    def project(self, project: Project) -> None:
        arguments.check("project", project, arguments.PROJECT)
        self._project, self._editable = project, None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_project": self.project, "_editable": None}

    @property
    def checkpoint(self) -> Checkpoint:
        return self.project.current

    @checkpoint.setter
    def checkpoint(self, checkpoint: Checkpoint) -> None:
        arguments.check("checkpoint", checkpoint, arguments.CHECKPOINT)
        self.project = replace(self.project, current=checkpoint)

    def __repr__(self) -> str:
        return f"<Model {facts_line(self.project)}>"

    def _repr_html_(self) -> str:
        return summary_html(self.project)

    @property
    def weights(self) -> list[Floats]:
        """An array for each layer after the input; a dense layer's is (neurons, inputs).

        Set them, or write into them. They belong to the model until it is next trained or changed.
        """
        return self._handed_out().weights

    @weights.setter
    def weights(self, arrays: Sequence[ArrayLike]) -> None:
        self._fill(lambda own: own.weights.fill(arrays))

    @property
    def biases(self) -> list[Floats]:
        """A vector for each layer after the input, empty where it has none. They are set like `weights`."""
        return self._handed_out().biases

    @biases.setter
    def biases(self, arrays: Sequence[ArrayLike]) -> None:
        self._fill(lambda own: own.biases.fill(arrays))

    @property
    def parameters(self) -> dict[str, Floats]:
        """Every array by its layer's number and name, such as "1.weights". They are set like `weights`."""
        return self._handed_out().parameters

    @parameters.setter
    def parameters(self, arrays: Mapping[str, ArrayLike]) -> None:
        self._fill(lambda own: own.parameters.fill(arrays))

    @property
    def history(self) -> dict[str, Floats]:
        """The learning curves as columns: epoch, step, and each part's loss and score."""
        return inside.history(self.checkpoint)

    def activations(self, rows: Any) -> list[Floats]:
        """What each layer sends on for those rows. The first is the input, as the network gets it."""
        return inside.activations(self.checkpoint.network, self._inputs(rows))

    def info(self) -> dict[str, Any]:
        network, data = self.checkpoint.network, self.checkpoint.data
        spec = self.checkpoint.schema.input
        return {
            "name": self.project.title,
            "layers": network.architecture.outline(),
            "parameters": network.parameter_count,
            "links": network.link_count,
            "inputs": network.input_count,
            "outputs": network.output_count,
            "data": data and data.dataset.name,
            "task": data and data.schema.output.task,
            "classes": list(data.schema.classes) if data else [],
            "rows": len(data.dataset) if data else 0,
            **{
                f"{part}_rows": len(data.rows[part]) if data else 0
                for part in ("train", "validation", "test")
            },
            "split": data and data.split.name,
            **({"window": windowed.window} if (windowed := spec.series or spec.letters) else {}),
            **({"form": spec.text.form} if spec.text else {}),
            "epochs": self.checkpoint.progress.epoch,
        }

    def use_data(
        self,
        data: Any,
        target: Targets = None,
        test: Any = None,
        sheet: str | None = None,
        **options: Any,
    ) -> "Model":
        """Adapts the input and output layers to other data, and keeps the hidden ones.

        Options are those for reading a file, as in `build`.
        """
        reading = arguments.only_read_options(options)
        picture = self.checkpoint.schema.input.picture
        if (
            picture
            and not picture.can_be_drawn
            and isinstance(data, str | Path)
            and is_picture_folder(Path(data))
        ):
            reading = reading.for_photos_of(picture.height)
        dataset = open_data(data, target, test, sheet, reading, bool(self.checkpoint.schema.input.text))
        if recipes.needs_new_network(self.checkpoint.schema, dataset.schema):
            note = tr("No layer suits both kinds of data, so this is a new network for “{name}”.")
            logging.getLogger("nnplayground").warning(note.format(name=dataset.title))
        if not isinstance(data, Dataset) and (
            fitting := options_to_fit(self.checkpoint, dataset.schema, reading)
        ):
            dataset = open_data(data, target, test, sheet, fitting, False)
        before = self.checkpoint
        self.checkpoint = with_test_share(recipes.on_dataset(before, dataset), test)
        if dataset.schema.input.text and (warning := leak_warning(before, self.checkpoint)):
            logging.getLogger("nnplayground").warning(warning)
        if example := EXAMPLES.get(self.project.title):
            self.checkpoint = recipes.within_samples(self.checkpoint, example.most_samples)
        return self

    def scale(self, on: bool = True) -> "Model":
        """Sets whether a table's numbers are standardised, or reach the network as they are."""
        arguments.check("on", on, arguments.FLAG)
        self.checkpoint = recipes.with_scaling(self.checkpoint, bool(on))
        return self

    def change(
        self,
        hidden: Sequence[Any] | None = None,
        activation: str | None = None,
        *,
        adjust: bool = True,
        **settings: Any,
    ) -> "Model":
        """Changes the hidden layers, a training setting, `split` or `window`, keeping what was learned.

        If that adjusts weights, it logs a warning with the scores. `adjust=False` leaves them as they are.
        """
        options = {"hidden": hidden, "activation": activation, **settings}
        listed = pop_layer_list(options)
        options = arguments.checked_options(options)
        arguments.check("adjust", adjust, arguments.FLAG)
        before, layers = self.checkpoint, (options.pop("hidden"), options.pop("activation", None))
        reshaped = recipes.adjusted(before, *layers)
        if listed:
            reshaped = edits.with_architecture(reshaped, listed.applied_to(reshaped.network.architecture))
        if not adjust:
            reshaped = reshaped.unadjusted or reshaped
        self.checkpoint = recipes.adjusted(replace(reshaped, unadjusted=None), **options)
        old, new = before.trained_on, self.checkpoint.data
        if old and new and new is not before.data and (count := trained_rows_in("test", old, new)):
            logging.getLogger("nnplayground").warning(tr(LEAKS["test"]).format(count=count))
        if reshaped.unadjusted is not None and (said := finish(edit_report.report("", before, reshaped))):
            way = tr("To leave them as they were, give adjust=False, or --no-adjust on the command line.")
            logging.getLogger("nnplayground").warning("%s %s", said.text, way)
        return self

    def reset(self, **options: Any) -> "Model":
        """Goes back to the seeded starting weights, with any of the options of `change`."""
        self.checkpoint = building.restarted(self.checkpoint, options)
        return self

    def train(self, epochs: int | None = None, report: Report | None = None) -> "Model":
        """Trains on from where it is, for that many epochs or the recipe's.

        On Ctrl+C, or if `report` raises KeyboardInterrupt, the model keeps what it has learned by then.
        """
        recipes.check_options(**arguments.checked_options({"epochs": epochs}))
        recipes.check_trainable(self.checkpoint)
        run = Run(self.checkpoint)
        more = self.checkpoint.settings.epochs if epochs is None else epochs

        def report_between_steps(done: float) -> None:
            try:
                report_or_stop(done)
            except KeyboardInterrupt:
                self.checkpoint = run.checkpoint()
                raise

        with reporting(report, tr("training")) as report, deferring_ctrl_c(report) as report_or_stop:
            self.checkpoint = self._finish(run.until(run.trainer.epoch + more), report_between_steps)
            self.train_seconds = run.train_seconds
        return self

    def train_runs(self, runs: int, report: Report | None = None) -> list[dict[str, Any]]:
        """Trains the recipe afresh from consecutive seeds, and returns each run's seed, epochs and scores.

        The model becomes the first run that did not diverge: picking the best would flatter its test score.
        """
        arguments.check("runs", runs, arguments.COUNT)
        recipes.check_trainable(self.checkpoint)
        data, starts = self.checkpoint.require_data(), with_seeds(self.checkpoint, int(runs))
        latest = {0: self.checkpoint}
        try:
            with reporting(report, tr("training")) as report:
                outcomes = self._finish(train_many(starts, keep=latest.__setitem__), report)
        except KeyboardInterrupt:
            self.checkpoint = latest[0]
            raise
        kept = next((each for each in outcomes if not each.diverged), outcomes[0])
        if kept.diverged:
            raise DivergedError(divergence_message(kept.diverged, self.checkpoint))
        self.checkpoint, self.train_seconds = kept.checkpoint, sum(each.train_seconds for each in outcomes)
        return [
            {
                "seed": each.checkpoint.settings.seed,
                "epochs": each.checkpoint.progress.epoch,
                "diverged": each.diverged is not None,
                **dict.fromkeys(_named(kept.scores, data)),
                **_named(each.scores, data),
            }
            for each in outcomes
        ]

    def scores(self) -> dict[str, Any]:
        """Loss, and RMSE or accuracy, balanced accuracy and recall, on all rows of each part that has some.

        A recall is a list by class, with None for a class that has no rows there. For text there are
        the loss in nats per letter and the perplexity, and for sums the share that is wholly right.
        """
        now, data = self.checkpoint, self.checkpoint.require_data()
        return _named(self._finish(measure(now.network, data, now.loss, sample=None)), data)

    def cross_validate(self, folds: int = 5, report: Report | None = None) -> CrossValidation:
        arguments.check("folds", folds, arguments.COUNT)
        recipes.check_trainable(self.checkpoint)
        with reporting(report, tr("cross-validating")) as report:
            return self._finish(cross_validate(self.checkpoint, int(folds)), report)

    def probabilities(self, rows: Any) -> Floats:
        """The network's outputs for those rows.

        One column per class; for regression, one for each target. Rows are in the user's units.
        For text, rows are strings, and each column is a letter that may follow. Sequences are strings too.
        """
        if self.checkpoint.schema.input.text:
            return finish(writing.chances_job(self.checkpoint, self._inputs(rows)))
        if series := self.checkpoint.schema.input.series:
            values = series_values(series, rows)
            return (
                next_values(self.checkpoint, values)[:, None]
                if values.ndim == 2
                else self._run_on(values, 1)[:, None]
            )
        return self.checkpoint.encoder.decode(self._outputs(rows))

    def predict(self, rows: Any, steps: int | None = None) -> list[Any]:
        """Each row's class, in the type that `table` was given; or its value, or a list of several.

        A series, given as one list of values, is continued by `steps`, or else by the length of its window.
        For text, it is the likeliest letter after each string.
        """
        now = self.checkpoint
        if (text := now.schema.input.text) and steps is None:
            return list(text.decode(self.probabilities(rows).argmax(axis=1)))
        if now.schema.input.series or steps is not None:
            values = series_values(series_of(now), rows)
            if values.ndim == 1:
                return list(self._run_on(values, steps).tolist())
            if steps is not None:
                return [self._run_on(window, steps).tolist() for window in values]
        output = now.schema.output
        if len(output.names) > 1:
            return list(self.probabilities(rows).tolist())
        if not (labels := output.typed_classes or now.answer_names):
            return list(self.probabilities(rows)[:, 0].tolist())
        return [labels[index] for index in output.winners(self._outputs(rows))[:, 0].tolist()]

    def write(self, start: str = "", count: int = 1, temperature: float = 1.0, seed: int = 0) -> list[str]:
        """That many lines, or passages of prose, that begin with `start`.

        A lower temperature makes likely letters likelier, and at 0 it always takes the likeliest.
        """
        arguments.check("start", start, arguments.TEXT)
        arguments.check("count", count, arguments.COUNT)
        arguments.check("temperature", temperature, (Real, arguments.NUMBER[1]))
        arguments.check("seed", seed, arguments.COUNT)
        writing.check_options(count, temperature, seed)
        starts = writing.starts_for(self.checkpoint, start, count, seed)
        writing.check_questions(self.checkpoint, starts)
        return self._finish(writing.write_job(self.checkpoint, starts, temperature, seed))

    def figure(
        self,
        view: str = "diagram",
        *,
        layer: int | None = None,
        text: str | None = None,
        language: str | None = None,
    ) -> Figure:
        """One of the window's pictures, which a notebook shows inline and `save` writes as PNG, SVG or PDF.

        The views are diagram, curves, boundary, slice, confusion, roc, residuals, importance, forecast,
        features, map, surfaces, reconstructions, attention, letters and pairs. `layer` is for features, map
        and attention, with the input as 0. `text` is what is being read in diagram and attention.
        """
        return Figure(self.project, checked_view(self.checkpoint, view, layer, text, language))

    def show(self) -> "Model":
        """Opens the window and waits until it is closed. What was edited and trained there is then here."""
        showing.show(self.project, lambda project: setattr(self, "project", project))
        return self

    def save(self, path: str | Path) -> None:
        save_project(self.project, Path(arguments.file_name("path", path)))

    def export(self, path: str | Path, torch: bool = False) -> None:
        """Writes the network as .onnx, .py or .tex, or its diagram as .svg, .pdf or .png, by the ending."""
        arguments.check("torch", torch, arguments.FLAG)
        path = Path(arguments.file_name("path", path))
        if path.suffix.lower() in PICTURES and not torch:
            self.figure(language=i18n.language().code).save(path)
        else:
            export_network(self.project, path, torch)

    def _run_on(self, values: Floats, steps: int | None) -> Floats:
        arguments.check("steps", steps or 0, arguments.COUNT)
        return finish(run_on(self.checkpoint, values, steps))

    def _handed_out(self) -> inside.Editable:
        self._editable = self._editable or inside.Editable(self.checkpoint.network)
        return self._editable

    def _fill(self, write: Callable[[inside.Editable], None]) -> None:
        """Writes into fresh arrays, so that those handed out before can bring the old values back."""
        own = inside.Editable(self.checkpoint.network)
        write(own)
        self._editable = own

    def _inputs(self, rows: Any) -> Floats:
        encoder, notes = self.checkpoint.encoder, list[Text]()
        if text := encoder.schema.input.text:
            return text.rows(arguments.texts("rows", rows))
        inputs = encoder.encode(rows_for(encoder.schema, rows, notes))
        warn(notes)
        return inputs

    def _outputs(self, rows: Any) -> Floats:
        return predict(self.checkpoint.network, self._inputs(rows))

    def _finish(self, job: Job[T], report: Report = lambda done: None) -> T:
        try:
            with use_cores(), shared_thread_pool():
                return finish(job, report)
        except DivergedError as error:
            raise DivergedError(divergence_message(error, self.checkpoint)) from None


def _named(scores: Scores, data: PreparedData) -> dict[str, Any]:
    metric = data.schema.metric
    named = {f"baseline_{metric}": data.baseline(data.final_part)}
    for part, score in scores.items():
        named |= {f"{part}_{metric}": getattr(score, metric), f"{part}_loss": score.loss}
    if text := data.schema.input.text:
        right = {f"{part}_accuracy": score.rows_right for part, score in scores.items()}
        return named | right if text.answer_after and text.every_position else named
    if not data.schema.classes:
        return named
    by_class: dict[str, Any] = {
        "baseline_balanced_accuracy": data.lead_baseline(data.final_part, "balanced_accuracy")
    }
    for part, score in scores.items():
        by_class |= {
            f"{part}_balanced_accuracy": score.balanced_accuracy,
            f"{part}_recall": list(score.recall),
        }
    return by_class | named if data.rare_classes else named | by_class


def load(model: Any, greys: str | None = None, example: Any = None) -> Model:
    """Opens a .nnp or .onnx file, an example by name, a fitted scikit-learn MLP or a PyTorch module.

    A module needs an `example`, a batch of its inputs. What an import guessed is logged as a warning.
    `greys` names the scale of greys that an imported network for pictures expects, such as "0-255".
    """
    arguments.check("greys", greys, arguments.NAME)
    if isinstance(own := getattr(getattr(model, "best_estimator_", model), "model_", model), Model):
        return Model(own.project)
    if is_named(model):
        opened = open_model(arguments.file_name("model", model), greys)
    else:
        from nnplayground.interchange.live_models import import_object  # onnx is slow to import

        opened = import_object(model, example, greys)
    warn(opened.notes)
    return Model(opened.project)


def build(
    data: Any, target: Targets = None, test: Any = None, sheet: str | None = None, **options: Any
) -> Model:
    """A fresh network for some data. An option that is left out gets a value that suits the data.

    data             a built-in set's name, a file or folder, a data frame, a `table`, (rows, answers),
                     strings to learn to write, or one series of numbers
    target           a column's name or its number from 1, or a list of columns of numbers
    test             the share of rows to hold out, or test rows in any form that `data` takes
    sheet            a workbook's sheet

    The layers:
    hidden           sizes, `layer`s and names of kinds: [layer("convolution", 8), "max-pool", 32]
    activation       linear, step, logistic, tanh, relu, leaky-relu, gelu or sine
    skips            (from, to) or (from, to, "residual") for each skip connection; the input is layer 0

    Training:
    epochs           how many `train` runs by default
    batch_size       rows in each update; 0 for all
    optimizer        sgd, momentum, rmsprop, adam or adamw
    learning_rate    the size of the updates, at the schedule's start
    schedule         constant, steps, exponential, cosine or trapezoid
    schedule_epochs  the schedule's length
    loss             cross-entropy or squared-error
    balance          whether each class counts the same, however few rows it has
    weight_decay     the L2 penalty
    l1               the L1 penalty
    dropout          the share of hidden neurons that each update leaves out
    jitter           how much pictures are distorted; 1 is usual
    patience         epochs without a better validation loss before stopping; 0 never stops
    row_order        shuffled or as-given
    start            the starting weights: default, zero, equal, tiny or huge
    seed             of the starting weights, the shuffling and all other chance in training

    The data:
    split            random, or ordered to test on the latest rows
    window           how far back a network for a series or for text looks
    read_as          table, series, lines, prose, drawings or photos
    roles            columns and their roles: number, category, sequence or ignored
    missing          the codes for missing values, or "none"
    keep_rows        whether a file's rows that look like totals are data too
    header           whether a file's first row names the columns
    image_size       the side of photos, in pixels
    """
    reading = arguments.pop_read_options(options)
    building.check_options(options)
    dataset = open_data(data, target, test, sheet, reading)
    return Model(Project(dataset.name, with_test_share(building.built(dataset, options), test)))


def table(rows: Any, answers: Any, names: Sequence[str] | None = None, **options: Any) -> Dataset:
    """Data from arrays, a data frame, pictures or strings, with the options of `build` for reading.

    Floats are values to predict, as are integers that hardly repeat, and several columns of answers.
    """
    dataset = dataset_from_arrays(rows, answers, names, arguments.only_read_options(options))
    warn(dataset.notes)
    return dataset
