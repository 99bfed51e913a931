"""A class's marks: learners by questions, and the questions that were hard."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, in_english, quoted, tr
from nnplayground.interchange.spreadsheet import Cell, csv_text, text_cell, write_workbook
from nnplayground.lessons.hand_in import one_line
from nnplayground.lessons.judgements import WHOLE, Judged, Judgement
from nnplayground.lessons.lesson import Step, joined_choices, split_choices
from nnplayground.lessons.markup import plain
from nnplayground.lessons.reading import LessonFile
from nnplayground.system.files import replacing

HARD_SHARE = 2 / 3  # a question is hard if fewer of the class get it right at once
FORMATS = {".xlsx": N_("Excel workbook"), ".csv": N_("CSV table")}


@dataclass(frozen=True)
class PageMark:
    right: bool | None = None  # None if it was not tried, or is not of a kind that is marked
    at_once: bool = False  # at the first try, and without the solution
    tries: list[str] = field(default_factory=list)
    hints: int = 0
    revealed: bool = False
    unmet: list[str] = field(default_factory=list)  # the conditions that its network fails
    points: float = 0  # earned, unless the teacher decides otherwise
    key: str = ""  # of the teacher's judgement
    work: str = ""  # a digest of the last answer and the network

    def answer(self, file: LessonFile, page: Step) -> str:
        return file.say_answer(page, self.tries[-1]) if self.tries else ""


@dataclass(eq=False)
class Row:
    """One hand-in. Where a method takes a page's index, None stands for the whole."""

    name: str
    file: str
    marks: list[PageMark]  # one for each page of the teacher's copy
    best: float | None  # in a challenge
    notes: list[str]
    judged: Judged
    path: Path = Path()
    namesake: Judged | None = None  # a judged hand-in that may or may not be the same learner's

    def judgement(self, index: int | None) -> Judgement | None:
        return self.judged.judgements.get(self._key(index))

    def has_changed(self, index: int | None) -> bool:
        """Whether the teacher has judged other work than this."""
        judgement = self.judgement(index)
        return judgement is not None and judgement.work != self._work(index)

    def judge(self, index: int | None, points: float | None, comment: str) -> None:
        """Stores the teacher's points and comment. With neither, the judgement is taken back."""
        answer = "" if index is None else "".join(self.marks[index].tries[-1:])
        judgement = Judgement(points=points, comment=comment, work=self._work(index), answer=answer)
        self.judged.change({self._key(index): judgement if points is not None or comment.strip() else None})

    def take_over(self) -> None:
        """Takes the namesake's judgements, where this hand-in has none."""
        if self.namesake is not None:
            self.judged.taken_from = self.namesake.file
            moved, self.namesake = self.namesake.moved_to(self.judged), None
            self.judged.change({**moved, **self.judged.judgements})

    def _key(self, index: int | None) -> str:
        return WHOLE if index is None else self.marks[index].key

    def _work(self, index: int | None) -> str:
        return self.judged.work if index is None else self.marks[index].work


