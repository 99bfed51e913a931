"""A lesson: steps that set the playground up, ask for something and check it. Plain data, never code."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.explain.notation.numbers import parse_number, parse_whole, show
from nnplayground.lessons.checks import MEASURES, Value
from nnplayground.lessons.setup import PanelName, Setup, TomlTable, in_context, require_known

MAX_PAGES = 200
BETWEEN_CHOICES = "\x1f"  # in an answer that names several
_NUMBERS = [name for name, measure in MEASURES.items() if measure.kind is float]
_NEEDS = {
    float: N_("the check {name} needs a number, or at_least and at_most"),
    str: N_("the check {name} needs a name"),
    bool: N_("the check {name} needs true or false"),
}


def _check_id(name: str) -> str:
    if len(name) > 60 or not all(each.isalnum() or each in "-_." for each in name):
        raise ValueError(tr("an id has at most 60 letters, digits and hyphens, and no spaces"))
    return name


Id = Annotated[str, AfterValidator(_check_id)]


class Range(TomlTable):
    at_least: float | None = None
    at_most: float | None = None

    def holds(self, value: float) -> bool:
        return (self.at_least is None or value >= self.at_least) and (
            self.at_most is None or value <= self.at_most
        )


class Step(TomlTable):
    """A page of a lesson. It is done when every check holds and its question, if any, is answered."""

    id: Id = ""  # lasts while it asks the same, however it is worded
    title: str = ""
    text: str
    setup: Setup = Setup()
    point_at: Annotated[str, in_context(N_("control"))] | None = None
    check: dict[str, Value | Range] = Field(default={})
    lock_data: bool | None = None  # as the lesson says, if left out
    choices: list[str] = Field(default=[])
    ordered: bool = False  # its choices are not shuffled
    ask: Literal["number", "words", "several"] | None = None  # implied by the solution, if it has one
    predict: bool = False  # any answer will do, and the checks count only after it
    task: str = ""  # shown once the question is answered
    hints: list[str] = Field(default=[])
    correct: int | list[int] | None = None  # among the choices, from 1
    answer: float | None = None  # a number to type
    tolerance: float = Field(default=0.0, ge=0)
    replies: dict[str, str] = Field(default={})  # by a choice's number, or a typed number
    solution: str = ""  # offered after the hints
    model_answer: str = ""
    explanation: str = ""  # shown once it is done
    points: float | None = Field(default=None, ge=0, le=1000)
    notes: str = ""  # for the teacher

    @model_validator(mode="after")
    def _validate_question(self) -> Self:
        if self.correct == [] or not all(1 <= each <= len(self.choices) for each in self._correct):
            raise ValueError(self.no_correct_choice())
        if self.ask == "several" and not self.choices:
            raise ValueError(tr("“several” needs choices"))
        if self.points and not (self.asks or self.check):
            raise ValueError(tr("points need a question or a check"))
        if len(self._kinds()) > 1:
            raise ValueError(tr("give only one of choices, a number as answer, and a model_answer"))
        if (self.predict or self.task) and not self.asks:
            raise ValueError(tr("predict and task need a question: choices, an answer, or ask"))
        for key in self.replies:
            number = _number(key)
            is_choice = number in range(1, len(self.choices) + 1)
            if number is None or not (is_choice or self.kind == "number"):
                text = tr("the reply to “{key}” needs a choice's number, or a number that could be typed")
                raise ValueError(text.format(key=key))
        for name, wanted in self.check.items():
            measure = MEASURES[require_known(name, MEASURES, N_("check"))]
            if (float if isinstance(wanted, Range) else type(wanted)) is not measure.kind:
                raise ValueError(tr(_NEEDS[measure.kind]).format(name=name))
            least = wanted.at_least if isinstance(wanted, Range) else wanted
            if measure.share and float(least or 0) > 1:
                raise ValueError(tr("{name} runs from 0 to 1, so write 0.95 for 95%").format(name=name))
        return self

    def no_correct_choice(self) -> str:
        text = tr("correct must be the number of one of the {count} choices, from 1")
        return text.format(count=len(self.choices))

    def _kinds(self) -> set[str]:
        implied = {"choice": self.choices, "number": self.answer is not None, "words": self.model_answer}
        return {kind for kind, given in implied.items() if given or kind == self.ask}

    @property
    def kind(self) -> str:
        """The kind of its question: "choice", "number", "words", or empty if it has none."""
        return next(iter(self._kinds()), "")

    @property
    def asks(self) -> bool:
        return bool(self.kind)

    @property
    def is_scene(self) -> bool:
        """Whether Presentation Mode shows it without the column, which questions and checks need."""
        return self.setup.scene is not None and not (self.asks or self.check)

    @property
    def graded(self) -> bool:
        """Whether an answer can be wrong here."""
        return not self.predict and (self.correct is not None or self.answer is not None)

    @property
    def several(self) -> bool:
        """Whether more than one choice may be chosen."""
        return self.ask == "several" or isinstance(self.correct, list)

    @property
    def form(self) -> str | None:
        """The `ask` that keeps the kind of its question when the solution is taken away."""
        return "several" if self.several else self.kind if self.kind in ("number", "words") else None

    @property
    def worth(self) -> float:
        """Its points. Unless given, 1 if it can be marked without the teacher, and otherwise 0."""
        return float(self.graded or bool(self.check)) if self.points is None else self.points

    @property
    def _correct(self) -> list[int]:
        return [self.correct] if isinstance(self.correct, int) else self.correct or []

    @property
    def right_choices(self) -> list[str]:
        return [text for number, text in enumerate(self.choices, 1) if number in self._correct]

    def choice_order(self, seed: str) -> list[int]:
        """The indices of the choices, in the order in which the learner with that seed sees them."""
        order = list(range(len(self.choices)))
        if not self.ordered:
            order.sort(
                key=lambda at: hashlib.sha256(ascii((seed, self.id or self.text, at)).encode()).digest()
            )
        return order

    def accepts(self, given: str) -> bool:
        """Whether the answer is right. `given` is a number as typed, or the result of `joined_choices`."""
        if self.correct is not None:
            return set(split_choices(given)) == set(self.right_choices)
        return self.answer is not None and self._is_near(given, self.answer)

    def check_form(self, given: str) -> None:
        """Raises PlaygroundError if that is no answer at all, which then does not count as a try."""
        if self.kind == "number" and _number(given, whole=True) is None:
            parse_number(given)
        if not given.strip():
            raise PlaygroundError(
                tr("Choose at least one.") if self.choices else tr("Write your answer first.")
            )

    def replies_to(self, given: str) -> list[str]:
        """The replies that fit the answer. Of several choices, the wrong ones get theirs."""
        replies = [(parse_number(key), reply) for key, reply in self.replies.items()]
        if not self.choices:
            return [reply for number, reply in replies if self._is_near(given, number)][:1]
        chosen = set(split_choices(given)) - set(self.right_choices if self.several and self.graded else ())
        return [reply for number, reply in replies if self.choices[int(number) - 1] in chosen]

    @property
    def right_answer(self) -> str:
        if self.correct is not None:
            return joined_choices(self.right_choices)
        return "" if self.answer is None else show(self.answer, 9)

    def texts(self) -> Iterator[str]:
        yield from (self.title, self.text, *self.choices, self.task, *self.hints, *self.replies.values())
        yield from (self.solution, self.model_answer, self.explanation, self.notes)

    def value_of(self, given: str) -> float | None:
        """The number that an answer to a question of the kind "number" is read as."""
        return _number_like(given, self.answer or 0.0)

    def _is_near(self, given: str, number: float) -> bool:
        value = _number_like(given, number)
        return value is not None and abs(value - number) <= self.tolerance + 1e-9


def joined_choices(texts: Iterable[str]) -> str:
    """An answer as it is stored: the texts of the chosen, as the lesson's file has them."""
    return BETWEEN_CHOICES.join(texts)


