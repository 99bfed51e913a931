"""The command line. Only the window, and the export of pictures, import Qt."""

import argparse
import errno
import io
import itertools
import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import language, tr
from nnplayground.base.jobs import finish
from nnplayground.data.read_options import READ_OPTIONS
from nnplayground.engine.settings import SETTINGS
from nnplayground.explain.diagnosis.notes import diagnose
from nnplayground.interchange.formats import PICTURES
from nnplayground.project.data_options import DATA_OPTIONS
from nnplayground.project.examples import EXAMPLES, TextExample
from nnplayground.project.recipes import check_options, check_trainable
from nnplayground.scripting.console import (
    print_facts,
    progress_bar,
    rare_class_note,
    runs_in_brief,
    two_columns,
    with_loss_in_words,
    with_recall_lines,
)
from nnplayground.scripting.parser import parse
from nnplayground.scripting.views import checked_view, picture_ending
from nnplayground.system.files import check_writable
from nnplayground.system.signals import on_stop_signal


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = parse(list(sys.argv[1:] if arguments is None else arguments))
    try:
        with on_stop_signal(_interrupt):
            status = COMMANDS[options.command](options) or 0
        print(end="", flush=True)  # so that a full disk or a closed pipe shows here
        return status
    except PlaygroundError as error:
        message = str(error)
    except MemoryError:
        message = tr("There is not enough memory for that. Try fewer rows or a smaller network.")
    except KeyboardInterrupt:
        message = tr("Interrupted.")
    except OSError as error:
        _drop_output()
        if _is_closed_pipe(error):  # the reader, such as head, has had enough
            return 0
        message = (
            tr("Cannot use {path}: {reason}.") if error.filename else tr("Cannot use the output: {reason}.")
        )
        message = message.format(path=error.filename, reason=error.strerror or error)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        message = tr("Unexpected {kind}: {error}. Set PYTHONDEVMODE=1 to see where.")
        message = message.format(kind=type(error).__name__, error=error)
    with suppress(OSError):  # the terminal may have closed
        print(message, file=sys.stderr)
    return 1


def _interrupt() -> None:
    raise KeyboardInterrupt


def _is_closed_pipe(error: OSError) -> bool:
    as_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return as_on_windows or isinstance(error, BrokenPipeError)


def _drop_output() -> None:
    """Closes stdout, or Python would try again to write it at exit, and complain."""
    with suppress(OSError):
        sys.stdout.close()


def _window(options: argparse.Namespace) -> int:
    from nnplayground.ui.launch import launch

    return launch(options.source)


def _examples(options: argparse.Namespace) -> None:
    listed = [
        {"name": each.name, "title": each.title, "description": each.description, "data": each.data}
        for each in EXAMPLES.values()
    ]
    print(
        json.dumps(listed, indent=2)
        if options.json
        else two_columns({e["name"]: tr(e["description"]) for e in listed})
    )


def _info(options: argparse.Namespace) -> None:
    print_facts(_facts(api.load(options.model, options.greys), options.json), options.json)


def _facts(model: api.Model, as_json: bool) -> dict[str, Any]:
    """The model's facts, with the stored names for JSON and the window's names for plain output."""
    data = model.checkpoint.data
    if as_json or data is None:
        return model.info()
    return model.info() | {"data": data.dataset.title, "classes": list(data.shown_schema.classes)}


def _train(options: argparse.Namespace) -> None:
    _check_output(options.output)
    model = _model_to_train(options)
    if options.no_scaling:
        model.scale(False)
    _check_output(options.output)  # again, now that the input files are known
    check_trainable(model.checkpoint)
    data = model.checkpoint.require_data()
    if options.data or options.test:
        print(*data.dataset.notes, sep="\n", end="\n" * bool(data.dataset.notes), file=sys.stderr)
    validated: dict[str, Any] = {}
    if options.folds is not None:
        with progress_bar(tr("cross-validating")) as report:
            spread = model.cross_validate(options.folds, report)
        key = f"cv_{data.schema.metric}"
        validated = {key: spread.mean, f"{key}_deviation": spread.deviation}
        if data.class_counts:
            validated |= {
                "cv_balanced_accuracy": spread.balanced_accuracy,
                "cv_balanced_accuracy_deviation": spread.balanced.deviation,
                "cv_recall": list(spread.recall),
            }
    runs = _train_and_save(model, options)
    for note in finish(diagnose(model.checkpoint))[:1]:
        print(f"{tr(note.check.title)}. {note.finding.text}", file=sys.stderr)
    facts = {
        **_facts(model, options.json),
        "train_seconds": model.train_seconds,
        **model.scores(),
        **validated,
    }
    for metric in (data.schema.metric, *(("balanced_accuracy", "recall") if data.class_counts else ())):
        facts.setdefault(f"test_{metric}", None)
    if data.rare_classes:
        print(rare_class_note(model.checkpoint), file=sys.stderr)
    if data.schema.input.text and not options.json:
        facts = with_loss_in_words(facts, data)
    if data.class_counts and not options.json:
        facts = with_recall_lines(facts, data)
    if runs:
        facts |= {"runs": runs} if options.json else runs_in_brief(runs, data)
    if (
        model.checkpoint.encoder.scales_targets and not options.json
    ):  # unlike the RMSE, not in the data's units
        facts = {key.replace("_loss", "_scaled_loss"): value for key, value in facts.items()}
    print_facts(facts, options.json)


