"""The diagram as a picture, for callers that must not load Qt."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.project.nnp.writer import project_bytes
from nnplayground.state.checkpoint import Project
from nnplayground.system.files import replacing


def export_diagram(project: Project, path: Path) -> None:
    """Has the command line draw the diagram, in a process of its own.

    A process has one Qt application, and a script or notebook may need it for its own windows.
    """
    with TemporaryDirectory() as folder, replacing(path) as file:
        saved, picture = Path(folder, "model.nnp"), Path(folder, "diagram" + path.suffix)
        saved.write_bytes(project_bytes(Project(project.title, project.current), path.name))
        done = subprocess.run(
            [sys.executable, "-P", "-m", "nnplayground", "export", saved, picture],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            message = tr("Cannot write {path}: {reason}.")
            raise PlaygroundError(message.format(path=path, reason=done.stderr.strip().rstrip(".")))
        file.write(picture.read_bytes())
