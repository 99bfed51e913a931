import re
from pathlib import Path

import pytest

from nnplayground.base.errors import PlaygroundError
from nnplayground.lessons.checks import MEASURES
from nnplayground.lessons.reading import open_lesson

MANUAL = (Path(__file__).parents[2] / "docs" / "reference" / "lessons.md").read_text("utf-8")
GOOD = 'title = "T"\n[[step]]\ntext = "a"\nsetup = { example = "xor" }\n[[step]]\ntext = "b"\n'
KNOWN = {"panel": ["curves"], "control": ["train"]}


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("hint = 'x'", "step 2, hint: this key is not known"),
        ("text = 'again'\n", "not valid TOML.*line 7"),
        ("setup = { exmaple = 'xor' }", "step 2, setup, exmaple: this key is not known"),
        ("setup = { example = 'xro' }", "step 2, setup: there is no example “xro”"),
        ("setup = { hidden = [2, 'x'] }", "step 2, setup, hidden 2: .*integer"),
        ("setup = { settings = { learning_rate = -1 } }", "step 2, setup: The learning rate must lie"),
        ("setup = { settings = { optimizer = 3 } }", "optimizer needs a name"),
        ("setup = { tab = 'curve' }", "step 2, setup, tab: there is no panel “curve”"),
        ("point_at = 'go'", "step 2, point_at: there is no control “go”"),
        ("check = { acuracy = 1 }", "step 2: there is no check “acuracy”"),
        ("check = { data = 3 }", "the check data needs a name"),
        ("check = { parameters = { atleast = 3 } }", "step 2, check, parameters, atleast: this key"),
        ("choices = ['a', 'b']\ncorrect = 3", "step 2: correct must be the number of one of the 2"),
        ("choices = ['a', 'b']\ncorrect = [1, 3]", "step 2: correct must be the number of one of the 2"),
        ("ask = 'several'", "step 2: “several” needs choices"),
        ("points = 2", "step 2: points need a question or a check"),
        ("id = 'a b'", "step 2, id: an id has at most 60"),
        ("id = 'a'\n[[step]]\ntext = 'c'\nid = 'a'", "two steps have the id “a”"),
        ("[[question]]\ntext = 'q'", "question 1 needs choices"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, addition, message):
    path = tmp_path / "mine.toml"
    path.write_text(GOOD + addition, "utf-8")
    with pytest.raises(PlaygroundError, match=message):
        open_lesson(path, KNOWN)


def test_the_documented_example_sets_up_what_it_says(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1], "utf-8-sig")
    file = open_lesson(path)
    lesson, start = file.lesson, file.start(0)
    assert (start.network.architecture.outline(), start.data.dataset.builtin) == ("2-1-1", "circles")
    assert lesson.question[0].accepts("13") and not lesson.question[0].accepts("12")


def test_every_check_is_documented():
    documented = set(re.findall(r"`(\w+)`", MANUAL))
    assert {name for name in MEASURES if not name.startswith(("validation_", "test_"))} <= documented
