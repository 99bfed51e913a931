"""Photos: how they are told from drawings, read, jittered, learned and saved."""

import csv
import io
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageDraw

from nnplayground import api
from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.images.folders import read_folder
from nnplayground.data.images.guess import are_photos
from nnplayground.data.images.morphology import quantile
from nnplayground.data.images.photos import jitter_photos, photo_spec, read_photo
from nnplayground.data.images.picture_files import open_photo
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.specs import Picture
from nnplayground.interchange.predictions import write_predictions
from tests.discs import disc, discs
from tests.handwriting import DIGITS, PAPERS, photograph, strokes_of, written

RED, BLUE = (200, 30, 30), (30, 30, 200)


def greys(row):
    return (row + 1) * 127.5


def test_red_and_green_discs_are_learned_saved_in_bytes_and_predicted(tmp_path):
    folder = discs(tmp_path / "discs", 20)
    (folder / "red" / "cut.png").write_bytes((folder / "red" / "0.png").read_bytes()[:60])
    model = api.build(folder).train()
    data = model.checkpoint.data.dataset
    assert data.schema.picture.shape == (32, 32, 3) and model.scores()["test_accuracy"] == 1
    assert "Read as photos" in str(data.notes[0]) and "red/cut.png cannot be read" in str(data.notes[2])

    model.save(tmp_path / "discs.nnp")
    with zipfile.ZipFile(tmp_path / "discs.nnp") as archive:
        (stored,) = (each.file_size for each in archive.infolist() if "inputs" in each.filename)
    again = api.load(tmp_path / "discs.nnp")
    assert stored < 1.01 * data.inputs.size
    np.testing.assert_array_equal(again.checkpoint.data.dataset.inputs, data.inputs)

    write_predictions(again.checkpoint, folder, out := io.StringIO())
    answers = {line[0]: line[1] for line in list(csv.reader(out.getvalue().splitlines()))[1:]}
    assert answers.pop("red/cut.png") == "" and all(
        name.startswith(f"{won}/") for name, won in answers.items()
    )


def test_the_options_overrule_the_guess(tmp_path):
    folder = discs(tmp_path, 3)

    def shape(model):
        return model.checkpoint.schema.picture.shape

    assert shape(api.build(folder, read_as="drawings")) == (16, 16, 1)
    small = api.build(folder, image_size=12, test=folder)
    assert shape(small) == shape(small.use_data(folder)) == (12, 12, 3)
    for options, message in [
        ({"image_size": 65}, "from 8 to 64"),
        ({"image_size": "big"}, "whole number"),
        ({"image_size": 28, "read_as": "drawings"}, "Only photos"),
        ({"read_as": "table"}, "only to a file"),
    ]:
        with pytest.raises(PlaygroundError, match=message):
            api.build(folder, **options)


def test_ink_on_any_paper_is_a_drawing_and_colour_or_shading_a_photo():
    rng = np.random.default_rng(0)
    digit = written(strokes_of(DIGITS[3][1], rng), pen=5)
    ring = Image.new("RGB", (90, 90), "white")
    ImageDraw.Draw(ring).ellipse((10, 10, 80, 80), None, "blue", 4)
    scans = [Image.fromarray(photograph([digit], paper, rng).astype(np.uint8)) for paper in PAPERS]
    for drawing in *scans, ring, disc("black", rng):
        assert not are_photos([drawing.convert("RGB")])
    clouds = Image.fromarray(rng.integers(0, 256, (9, 9), np.uint8)).resize((99, 99))
    for photo in clouds, disc("red", rng), Image.new("RGB", (9, 9), "green"):
        assert are_photos([photo.convert("RGB")])


@pytest.mark.parametrize(
    ("paper", "pen"),
    [
        ((220, 180, 120), (30, 50, 170)),  # under a lamp
        ((250, 235, 110), RED),
        ((35, 85, 60), (230, 230, 230)),
        ((255, 255, 255), (40, 40, 40)),
    ],
)
def test_lines_are_a_drawing_on_paper_of_any_colour_in_a_shadow_on_a_desk(paper, pen):
    sheet = Image.new("RGB", (200, 200), (130, 85, 45))
    sheet.paste(paper, (20, 0, 200, 180))
    sheet.paste(pen, (60, 40), written(strokes_of(DIGITS[6][1]), pen=3))
    shadow = np.clip(np.linspace(-4, 4, 200), 0, 1)[:, None] * [0.4, 0.35, 0.25]
    assert not are_photos([Image.fromarray((sheet * (1 - shadow)).astype(np.uint8))])


