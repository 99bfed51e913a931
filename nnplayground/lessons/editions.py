"""What a lesson asked when it was taken, and which of that work still counts after the lesson has changed."""

import hashlib
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from nnplayground.lessons.lesson import Lesson, Step, joined_choices, split_choices
from nnplayground.lessons.progress import Progress

_OF_LESSON = {"id", "title", "fewest", "lock_data", "student_copy", "from_course"}
_OF_QUESTION = {"id", "title", "text", "task", "choices", "predict", "check", "lock_data", "points"}
_OF_SOLUTION = {"correct", "answer", "tolerance"}
_OF_DATA = {"example", "data", "noise", "window", "validation"}


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def digest(page: Step) -> str:
    """A hash of the page's question that is the same in the teacher's copy and the student copy."""
    return short_hash(ascii((page.text.split(), page.kind)))


def content_key(lesson: Lesson) -> str:
    """The key of a lesson without an id. Stored progress is found by it, so it must never change."""
    asked: list[object] = [(page.check, page.choices, page.correct, page.answer) for page in lesson.pages]
    asked += [page.text for page in lesson.pages if page.asks and not page.graded]
    return short_hash(repr((lesson.title, asked)))


def lesson_key(lesson: "Lesson | Edition") -> str:
    """The key under which work on this edition of a lesson is stored."""
    if isinstance(lesson, Edition):
        return lesson.key
    return short_hash(repr(_tables(lesson, True))) if lesson.id else content_key(lesson)


def _tables(lesson: Lesson, solutions: bool) -> dict[str, Any]:
    keys = _OF_QUESTION | _OF_SOLUTION if solutions else _OF_QUESTION

    def table(page: Step) -> dict[str, Any]:
        setup = page.setup.model_dump(include=_OF_DATA, exclude_defaults=True)
        return page.model_dump(include=keys, exclude_defaults=True) | {"ask": page.form, "setup": setup}

    pages = {"step": list(map(table, lesson.step)), "question": list(map(table, lesson.question))}
    return lesson.model_dump(include=_OF_LESSON, exclude_defaults=True) | pages


def questions_and_solutions(lesson: Lesson) -> Lesson:
    """The lesson cut down to what is needed to show and to mark work on it."""
    return Lesson.model_validate(_tables(lesson, True))


def questions_only(lesson: Lesson) -> Lesson:
    return Lesson.model_validate(_tables(lesson, False) | {"student_copy": True})


class Edition(BaseModel):
    """A lesson as it was asked. It is kept beside a learner's work, and handed in with it."""

    key: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    lesson: Annotated[Lesson, AfterValidator(questions_and_solutions)]
    shipped: bool = False
    words: dict[str, dict[str, str]] = {}  # its translations, by text and language
    digests: list[str] = []  # of its pages, if their texts have been shortened

    def comes_before(self, other: "Edition") -> bool:
        """Whether it is another edition of the same lesson."""
        one, two = ((each.lesson.id, each.lesson.student_copy, each.shipped) for each in (self, other))
        return bool(self.lesson.id) and one == two and self.key != other.key


def pair_pages(
    old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]], by_place: bool = False
) -> list[int | None]:
    """The index of the old page for each new one. A page is given as its id and its digest.

    Where either has no id they are paired by their digests, and then, if `by_place`, by their places.
    """
    left, pairs = dict(enumerate(old)), dict[int, int]()
    for rule in range(3 if by_place and len(old) == len(new) else 2):
        for index, (name, text) in enumerate(new):
            for at, (old_name, old_text) in left.items():
                without_ids = (False, text == old_text, at == index)[rule]
                fits = name == old_name if name and old_name else without_ids
                if fits and index not in pairs:
                    pairs[index] = at
                    del left[at]
                    break
    return [pairs.get(index) for index in range(len(new))]


def identities(lesson: Lesson) -> list[tuple[str, str]]:
    return [(page.id, digest(page)) for page in lesson.pages]


