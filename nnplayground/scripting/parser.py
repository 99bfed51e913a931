"""The commands and options of the command line."""

import argparse
from importlib.metadata import version
from pathlib import Path

from nnplayground.base.i18n import tr
from nnplayground.data.read_options import KINDS, ROLES
from nnplayground.data.splitting import SPLITS
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.project.imported import GREYS
from nnplayground.scripting.console import (
    translate_argparse,
)
from nnplayground.scripting.views import VIEWS


def parse(arguments: list[str]) -> argparse.Namespace:
    """The options, with the command's name in `command`. Without a command it is `window`."""
    translate_argparse()
    parser, commands = _parser()
    if not arguments or (arguments[0] not in commands and not arguments[0].startswith("-")):
        arguments.insert(0, "window")
    if "--missing" in arguments[:-1]:  # argparse would take -999,-1 for an option
        at = arguments.index("--missing")
        arguments[at : at + 2] = ["=".join(arguments[at : at + 2])]
    return parser.parse_args(arguments)


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="nnplayground",
        description=tr("A playground for neural networks. Without a command it opens the window."),
        epilog=tr("MODEL is a .nnp file, an .onnx file or an example's name."),
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"%(prog)s {version('nnplayground')}",
        help=tr("show the version and exit"),
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(command=name, usage_error=added.error)
        if name in ("info", "predict", "write", "export"):
            added.add_argument("model", metavar="MODEL")
        if name in ("examples", "info", "train"):
            added.add_argument("--json", action="store_true", help=tr("print JSON"))
        if name in ("info", "train", "predict", "export"):
            added.add_argument(
                "--greys", choices=GREYS, help=tr("the greys that an imported network expects")
            )
        if name == "predict":
            added.add_argument("--steps", metavar="N", type=int, help=tr("how far to continue a series"))
        if name in ("train", "predict"):
            added.add_argument("--sheet", metavar="NAME", help=tr("the sheet of a workbook to read"))
        return added

    command("window", tr("open the window")).add_argument(
        "source", nargs="?", metavar="MODEL|DATAFILE|LESSON|WORK"
    )
    command("examples", tr("list the examples"))
    command("info", tr("describe a model"))
    _add_training_options(command("train", tr("train a model's recipe, or a new network on --data")))
    command("predict", tr("print predictions for a table, pictures or lines of text, as CSV")).add_argument(
        "file", metavar="DATAFILE|PICTURE|FOLDER"
    )
    _add_writing_options(command("write", tr("write lines or prose with a network for text")))
    export = command("export", tr("write a model as .onnx, .py, .tex, .svg, .pdf or .png"))
    export.add_argument("out", metavar="OUT", type=Path)
    export.add_argument("--torch", action="store_true", help=tr("write the .py file for PyTorch"))
    export.add_argument(
        "--sheet-with",
        choices=("answers", "blanks"),
        help=tr("write one worked training step instead, as .pdf or .tex"),
    )
    export.add_argument(
        "--view", metavar="NAME", help=tr("the picture to draw: {views}").format(views=", ".join(VIEWS))
    )
    export.add_argument("--layer", metavar="N", type=int, help=tr("the layer that it shows; the input is 0"))
    export.add_argument("--text", help=tr("the text that the network reads in it"))
    export.add_argument("--language", metavar="CODE", help=tr("its language, such as de"))
    marks = command("marks", tr("mark a folder of handed-in work"))
    marks.add_argument("folder", metavar="FOLDER", type=Path)
    marks.add_argument("--lesson", metavar="FILE.toml", type=Path, help=tr("the teacher's copy"))
    marks.add_argument(
        "-o", "--output", metavar="FILE.xlsx|FILE.csv", type=Path, help=tr("write the table to a file")
    )
    marks.add_argument(
        "--feedback", metavar="FOLDER", type=Path, help=tr("write a page for each learner into this folder")
    )
    marks.add_argument("--solutions", action="store_true", help=tr("put the solutions on those pages"))
    copy = command("student-copy", tr("write a lesson in one file, without its solutions"))
    copy.add_argument("lesson", metavar="FILE.toml", type=Path)
    copy.add_argument("out", metavar="OUT.nnlesson", type=Path)
    return parser, list(commands.choices)


