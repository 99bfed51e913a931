"""Reading a text, splitting it and cutting it into windows."""

import gzip
import tracemalloc
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.files import load_file, with_test_file
from nnplayground.data.prepared import PreparedData
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.splitting import PARTS, Split
from nnplayground.data.text.datasets import recut
from nnplayground.data.text.reading import Source, dataset_of
from nnplayground.project.run import Run

GERMAN = load_builtin("places-de").windows.corpus.text().split("\n")[::40]
RUSSIAN = load_builtin("places-ru").windows.corpus.text().split("\n")[::40]
PROSE = "".join(
    f"Von {a} fährt man nach {b}, und zurück.\n" + "\n" * (len(a) % 2) for a, b in pairwise(GERMAN)
)


@pytest.fixture
def read(tmp_path):
    def read(content, read_as=None, **options):
        (path := tmp_path / "own.txt").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return load_file(path, options=ReadOptions(read_as), **options)

    return read


def predictions(dataset, rows=slice(None)):
    """Each scored letter, with the text that its row shows before it."""
    spec = dataset.schema.input
    for row, targets in zip(dataset.inputs[rows], dataset.targets[rows], strict=True):
        for at in np.flatnonzero(targets >= 0):
            seen = row[: spec.window - len(targets) + at + 1]
            yield spec.decode(seen[~spec.is_padding(seen)]), spec.alphabet[targets[at]]


@pytest.mark.parametrize("every_position", [True, False])
@pytest.mark.parametrize("window", [1, 5, 40])
@pytest.mark.parametrize("text", ["\n".join(GERMAN) + "\n", PROSE[:2000] + "\n"], ids=["lines", "prose"])
def test_each_letter_is_predicted_once_from_those_before_it(text, window, every_position):
    dataset = recut(dataset_of(Source("own", text)), window=window, every_position=every_position)
    found = list(predictions(dataset))
    assert "".join(letter for _, letter in found) == text
    assert all(seen and ("\n" + text[:at]).endswith(seen) for at, (seen, _) in enumerate(found))
    if dataset.schema.input.form == "lines":
        assert not any("\n" in seen[1:] for seen, _ in found)
        assert every_position or dataset.inputs[3].tolist() == dataset.schema.input.row(text[:3]).tolist()


def test_of_a_sum_only_the_answer_is_scored():
    answer = [("\n17+25=", "0"), ("\n17+25=0", "4"), ("\n17+25=04", "2"), ("\n17+25=042", "\n")]
    assert list(predictions(load_builtin("sums"), [1725])) == answer


def test_a_typed_row_knows_a_line_end_from_padding():
    spec = recut(dataset_of(Source("own", PROSE)), window=8).schema.input
    for text in "", "Von\n", "Von\n\n", "Von\nund":
        assert (spec.text_of(spec.row(text)), spec.position(spec.row(text))) == (text, len(text))
    assert spec.text_of(spec.row("und zurück.")) == " zurück."


@pytest.mark.parametrize(
    "split", [Split(0.3, 0.2), Split(0.3, 0.2, ordered=True), Split(0.2, 0.1, 4, (1, 3))]
)
def test_repeated_lines_stay_on_one_side_whatever_the_window(split):
    lines = GERMAN + GERMAN[::2] + GERMAN[::3]
    data = PreparedData(dataset_of(Source("own", "\n".join(lines))), split)
    parts = {part: data.texts(part) for part in PARTS}
    assert all(parts.values()) and sum(map(len, map(set, parts.values()))) == len(
        set().union(*parts.values())
    )
    assert split.fold or sum(map(Counter, parts.values()), Counter()) == Counter(lines)
    short = replace(data, dataset=recut(data.dataset, window=2, every_position=False))
    for part, own in parts.items():
        letters = (letter for _, letter in predictions(short.dataset, np.sort(short.rows[part])))
        assert "".join(letters).splitlines() == own


def test_prose_is_tested_on_its_end(tmp_path):
    (tmp_path / "own.txt").write_text(PROSE, "utf-8")
    data = api.build(tmp_path / "own.txt").checkpoint.data
    assert "".join(data.texts("train") + data.texts("test")) == PROSE.strip() + "\n"
    assert 0.08 < data.letter_count("test") / len(PROSE) < 0.12