@dataclass(eq=False)
class Sheet:
    """The hand-ins of one lesson, and their points once the teacher has had a say."""

    file: LessonFile
    rows: list[Row] = field(default_factory=list)

    @cached_property
    def pages(self) -> list[Step]:
        return self.file.lesson.pages

    @cached_property
    def steps(self) -> list[int]:
        """The pages that ask for something."""
        return [index for index, page in enumerate(self.pages) if page.asks or page.check]

    def most(self, index: int) -> float:
        """The most points that the teacher can give."""
        points = self.pages[index].points
        return 1 if points is None else points

    def worth(self, index: int) -> float:
        """What the page adds to everybody's total. An open question counts once anybody's is scored."""
        is_scored = (self._given(row, index) is not None for row in self.rows)
        return self.pages[index].worth or self.most(index) * any(is_scored)

    @property
    def out_of(self) -> float:
        return sum(map(self.worth, self.steps))

    def points(self, row: Row, index: int) -> float | None:
        """The points that count, or None if the page was not tried or is not marked."""
        if (given := self._given(row, index)) is not None:
            return min(given, self.most(index))
        mark = row.marks[index]
        return mark.points if mark.right is not None and is_marked(self.pages[index]) else None

    def score(self, row: Row) -> float:
        return sum(self.points(row, index) or 0 for index in self.steps)

    def is_unscored(self, row: Row, index: int) -> bool:
        """Whether there is an answer that only the teacher can score, and has not."""
        page = self.pages[index]
        if is_marked(page) or not row.marks[index].tries or self._given(row, index) is not None:
            return False
        return bool(self.worth(index) or (page.kind == "words" and not page.predict and self.most(index)))

    def waits(self, row: Row, index: int | None) -> bool:
        """Whether the teacher has yet to score this, or to look at it again."""
        return row.has_changed(index) or (index is not None and self.is_unscored(row, index))

    def waiting(self) -> list[tuple[Row, int | None]]:
        """All that waits for the teacher, question by question."""
        return [(row, index) for index in (*self.steps, None) for row in self.rows if self.waits(row, index)]

    def notes(self, row: Row) -> list[str]:
        def where(test: Callable[[int], object]) -> list[str]:
            return [f"q{index + 1}" for index in self.steps if test(index)]

        scored = where(lambda at: is_marked(self.pages[at]) and self._given(row, at) is not None)
        changed = [*where(row.has_changed), *[tr("the whole")] * row.has_changed(None)]
        lists = (
            (tr("Changed since you marked it: {steps}."), changed),
            (tr("Overruled: {steps}."), scored),
            (
                tr("You gave more points than it is worth now: {steps}."),
                where(lambda at: (self._given(row, at) or 0) > self.most(at)),
            ),
        )
        notes = [text.format(steps=", ".join(steps)) for text, steps in lists if steps]
        if row.judged.judgements.keys() - {WHOLE, *(row.marks[index].key for index in self.steps)}:
            notes.append(tr("You marked a question that this lesson no longer has. That does not count."))
        if (source := row.judged.taken_from) and row.judged.judgements:
            notes.append(tr("Your marks are taken over from another hand-in: {file}.").format(file=source))
        if row.namesake and not row.judged.judgements:
            notes.append(
                tr("You marked another hand-in of this name: {file}.").format(file=row.namesake.file)
            )
        return [*notes, *row.notes]

    def _given(self, row: Row, index: int) -> float | None:
        judgement = row.judgement(index)
        return None if judgement is None else judgement.points


def mark_details(file: LessonFile, page: Step, mark: PageMark) -> list[str]:
    """What there is to say about the work on a page, besides its last answer."""
    lines = [] if mark.tries or mark.right is not None else [tr("Not tried.")]
    if page.kind != "words" and (
        earlier := [quoted(file.say_answer(page, each)) for each in mark.tries[:-1]]
    ):
        lines.append(tr("Earlier tries: {answers}").format(answers=", ".join(earlier)))
    if page.check and mark.right:
        lines.append(tr("The network passes the checks."))
    lines += mark.unmet
    lines += [tr("Hints shown: {count}").format(count=mark.hints)] * bool(mark.hints)
    return lines + [tr("The solution was shown.")] * mark.revealed


def is_marked(page: Step) -> bool:
    """Whether the program gives its points. Those of an open question are the teacher's to give."""
    is_open = page.kind == "words" and not page.predict and page.points
    return page.graded or bool(page.check and not is_open)


def page_title(file: LessonFile, page: Step) -> str:
    text = one_line(file.say(page.title) or plain(file.say(page.text)))
    return text if len(text) <= 70 else text[:69] + "…"


