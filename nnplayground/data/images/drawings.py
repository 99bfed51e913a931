"""A collection of drawings in classes that the user names, as a data set and its pure changes.

A drawing goes to the training or the test rows when it is added, and stays there. A new split after each
change would test the network on drawings that it has already learned. For the same reason, a training
drawing that is removed leaves its fingerprint behind, and is a training drawing again if it comes back.
"""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import lazy_ngettext, tr
from nnplayground.data.dataset import Dataset, Floats, Indices
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs import DRAWING, Classes, Schema
from nnplayground.data.specs.drawing import PIXELS

TEST_EVERY = 5  # of each class, the 4th, 9th, 14th… drawing is kept for testing
LONGEST_NAME = 40


def collection(name: str, classes: Sequence[str], images: ArrayLike = (), labels: ArrayLike = ()) -> Dataset:
    schema = Schema(DRAWING, Classes(("class",), tuple(classes)), drawings=True)
    return Dataset(
        name, schema, np.asarray(images, np.float32).reshape(-1, PIXELS), np.asarray(labels, float)
    )


def as_bytes(images: Floats) -> NDArray[np.uint8]:
    """The greys that a picture file would hold. Drawings are the same if these are."""
    return np.asarray(np.rint((1 - images.clip(-1, 1)) * 127.5), np.uint8)


def fingerprints(images: Floats) -> list[str]:
    return [hashlib.sha256(row.tobytes()).hexdigest()[:12] for row in as_bytes(images.astype(np.float32))]


def name_key(name: str) -> str:
    """A key that is equal for names which would share a folder on Windows or a Mac."""
    return unicodedata.normalize("NFC", name).casefold()


