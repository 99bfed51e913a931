"""The files that a network can be written as. Each writer is imported only when it is used."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.state.checkpoint import Project
from nnplayground.system.files import replacing

PICTURES = (".svg", ".pdf", ".png")  # drawn with Qt, so the window's package writes them


@dataclass(frozen=True)
class Format:
    title: str
    ending: str
    content: Callable[[Project], str | bytes]
    torch: bool = False


def _onnx(project: Project) -> bytes:
    from nnplayground.interchange.onnx_model import onnx_bytes

    return onnx_bytes(project)


def _numpy(project: Project) -> str:
    from nnplayground.interchange.numpy_source import numpy_source

    return numpy_source(project)


def _torch(project: Project) -> str:
    from nnplayground.interchange.torch_source import torch_source

    return torch_source(project)


def _latex(project: Project) -> str:
    from nnplayground.interchange.latex import latex_document

    return latex_document(project)


FORMATS = (
    Format(N_("ONNX model"), ".onnx", _onnx),
    Format(N_("Python with NumPy"), ".py", _numpy),
    Format(N_("Python with PyTorch"), ".py", _torch, torch=True),
    Format(N_("LaTeX formulas"), ".tex", _latex),
)


def export_network(project: Project, path: Path, torch: bool = False) -> None:
    content = _format_for(path, torch).content(project)
    with replacing(path) as file:
        file.write(content if isinstance(content, bytes) else content.encode(errors="replace"))


def _format_for(path: Path, torch: bool) -> Format:
    for each in FORMATS:
        if (each.ending, each.torch) == (path.suffix.lower(), torch):
            return each
    if torch:
        raise PlaygroundError(
            tr("PyTorch code goes into a .py file, not into “{file}”.").format(file=path.name)
        )
    endings = dict.fromkeys((*(each.ending for each in FORMATS), *PICTURES))
    raise PlaygroundError(
        tr("The ending of “{file}” names no format. Choose from {choices}.").format(
            file=path.name, choices=", ".join(endings)
        )
    )
