"""A small course in place of the shipped one, so that tests can change it as a later release would."""

from pathlib import Path

RELEASED = Path(__file__).with_name("released")  # written by the programs of 4d69a35 and cdd11bb

# The released lesson on gates, retitled and reordered. One check is stricter, and one question is another.
GATES = """
id = "gates"
title = "Logic"
part = "First"
short_path = true
minutes = 15
notes = "Let them **argue**."
lock_data = true

[[step]]
id = "ten-times-as-large"
text = "Scale it."
setup = { example = "and-gate" }
predict = true
choices = ["It moves", "Nothing changes", "It sharpens"]
correct = 3
check = { w1 = 200 }

[[step]]
id = "flip-the-signs"
text = "Which gate do you get?"
choices = ["OR", "NAND", "Still AND"]
correct = 2

[[step]]
id = "build-and"
text = "Make an AND."
check = { train_accuracy = 1, undecided = 0, steps_trained = 0, layers = "2-1" }

[[step]]
id = "another-sum"
text = "What is 1 - 3?"
answer = -2
"""


def ship(monkeypatch, folder, *lessons):
    folder.mkdir(exist_ok=True)
    monkeypatch.setattr("nnplayground.lessons.reading.shipped_folder", lambda: folder)
    for number, text in enumerate(lessons):
        (folder / f"{number}.toml").write_text(text, "utf-8")
    return sorted(folder.glob("*.toml"))