@dataclass
class Marks:
    sheets: dict[LessonFile, Sheet] = field(default_factory=dict)  # by the teacher's copy
    skipped: list[str] = field(default_factory=list)

    def add(self, file: LessonFile, row: Row) -> None:
        rows = self.sheets.setdefault(file, Sheet(file)).rows
        for twin in (each for each in rows if each.name.casefold() == row.name.casefold()):
            row.notes.append(tr("The same name is on {file}.").format(file=twin.file))
            break
        rows.append(row)
        rows.sort(key=lambda each: each.name.casefold())

    @in_english()
    def table(self, as_typed: bool = False) -> list[list[Cell]]:
        """A header, and one row for each hand-in. Column q3 is the third page of that row's lesson.

        An answer that was asked for as a number is a number, unless it is wanted `as_typed`.
        """
        pages = [(index, page) for file in self.sheets for index, page in enumerate(file.lesson.pages)]
        sheets = self.sheets.values()
        counting = {index for sheet in sheets for index in sheet.steps if sheet.worth(index)}
        marked = sorted(counting | {index for index, page in pages if is_marked(page)})
        comments = [
            at
            for at in (*sorted({index for index, _ in pages}), None)
            if any(_comment(row, at) for sheet in sheets for row in sheet.rows)
        ]
        asked = sorted({index for index, page in pages if page.asks})
        heads = [
            "name",
            "file",
            "lesson",
            "score",
            "out_of",
            "first_try",
            *(f"q{at + 1}" for at in marked),
            "best",
        ]
        heads += [f"q{at + 1}_{what}" for at in asked for what in ("answer", "tries")]
        heads += ["comment" if at is None else f"q{at + 1}_comment" for at in comments]
        lines: list[list[Cell]] = [[*heads, "notes"]]
        for file, sheet in self.sheets.items():
            numeric = {at: page for at, page in enumerate(file.lesson.pages) if page.kind == "number"}
            for row in sheet.rows:
                marks = [*row.marks, *[PageMark()] * len(pages)]
                points = {at: sheet.points(row, at) for at in sheet.steps}
                line: list[Cell] = [*map(one_line, (row.name, row.file, file.lesson.title)), sheet.score(row)]
                line += [sheet.out_of, sum(each or 0 for at, each in points.items() if marks[at].at_once)]
                line += map(points.get, marked)
                line.append(row.best if row.best is not None and math.isfinite(row.best) else None)
                for at in asked:
                    answer = one_line("; ".join(split_choices("".join(marks[at].tries[-1:]))))
                    number = numeric[at].value_of(answer) if at in numeric and not as_typed else None
                    line += [answer if number is None else number, len(marks[at].tries) or None]
                line += [_comment(row, at) for at in comments]
                left = [f"q{at + 1}" for at in sheet.steps if sheet.is_unscored(row, at) and sheet.worth(at)]
                notes = [tr("Still to mark: {steps}.").format(steps=", ".join(left))] * bool(left)
                lines.append([*line, one_line(" ".join([*notes, *sheet.notes(row)]))])
        return lines

    def csv(self) -> str:
        return csv_text(map(_csv_cell, line) for line in self.table(as_typed=True))

    def save(self, path: Path) -> None:
        """Writes a workbook if the name ends in .xlsx, and CSV otherwise."""
        if path.suffix.lower() in (".xls", ".ods"):
            raise PlaygroundError(
                tr("Marks are saved as .xlsx or .csv, not as “{file}”.").format(file=path.name)
            )
        with replacing(path) as file:
            if path.suffix.lower() == ".xlsx":
                write_workbook(file, "marks", self.table())
            else:
                file.write(self.csv().encode("utf-8-sig", "replace"))

    def remarks(self) -> list[str]:
        return [*self.skipped, *(line for file in self.sheets for line in self._summary(file))]

    def _summary(self, file: LessonFile) -> list[str]:
        """Which copy was used, and its hard questions, the hardest first."""
        rows, hard = self.sheets[file].rows, []
        for index, page in enumerate(file.lesson.pages):
            marks = [row.marks[index] for row in rows]
            at_once = sum(mark.at_once for mark in marks)
            if not is_marked(page) or at_once >= HARD_SHARE * len(rows):
                continue
            line = tr(
                "Hard: q{number}, {question}. Right at once: {first} of {all}. In the end: {right}."
            ).format(
                number=index + 1,
                question=quoted(page_title(file, page)),
                first=at_once,
                all=len(rows),
                right=sum(bool(mark.right) for mark in marks),
            )
            if untried := sum(mark.right is None for mark in marks):
                line += " " + tr("Not tried: {count}.").format(count=untried)
            given = (each for mark in marks for each in dict.fromkeys(mark.tries) if page.graded)
            choices = {one_line(each): each for each in page.choices}
            answers = (
                joined_choices(choices.get(each, each) for each in split_choices(one)) for one in given
            )
            wrong = Counter(each for each in answers if not page.accepts(each))
            for answer, count in wrong.most_common(1):
                text = tr("Commonest wrong answer: “{answer}” ({count}×).")
                line += " " + text.format(answer=one_line(file.say_answer(page, answer))[:70], count=count)
            hard.append((at_once, index, line))
        if file.past:
            source = tr("“{title}” is marked against an earlier version of the course.")
        elif file.shipped:
            source = tr("“{title}” is marked against the lesson that comes with nnplayground.")
        else:
            source = tr("“{title}” is marked against {path}.")
        source = one_line(source.format(title=file.say(file.lesson.title), path=file.path))
        return [
            source,
            *([line for *_, line in sorted(hard)] or [tr("No question was hard for this class.")]),
        ]


def _comment(row: Row, index: int | None) -> str:
    judgement = row.judgement(index) if index is None or index < len(row.marks) else None
    return one_line(judgement.comment) if judgement else ""


def _csv_cell(cell: Cell) -> str:
    """A cell as CSV text, with no formula even for a spreadsheet that splits lines at semicolons."""
    if isinstance(cell, str):
        return text_cell(re.sub(r';(?=[\s"]*[=+\-@])', ";'", cell))
    return "" if cell is None else f"{cell:.8g}"