def split_choices(given: str) -> list[str]:
    return given.split(BETWEEN_CHOICES)


def _number_like(text: str, expected: float) -> float | None:
    is_count = expected.is_integer() and abs(expected) >= 1000  # then 3,214 is not three and a bit
    value = _number(text, whole=True) if is_count else None
    return _number(text) if value is None else value


def _number(text: str, whole: bool = False) -> float | None:
    with suppress(PlaygroundError):
        return parse_whole(text) if whole else parse_number(text)
    return None


class Lesson(TomlTable):
    id: Id = ""  # with it, progress outlasts changes to the lesson
    title: str
    summary: str = ""
    part: str = ""  # the heading under which it is listed
    short_path: bool = False  # it is on the short path for schools
    minutes: int | None = Field(default=None, ge=1, le=1000)
    notes: str = ""  # for the teacher
    show: list[PanelName] | None = None  # the panels it needs; all of them if left out
    tools: list[Annotated[str, in_context(N_("control"))]] | None = None  # besides those it points at
    fewest: (
        Annotated[str, AfterValidator(lambda name: require_known(name, _NUMBERS, N_("number")))] | None
    ) = None
    lock_data: bool = False
    student_copy: bool = False  # it has no solutions, so answers are only recorded
    from_course: bool = False  # it is a student copy of a shipped lesson
    step: list[Step] = Field(min_length=1, max_length=MAX_PAGES)
    question: list[Step] = Field(default=[], max_length=MAX_PAGES)

    @model_validator(mode="after")
    def _check_outline(self) -> Self:
        if not self.step[0].setup.starts_afresh:
            raise ValueError(tr("the first step needs a setup with an example or data"))
        ids = [page.id for page in self.pages if page.id]
        if twice := next((each for each in ids if ids.count(each) > 1), None):
            raise ValueError(tr("two steps have the id “{id}”").format(id=twice))
        for table, pages in (("step", self.step), ("question", self.question)):
            for number, page in enumerate(pages, 1):
                if table == "question" and not page.asks:
                    text = tr("question {number} needs choices with correct, an answer, or a model_answer")
                    raise ValueError(text.format(number=number))
                if page.graded or page.predict or self.student_copy:
                    continue
                if page.choices:
                    raise ValueError(f"{table} {number}: {page.no_correct_choice()}")
                if page.kind == "number":
                    raise ValueError(f"{table} {number}: {tr('give the answer, or make it a prediction')}")
        return self

    @property
    def pages(self) -> list[Step]:
        return [*self.step, *self.question]

    @property
    def worth(self) -> float:
        return sum(page.worth for page in self.pages)

    def tick(self, index: int) -> str:
        """The sign for a page that is done: ✓, but • if its answer has yet to be marked."""
        page = self.pages[index]
        return "•" if self.student_copy and page.asks and not page.predict else "✓"

    def locks_data(self, page: Step) -> bool:
        return self.lock_data if page.lock_data is None else page.lock_data

    def checks(self, page: Step) -> dict[str, Value | Range]:
        """The page's checks and, if its data is locked, a check that the data is unchanged.

        Undo and hand-ins get round the lock.
        """
        return {**page.check, "data_unchanged": True} if page.check and self.locks_data(page) else page.check

    def last_fresh_start(self, index: int) -> int:
        pages = self.pages
        return max(each for each in range(index + 1) if pages[each].setup.starts_afresh)

    def texts(self) -> Iterator[str]:
        """All that a learner or teacher may read."""
        yield from (self.title, self.summary, self.part, self.notes)
        for page in self.pages:
            yield from page.texts()