def _check_output(path: Path | None) -> None:
    if path is None:
        return
    check_writable(path, is_project=True)
    if path.suffix.lower() != ".nnp" and path.exists():
        raise PlaygroundError(
            tr("{path} exists and is not a .nnp file, so it is left as it is.").format(path=path)
        )


def _train_and_save(model: api.Model, options: argparse.Namespace) -> list[dict[str, Any]]:
    """Trains the model and saves it.

    A signal waits until the step under way is whole, and never cuts the saving short.
    """
    now, runs = model.checkpoint, []
    signals: list[bool] = []
    last_epoch = now.progress.epoch + (now.settings.epochs if options.epochs is None else options.epochs)

    def report(done: float) -> None:
        if signals:
            raise KeyboardInterrupt
        show(done)

    with on_stop_signal(lambda: signals.append(True)), progress_bar(tr("training")) as show:
        try:
            if options.runs is None:
                model.train(options.epochs, report)
            else:
                runs = model.train_runs(options.runs, report)
        except KeyboardInterrupt:
            if options.output is None or model.checkpoint.progress.step == now.progress.step:
                raise
            path, epoch = _place_for_unfinished_run(options), model.checkpoint.progress.epoch
            model.save(path)
            name = f'"{path}"' if " " in str(path) else path
            command = f"nnplayground train {name} --resume --epochs {last_epoch - epoch} -o {name}"
            message = tr("Interrupted at epoch {epoch:,}, and saved. To go on: {command}")
            raise PlaygroundError(message.format(epoch=epoch, command=command)) from None
        if options.output is not None:
            model.save(options.output)
    return runs


def _place_for_unfinished_run(options: argparse.Namespace) -> Path:
    """The path for an unfinished run: the output if it is new or was resumed from, else a free name.

    Any other output may hold a finished run.
    """
    output: Path = options.output
    source = Path(options.model or "")
    if not output.exists() or (options.resume and source.exists() and source.samefile(output)):
        return output
    places = (output.with_stem(f"{output.stem}-interrupted-{number}") for number in itertools.count(1))
    return next(path for path in places if not path.exists())


def _model_to_train(options: argparse.Namespace) -> api.Model:
    if options.model is None and (options.data is None or options.resume):
        options.usage_error(
            tr("--resume needs a MODEL") if options.resume else tr("name a MODEL, or give --data")
        )
    if options.resume and options.runs is not None:
        options.usage_error(tr("--runs starts afresh from each seed, so it cannot go with --resume"))
    if options.greys is not None and options.model is None:
        options.usage_error(tr("--greys needs a MODEL"))
    if options.target is not None and options.data is None:
        options.usage_error(tr("--target needs --data"))
    if options.sheet is not None and options.data is None:
        options.usage_error(tr("--sheet needs --data"))
    reading = {name: getattr(options, name) for name in READ_OPTIONS}
    reading["header"] = {"yes": True, "no": False}.get(options.header)
    if options.data is None and options.test is None and any(each is not None for each in reading.values()):
        options.usage_error(tr("the options for reading a file need --data"))
    reading["roles"] = dict(options.roles or ())
    changes = {name: getattr(options, name) for name in ("hidden", "activation", *DATA_OPTIONS, *SETTINGS)}
    if options.model is None:
        return api.build(options.data, options.target, options.test, options.sheet, **reading, **changes)
    check_options(**changes)
    model = api.load(options.model, options.greys)
    if options.data or options.test:
        data = options.data or model.checkpoint.require_data().dataset
        if model.checkpoint.schema.input.text and not options.resume:
            model.reset()  # weights that are about to be forgotten are no leak to warn of
        model.use_data(data, options.target, options.test, options.sheet, **reading)
    example = EXAMPLES.get(options.model)
    if (
        isinstance(example, TextExample)
        and options.data
        and not options.resume
        and model.checkpoint.schema.input.text
    ):
        model.checkpoint = example.start(model.checkpoint.require_data().dataset)
    if options.resume:  # then --epochs is how many more, which is no part of the recipe
        return model.change(adjust=not options.no_adjust, **changes | {"epochs": None})
    return model.reset(**changes)