def _choice_names(old: Step, new: Step) -> dict[str, str]:
    """The new text of each old choice. Choices may be reworded or reordered, but not both."""
    kept = {text: text for text in old.choices if text in new.choices}
    if len(old.choices) == len(new.choices):
        by_place = dict(zip(old.choices, new.choices, strict=True))
        if kept.items() <= by_place.items():
            return by_place
    return kept


def reworded(given: str, old: Step, new: Step) -> str:
    """An answer to the old page, in the words of the new one."""
    names = _choice_names(old, new)
    return joined_choices(names.get(each, each) for each in split_choices(given))


def _same_choices(old: Step, new: Step) -> bool:
    return len(_choice_names(old, new)) == len(set(old.choices)) == len(set(new.choices))


def _demands(lesson: Lesson, index: int) -> object:
    page, start = lesson.pages[index], lesson.pages[lesson.last_fresh_start(index)]
    data = start.setup.model_dump(include=_OF_DATA) if page.check else None
    return page.kind, page.several, page.predict, page.answer, page.tolerance, lesson.checks(page), data


def same_pages(old: Lesson, new: Lesson) -> dict[int, int]:
    """The pages that still ask the same, however they are worded: the new index by the old."""
    same = {}
    for index, at in enumerate(pair_pages(identities(old), identities(new))):
        if at is not None and _demands(old, at) == _demands(new, index):
            before, now = old.pages[at], new.pages[index]
            right = {reworded(each, before, now) for each in before.right_choices}
            if _same_choices(before, now) and right == set(now.right_choices):
                same[at] = index
    return same


def with_solutions(copy: Lesson, lesson: Lesson) -> Lesson:
    """A student copy with that lesson's solutions, for the questions that it still has."""
    tables = _tables(copy, False)
    pairs = pair_pages(identities(lesson), identities(copy))
    for table, page, at in zip([*tables["step"], *tables["question"]], copy.pages, pairs, strict=True):
        if at is None or (now := lesson.pages[at]).form != page.form or not _same_choices(now, page):
            continue
        right = [page.choices.index(reworded(each, now, page)) + 1 for each in now.right_choices]
        table |= {"answer": now.answer, "tolerance": now.tolerance}
        table["correct"] = None if not right else right if page.several else right[0]
    return Lesson.model_validate(tables)


def carried_over(progress: Progress, old: Lesson, new: Lesson) -> Progress:
    """The part of the work on `old` that counts for `new`."""
    same = same_pages(old, new)

    def moved(by_page: dict[int, Any]) -> dict[int, Any]:
        return {same[at]: each for at, each in by_page.items() if at in same}

    def said(at: int, given: str) -> str:
        return reworded(given, old.pages[at], new.pages[same[at]]) if at in same else given

    checked = [sum(bool(page.check) for page in lesson.pages) for lesson in (old, new)]
    same_challenge = old.fewest == new.fewest and {sum(bool(old.pages[at].check) for at in same)} == {
        *checked
    }
    return Progress(
        done={same[at] for at in progress.done if at in same},
        answers=moved({at: [said(at, each) for each in tries] for at, tries in progress.answers.items()}),
        drafts=moved({at: said(at, draft) for at, draft in progress.drafts.items()}),
        hints=moved(progress.hints),
        revealed={same[at] for at in progress.revealed if at in same},
        windows=moved(progress.windows),
        checked={same[at] for at in progress.checked if at in same},
        best=progress.best if same_challenge else None,
        page=None if progress.page is None else same.get(progress.page),
        seed=progress.seed,
    )


def loses_nothing(progress: Progress, old: Lesson, new: Lesson) -> bool:
    """Whether all of the work is carried over, with every answer under the question as it was worded."""
    same = same_pages(old, new)

    def wording(page: Step) -> object:
        return (digest(page), set(page.choices)) if page.asks else None

    return carried_over(progress, old, new).best == progress.best and all(
        at in same and wording(old.pages[at]) == wording(new.pages[same[at]]) for at in progress.worked_on
    )
