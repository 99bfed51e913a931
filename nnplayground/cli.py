"""The command line. Only the window, and the export of pictures, import Qt."""

import argparse
import io
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nnplayground import api
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.errors import PlaygroundError
from nnplayground.explain.diagnosis.notes import diagnose
from nnplayground.export.formats import PICTURES
from nnplayground.files import check_writable
from nnplayground.jobs import finish
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.recipes import check_options, check_trainable


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    parser, commands = _parser()
    if not arguments or (arguments[0] not in commands and not arguments[0].startswith("-")):
        arguments.insert(0, "window")
    options = parser.parse_args(arguments)
    try:
        status = int(options.run(options) or 0)
        print(end="", flush=True)  # so that a full disk or a closed pipe shows here
        return status
    except PlaygroundError as error:
        message = str(error)
    except MemoryError:
        message = "There is not enough memory for that. Try fewer rows or a smaller network."
    except KeyboardInterrupt:
        message = "Interrupted."
    except BrokenPipeError:  # the reader, such as head, has had enough
        _drop_output()
        return 0
    except OSError as error:
        _drop_output()
        message = f"Cannot use {error.filename or 'the output'}: {error.strerror or error}."
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        message = f"Unexpected {type(error).__name__}: {error}. Set PYTHONDEVMODE=1 to see where."
    print(message, file=sys.stderr)
    return 1


def _drop_output() -> None:
    """Otherwise Python tries again to write it at exit, and complains."""
    with suppress(OSError):
        sys.stdout.close()


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="nnplayground",
        description="A playground for neural networks. Without a command it opens the window.",
        epilog="MODEL is a .nnp file or an example's name.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('nnplayground')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], object], summary: str
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(run=run, usage_error=added.error)
        if name in ("info", "predict", "export"):
            added.add_argument("model", metavar="MODEL")
        if name in ("examples", "info", "train"):
            added.add_argument("--json", action="store_true", help="print JSON")
        return added

    command("window", _window, "open the window").add_argument("source", nargs="?", metavar="MODEL|DATAFILE")
    command("examples", _examples, "list the examples")
    command("info", _info, "describe a model")
    _add_training_options(command("train", _train, "train a model's recipe, or a new network on --data"))
    command("predict", _predict, "print predictions for a file, as CSV").add_argument(
        "file", metavar="DATAFILE"
    )
    export = command("export", _export, "write a model as .onnx, .py, .tex, .svg, .pdf or .png")
    export.add_argument("out", metavar="OUT", type=Path)
    export.add_argument("--torch", action="store_true", help="write the .py file for PyTorch")
    return parser, list(commands.choices)


def _add_training_options(train: argparse.ArgumentParser) -> None:
    train.add_argument("model", nargs="?", metavar="MODEL")
    train.add_argument("--data", metavar="NAME|FILE", help="a built-in set, or a file")
    train.add_argument("--test", metavar="FILE", help="test rows, instead of holding some out")
    train.add_argument(
        "--target", metavar="COLUMN", help="the column to predict: its name, or its number from 1"
    )
    train.add_argument("--hidden", metavar="12,8|none", type=_sizes, help="sizes of the hidden layers")
    train.add_argument("--activation", metavar="NAME", help="of the hidden layers")
    for name, (title, allowed) in SETTINGS.items():
        kind = type(getattr(Settings(), name))
        train.add_argument(
            f"--{name.replace('_', '-')}",
            type=str.lower if kind is str else kind,
            metavar={str: "NAME", int: "N", float: "X"}[kind],
            help=title if isinstance(allowed, tuple) else f"{title}: {', '.join(allowed)}",
        )
    train.add_argument("--folds", metavar="K", type=int, help="also cross-validate")
    train.add_argument("--resume", action="store_true", help="go on from the saved state for --epochs more")
    train.add_argument("-o", "--output", metavar="FILE.nnp", type=Path, help="save the trained project")


def _sizes(text: str) -> list[int]:
    try:
        return [] if text.strip().lower() == "none" else [int(size) for size in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"write sizes such as 12,8, or none, not “{text}”") from None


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
        else _columns({e["name"]: e["description"] for e in listed})
    )


def _info(options: argparse.Namespace) -> None:
    _print(api.load(options.model).info(), options.json)


def _train(options: argparse.Namespace) -> None:
    if options.output is not None:
        check_writable(options.output, is_project=True)
        if options.output.suffix.lower() != ".nnp" and options.output.exists():
            raise PlaygroundError(f"{options.output} exists and is not a .nnp file, so it is left as it is.")
    model = _model_to_train(options)
    check_trainable(model.checkpoint)
    data = model.checkpoint.require_data()
    if options.data or options.test:
        print(*data.dataset.notes, sep="\n", end="\n" * bool(data.dataset.notes), file=sys.stderr)
    validated = {}
    if options.folds is not None:
        with _progress("cross-validating") as report:
            spread = model.cross_validate(options.folds, report)
        figure = f"cv_{data.schema.metric}"
        validated = {figure: spread.mean, f"{figure}_deviation": spread.deviation}
    with _progress("training") as report:
        model.train(options.epochs, report)
    if options.output is not None:
        model.save(options.output)
    for note in finish(diagnose(model.checkpoint))[:1]:
        print(f"{note.check.title}. {note.finding.text}", file=sys.stderr)
    facts = {**model.info(), "train_seconds": model.train_seconds, **model.scores(), **validated}
    facts.setdefault(f"test_{data.schema.metric}", None)
    _print(facts, options.json)


def _model_to_train(options: argparse.Namespace) -> api.Model:
    if options.model is None and (options.data is None or options.resume):
        options.usage_error("--resume needs a MODEL" if options.resume else "name a MODEL, or give --data")
    if options.target is not None and options.data is None:
        options.usage_error("--target needs --data")
    changes = {name: getattr(options, name) for name in ("hidden", "activation", *SETTINGS)}
    if options.model is None:
        return api.build(options.data, options.target, options.test, **changes)
    check_options(**changes)
    model = api.load(options.model)
    if options.data or options.test:
        model.use_data(options.data or model.checkpoint.require_data().dataset, options.target, options.test)
    if options.resume:  # then --epochs is how many more, which is no part of the recipe
        return model.change(**changes | {"epochs": None})
    return model.reset(**changes)


def _predict(options: argparse.Namespace) -> None:
    from nnplayground.export.predictions import write_predictions

    notes = write_predictions(api.load(options.model).checkpoint, Path(options.file), sys.stdout)
    print(*notes, sep="\n", end="\n" * bool(notes), file=sys.stderr)


def _export(options: argparse.Namespace) -> None:
    model = api.load(options.model)
    if options.out.suffix.lower() in PICTURES and not options.torch:
        from nnplayground.ui.launch import export_diagram

        export_diagram(model.project, options.out)
    else:
        model.export(options.out, options.torch)


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}, {remaining} left"
    with tqdm(total=1.0, desc=title, bar_format=layout, leave=False, disable=None) as bar:
        yield lambda done: bar.update(min(done, 1.0) - bar.n)


def _print(facts: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        shown = {key: value for key, value in facts.items() if value not in (None, [])}
        print(_columns({key.replace("_", " "): _plain(key, value) for key, value in shown.items()}))


def _plain(key: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2%}" if "accuracy" in key else f"{value:.5g}"
    return (
        ", ".join(value)
        if isinstance(value, list)
        else f"{value:,}"
        if isinstance(value, int)
        else str(value)
    )


def _columns(lines: dict[str, str]) -> str:
    width = max(map(len, lines))
    return "\n".join(f"{name:{width}}  {text}" for name, text in lines.items())