@pytest.mark.parametrize(
    ("lines", "save"),
    [
        (GERMAN, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        (GERMAN, lambda text: text.replace("\n", " \r\r\n\r\n").encode("cp1252") + b"\x1a"),
        (GERMAN, lambda text: unicodedata.normalize("NFD", text).replace("\n", "\r").encode()),
        (GERMAN, lambda text: gzip.compress(text.replace(" ", "\xa0").encode())),
        (RUSSIAN, lambda text: text.encode("utf-16")),
        (RUSSIAN, lambda text: text.encode("cp1251")),
        (RUSSIAN, lambda text: text.encode("cp866")),
        (GERMAN, lambda text: text.replace("\n", ", ") + ".\n"),
        (GERMAN, lambda text: '"' + text.replace("\n", '"\r\n"') + '"'),
    ],
)
def test_a_list_is_the_same_however_it_was_saved(read, lines, save):
    assert read(save("\n".join(lines))).windows.corpus.text().splitlines() == lines


def test_the_form_is_guessed_with_a_note_and_can_be_stated(read):
    for text, form, other in ("\n".join(GERMAN), "lines", "prose"), (PROSE, "prose", "lines"):
        guessed, stated = read(text), read(text, other)
        assert (guessed.schema.input.form, stated.schema.input.form) == (form, other)
        assert f"--as {other}" in str(guessed.notes[0]) and not stated.notes
    assert read(PROSE.replace("\n", " ")).schema.input.form == "prose"


def test_tables_stay_tables_and_broken_ones_keep_their_messages(read):
    words = "\n".join(
        f"{a} {b} {c}" for a in ("red", "blue") for b in ("big", "small") for c in ("yes", "no")
    )
    assert read((words + "\n") * 4).schema.input.kind == "table"
    assert read((words + "\n") * 4 + "a b c\nd e f", expects_text=True).schema.input.kind == "text"
    with pytest.raises(PlaygroundError, match=r"only one value|No column is left"):
        read("name,town\n" + "".join(f"{name},here\n" for name in GERMAN))


@pytest.mark.parametrize(
    ("text", "form", "message"),
    [
        ("anna\nbo\n" * 50, None, "needs 10 different lines, and has 2"),
        ("", "lines", "and has 0"),
        (PROSE[:200], None, "prose needs 300 letters"),
        (PROSE * 3, None, "the limit is 20,000 letters"),
    ],
    ids=range(4),
)
def test_unusable_text_gets_a_message(read, monkeypatch, text, form, message):
    monkeypatch.setattr(limits, "MAX_TEXT_LETTERS", 20_000)
    with pytest.raises(PlaygroundError, match=message):
        read(text, form)


def test_a_test_file_says_what_it_left_out_and_what_was_trained_on(read, tmp_path):
    (path := tmp_path / "test.txt").write_text(f"Neustadt\nłódź\n{GERMAN[0]}\n", "utf-8")
    dataset, notes = with_test_file(read("\n".join(GERMAN)), path)
    data = PreparedData(dataset)
    assert (data.texts("train"), data.texts("test")) == (GERMAN, ["neustadt", GERMAN[0]])
    assert "ó ł ź" in str(notes[0]) and "1 test line is a training line" in str(notes[1])


@pytest.mark.parametrize("hidden", [None, [4]], ids=["transformer", "next-letter"])
def test_memory_grows_with_the_text_and_not_with_the_window(hidden):
    def peak(copies):
        text = "\n".join(f"{name}{each}" for name in GERMAN for each in range(copies))
        tracemalloc.start()
        try:
            start = api.build(dataset_of(Source("own", text)), window=64, hidden=hidden, batch_size=2)
            run = Run(start.checkpoint, curves=False)
            run.advance(1)
            assert run.trainer.step == 1
            return np.array([len(text), tracemalloc.get_traced_memory()[1]])
        finally:
            tracemalloc.stop()

    letters, memory = peak(150) - peak(30)
    assert memory / letters < 64  # less than a byte for each place of the window


def test_prose_that_repeats_its_test_part_says_so(read, tmp_path):
    (path := tmp_path / "test.txt").write_text(PROSE[777:1500], "utf-8")
    for dataset in read(PROSE * 2), with_test_file(read(PROSE), path)[0]:
        assert "flatters" in str(dataset.notes[-1])


def test_of_too_many_letters_the_rarest_share_a_sign(read, tmp_path):
    letters = "".join(map(chr, range(0x4E00, 0x5200)))
    (path := tmp_path / "test.txt").write_text(f"{letters[-1]}{letters[0]}語", "utf-8")
    dataset, _ = with_test_file(read(letters + letters[:25:-1]), path)
    assert dataset.windows.corpus.text().startswith("□" * 26 + letters[26:])
    assert "26, which make up 1.3%" in str(dataset.notes[1])
    assert PreparedData(dataset).texts("test") == [f"{letters[-1]}□□\n"]


def test_repeated_sequences_get_a_warning(read):
    records = [f">x{n}|{'ab'[n % 2]}\nACGTACGT{'A' * (n % 20)}\n" for n in range(23)]
    assert any("repeat another: 3." in str(note) for note in read("".join(records)).notes)
