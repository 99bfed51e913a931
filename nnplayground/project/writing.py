"""What a network for text says about the next letter, and writing with it."""

from collections.abc import Sequence

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.base.jobs import Job, finish
from nnplayground.data.dataset import Floats
from nnplayground.data.specs import TextWindow
from nnplayground.engine.inference import predict
from nnplayground.state.checkpoint import Checkpoint

BLOCK_VALUES = 200_000
PROSE_LENGTH = 500
MOST_LINES = 100_000
LONGEST_LINE = 1000  # a network that never ends its line must still stop


def text_spec(now: Checkpoint) -> TextWindow:
    if (spec := now.schema.input.text) is None:
        raise PlaygroundError(
            tr("This network was not made for text, so it cannot write. Try the example “transformer”.")
        )
    return spec


def check_options(count: int, temperature: float, seed: int) -> None:
    if not 1 <= count <= MOST_LINES:
        raise PlaygroundError(tr("The count must lie between 1 and {most:,}.").format(most=MOST_LINES))
    if not 0 <= temperature < np.inf:
        raise PlaygroundError(tr("The temperature must be 0 or more."))
    if seed < 0:
        raise PlaygroundError(tr("The seed cannot be negative."))


def next_chances(now: Checkpoint, text: str) -> Floats:
    """For each letter of the alphabet, the chance that it follows the text."""
    return finish(chances_job(now, text_spec(now).rows([text]))).ravel()


def chances_job(now: Checkpoint, rows: Floats) -> Job[Floats]:
    """The chances for the letter after each row's last, as (rows, letters)."""
    spec = text_spec(now)
    chances = np.empty((len(rows), len(spec.alphabet)))
    block = max(BLOCK_VALUES // (spec.predictions * len(spec.alphabet)), 1)
    for start in range(0, len(rows), block):
        some = rows[start : start + block]
        outputs = predict(now.network, some)
        chances[start : start + block] = [spec.next_of(*each) for each in zip(some, outputs, strict=True)]
        yield start / len(rows)
    return chances


def tempered(chances: Floats, temperature: float) -> Floats:
    """The chances to the power 1/T, summing to 1: the softmax of z/T. At 0, the likeliest gets all."""
    chances = np.maximum(np.nan_to_num(chances, posinf=1), np.finfo(np.float64).tiny, dtype=np.float64)
    if temperature:
        weights = (chances / chances.max(axis=-1, keepdims=True)) ** (1 / temperature)
    else:
        weights = np.arange(chances.shape[-1]) == chances.argmax(axis=-1, keepdims=True)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def draw(chances: Floats, share: float) -> int:
    """The letter on which that share, from 0 up to 1, falls when the chances are laid end to end."""
    return min(int(np.searchsorted(np.cumsum(chances), share, "right")), len(chances) - 1)


def starts_for(now: Checkpoint, start: str, count: int, seed: int = 0) -> list[str]:
    """That many starts. A network that only answers gets questions that begin so, unseen ones if it can."""
    spec = text_spec(now)
    start, mark = spec.decode(spec.encode(start)), spec.answer_after
    if mark and mark not in start and now.data is not None:
        for part in now.data.held_out_part, "train":
            lines = (line for line in now.data.texts(part) if line.startswith(start))
            if questions := [line[: line.index(mark) + 1] for line in lines]:
                order = np.random.default_rng(seed).permutation(len(questions))
                return [questions[each] for each in np.resize(order, count)]
    return [start] * count


def check_questions(now: Checkpoint, starts: Sequence[str]) -> None:
    """Refuses to have a network write questions, if it has only ever been scored on answers."""
    mark = text_spec(now).answer_after
    if not all(mark in start for start in starts):
        message = tr("This network only answers. Start it with a whole question, up to its “{mark}”.")
        raise PlaygroundError(message.format(mark=mark))


def write_job(
    now: Checkpoint, starts: Sequence[str], temperature: float = 1.0, seed: int = 0, length: int | None = None
) -> Job[list[str]]:
    """Continues each start to its line's end, or by at most `length` letters. Prose goes on past line ends.

    The random numbers depend on the seed, the start's place and the letter's place alone.
    """
    spec = text_spec(now)
    length = length or (PROSE_LENGTH if spec.form == "prose" else LONGEST_LINE)
    texts = [spec.encode(start) for start in starts]
    generators = [np.random.default_rng((seed, place)) for place in range(len(texts))]
    going = list(range(len(texts)))
    for step in range(length):
        if not going:
            break
        chances = finish(chances_job(now, np.array([spec.row_after(texts[each]) for each in going])))
        asked, going = going, []
        for place, own in zip(asked, tempered(chances, temperature), strict=True):
            letter = draw(own, generators[place].random())
            if letter or spec.form == "prose":
                texts[place].append(letter)
                going.append(place)
        yield max(step / length, 1 - len(going) / len(texts))
    return [spec.decode(each) for each in texts]
