"""Collections of drawings, and folders of pictures."""

import json
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from PIL import Image, ImageOps

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.cli import main
from nnplayground.data.images import drawings
from nnplayground.data.images.folders import folder_name, read_folder, write_folder
from nnplayground.data.images.pictures import read_drawing
from nnplayground.data.images.rasterize import ink_strokes
from nnplayground.data.prepared import PreparedData
from nnplayground.editing.reverting import reverted
from nnplayground.explain.evaluation.few_samples import wilson_interval
from nnplayground.project import experiments, own_drawings
from tests.handwriting import THINGS, photograph, strokes_of, written


def pictures(folder, each, seed=0):
    rng = np.random.default_rng(seed)
    for name, shape in THINGS.items():
        (folder / name).mkdir(parents=True)
        for number in range(each):
            ImageOps.invert(ImageOps.expand(written(strokes_of(shape, rng)), 9)).save(
                folder / name / f"{number}.png"
            )
    return str(folder)


def test_a_drawing_never_crosses_between_training_and_test():
    rng, data, parts = np.random.default_rng(0), PreparedData(drawings.collection("", "abc")), {}
    for _ in range(150):
        rows = rng.integers(len(data.dataset), size=1) if len(data.dataset) else []
        if (choice := rng.random()) < 0.7:
            data = drawings.with_drawings(data, rng.uniform(-1, 1, (1, 256)), rng.integers(3, size=1))
        else:
            data = drawings.without(data, rows) if choice < 0.85 else drawings.relabelled(data, rows, 0)
        for part, members in data.rows.items():
            assert all(
                parts.setdefault(each.tobytes(), part) == part for each in data.dataset.inputs[members]
            )
    assert 0.15 < len(data.rows["test"]) / len(data.dataset) < 0.3
    assert drawings.with_drawings(data, data.dataset.inputs, data.dataset.labels) is data


def test_any_class_name_comes_back_from_a_folder_that_windows_allows(tmp_path):
    names = [
        "../up",
        "a/b\\c",
        "CON",
        "nul.txt",
        "why?",
        "end.",
        ".hidden",
        "100%",
        "%41",
        "дом",
        "__MACOSX",
        "..",
    ]
    images = np.array(
        [ink_strokes(strokes_of(THINGS["cat"], np.random.default_rng(n))) for n in range(len(names))]
    )
    for name in map(folder_name, names):
        assert (
            not PureWindowsPath(name).is_reserved() and not set(name) & set('<>:"/\\|?*') and name[-1] != "."
        )
    write_folder(drawings.collection("", names, images, range(len(names))), tmp_path / "out")
    read = read_folder(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"] and set(read.schema.classes) == set(names)
    order = [names.index(read.schema.classes[label]) for label in read.labels]
    np.testing.assert_allclose(read.inputs, images[order], atol=1 / 250)


@pytest.mark.parametrize("thing", THINGS)
def test_a_picture_keeps_all_parts_of_its_drawing(thing):
    strokes = strokes_of(THINGS[thing])
    light = written(strokes)
    photo = photograph([light], "plain", np.random.default_rng(0))
    for picture, least in (light, 0.9), (ImageOps.invert(light), 0.9), (photo, 0.6):
        assert np.corrcoef(read_drawing(np.asarray(picture)), ink_strokes(strokes))[0, 1] > least


def test_what_cannot_be_used_is_named(tmp_path):
    with pytest.raises(PlaygroundError, match="subfolder of pictures for each class"):
        read_folder(tmp_path)
    pictures(tmp_path, 1)
    (tmp_path / "sun" / "broken.png").write_text("no picture")
    Image.new("L", (30, 30), 255).save(tmp_path / "sun" / "blank.png")
    (tmp_path / "sun" / "copy.png").write_bytes((tmp_path / "sun" / "0.png").read_bytes())
    dataset = read_folder(tmp_path)
    assert len(dataset) == len(THINGS) and str(dataset.notes[1]) == "3 pictures were left out."
    assert all(f"sun/{name}.png" in " ".join(map(str, dataset.notes)) for name in ("broken", "blank", "copy"))
    with pytest.raises(PlaygroundError, match="no such class"):
        api.load("draw").use_data("digits", test=tmp_path)


@pytest.mark.parametrize("model", [[], ["own-drawings"]])
def test_the_command_line_learns_from_folders(tmp_path, capsys, model):
    folders = "--data", pictures(tmp_path / "train", 3), "--test", pictures(tmp_path / "test", 2, seed=1)
    saved = str(tmp_path / "mine.nnp")
    main(["train", *model, *folders, "--epochs", "30", "--json", "-o", saved])
    facts = json.loads(capsys.readouterr().out)
    assert (facts["train_rows"], facts["test_rows"], facts["test_accuracy"]) == (12, 8, 1)
    trained, shipped = api.load(saved).checkpoint.network, api.load("convolution").checkpoint.network
    np.testing.assert_array_equal(trained.biases(4), shipped.biases(4))
    main(["predict", saved, str(tmp_path / "test" / "sun")])
    assert capsys.readouterr().out.count(".png,sun,") == 2


def test_the_interval_is_wilsons():
    stats = pytest.importorskip("scipy.stats")
    for right, count in (0, 1), (3, 3), (7, 10):
        wanted = stats.binomtest(right, count).proportion_ci(method="wilson")
        assert wilson_interval(right, count) == pytest.approx(tuple(wanted), abs=1e-4)


def test_a_sweep_of_hidden_layers_keeps_the_borrowed_maps():
    start = api.load("own-drawings").checkpoint
    swept = experiments._with_hidden(start, lambda layers: layers)
    assert len(swept.network.layers) == len(start.network.layers) + 1
    np.testing.assert_array_equal(swept.network.biases(4), start.network.biases(4))


@pytest.mark.parametrize("way", ["removed", "class removed", "undone", "used as data", "removed, then used"])
def test_trained_drawings_that_come_back_from_a_folder_are_never_tested_on(way, tmp_path):
    model = api.load(Path(__file__).parents[1] / "project" / "fixtures" / "version-2" / "drawings.nnp")
    now, data = model.checkpoint, model.checkpoint.data
    write_folder(data.dataset, tmp_path / "mine")
    if "removed" in way and "class" not in way:
        model.checkpoint = own_drawings.with_collection(now, drawings.without(data, range(15)))
    elif way == "class removed":
        model.checkpoint = own_drawings.without_class(now, 0)
    elif way == "undone":
        before = replace(now, data=PreparedData(drawings.collection("", data.schema.classes)))
        model.checkpoint = reverted(before, now)
    model.save(tmp_path / "saved.nnp")
    model = api.load(tmp_path / "saved.nnp")
    if "used" in way:
        again = model.use_data(tmp_path / "mine").checkpoint.data
    else:
        again = drawings.merge_collections(model.checkpoint.data, read_folder(tmp_path / "mine"))
    for part in "train", "test":
        was, is_now = (sorted(drawings.as_bytes(each.inputs(part)).tolist()) for each in (data, again))
        assert is_now == was


def test_a_test_folder_that_holds_training_drawings_gets_a_note(tmp_path):
    folder = pictures(tmp_path / "mine", 1)
    notes = api.build(folder, test=folder).checkpoint.data.dataset.notes
    assert tuple(map(str, notes[1:])) == (
        f"{len(THINGS)} test pictures are also training drawings, which flatters the test score.",
    )
