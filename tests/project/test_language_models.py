"""The examples for text, writing, and what happens to a text in a project."""

import csv
import io
import json
import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from nnplayground import api
from nnplayground.base.errors import PlaygroundError
from nnplayground.cli import main
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.text.reading import Source, dataset_of
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import resize_layer
from nnplayground.explain.text import pair_counts
from nnplayground.project import recipes
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.made_data import drops_made_data
from nnplayground.project.writing import next_chances, tempered

NAMES = [name for name in load_builtin("places-en").windows.corpus.text().split() if 3 < len(name) < 10]
NAMES = sorted(set(NAMES))[::13][:200]
VOWELS = {"en": "aeiou", "de": "aeiouäöü", "ru": "аеёиоуыэюя"}


def own(lines=NAMES):
    return dataset_of(Source("own", "\n".join(lines)))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.txt").write_text("\n".join(NAMES))

    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()[status]

    return run


def test_the_weights_of_the_bigram_become_the_table_of_counts():
    now = api.load("bigram").reset().train().checkpoint
    alphabet, lines = now.schema.input.alphabet, now.data.texts("train")
    pairs = Counter(pair for line in lines for pair in pairwise(f"\n{line}\n"))
    counts = np.array([[pairs[first, second] for second in alphabet] for first in alphabet])
    assert (pair_counts(now.data) == counts).all()
    powers = np.exp(now.network.parameters.reshape(counts.shape).T)
    shares = counts / counts.sum(axis=1, keepdims=True)
    assert np.abs(powers / powers.sum(axis=1, keepdims=True) - shares).max() < 0.02


@pytest.mark.parametrize("code", VOWELS)
def test_the_vowels_gather_in_each_language(speak, code):
    speak(code)
    now = api.load("next-letter").checkpoint
    assert now.data.dataset.builtin == f"places-{code}"
    alphabet = now.schema.input.alphabet
    places = now.network.parameters[: 2 * len(alphabet)].reshape(-1, 2)
    is_vowel = np.array([letter in VOWELS[code] for letter in alphabet])
    is_consonant = np.array([letter.isalpha() and letter not in "yйъь" for letter in alphabet]) & ~is_vowel

    def widest_gap(places):  # between vowels and consonants, along any direction
        along = (places @ [1, 1j] * np.exp(1j * np.linspace(0, 2 * np.pi, 360))[:, None]).real
        return (along[:, is_vowel].min(axis=1) - along[:, is_consonant].max(axis=1)).max() / places.std()

    assert widest_gap(places) > 0.2
    assert widest_gap(edits.reset(now).network.parameters[: places.size].reshape(-1, 2)) < 0


def test_the_share_of_sums_is_that_of_unseen_ones_written_wholly_right():
    model = api.load("sums")
    data = model.checkpoint.data
    assert model.scores()["test_accuracy"] >= 0.99 and not data.training_lines & set(data.texts("test"))
    assert model.write("17+25=", temperature=0) == ["17+25=042"]
    weights = model.checkpoint.network.parameters
    noisy = weights + np.random.default_rng(0).normal(0, 0.05, weights.shape).astype(np.float32)
    model.checkpoint = replace(model.checkpoint, network=model.checkpoint.network.with_parameters(noisy))
    written = model.write(count=1000, temperature=0)
    right = np.mean([line[6:] == f"{int(line[:2]) + int(line[3:5]):03}" for line in written])
    assert 0 < right < 1 and model.scores()["test_accuracy"] == pytest.approx(right, abs=0.002)


def test_two_hundred_names_give_new_ones_and_the_loss_is_per_letter(run):
    facts = json.loads(run("train transformer --data names.txt -o own.nnp --json"))
    model = api.load("own.nnp")
    alphabet, lines = model.checkpoint.schema.input.alphabet, model.checkpoint.data.texts("test")
    asked = [(line[:at], letter) for line in lines for at, letter in enumerate(line + "\n")]
    chances = model.probabilities([start for start, _ in asked])
    loss = -np.mean(
        [math.log(row[alphabet.index(letter)]) for row, (_, letter) in zip(chances, asked, strict=True)]
    )
    assert facts["test_loss"] == pytest.approx(loss, abs=1e-3) and loss < 2.8
    assert facts["test_perplexity"] == pytest.approx(math.exp(facts["test_loss"]))
    written = run("write own.nnp --count 100").splitlines()
    assert written == model.write(count=100) != model.write(count=100, seed=1)
    assert len(set(written) - set(NAMES)) > 80
    assert sum(3 <= len(name) <= 11 and bool(set(name) & set("aeiouy")) for name in written) > 85


def test_writing_follows_the_chances_and_the_temperature():
    model = api.load("bigram")
    chances, spec = next_chances(model.checkpoint, "st"), model.checkpoint.schema.input
    drawn = Counter((line + "\n")[2] for line in model.write("St", 1500, temperature=0.5))
    wanted = chances**2 / (chances**2).sum()
    assert tempered(chances, 0.5) == pytest.approx(wanted)
    assert [drawn[letter] / 1500 for letter in spec.alphabet] == pytest.approx(wanted, abs=0.04)
    assert model.predict(["st", "q"]) == [spec.alphabet[chances.argmax()], "u"]


