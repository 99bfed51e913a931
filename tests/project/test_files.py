"""Saving, opening, and files that are not what they should be."""

import errno
import io
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.painting import add_points, blank_points
from nnplayground.editing import architecture_edits, edits
from nnplayground.interchange.curves import curves_csv
from nnplayground.interchange.numpy_source import numpy_source
from nnplayground.project import recipes
from nnplayground.project.nnp import archive as nnp_archive
from nnplayground.project.nnp.archive import ArchiveReader, write_archive
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Project

FIXTURES = Path(__file__).parent / "fixtures"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text(encoding="utf-8"))
quick = settings(derandomize=True, max_examples=80, deadline=None, database=None)


def entries(name):
    with zipfile.ZipFile(FIXTURES / f"{name}.nnp") as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def array_contents(path):
    with np.load(path) as archive:
        return {archive[entry].tobytes() for entry in archive if entry.startswith("arrays/")}


def zipped(files, packing=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", packing) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_value(name, place, value):
    files = entries(name)
    holder = manifest = json.loads(files["project.json"])
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return zipped(files | {"project.json": json.dumps(manifest)})


def with_parameters(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return zipped(entries("gate") | {"arrays/0-parameters.npy": buffer.getvalue()})


def places(value, place=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value[:3]) if type(value) is list else ()
    )
    for key, child in children:
        yield (*place, key)
        yield from places(child, (*place, key))


def opens_and_works_or_is_refused(content, folder):
    try:
        project = read_project(io.BytesIO(content), "file.nnp")
    except PlaygroundError as error:
        assert "file.nnp" in str(error)
        return
    model = api.Model(project)
    now = model.checkpoint
    assert np.isfinite(model.probabilities(np.ones(len(now.encoder.schema.column_names)))).all()
    assert model.info()["parameters"] and curves_csv(now) and numpy_source(project)
    try:
        model.train(1).scores()
        model.checkpoint = edits.with_architecture(
            now, architecture_edits.add_neuron(now.network.architecture, 1)
        )
    except PlaygroundError:
        pass  # such as having no data to train on
    model.save(folder / "again.nnp")
    assert api.load(folder / "again.nnp").info() == model.info()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing")


@pytest.mark.parametrize("name", EXPECTED)
def test_version_1_files_open_and_lose_nothing_when_saved_again(name, tmp_path):
    model, expected = api.load(FIXTURES / f"{name}.nnp"), EXPECTED[name]
    assert model.info()["parameters"] == expected["parameters"]
    np.testing.assert_allclose(model.probabilities(expected["rows"]), expected["outputs"], rtol=1e-4)
    model.save(tmp_path / "again.nnp")
    assert array_contents(tmp_path / "again.nnp") == array_contents(FIXTURES / f"{name}.nnp")


def test_pins_wiring_and_own_samples_come_back():
    project = api.load(FIXTURES / "pins.nnp").project
    (pin,), network = project.pins, project.current.network
    assert (pin.name, pin.checkpoint.progress.epoch, list(pin.scores)) == (
        "before cutting",
        2,
        ["train", "test"],
    )
    assert pin.checkpoint.data.dataset is project.current.data.dataset
    assert np.flatnonzero(network.cut).tolist() == [0, 9]
    assert (network.architecture.skips, network.layers[1].off, network.layers[2].frozen) == (
        ((0, 3, "dense"),),
        (2,),
        True,
    )
    assert api.load(FIXTURES / "image.nnp").checkpoint.data.own.targets[:, 0].tolist() == [1]


@pytest.mark.parametrize("dataset", [blank_points(), add_points(blank_points(), [0, 1], 2)])
def test_a_painting_that_has_hardly_begun_is_saved(dataset, tmp_path):
    api.Model(Project("caf\udce9", recipes.starter(dataset))).save(tmp_path / "begun.nnp")
    assert api.load(tmp_path / "begun.nnp").info()["rows"] == len(dataset)


def test_another_optimizers_memory_does_not_spoil_the_file(tmp_path):
    now = api.load(FIXTURES / "points.nnp").checkpoint
    mixed = replace(now, settings=replace(now.settings, optimizer="momentum"))
    api.Model(Project("", mixed)).save(tmp_path / "mixed.nnp")
    assert api.load(tmp_path / "mixed.nnp").checkpoint.settings.optimizer == "momentum"


REFUSED = {
    "empty": (lambda: b"", "not an nnplayground project"),
    "text": (lambda: b"x,y\n1,2\n", "not an nnplayground project"),
    "another zip": (lambda: zipped({"mimetype": "x"}), "not an nnplayground project"),
    "another program's": (lambda: zipped({"project.json": '{"name": 1}'}), "not an nnplayground project"),
    "truncated": (lambda: (FIXTURES / "pins.nnp").read_bytes()[:-40], "cut short"),
    "newer": (lambda: zipped({"project.json": '{"format": "nnplayground", "version": 4}'}), "newer"),
    "oversized array": (lambda: with_parameters(np.zeros(100_000, np.float32)), "too large"),
    "pickled": (lambda: with_parameters(np.array([print] * 3)), "does not hold the numbers"),
    "not finite": (lambda: with_parameters(np.array([1, np.nan, 1], np.float32)), "not finite"),
    "bzip2": (lambda: zipped(entries("gate"), zipfile.ZIP_BZIP2), "compressed in a way"),
    "huge layer": (
        lambda: with_value("image", ("current", "architecture", "layers", 0, "side"), 999),
        "limit",
    ),
    "huge table": (lambda: with_value("table", ("datasets", 0, "rows"), 10**9), "rows"),
    "wrong column": (lambda: with_value("table", ("datasets", 0, "columns", "source_columns"), 2), "places"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_gets_a_message_that_names_it_and_the_cause(case, tmp_path):
    content, cause = REFUSED[case]
    (tmp_path / "bad.nnp").write_bytes(content())
    with pytest.raises(PlaygroundError, match=rf"bad\.nnp.*{cause}"):
        api.load(tmp_path / "bad.nnp")


@pytest.mark.parametrize("limit", ["MAX_MANIFEST_BYTES", "MAX_PROJECT_BYTES"])
def test_sizes_are_checked_before_anything_is_unpacked(limit, monkeypatch):
    monkeypatch.setattr(nnp_archive, limit, 100)
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(PlaygroundError, match="too large"):
        api.load(FIXTURES / "gate.nnp")


@pytest.mark.parametrize(("module", "function"), [(np, "save"), (os, "fsync")])
def test_a_full_disk_leaves_the_earlier_file_whole(module, function, tmp_path, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "work.nnp"
    api.load("and-gate").save(path)
    earlier = path.read_bytes()
    monkeypatch.setattr(module, function, full)
    with pytest.raises(PlaygroundError, match="No space left"):
        api.load("xor").save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (earlier, [path])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (".", "Cannot write.*is a folder"),
        ("no/x.nnp", "Cannot write.*not exist"),
        ("x" * 300, "cannot be the name"),
    ],
)
def test_a_place_that_cannot_take_a_file_is_named(name, cause, tmp_path):
    with pytest.raises(PlaygroundError, match=cause):
        api.load("xor").save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@quick
@given(st.sampled_from(list(EXPECTED)), st.booleans(), st.data())
def test_fuzzed_bytes(folder, name, inside, data):
    files = entries(name)
    entry = data.draw(st.sampled_from(list(files)))
    content = bytearray(files[entry] if inside else zipped(files))
    at = data.draw(st.integers(0, len(content) - 1))
    patch = data.draw(st.binary(min_size=1, max_size=4))
    content[at : at + len(patch)] = patch
    opens_and_works_or_is_refused(zipped(files | {entry: content}) if inside else content, folder)


ODD_VALUES = [
    None,
    True,
    0,
    1,
    2,
    -1,
    17,
    0.5,
    1e308,
    -1e308,
    2**63,
    10**400,
    float("nan"),
    "",
    [],
    [0, 0],
    {},
]
ODD_VALUES += ["image", "gate", "table", "local", "max-pool", "softmax", "step", "sgd", "digits", ["a", "a"]]
PANELS = [(name, at) for name in EXPECTED for at in places(json.loads(entries(name)["project.json"]))]


@quick
@given(st.sampled_from(PANELS), st.sampled_from(ODD_VALUES) | st.integers() | st.floats() | st.text())
def test_fuzzed_values(folder, place, value):
    opens_and_works_or_is_refused(with_value(*place, value), folder)


def test_large_weights_are_written_as_they_are_unless_packing_pays(tmp_path):
    noise = np.random.default_rng(0).standard_normal((2, 300_000), np.float32)
    with (tmp_path / "work.nnp").open("wb") as file:
        write_archive(file, b"{}", {"learned": noise, "pruned": noise * (noise > 1), "small": noise[:, :9]})
    with zipfile.ZipFile(tmp_path / "work.nnp") as archive:
        assert [each.filename for each in archive.infolist() if not each.compress_type] == ["learned"]
        np.testing.assert_array_equal(ArchiveReader(archive).array("learned", noise.shape), noise)
