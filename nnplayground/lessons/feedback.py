"""A page of feedback for each learner: one HTML file that needs no other, and holds only their own work."""

import base64
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from html import escape
from itertools import count
from pathlib import Path

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import language, tr
from nnplayground.explain.notation.numbers import show
from nnplayground.lessons.lesson import Step
from nnplayground.lessons.marks import Marks, Row, Sheet, mark_details
from nnplayground.lessons.markup import Figure, open_picture, safe_latex, to_html
from nnplayground.lessons.reading import LessonFile
from nnplayground.system.files import replacing

NAME_BYTES = 100  # of each of the two parts of a file's name
EM = 17
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2430; background: white; max-width: 44em;
  margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1, h2 { display: flex; justify-content: space-between; gap: 1em; margin: 0 }
h1 { font-size: 1.6em } h2 { font-size: 1.1em } .points { white-space: nowrap }
section { border-top: 1px solid #d8dce3; margin-top: 1.5em; padding-top: 1em; break-inside: avoid }
p { margin: .5em 0 } img { max-width: 100% } td, th { text-align: left }
small, .muted { color: #5b6472 } small { display: block }
.answer, .comment, .solution { border-radius: 6px; padding: .5em .8em; margin: .6em 0 }
.answer, .comment { white-space: pre-wrap } .answer { background: #f3f4f6 }
.comment { background: #e8f0fe; border-left: 3px solid #2563eb } .solution { border: 1px solid #d8dce3 }
"""

Draw = Callable[[Figure], str]


def save_feedback(
    marks: Marks, folder: Path, solutions: bool = False, report: Callable[[float], object] = lambda done: None
) -> list[Path]:
    """Writes each hand-in's page into the folder, and returns their paths."""
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        text = tr("Cannot write {path}: {reason}.")
        raise PlaygroundError(text.format(path=folder, reason=error.strerror)) from error
    paths: dict[str, Path] = {}
    total = sum(len(sheet.rows) for sheet in marks.sheets.values())
    for file, sheet in marks.sheets.items():
        draw = cache(partial(_figure_html, file))
        for row in sheet.rows:
            report(len(paths) / total)
            stem = f"{_file_name(row.name)} - {_file_name(file.say(file.lesson.title))}"
            names = (f"{stem} ({number}).html" if number > 1 else f"{stem}.html" for number in count(1))
            name = next(each for each in names if each.casefold() not in paths)
            paths[name.casefold()] = folder / name
            with replacing(folder / name) as out:
                out.write(_page(sheet, row, solutions, draw).encode(errors="replace"))
    return list(paths.values())


def saved_text(marks: Marks, folder: Path) -> str:
    text = tr("Saved a page of feedback for each learner in {folder}.").format(folder=folder)
    if waiting := sum(len(sheet.waiting()) for sheet in marks.sheets.values()):
        text += " " + tr("Still to mark: {count}.").format(count=waiting)
    return text


def _file_name(text: str) -> str:
    """The text with only what any disk takes. Without points, it is no device's name on Windows."""
    words = re.sub(r"[^\w-]+", " ", unicodedata.normalize("NFC", text))
    return words.encode()[:NAME_BYTES].decode(errors="ignore").strip(" -") or "_"


def _page(sheet: Sheet, row: Row, solutions: bool, draw: Draw) -> str:
    title = sheet.file.say(sheet.file.lesson.title)
    parts = [
        f'<!doctype html><html lang="{escape(language().code)}">',
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">",
        f"<title>{escape(row.name)} – {escape(title)}</title><style>{STYLE}</style>",
        _heading("h1", title, out_of(sheet.score(row), sheet.out_of)),
        f"<p>{escape(row.name)}{_tag('small', row.file)}</p>",
        *_comment(row, None),
    ]
    for index in sheet.steps:
        parts += ["<section>", *_step(sheet, row, index, solutions, draw), "</section>"]
    return "\n".join(parts)


def out_of(points: float, most: float) -> str:
    return f"{show(points, 6)} / {show(most, 6)}"


def _step(sheet: Sheet, row: Row, index: int, solutions: bool, draw: Draw) -> Iterator[str]:
    file, page, mark = sheet.file, sheet.file.lesson.pages[index], row.marks[index]
    title = tr("Step {step} of {steps}").format(step=index + 1, steps=len(row.marks))
    points = out_of(sheet.points(row, index) or 0, worth) if (worth := sheet.worth(index)) else ""
    if worth and sheet.is_unscored(row, index):
        points = tr("Not marked yet")
    yield _heading("h2", f"{title}: {file.say(page.title)}" if page.title else title, points)
    yield to_html(f"{file.say(page.text)}\n\n{file.say(page.task)}", draw)
    if mark.tries:
        yield _box("answer", tr("Your answer"), escape(mark.answer(file, page)))
    yield from (_tag("p", line, "muted") for line in mark_details(file, page, mark))
    if (judgement := row.judgement(index)) and judgement.points is not None and mark.right is not None:
        yield _tag("p", tr("Your teacher has set these points."), "muted")
    yield from _comment(row, index)
    if solutions and (solution := _solution(file, page, draw)):
        yield _box("solution", tr("Solution"), solution)


def _comment(row: Row, index: int | None) -> Iterator[str]:
    if row.has_changed(index):  # until the teacher confirms it, the comment may be meant for a namesake
        yield _tag("p", tr("This was marked on what you handed in before."), "muted")
    elif (judgement := row.judgement(index)) and judgement.comment.strip():
        yield _box("comment", tr("Your teacher’s comment"), escape(judgement.comment.strip()))


def _solution(file: LessonFile, page: Step, draw: Draw) -> str:
    texts = [file.say_answer(page, page.right_answer)] if page.right_answer else []
    texts += map(file.say, (page.model_answer, page.solution, page.explanation))
    return to_html("\n\n".join(texts), draw)


def _tag(tag: str, text: str, style: str = "") -> str:
    return f'<{tag} class="{style}">{escape(text)}</{tag}>'


def _heading(tag: str, title: str, points: str) -> str:
    return f"<{tag}>{_tag('span', title)} {_tag('span', points, 'points')}</{tag}>"


def _box(style: str, caption: str, content: str) -> str:
    return f'<div class="{style}">{_tag("small", caption)}{content}</div>'


def _figure_html(file: LessonFile, figure: Figure) -> str:
    """The picture or formula as an embedded image, or nothing, which leaves its words."""

    def image(kind: str, content: bytes, style: str = "") -> str:
        source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
        return f'<img src="{source}" alt="{escape(figure.words)}" style="{style}">'

    if figure.is_picture:
        with suppress(PlaygroundError):
            open_picture(file, figure.source).save(content := io.BytesIO(), "PNG")
            return image("png", content.getvalue())
    elif latex := safe_latex(figure.source):
        from ziamath.zmath import Latex

        with suppress(Exception):  # the typesetter has no error type of its own
            formula = Latex(latex, size=EM, inline=figure.inline)
            _, top, _, height = map(float, formula.svgxml().attrib["viewBox"].split())
            return image("svg+xml", formula.svg().encode(), f"vertical-align: {-top - height:.1f}px")
    return ""
