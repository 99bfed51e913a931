"""Opening a model by its name: an example, a project, or an ONNX file."""

import os
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project import imported, recipes
from nnplayground.project.imported import Opened
from nnplayground.state.checkpoint import Project

# Loading one of these can run code, so users get the line that exports theirs instead.
EXPORT_LINES = {
    **dict.fromkeys(
        (".pt", ".pth", ".ckpt", ".safetensors"), 'torch.onnx.export(model.eval(), (example,), "model.onnx")'
    ),
    **dict.fromkeys((".keras", ".h5", ".hdf5"), 'model.export("model.onnx", format="onnx")'),
    **dict.fromkeys(
        (".pkl", ".pickle", ".joblib"),
        'onnx.save(skl2onnx.to_onnx(model, X[:1].astype("float32")), "model.onnx")',
    ),
}


def is_foreign_model(path: Path) -> bool:
    """Whether the file's ending is that of a model from another program."""
    return path.suffix.lower() in (".onnx", *EXPORT_LINES) and not path.is_dir()


def open_model(name: str, greys: str | None = None) -> Opened:
    path = Path(name)
    if not (is_foreign_model(path) and os.access(name, os.F_OK)):
        project = recipes.open_model(name)
        if greys is not None:
            project = Project(project.title, imported.with_greys(project.current, greys), project.pins)
        return Opened(project)
    if line := EXPORT_LINES.get(path.suffix.lower()):
        text = tr("{name} is not opened, since such a file can run code. Export the model as ONNX: {line}")
        raise PlaygroundError(text.format(name=path.name, line=line))
    from nnplayground.interchange.onnx_import.importer import import_onnx  # onnx is slow to import

    return import_onnx(path, greys=greys)
