"""A class's marks: learners by questions, and the questions that were hard."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, in_english, quoted, tr
from nnplayground.interchange.spreadsheet import Cell, csv_text, text_cell, write_workbook
from nnplayground.lessons.hand_in import one_line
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
    points: float = 0  # earned


@dataclass(frozen=True)
class Row:
    name: str
    file: str
    marks: list[PageMark]  # one for each page of the teacher's copy
    best: float | None  # in a challenge
    notes: list[str]

    @property
    def score(self) -> float:
        return sum(mark.points for mark in self.marks)


def is_marked(page: Step) -> bool:
    return page.graded or bool(page.check)


def page_title(file: LessonFile, page: Step) -> str:
    text = one_line(file.say(page.title) or plain(file.say(page.text)))
    return text if len(text) <= 70 else text[:69] + "…"


@dataclass
class Marks:
    sheets: dict[LessonFile, list[Row]] = field(default_factory=dict)  # by the teacher's copy
    skipped: list[str] = field(default_factory=list)

    def add(self, file: LessonFile, row: Row) -> None:
        rows = self.sheets.setdefault(file, [])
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
        marked = sorted({index for index, page in pages if is_marked(page)})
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
        lines: list[list[Cell]] = [[*heads, "notes"]]
        for file, rows in self.sheets.items():
            numeric = {at: page for at, page in enumerate(file.lesson.pages) if page.kind == "number"}
            for row in rows:
                marks = [*row.marks, *[PageMark()] * len(pages)]
                line: list[Cell] = [*map(one_line, (row.name, row.file, file.lesson.title)), row.score]
                line += [file.lesson.worth, sum(mark.points for mark in row.marks if mark.at_once)]
                line += [None if marks[at].right is None else marks[at].points for at in marked]
                line.append(row.best if row.best is not None and math.isfinite(row.best) else None)
                for at in asked:
                    answer = one_line("; ".join(split_choices("".join(marks[at].tries[-1:]))))
                    number = numeric[at].value_of(answer) if at in numeric and not as_typed else None
                    line += [answer if number is None else number, len(marks[at].tries) or None]
                lines.append([*line, one_line(" ".join(row.notes))])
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
        rows, hard = self.sheets[file], []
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


def _csv_cell(cell: Cell) -> str:
    """A cell as CSV text, with no formula even for a spreadsheet that splits lines at semicolons."""
    if isinstance(cell, str):
        return text_cell(re.sub(r';(?=[\s"]*[=+\-@])', ";'", cell))
    return "" if cell is None else f"{cell:.8g}"
