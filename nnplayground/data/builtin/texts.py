"""The built-in texts: place names in three languages, and sums."""

from importlib.resources import files

from nnplayground.base.i18n import language
from nnplayground.data.dataset import Dataset
from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset

PLACES = ("places-en", "places-de", "places-ru")


def local_places() -> str:
    """The name of the place names in the interface's language, or else of the British ones."""
    name = f"places-{language().code}"
    return name if name in PLACES else PLACES[0]


def load_places(name: str) -> Dataset:
    text = (files("nnplayground.resources") / "data" / f"{name}.txt").read_text(encoding="utf-8")
    return text_dataset("", corpus_of(text, "lines"))


def load_sums() -> Dataset:
    text = "".join(f"{a:02}+{b:02}={a + b:03}\n" for a in range(100) for b in range(100))
    return text_dataset("", corpus_of(text, "lines"), answer_after="=")