def _predict(options: argparse.Namespace) -> None:
    from nnplayground.interchange.predictions import write_predictions

    with suppress(OSError):  # the output need not be a file
        if os.path.samestat(os.fstat(sys.stdout.fileno()), Path(options.file).stat()):
            raise PlaygroundError(tr("The output is redirected to the data file. Choose another name."))
    checkpoint = api.load(options.model, options.greys).checkpoint
    notes = write_predictions(
        checkpoint, Path(options.file), sys.stdout, steps=options.steps, sheet=options.sheet
    )
    print(*notes, sep="\n", end="\n" * bool(notes), file=sys.stderr)


def _write(options: argparse.Namespace) -> None:
    results = api.load(options.model).write(options.start, options.count, options.temperature, options.seed)
    # Several passages of prose could not be told apart with their line ends.
    print(*(each.replace("\n", "⏎") if len(results) > 1 else each for each in results), sep="\n")


def _marks(options: argparse.Namespace) -> int:
    from nnplayground.lessons.feedback import save_feedback, saved_text
    from nnplayground.lessons.marking import mark_folder

    if options.solutions and not options.feedback:
        raise PlaygroundError(tr("--solutions needs --feedback."))
    with progress_bar(tr("marking")) as report:
        marks = mark_folder(options.folder, options.lesson, report)
    if marks.sheets and options.output:
        marks.save(options.output)
    elif marks.sheets:
        print(marks.csv(), end="")
    print(*marks.remarks(), sep="\n", file=sys.stderr)
    if marks.sheets and options.feedback:
        save_feedback(marks, options.feedback, options.solutions)
        print(saved_text(marks, options.feedback), file=sys.stderr)
    return 0 if marks.sheets else 1


def _student_copy(options: argparse.Namespace) -> None:
    from nnplayground.lessons.reading import open_lesson
    from nnplayground.lessons.student_copy import save_student_copy

    save_student_copy(open_lesson(options.lesson), options.out)


def _export(options: argparse.Namespace) -> None:
    is_figure = any(
        each is not None for each in (options.view, options.layer, options.text, options.language)
    )
    if is_figure and (options.torch or options.sheet_with):
        raise PlaygroundError(tr("The options for a figure cannot go with --torch or --sheet-with."))
    model = api.load(options.model, options.greys)
    if options.sheet_with:
        _export_sheet(model, options.out, options.sheet_with == "blanks")
    elif is_figure or (options.out.suffix.lower() in PICTURES and not options.torch):
        from nnplayground.ui.launch import export_figure

        picture_ending(options.out)
        name, code = (
            options.view or "diagram",
            options.language or (None if options.view else language().code),
        )
        view = checked_view(model.checkpoint, name, options.layer, options.text, code)
        export_figure(model.project, view, options.out)
    else:
        model.export(options.out, options.torch)


def _export_sheet(model: api.Model, path: Path, blanks: bool) -> None:
    from nnplayground.explain.maths.sheet import sheet_of, step_on_row
    from nnplayground.interchange.worked_sheet import write_sheet_latex
    from nnplayground.ui.launch import export_sheet_pdf

    if (ending := path.suffix.lower()) not in (".pdf", ".tex"):
        raise PlaygroundError(
            tr("A worked sheet is a .pdf or a .tex file, not “{file}”.").format(file=path.name)
        )
    sheet = sheet_of(model.project.title, step_on_row(model.checkpoint), blanks)
    (write_sheet_latex if ending == ".tex" else export_sheet_pdf)(sheet, path)


COMMANDS: dict[str, Callable[[argparse.Namespace], int | None]] = {
    "window": _window,
    "examples": _examples,
    "info": _info,
    "train": _train,
    "predict": _predict,
    "write": _write,
    "export": _export,
    "marks": _marks,
    "student-copy": _student_copy,
}