def test_plain_output_and_predictions(run, tmp_path):
    assert "(as unsure as among " in run("train bigram --data names.txt --epochs 2")
    (tmp_path / "starts.txt").write_text("q\n=ü\n", "utf-8")
    heads, known, unknown = csv.reader(io.StringIO(run("predict bigram starts.txt")))
    assert heads[:5] == ["text", "prediction", "⏎", "␣", "'-"] and known[:2] == ["q", "u"]
    assert sum(map(float, known[2:])) == pytest.approx(1) and unknown[:2] == ["'=ü", ""]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("write bigram --start köln", "never seen ö"),
        ("write xor", "not made for text"),
        ("write bigram --temperature nan", "0 or more"),
        ("train bigram --window 257", "between 1 and 256"),
        ("train transformer --hidden 4", "has blocks"),
        ("train bigram --balance", "Leave balance out"),
        ("train --data names.txt --as lines --target 1", "no columns"),
    ],
)
def test_mistakes_get_a_message(run, line, message):
    assert message in run(line, status=1)


@pytest.mark.parametrize("name", ["bigram", "next-letter", "transformer"])
def test_another_alphabet_keeps_what_was_learned_about_shared_letters(name):
    before = api.load(name).checkpoint
    after = recipes.switched_to(before, own([*NAMES, "1", "ärger"]))
    old, new = before.schema.input.alphabet, after.schema.input.alphabet
    shared = [letter for letter in new if letter in old]
    assert after.settings == EXAMPLES[name].start(after.data.dataset).settings
    assert len(old) > len(shared) < len(new)
    was, now = (
        next_chances(each, "lon")[[*map(letters.index, shared)]]
        for each, letters in ((before, old), (after, new))
    )
    assert now / now.sum() == pytest.approx(was / was.sum(), abs=1e-5)


def test_switching_between_text_and_other_data_trains_on():
    model = api.load("xor")
    for data in own(), "moons", "sums", own(), "protein":
        assert model.use_data(data).train(0).scores()["test_loss"] > 0


def test_a_saved_project_keeps_its_text_its_test_file_and_its_language(speak, tmp_path):
    (tmp_path / "test.txt").write_text("lond\nbath")
    model = api.build(own(), test=tmp_path / "test.txt", hidden=[4], window=5).train(1)
    model.save(tmp_path / "own.nnp")
    api.load("bigram").save(tmp_path / "places.nnp")
    speak("ru")
    opened = api.load(tmp_path / "own.nnp")
    assert (opened.checkpoint.data.texts("train"), opened.checkpoint.data.texts("test")) == (
        NAMES,
        ["lond", "bath"],
    )
    assert (
        opened.train(1).checkpoint.network.parameters == model.train(1).checkpoint.network.parameters
    ).all()
    assert api.load(tmp_path / "places.nnp").checkpoint.data.dataset.builtin == "places-en"


def test_another_text_of_the_same_name_counts_as_a_loss_but_another_window_does_not():
    model = api.build(own())
    before = model.checkpoint
    assert not drops_made_data(before, model.change(window=4).checkpoint)
    assert drops_made_data(before, model.use_data(own(NAMES[1:])).checkpoint)


def test_sums_are_tested_as_they_are_written():
    model = api.load("sums")
    with pytest.raises(PlaygroundError, match="takes 10 letters"):
        model.change(window=9)
    with pytest.raises(PlaygroundError, match="whole question"):
        model.write("5+3")
    lines = [f"{a}+1={a + 1}" for a in (*range(99), 123456)]
    assert model.use_data(lines).info()["window"] == len("123456+1=123457") + 1


@pytest.mark.parametrize("joint", ["\n", ". "], ids=["lines", "prose"])
def test_an_edited_text_says_that_its_test_part_was_trained_on(run, caplog, tmp_path, joint):
    model = api.build(own([joint.join(NAMES)]), hidden=[2]).train(1)
    model.save("old.nnp")
    api.load("old.nnp").change(window=2).use_data(model.checkpoint.data.dataset)
    assert "flatters" not in caplog.text
    (tmp_path / "new.txt").write_text(joint.join(NAMES[1:150]))
    run("train old.nnp --data new.txt --epochs 0")
    assert "flatters" not in caplog.text
    model.use_data("new.txt")
    assert "already trained on" in caplog.text


def test_the_head_that_goes_is_the_least_useful():
    model = api.load("transformer")
    model.parameters["4.output"][:, 8:16] = 0
    before = model.checkpoint
    after = edits.with_architecture(before, resize_layer(before.network.architecture, 4, 3))
    assert next_chances(after, "lond") == pytest.approx(next_chances(before, "lond"), abs=1e-5)


def test_weights_remember_their_text_until_they_train_or_are_reset(caplog):
    model = api.load("bigram")
    known = model.checkpoint.data.texts("train")[:50]
    others = [f"{line}q" for line in known]
    model.use_data(others).use_data(others[1:])
    assert "already trained on" not in caplog.text and not model.checkpoint.is_untrained
    model.use_data(known)
    assert "already trained on" in caplog.text
    caplog.clear()
    assert model.reset().use_data(known[1:]).checkpoint.is_untrained
    assert "already trained on" not in caplog.text
