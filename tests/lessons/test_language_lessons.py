"""The lessons on text and proteins: right and wrong work, and what their texts promise."""

from dataclasses import replace
from functools import reduce

import numpy as np
import pytest

from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.editing.architecture_edits import remove_layer, resize_layer
from nnplayground.editing.edits import fresh
from nnplayground.engine.inference import predict
from nnplayground.explain.inside.letter_map import embedding_of, letter_class
from nnplayground.explain.inside.sequences import favourite_classes_job, likings
from nnplayground.explain.inside.writing_samples import Originals
from nnplayground.lessons.marking import mark_folder
from nnplayground.lessons.progress import WindowState
from nnplayground.project import recipes
from nnplayground.project.writing import next_chances, write_job
from tests.lessons.playing import (
    Play,
    edit,
    look,
    other_data,
    play_through,
    reshape,
    select,
    shipped,
    train,
    tried,
    use,
)
from tests.lessons.test_marking import hand_in

TELLING_LETTER = {"en": "q", "de": "q", "ru": "ъ"}
COMMON_LETTER = {"en": "a", "de": "a", "ru": "а"}
OILY = "LLVIFLLAVILFVLLAIVFL"


def typed(text):
    return lambda play: look(typed=text, probe=play.now.schema.input.letters.row(text).tolist())(play)


def write(times=1, start="", temperature=1.0):
    def work(play):
        *_, text = finish(write_job(play.now, [start] * times, temperature, 1, 60))
        is_new = finish(Originals(play.now.data).judge_job(text, len(start))).verdict == "new"
        return tried(lines_written=times, written_after=start, written_at=temperature, written_new=is_new)(
            play
        )

    return work


def expect(claim):
    def work(play):
        assert claim(play.now), claim.__name__
        return play

    return work


def copied_share(now, temperature):
    return np.mean(
        [each in now.data.training_lines for each in finish(write_job(now, [""] * 40, temperature))]
    )


@pytest.mark.parametrize("code", TELLING_LETTER)
def test_guessing_the_next_letter(code, speak):
    speak(code)
    writing = [[write(3)], [write(2)]]
    work = {
        "a-safe-guess": [[typed(TELLING_LETTER[code])], [typed(COMMON_LETTER[code])]],
        "from-nothing": [[train(5)], [use(learning_rate=1e-5), train(5)]],
        "writing": writing,
        "a-longer-memory": writing,
    }
    play_through("next-letter", work)


def test_embeddings(speak):
    speak("ru")  # the hardest of the three lists

    def vowels_gather(now):
        places = embedding_of(now.network)
        is_vowel = np.array([letter_class(each) == "vowel" for each in now.schema.input.text.alphabet])
        nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
        return is_vowel[nearest][is_vowel].mean() > 0.7

    widen = reshape(lambda plan: resize_layer(plan, 1, 8))
    work = {
        "the-letters-move": [[train(15), expect(vowels_gather)], [train(1)]],
        "more-room": [[widen, train(15)], [widen], [train(1), widen, train(14)]],
    }
    play_through("embeddings", work)


def test_attention():
    def ignores_the_digits(now):
        return np.allclose(next_chances(now, "17+25="), next_chances(now, "99+99="))

    def without(*layers):  # with fresh weights, since carrying them over takes long
        return edit(
            lambda now: fresh(reduce(remove_layer, layers, now.network.architecture), now.settings, now.data)
        )

    work = {
        "where-it-looks": [[typed("17+25=04")], [typed("17+25=0")]],
        "query-and-keys": [[select(4)], [select(6)]],
        "without-attention": [
            [without(9, 4), typed("99+99="), expect(ignores_the_digits)],
            [without(9), typed("99+99=")],
            [without(9, 4)],
        ],
    }
    play_through("attention", work)


@pytest.mark.parametrize("code", TELLING_LETTER)
def test_making_things_up(code, speak):
    speak(code)

    def mostly_invents(now):
        return copied_share(now, 1) < 0.15 and 0 < copied_share(now, 0.3) < 0.4

    def is_sure_and_wrong(now):
        wrong, right = finish(write_job(now, ["1+1=", "01+01="], 0))
        return (
            next_chances(now, "1+1=").max() > 0.99 and wrong[4:].lstrip("0") != "2" and right == "01+01=002"
        )

    letter = COMMON_LETTER[code]
    work = {
        "real-places": [[write(5), expect(mostly_invents)], [write(4)]],
        "an-impossible-start": [[write(start=3 * letter)], [write(start=letter)], [typed(3 * letter)]],
        "more-careful": [
            [write(temperature=0.3)],
            [write()],
            [write(temperature=0.3), tried(written_new=False)],
        ],
        "sure-and-wrong": [[write(start="1+1="), expect(is_sure_and_wrong)], [write(start="01+01=")]],
    }
    play_through("making-things-up", work)


def test_protein():
    def filters_know_chemistry(now):
        names = np.array(list(now.schema.sequence.alphabet[1:]))
        favourites = names[likings(now.network)[..., 1:].sum(axis=1).argmax(axis=1)]
        found = set(zip(finish(favourite_classes_job(now)), favourites, strict=True))
        return {(0, "V"), (1, "K")} <= found <= {*((0, each) for each in "VFILY"), (1, "K"), (1, "C")}

    def needs_two_to_five(now):
        chains = [[OILY[:at] + "K" * count + OILY[at + count :] for at in range(16)] for count in (1, 5)]
        one, five = (predict(now.network, now.schema.sequence.rows(each)) for each in chains)
        return one.max() < 0.5 < five.min()

    def is_sure_of_k(now):
        return predict(now.network, now.schema.sequence.rows(["KKKKK"])) > 0.99

    work = {
        "six-filters": [[train(30), expect(filters_know_chemistry)], [train(3)]],
        "mutations": [
            [typed("KKKK" + OILY[4:]), expect(needs_two_to_five)],
            [typed("K" + OILY[1:])],
            [typed("KKKK")],
        ],
        "only-k": [[typed("KKKKK"), expect(is_sure_of_k)], [typed("KKK")]],
    }
    play_through("protein", work)


def test_work_on_russian_names_is_marked_in_english(speak, tmp_path):
    speak("ru")
    play = typed("ъ")(Play(recipes.blank(), WindowState()).arrive(shipped("next-letter"), 0))
    speak("en")
    file = shipped("next-letter")
    (folder := tmp_path / "class").mkdir()
    hand_in(file, folder, "Аня", networks={0: play.now}, window=play.window)
    ((row,),) = (sheet.rows for sheet in mark_folder(folder).sheets.values())
    assert row.marks[0].right and not row.notes
    on_sums = replace(other_data(load_builtin("sums"))(play), window=WindowState())
    assert len(on_sums.unmet(file, 0)) == 2
