"""The catalogues, the choice of a language, and what must not change with it."""

import plistlib
import sys
from dataclasses import replace
from pathlib import Path

import polib
import pytest
from nnplayground.resources import translations

from nnplayground import api
from nnplayground.base import i18n
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import N_, ngettext, tr
from nnplayground.cli import main
from nnplayground.engine.working import number
from nnplayground.explain.maths.equation import Equation, calculate
from nnplayground.explain.notation import numbers
from nnplayground.explain.notation.typed_numbers import dataset_of
from nnplayground.interchange.curves import curves_csv

SHIPPED = sorted(path.stem for path in translations.FOLDER.glob("*.po"))
THIN = "\u202f"
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


@pytest.fixture(scope="module")
def messages():
    return translations.template()


@pytest.mark.parametrize("code", SHIPPED)
def test_a_shipped_catalogue_is_complete_and_sound(code, messages):
    faults = list(translations.list_faults(translations.updated(code, messages)))
    assert not faults, f"see python -m resources.translations {code}"


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ({"msgstr": "{count:,} gekappt"}, ""),
        ({}, "missing"),
        ({"msgstr": "{count:,} gekappt", "flags": ["fuzzy"]}, "fuzzy"),
        ({"msgstr": "{count} gekappt"}, "mismatched placeholders"),
        ({"msgstr": "{count:,} {mehr}"}, "mismatched placeholders"),
        (
            {"msgid_plural": "{count:,} cuts", "msgstr_plural": {0: "{count:,}"}},
            "wrong number of plural forms",
        ),
    ],
)
def test_faults_of_a_translation_are_found(entry, fault):
    assert (
        translations.fault(polib.POEntry(msgid="{count:,} cut", occurrences=[("a.py", "")], **entry), 2)
        == fault
    )


def test_a_listed_message_can_be_entered(tmp_path, monkeypatch):
    monkeypatch.setattr(translations, "FOLDER", tmp_path)
    place = [("a.py", "")]
    wanted = [
        polib.POEntry(msgid="two\nlines", occurrences=place),
        polib.POEntry(msgid="cat", msgid_plural="cats", occurrences=place),
    ]
    catalogue = translations.updated("fr", wanted)
    (tmp_path / "todo").write_text("\n".join(translations.list_faults(catalogue)), "utf-8")
    answers = {"1": "deux¶lignes", "2": "chat || chats"}
    translations.enter(catalogue, translations.read_lines(tmp_path / "todo"), answers)
    assert (catalogue[0].msgstr, catalogue[1].msgstr_plural) == ("deux\nlignes", {0: "chat", 1: "chats"})
    assert not list(translations.list_faults(catalogue))


@pytest.mark.parametrize(
    ("forced", "chosen", "system", "expected"),
    [
        ("", "system", ["de_AT.UTF-8"], "de"),
        ("", "system", ["fr-FR", "ru-RU", "de"], "ru"),
        ("", "system", ["en_GB", "de"], "en"),
        ("", "system", ["C"], "en"),
        ("", "en", ["de_DE"], "en"),
        ("de", "ru", ["en_US"], "de"),
        ("xx", "de", ["de"], "en"),
    ],
)
def test_the_variable_goes_before_the_menu_and_the_menu_before_the_system(
    forced, chosen, system, expected, speak, monkeypatch
):
    monkeypatch.setattr(i18n, "system_languages", lambda: system)
    monkeypatch.setattr(i18n, "load", i18n.Language)  # without reading its catalogue
    i18n.choose(chosen)
    speak(forced)
    assert i18n.language().code == expected


def test_each_system_is_asked_in_its_own_way(monkeypatch, tmp_path):
    monkeypatch.setenv("LANGUAGE", "ru:de")
    monkeypatch.setattr(sys, "platform", "linux")
    assert i18n.system_languages() == ["ru", "de"]
    (folder := tmp_path / "Library" / "Preferences").mkdir(parents=True)
    (folder / ".GlobalPreferences.plist").write_bytes(plistlib.dumps({"AppleLanguages": ["de-CH"]}))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert i18n.system_languages() == ["de-CH"]


def test_a_teacher_adds_a_language_or_corrects_one(speak):
    own = 'msgid "Train"\nmsgstr "Üben"\n\nmsgid "Run {number}"\nmsgstr "{number.real} {slip}"\n'
    for code in ("fr", "de"):
        (home() / f"{code}.po").write_text(HEADER + own, "utf-8")
    assert "fr" in i18n.available()
    speak("fr")
    assert (tr("Train"), tr("Reset"), tr("Run {number}").format(number=2)) == ("Üben", "Reset", "Run 2")
    assert tr("Score", "of a learner") == tr(N_("Score", "of a learner")) == "Score"
    speak("de")
    assert (tr("Train"), tr("Reset")) == ("Üben", "Zurücksetzen")


def test_a_damaged_catalogue_is_named_and_english_goes_on(speak, capsys):
    (home() / "fr.po").write_text("not a catalogue")
    with pytest.raises(PlaygroundError, match=r"fr\.po"):
        i18n.choose("fr")
    speak("fr")
    assert tr("Train") == "Train" and "fr.po" in capsys.readouterr().err


def test_german_numbers(speak):
    speak("de")
    assert [numbers.show(-0.25), numbers.fixed(1234.5, 2), numbers.whole(1234), numbers.percent(0.964)] == [
        "−0,25",
        "1234,50",
        f"1{THIN}234",
        f"96,4{THIN}%",
    ]
    assert numbers.listed(map(numbers.show, (0.5, 0.3))) == "0,5; 0,3"
    assert numbers.parse_whole(numbers.whole(1234567)) == 1234567
    assert numbers.parse_number(f"1{THIN}234,5") == 1234.5
    assert ngettext("{count:,} row", "{count:,} rows", 2000).format(count=2000) == f"2{THIN}000 Zeilen"
    assert tr("Lower to {rate:g}").format(rate=0.03) == "Auf 0,03 senken"
    assert tr("Saved {name}.").format(name="1.5,2.nnp").startswith("1.5,2.nnp")