def _add_training_options(train: argparse.ArgumentParser) -> None:
    train.add_argument("model", nargs="?", metavar="MODEL")
    train.add_argument(
        "--data", metavar="NAME|FILE", help=tr("a built-in set, a file, or a folder of pictures")
    )
    train.add_argument("--test", metavar="FILE", help=tr("test rows, instead of holding some out"))
    train.add_argument(
        "--target",
        metavar="COLUMN",
        action="append",
        help=tr("the column to predict: its name, or its number from 1; repeat it for several numbers"),
    )
    _add_reading_options(train)
    train.add_argument("--split", choices=SPLITS, help=tr("ordered tests on the latest rows"))
    train.add_argument(
        "--window",
        metavar="N",
        type=int,
        help=tr("how many values of a series, or letters, the network sees"),
    )
    train.add_argument("--no-scaling", action="store_true", help=tr("take a table's numbers as they are"))
    train.add_argument("--hidden", metavar="12,8|none", type=_sizes, help=tr("sizes of the hidden layers"))
    train.add_argument("--activation", metavar="NAME", help=tr("of the hidden layers"))
    train.add_argument(
        "--no-adjust", action="store_true", help=tr("with --resume: adjust no weights to new layers")
    )
    for name, (title, allowed) in SETTINGS.items():
        kind = type(getattr(Settings(), name))
        if kind is bool:
            train.add_argument(f"--{name}", action=argparse.BooleanOptionalAction, help=tr(title))
            continue
        train.add_argument(
            f"--{name.replace('_', '-')}",
            type=str.lower if kind is str else kind,
            metavar={str: "NAME", int: "N", float: "X"}[kind],
            help=tr(title) if isinstance(allowed, tuple) else f"{tr(title)}: {', '.join(allowed)}",
        )
    train.add_argument("--runs", metavar="N", type=int, help=tr("train from that many consecutive seeds"))
    train.add_argument("--folds", metavar="K", type=int, help=tr("also cross-validate"))
    train.add_argument(
        "--resume", action="store_true", help=tr("go on from the saved state for --epochs more")
    )
    train.add_argument("-o", "--output", metavar="FILE.nnp", type=Path, help=tr("save the trained project"))


def _add_writing_options(write: argparse.ArgumentParser) -> None:
    write.add_argument("--start", metavar="TEXT", default="", help=tr("how each result begins"))
    write.add_argument("--count", metavar="N", type=int, default=1, help=tr("how many results to write"))
    write.add_argument(
        "--temperature",
        metavar="T",
        type=float,
        default=1.0,
        help=tr("below 1 it is more careful, above 1 bolder"),
    )
    write.add_argument("--seed", metavar="N", type=int, default=0, help=tr("seed"))


def _add_reading_options(train: argparse.ArgumentParser) -> None:
    """Adds an option for each field of `ReadOptions`."""
    train.add_argument("--as", dest="read_as", choices=KINDS, help=tr("what the file holds"))
    train.add_argument(
        "--role",
        dest="roles",
        metavar=f"COLUMN={'|'.join(ROLES)}",
        type=_role,
        action="append",
        help=tr("how to read a column; repeat it for several"),
    )
    train.add_argument(
        "--missing", metavar="CODES|none", help=tr("what stands for a missing value, such as -999,unknown")
    )
    train.add_argument(
        "--keep-rows",
        action="store_true",
        default=None,
        help=tr("keep rows that look like totals or footnotes"),
    )
    train.add_argument("--header", choices=("yes", "no"), help=tr("whether the first row names the columns"))
    train.add_argument(
        "--image-size", metavar="N", type=int, help=tr("read pictures as photos of N×N pixels, up to 64")
    )


def _role(text: str) -> tuple[str, str]:
    column, _, role = text.rpartition("=")
    if not column:
        message = tr("write a column and its role, such as age=category, not “{text}”")
        raise argparse.ArgumentTypeError(message.format(text=text))
    return column, role.strip().lower()


def _sizes(text: str) -> list[int]:
    try:
        return [] if text.strip().lower() == "none" else [int(size) for size in text.split(",")]
    except ValueError:
        message = tr("write sizes such as 12,8, or none, not “{text}”")
        raise argparse.ArgumentTypeError(message.format(text=text)) from None
