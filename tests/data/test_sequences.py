"""Sequences with a class: from tables and FASTA files to answers, and back from a saved file."""

import gzip
import io
import logging

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.data.files import load_file
from nnplayground.data.read_options import ReadOptions
from nnplayground.data.tables import guess_plan, read_table
from nnplayground.interchange.predictions import write_predictions

RANDOM = np.random.default_rng(0)
LABELS = ["bound", "free"] * 60
TEXTS = [
    "".join(RANDOM.choice(list("ACGT"), 8 + at % 7)) + "TATATA" * (label == "bound") + "GC" * (at % 5)
    for at, label in enumerate(LABELS)
]


def lines(form, header=""):
    rows = enumerate(zip(TEXTS, LABELS, strict=True))
    return header + "".join(form.format(n=n, s=s, c=c, a=s[:5].lower(), b=s[5:]) for n, (s, c) in rows)


def file(folder, text, name="data.csv"):
    (folder / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return folder / name


def contents(dataset):
    spec, classes = dataset.schema.sequence, dataset.schema.classes
    return [*map(spec.text_of, dataset.inputs)], [classes[each] for each in dataset.labels]


@pytest.mark.parametrize(
    ("form", "header", "name"),
    [
        ("{s},{c}\n", "sequence,target\n", "a.csv"),
        ("{c}\tp{n}\t{a}{b}\n", "site\tid\tdna\n", "a.tsv"),
        ("{c},S{n},    {s}\n", "", "promoters.data"),
        ("{s},{c}\n", "", "a.csv"),
        (">p{n}|{c}\r\n{a}\r\n{b}*\r\n\r\n", "; a remark\r\n", "a.fa.gz"),
        (">sp|P{n}|{c}|X{n}_HUMAN\n{s}\n", "", "a.fasta"),
        (">p{n} {c}\n{s}\n", "", "a.txt"),
        (">p{n} label={c} length={n}\n{s}\n", "", "a.fasta"),
        (">{c}_{n}\n{s}\n", "", "a.fasta"),
        (">{c}{n}\n{s}\n", "", "a.fasta"),
    ],
)
def test_files_give_their_sequences_and_classes(tmp_path, form, header, name):
    dataset = load_file(file(tmp_path, lines(form, header), name))
    assert contents(dataset) == (TEXTS, LABELS)
    assert any("sequence (letters" in str(note) for note in dataset.notes)


def test_a_folder_has_a_fasta_file_for_each_class(tmp_path):
    for at, name in enumerate(["bound.fa", "free.fasta.gz"]):
        path = file(tmp_path, "\n".join(f">p{n}\n{s}" for n, s in enumerate(TEXTS[at::2])), name)
    model = api.build(tmp_path, test=tmp_path)
    assert contents(model.checkpoint.data.dataset) == ((TEXTS[::2] + TEXTS[1::2]) * 2, sorted(LABELS) * 2)
    with pytest.raises(PlaygroundError, match="headers name no classes"):
        load_file(path)


def test_other_inputs_stay_unless_the_sequence_is_asked_for(tmp_path):
    path = file(tmp_path, lines("{s},0.{n},{c}\n", "dna,mass,site\n"))
    assert load_file(path).schema.column_names == ("mass",)
    assert contents(load_file(path, options=ReadOptions(roles={"dna": "sequence"}))) == (TEXTS, LABELS)
    with pytest.raises(PlaygroundError, match="either one sequence"):
        load_file(path, options=ReadOptions(roles={"dna": "sequence", "mass": "number"}))
    plan = guess_plan(read_table(path)).with_role(0, "sequence")
    assert [each.role for each in plan.columns] == ["sequence", "ignored", "target"]
    for back in plan.with_role(0, "ignored"), plan.with_role(1, "number"):
        assert [each.role for each in back.columns] == ["ignored", "number", "target"]


def test_words_are_sequences_only_when_stated_and_signs_keep_their_case(tmp_path):
    words = [f"{a}{b}borough" for a in "abcde" for b in "fghik"]
    path = file(tmp_path, "town,class\n" + "".join(f"{each},{each[0]}\n" for each in words))
    with pytest.raises(PlaygroundError, match="No column is left"):
        load_file(path)
    assert contents(load_file(path, options=ReadOptions(roles={"town": "sequence"})))[0][0] == "AFBOROUGH"
    assert contents(api.table(["Cc1ccccc1", "CC(=O)O"], ["ring", "chain"]))[0] == ["Cc1ccccc1", "CC(=O)O"]


def test_long_and_empty_sequences_get_a_note(tmp_path):
    dataset = load_file(file(tmp_path, lines("{s},{c}\n", f"dna,site\n{'ACG' * 400},free\nNA,free\n")))
    assert dataset.inputs.shape == (122, limits.MAX_SEQUENCE)
    assert {"1 sequence is empty.", "1 sequence is longer than 1,000 letters"} <= {
        str(note).partition(". ")[0] for note in dataset.notes
    }


def test_a_model_learns_is_saved_and_answers_for_any_form_of_file(tmp_path, caplog):
    api.build(file(tmp_path, lines("{s},{c}\n", "dna,site\n"))).train(15).save(tmp_path / "m.nnp")
    model = api.load(tmp_path / "m.nnp")
    answers = model.predict(TEXTS)
    assert np.mean(np.equal(answers, LABELS)) > 0.9
    assert contents(model.checkpoint.data.dataset) == (TEXTS, LABELS)
    assert model.predict({"DNA": [text.lower() for text in TEXTS]}) == answers
    for form, header in [
        ("{s}\n", ""),
        ("{s}\n", "dna\n"),
        ("p{n},{s}\n", "id,other\n"),
        ("{s},{c}\n", ""),
        (">p{n}\n{a}\n{b}\n", ""),
    ]:
        write_predictions(model.checkpoint, file(tmp_path, lines(form, header)), out := io.StringIO())
        assert [line.split(",")[0] for line in out.getvalue().splitlines()[1:]] == answers, form
    with caplog.at_level(logging.WARNING):
        assert len(model.predict("ACNGT")) == 1 and "never seen N" in caplog.text
    with pytest.raises(PlaygroundError, match="list of strings"):
        model.predict([[1, 2]])
    assert model.change(window=12).train(1).info()["window"] == 12
    assert f"{sum(len(text) > 12 for text in TEXTS)} sequences are longer than 12" in caplog.text
    assert model.use_data("peptides").train(1).info()["window"] == 56


def test_a_number_is_predicted_in_its_own_units():
    weights = [1000.0 + 50 * text.count("G") for text in TEXTS]
    model = api.build(api.table(TEXTS, weights)).train(15)
    assert np.abs(np.subtract(model.predict(TEXTS), weights)).mean() < np.std(weights) / 2