def with_drawings(data: PreparedData, images: Floats, labels: Indices) -> PreparedData:
    """The collection with those added, except for copies, which could end up among the test rows."""
    dataset, is_test = data.dataset, _is_test(data).tolist()
    known, prints = set(fingerprints(dataset.inputs)), fingerprints(images)
    total = dataset.class_counts()
    tested = dataset.class_counts(data.rows["test"])
    new = []
    # Former training drawings go first, so that the others make up the share of test drawings.
    for index in sorted(range(len(prints)), key=lambda index: prints[index] not in dataset.once_trained):
        label, unseen = labels[index], prints[index] not in dataset.once_trained
        if prints[index] not in known:
            known.add(prints[index])
            new.append(index)
            total[label] += 1
            is_test.append(unseen and tested[label] < (total[label] + 1) // TEST_EVERY)
            tested[label] += is_test[-1]
    if not new:
        return data
    inputs = np.vstack([dataset.inputs, images[new].astype(np.float32)])
    return _rebuilt(data, inputs, np.append(dataset.labels, labels[new]), np.array(is_test, bool))


def merge_collections(data: PreparedData, others: Dataset) -> PreparedData:
    """Both collections in one, with classes matched by name. An empty one takes the others' classes."""
    if not len(data.dataset) and len(others.schema.classes) > 1:
        data = _with_classes(data, others.schema.classes)
    known = set(map(name_key, data.schema.classes))
    if new := [name for name in others.schema.classes if name_key(name) not in known]:
        data = _with_classes(data, (*data.schema.classes, *new))
    keys = list(map(name_key, data.schema.classes))
    places = np.array([keys.index(name_key(name)) for name in others.schema.classes])
    return with_drawings(data, others.inputs, places[others.labels])


def relabelled(data: PreparedData, rows: Sequence[int], label: int) -> PreparedData:
    labels = data.dataset.labels
    labels[list(rows)] = label
    return _rebuilt(data, data.dataset.inputs, labels, _is_test(data))


def without(data: PreparedData, rows: ArrayLike) -> PreparedData:
    kept = ~np.isin(np.arange(len(data.dataset)), rows)
    dataset, is_test = data.dataset, _is_test(data)
    rest = _rebuilt(data, dataset.inputs[kept], dataset.labels[kept], is_test[kept])
    return _with_once_trained(
        rest, dataset.once_trained.union(fingerprints(dataset.inputs[~kept & ~is_test]))
    )


def without_test_leaks(earlier: PreparedData, data: PreparedData) -> PreparedData:
    """`data` for a network that was trained on `earlier`: what it learned from is not held out for a test.

    Test rows that came with `data` stay as they are.
    """
    if not (earlier.schema.drawings and data.schema.drawings):
        return data
    dataset, prints = data.dataset, fingerprints(data.dataset.inputs)
    trained = earlier.dataset.once_trained.union(fingerprints(earlier.dataset.inputs[~_is_test(earlier)]))
    if dataset.test_rows or trained.isdisjoint(prints[row] for row in data.rows["test"]):
        return _with_once_trained(data, trained.difference(prints[row] for row in data.rows["train"]))
    empty = _rebuilt(data, dataset.inputs[:0], dataset.labels[:0], np.zeros(0, bool))
    return with_drawings(_with_once_trained(empty, trained), dataset.inputs, dataset.labels)


def noting_copies(test: Dataset, training: Dataset) -> Dataset:
    """The test set that the user named, with a note if the training drawings are among it."""
    known = training.once_trained.union(fingerprints(training.inputs)) if training.schema.drawings else ()
    copies = sum(each in known for each in fingerprints(test.inputs))
    note = lazy_ngettext(
        "{count:,} test picture is also a training drawing, which flatters the test score.",
        "{count:,} test pictures are also training drawings, which flatters the test score.",
        copies,
    )
    return replace(test, notes=(*test.notes, note.format(count=copies))) if copies else test


def with_class(data: PreparedData, name: str) -> PreparedData:
    classes = data.schema.classes
    return _with_classes(data, (*classes, _checked(name, classes)))


def renamed(data: PreparedData, label: int, name: str) -> PreparedData:
    before, after = data.schema.classes[:label], data.schema.classes[label + 1 :]
    return _with_classes(data, (*before, _checked(name, before + after), *after))


def without_class(data: PreparedData, label: int) -> PreparedData:
    classes = data.schema.classes
    if len(classes) <= 2:
        raise PlaygroundError(tr("A network needs two classes to tell apart. Rename this one instead."))
    data = without(data, np.flatnonzero(data.dataset.has_class(label)))
    labels = data.dataset.labels
    data = replace(data, dataset=replace(data.dataset, targets=(labels - (labels > label)).astype(float)))
    return _with_classes(data, classes[:label] + classes[label + 1 :])


def _checked(name: str, others: Sequence[str]) -> str:
    name = " ".join(name.split())
    if not name:
        raise PlaygroundError(tr("A class needs a name."))
    if name_key(name) in map(name_key, others):
        raise PlaygroundError(tr("There is a class called “{name}” already.").format(name=name))
    return name


def _with_classes(data: PreparedData, classes: tuple[str, ...]) -> PreparedData:
    if len(classes) > limits.MAX_CLASSES:
        raise PlaygroundError(tr("There can be at most {limit:,} classes.").format(limit=limits.MAX_CLASSES))
    return replace(data, dataset=replace(data.dataset, schema=data.schema.with_classes(classes)))


def _with_once_trained(data: PreparedData, trained: frozenset[str]) -> PreparedData:
    if trained <= data.dataset.once_trained:
        return data
    return replace(data, dataset=replace(data.dataset, once_trained=trained | data.dataset.once_trained))


def _is_test(data: PreparedData) -> NDArray[np.bool_]:
    return np.isin(np.arange(len(data.dataset)), data.rows["test"])


def _rebuilt(data: PreparedData, inputs: Floats, labels: Indices, is_test: NDArray[np.bool_]) -> PreparedData:
    order = np.argsort(is_test, kind="stable")
    dataset = replace(
        data.dataset, inputs=inputs[order], targets=labels[order].astype(float), test_rows=int(is_test.sum())
    )
    return replace(data, dataset=dataset, split=replace(data.split, test=0.0))
