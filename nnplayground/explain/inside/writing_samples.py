"""Samples of a network's writing, each judged against its text: new or copied, right or wrong."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nnplayground.base.jobs import Job, part
from nnplayground.data.prepared import PreparedData
from nnplayground.data.specs.alphabet import END
from nnplayground.data.splitting import PARTS
from nnplayground.project.writing import starts_for, text_spec, write_job
from nnplayground.state.checkpoint import Checkpoint

Verdict = Literal["", "new", "copied", "right", "wrong", "finished"]
LINE_LENGTH, PROSE_LENGTH = 40, 160  # the most letters of a sample
COPIED_LENGTH = 24  # prose that agrees with the text for this many letters in a row counts as copied
STARTING_LETTERS = 5


@dataclass(frozen=True)
class Sample:
    text: str
    given: int = 0  # how many of its letters were there before the network wrote
    verdict: Verdict = ""  # of a line
    copied: tuple[range, ...] = ()  # of prose: the stretches that are in the training text


class Originals:
    """A data set's own text, to hold a network's writing against."""

    def __init__(self, data: PreparedData) -> None:
        self.data, self._spec = data, data.dataset.require_windows().spec

    def question_in(self, line: str) -> str:
        """The line up to where its answer begins, such as "17+25=". Empty if it asks nothing."""
        return line[: line.find(self._spec.answer_after) + 1] if self._spec.answer_after else ""

    @cached_property
    def answered(self) -> dict[str, str]:
        """Each question of the text, with its whole line."""
        return {self.question_in(line): line for each in PARTS for line in self.data.texts(each)}

    @cached_property
    def _training_text(self) -> str:
        return "".join(self.data.texts("train"))

    def judge_job(self, text: str, given: int = 0) -> Job[Sample]:
        if self._spec.form == "prose":
            return Sample(text, given, copied=(yield from self._copied_job(text)))
        line = self._spec.decode(self._spec.encode(text.rpartition(END)[2]))  # in the alphabet's case
        if not self._spec.answer_after:
            verdict: Verdict = "copied" if line in self.data.training_lines else "new"
            return Sample(text, given, "finished" if len(text) == given else verdict)
        truth = self.answered.get(self.question_in(line))
        return Sample(text, given, "" if truth is None else "right" if truth == line else "wrong")

    def _copied_job(self, text: str) -> Job[tuple[range, ...]]:
        stretches: list[range] = []
        for start in range(len(text) - COPIED_LENGTH + 1):
            stop = start + COPIED_LENGTH
            if text[start:stop] in self._training_text:
                joins = stretches and start <= stretches[-1].stop
                stretches.append(range(stretches.pop().start if joins else start, stop))
            yield start / len(text)
        return tuple(stretches)


def samples_job(
    now: Checkpoint, originals: Originals | None, count: int, temperature: float
) -> Job[list[Sample]]:
    """Writes that many lines, or one passage of prose, and judges them if there are `originals`.

    The random numbers are always the same, so whatever changes in the samples comes from the weights.
    """
    spec = text_spec(now)
    is_prose = spec.form == "prose"
    starts = starts_for(now, "", 1 if is_prose else count)
    writing = write_job(now, starts, temperature, length=PROSE_LENGTH if is_prose else LINE_LENGTH)
    texts, samples = (yield from part(writing, 0, 2)), []
    for text, given in zip(texts, map(len, starts), strict=True):
        judging = originals and part(originals.judge_job(text, given), 1, 2)
        samples.append((yield from judging) if judging else Sample(text, given))
    return samples


def first_text(now: Checkpoint) -> str:
    """What stands in the line when a network opens: the beginning of something that it was not trained on."""
    data, spec = now.data, text_spec(now)
    if data is None or (now.is_untrained and not spec.answer_after):
        return ""
    corpus, pieces = data.dataset.require_windows().corpus, data.pieces[data.held_out_part]
    middle = pieces[len(pieces) // 2]
    text = corpus.text(*corpus.bounds[middle : middle + 2])
    if spec.answer_after:
        return text[: text.find(spec.answer_after) + 1]
    if spec.form == "prose":
        return " ".join(text.split()[1:4])
    return text[: min(STARTING_LETTERS, len(text) - 2)]