def test_photos_are_read_whole_and_upright_however_they_were_stored(tmp_path):
    wide = Image.new("RGB", (1200, 400), RED)
    wide.paste(BLUE, (1050, 0, 1200, 400))  # which a crop would lose
    exif = Image.Exif()
    exif[0x0112] = 6
    wide.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=exif)
    wide.convert("CMYK").save(tmp_path / "print.jpg")
    wide.convert("P", palette=Image.Palette.ADAPTIVE).save(tmp_path / "palette.gif")
    for path in tmp_path.iterdir():
        pixels = greys(read_photo(open_photo(path), photo_spec(16, 3))).reshape(16, 16, 3)
        np.testing.assert_allclose(pixels[[0, 15], [0, 15]], [RED, BLUE], atol=6, err_msg=path.name)

    Image.new("RGBA", (5, 7), (0, 0, 0, 51)).save(tmp_path / "veil.png")
    Image.fromarray(np.full((7, 5), 257 * 60, np.uint16)).save(tmp_path / "deep.png")
    for name, grey in ("veil.png", 204), ("deep.png", 60):
        np.testing.assert_allclose(
            greys(read_photo(open_photo(tmp_path / name), photo_spec(8, 1))), grey, 1e-5
        )


def test_grey_photos_get_one_channel_and_too_many_are_refused_at_the_first(tmp_path, monkeypatch):
    for name, grey in ("dark", 20), ("light", 220):
        (tmp_path / name).mkdir()
        Image.new("L", (9, 20), grey).save(tmp_path / name / "a.png")
    options, read = ReadOptions(image_size=8), []
    np.testing.assert_allclose(
        greys(read_folder(tmp_path, options=options).inputs), [[20] * 64, [220] * 64], 1e-5
    )
    Image.new("RGB", (9, 9), RED).save(tmp_path / "light" / "b.png")
    np.testing.assert_allclose(
        greys(read_folder(tmp_path, options=options).inputs[:, :3]), [[20] * 3, [220] * 3, RED], 1e-5
    )
    monkeypatch.setattr(limits, "MAX_CELLS", 2 * 64)
    with pytest.raises(PlaygroundError, match="3 photos are too many: at this size the limit is 2"):
        read_folder(tmp_path, read.append, options)
    assert len(read) == 1


def test_rows_of_pixels_keep_every_grey_as_photos(tmp_path):
    pixels, labels = np.random.default_rng(0).integers(0, 256, (6, 784), np.uint8), [0, 1] * 3
    (tmp_path / "a-images").write_bytes(struct.pack(">4I", 0x803, 6, 28, 28) + pixels.tobytes())
    (tmp_path / "a-labels").write_bytes(struct.pack(">2I", 0x801, 6) + bytes(labels))
    np.savetxt(tmp_path / "a.csv", np.column_stack([labels, pixels]), "%d", ",")
    for train, test in ("a-images", "a.csv"), ("a.csv", "a-images"):
        data = api.build(tmp_path / train, test=tmp_path / test, image_size=28).checkpoint.data.dataset
        np.testing.assert_allclose(greys(data.inputs), np.vstack([pixels, pixels]), atol=1e-4)
        data = api.build(tmp_path / train, test=tmp_path / test, image_size=14).checkpoint.data.dataset
        assert data.inputs.shape == (12, 196) and np.array_equal(data.inputs[:6], data.inputs[6:])


def test_jitter_shifts_by_whole_pixels_and_keeps_the_hue():
    spec, photo = Picture(height=16, width=32, channels=3), np.full((16, 32, 3), -1, np.float32)
    photo[8, 16] = np.array(RED) / 127.5 - 1
    moved = greys(jitter_photos(spec, np.tile(photo.ravel(), (300, 1)), 1, np.random.default_rng(0)))
    lit = np.argwhere(moved.reshape(300, 16, 32, 3).any(axis=3))
    assert len(lit) == 300 and (set(lit[:, 1]), set(lit[:, 2])) == ({7, 8, 9}, {14, 15, 16, 17, 18})
    gains = moved[moved > 0].reshape(300, 3) / RED
    assert np.ptp(gains, axis=1).max() < 1e-4 and 0.9 < gains.min() < 0.92 < 1.09 < gains.max() < 1.11


@pytest.mark.parametrize("count", [1, 2, 11, 100])
def test_the_quick_quantile_is_numpys(count):
    values = np.random.default_rng(0).normal(size=count)
    for share in 0, 0.3, 0.7, 1:
        assert quantile(values, share) == pytest.approx(np.quantile(values, share))
