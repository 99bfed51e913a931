"""The generated Python that reads and writes letters. It is the same for NumPy and PyTorch."""

from nnplayground.data.specs import Letters, TextWindow
from nnplayground.project.writing import LONGEST_LINE, PROSE_LENGTH, starts_for
from nnplayground.state.checkpoint import Checkpoint

SHOWN_LINES = 10

ENCODE = '''
def encode(rows):
    """From texts to the letters' numbers, WINDOW of them for each text."""
    places = [padded(each) for each in contexts(rows)]
    return {library}.asarray(places, dtype={library}.int64).reshape(-1, WINDOW)


def contexts(rows):
    """What the network sees of each text: {what}."""
    texts = [rows] if isinstance(rows, str) else rows
{seen}


def padded(numbers, filler=0):
    return {padded}


def spell(text):
    """The letters' places in ALPHABET. A letter that it has only in the other case is read as that."""
    if not isinstance(text, str):
        return list(text)
    letters = unicodedata.normalize("NFC", text){spelling}


NUMBERS = {{form(letter): n for form in (str.swapcase, str) for n, letter in enumerate(ALPHABET)}}
'''

TEXT_SPELLING = """
    if unknown := sorted(set(letters) - set(NUMBERS)):
        raise ValueError(f"This network has never seen {unknown}.")
    return [NUMBERS[letter] for letter in letters]"""

SEQUENCE_SPELLING = """
    gap = " " if " " in ALPHABET else ""
    return [NUMBERS.get(letter, 0) for letter in gap.join(letters.split())]  # 0 for a letter never seen"""

WRITE = '''
def write(start="", count=1, temperature=1.0, seed=None, length={length}):
    """Continues `start` letter by letter, `count` times. At temperature 0 it always takes the likeliest."""
    dice, written = random.Random(seed), []
    for _ in range(count):
        text = spell(start)
        for _ in range(length):
            chances = predict([text])[0]
            weights = (chances / chances.max()) ** (1 / max(temperature, 1e-9))
            (letter,) = dice.choices(range(len(ALPHABET)), weights.tolist()){stop}
            text.append(letter)
        written.append("".join(ALPHABET[letter] for letter in text))
    return written
'''

STOP = """
            if letter == 0:  # the line's end
                break"""

MAIN = """
if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    for start in sys.argv[1:] or {starts}:
        print(*write(start))
"""

# As data/text/windows.py cuts them.
EXAMPLES = '''
def examples(texts):
    """Windows on the texts, and the letter after each of their places. Each letter is asked for once."""
    x, y = [], []
    for text in [texts] if isinstance(texts, str) else texts:
        letters = {letters}
        for first in range({first}, len(letters) - 1, {step}):
            end = min(first + {step}, len(letters) - 1)
            places = range(max(end - WINDOW, 0), end)
            x.append(padded([letters[at] for at in places]))
            y.append(padded([letters[at + 1] if at >= first else -1 for at in places], -1)[-{step}:])
    return torch.tensor(x), torch.tensor(y)


def scored(z, y):
    """The sums and one-hot targets of the places that are asked for. At the others, y is -1."""
    z, y = z.reshape(-1, len(ALPHABET)), y.flatten()
    return z[y >= 0], nn.functional.one_hot(y[y >= 0], len(ALPHABET)).float()
'''


def modules(spec: Letters) -> list[str]:
    """The standard modules that this code imports."""
    return ["random", "sys", "unicodedata"] if spec.text else ["unicodedata"]


def encode_functions(spec: Letters, library: str) -> str:
    text, filling = spec.text, "[filler] * (WINDOW - len(numbers))"
    if text is None:
        what, seen = "its first letters", ["return [spell(text)[:WINDOW] for text in texts]"]
    else:
        what, seen = "its last letters. A text begins after a line's end, which is 0", []
        last = "[[0, *spell(text)][-WINDOW:] for text in texts]"
        if text.form == "lines":
            seen.append(f"seen = {last}")
            last = (
                "[each[-1 - each[::-1].index(0) :] if 0 in each else each for each in seen]  # one line only"
            )
        seen.append(f"return {last}")
    return ENCODE.format(
        library=library,
        what=what,
        spelling=TEXT_SPELLING if text else SEQUENCE_SPELLING,
        seen="\n".join(f"    {line}" for line in seen),
        padded=f"{filling} + numbers" if text and not text.every_position else f"numbers + {filling}",
    )


def write_function(text: TextWindow) -> str:
    is_prose = text.form == "prose"
    return WRITE.format(length=PROSE_LENGTH if is_prose else LONGEST_LINE, stop="" if is_prose else STOP)


def main_block(now: Checkpoint) -> str:
    """What the file does when it is run: it writes. Empty unless the network is one for text."""
    if (text := now.schema.input.text) is None:
        return ""
    starts = starts_for(now, "", SHOWN_LINES if text.form == "lines" else 1)
    return MAIN.format(starts=repr(starts) if any(starts) else f'[""] * {len(starts)}')


def example_functions(text: TextWindow | None) -> str:
    """The functions with which the PyTorch file trains on text. Empty for other data."""
    if text is None:
        return ""
    return EXAMPLES.format(
        letters="[0, *spell(text), 0]" if text.form == "lines" else "[0, *spell(text)]",
        first=f"letters.index(NUMBERS[{text.answer_after!r}])" if text.answer_after else 0,
        step="WINDOW" if text.every_position else 1,
    )
