"""What to say when one of the program's own files is given where another kind is needed."""

from pathlib import PurePath

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr

EXPLANATIONS = {
    ".nnp": N_("{name} is an nnplayground project, not a data file or a lesson."),
    ".nnlesson": N_("{name} is a lesson, not a network or a data file. Open it in the window."),
    ".nnwork": N_(
        "{name} is a learner's handed-in work. "
        "Open it in the window, or mark its folder with nnplayground marks."
    ),
}


def refuse_own_file(name: str, start: bytes, wanted: str = "") -> None:
    """Raises if a file of that name and with those first bytes is ours, unless it has the `wanted` ending."""
    ending = PurePath(name).suffix.lower()
    if ending in EXPLANATIONS and ending != wanted and start.startswith(b"PK"):
        raise PlaygroundError(tr(EXPLANATIONS[ending]).format(name=name))
