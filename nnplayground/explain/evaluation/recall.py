"""Each class's recall as text, for the window, the report and the command line."""

from collections.abc import Sequence

from nnplayground.base.i18n import tr
from nnplayground.data.prepared import PreparedData
from nnplayground.explain.notation.numbers import percent


def recall_texts(data: PreparedData, recall: Sequence[float | None]) -> list[tuple[str, str]]:
    """Each class's name and recall. Empty if recall was not measured."""
    texts = map(_recall_text, recall, data.class_counts)
    return list(zip(data.shown_schema.classes, texts, strict=False))


def _recall_text(share: float | None, training_rows: int) -> str:
    if share is None:
        return tr("no rows")
    return percent(share) if training_rows else tr("{share} (no training rows)").format(share=percent(share))