def test_german_formulas_still_hold_by_hand(speak):
    speak("de")
    equation = Equation("z", f"0.9·max({number(0.5)}, {number(-2.0)}, {number(1.25)})", 1.125)
    assert str(equation) == "z = 0,9·max(0,5; −2; 1,25) = 1,125" and calculate(equation.arithmetic) == 1.125
    assert numbers.localize_formula("g(z) = max(0.01z, z)") == "g(z) = max(0,01z; z)"
    latex = numbers.localize_formula(r"w_{1,2} = (0.5, -1) \text{v1.2}", latex=True)
    assert latex == r"w_{1,2} = (0{,}5; -1) \text{v1.2}"
    cells = [["x", "y"], ["1", "0,5"], ["2", "1.5"]]
    assert dataset_of("typed", cells, [False, True], as_classes=True).schema.classes == ("0.5", "1.5")


def test_files_and_json_are_the_same_in_every_language(speak, tmp_path, capsys):
    table = tmp_path / "flowers.csv"
    rows = (f"{n},{n / 7:.3f},{'aAbbbbb'[n % 7]},{'xyz'[n % 3]}" for n in range(1200))
    untidy = "1200,,a,x", "1201,large,b,y", "1202,3.5,b,"  # which gives the project notes on its reading
    table.write_text("\n".join(["Flowers", "id,size,sort,kind", *rows, *untidy]))
    found = []
    for code in ("en", *SHIPPED):
        speak(code)
        project = tmp_path / "flowers.nnp"
        assert main(["train", "--data", str(table), "--epochs", "1", "-o", str(project)]) == 0
        assert (
            main(["train", str(project), "--resume", "--epochs=1", "--learning-rate=0.02", f"-o{project}"])
            == 0
        )
        capsys.readouterr()
        for command in (["info", project, "--json"], ["examples", "--json"], ["predict", project, table]):
            assert main(list(map(str, command))) == 0
        files = [project, tmp_path / "out.py", tmp_path / "out.tex"]
        for path in files[1:]:
            assert main(["export", str(project), str(path)]) == 0
        curves = curves_csv(api.load(project).checkpoint)
        found.append((capsys.readouterr().out, curves, *(path.read_bytes() for path in files)))
    assert "learning rate 0.02" in found[0][1]
    for versions in zip(*found, strict=True):
        assert set(versions) == {versions[0]}


def test_notes_on_reading_follow_the_language_and_text_hides_no_english(speak, tmp_path):
    table = tmp_path / "sizes.csv"
    table.write_text("size,kind\n" + "".join(f"{n / 2},{'ab'[n % 2]}\n" for n in range(1, 30)) + ",a\n")
    speak("de")
    first, *_, last = api.build(table).checkpoint.data.dataset.notes
    assert "0,5" in str(first) and "„size“" in str(last)
    with i18n.in_english():
        assert "0.5 to 14.5" in str(first) and str(last) == "Filled in 1 missing value: 1 in “size”."
    assert type(tr("Run {number}").format(number=2)) is type(tr("Train")) is str


def test_a_made_up_column_is_shown_in_german_and_exported_in_english(speak, tmp_path):
    speak("de")
    model = api.load("rain")
    assert model.checkpoint.input_names == ("Bewölkung",)
    for name in ("rain.py", "rain.tex", "rain.onnx"):
        model.export(tmp_path / name)
        written = (tmp_path / name).read_bytes()
        assert b"chance of rain" in written and b"Regen" not in written and b"Bew" not in written


def test_built_in_classes_are_translated_only_for_people(speak, tmp_path, capsys):
    rows = tmp_path / "rows.csv"
    rows.write_text("0.5,0.5,0.48,0.5,0.5,0.3,0.3\n0.4,0.4,0.48,0.5,0.6,0.8,0.8\n")
    model, found = api.load("protein"), []
    for code, first in (("en", "cytoplasm"), ("de", "Zytoplasma"), ("ru", "цитоплазма")):
        speak(code)
        assert model.checkpoint.output_names[0] == first
        assert main(["info", "protein"]) == 0 and first in capsys.readouterr().out
        assert main(["info", "protein", "--json"]) == main(["predict", "protein", str(rows)]) == 0
        files = [tmp_path / f"out.{ending}" for ending in ("py", "tex", "onnx")]
        for path in files:
            model.export(path)
        model.save(tmp_path / "out.nnp")
        stored = api.load(tmp_path / "out.nnp").checkpoint.data.schema
        found.append((capsys.readouterr().out, stored, *(path.read_bytes() for path in files)))
    assert found[0] == found[1] == found[2]


def test_a_users_names_stay_and_painted_points_keep_their_translation(speak, tmp_path):
    speak("de")
    table = tmp_path / "mine.csv"
    table.write_text("cloud cover,site\n" + "0.1,membrane\n0.7,elsewhere\n" * 5)
    mine = api.build(table).checkpoint
    assert (mine.input_names, mine.shown_schema) == (("cloud cover",), mine.data.schema)
    painted = replace(api.load("rain").checkpoint.data.dataset, builtin=None)
    assert painted.shown_schema.target == "Regenrisiko"


def test_the_command_line_speaks_german(speak, capsys):
    speak("de")
    for arguments in (["train", "--help"], ["info"]):
        with pytest.raises(SystemExit):
            main(arguments)
    out, err = capsys.readouterr()
    assert out.startswith("Aufruf: ") and "--learning-rate" in out and "Fehler: diese Argumente fehlen" in err
