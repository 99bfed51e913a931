"""A worked sheet as a LaTeX document."""

import re
import unicodedata
from pathlib import Path

from nnplayground.base.i18n import tr
from nnplayground.explain.maths.sheet import Section, Sheet, SheetLine
from nnplayground.interchange.latex_text import document, plain_text
from nnplayground.system.files import replacing

BLANK = r"\rule[-2pt]{4cm}{0.4pt}"
SIGNS = {
    "·": r"\,\cdot\,",
    "½": r"\tfrac{1}{2}",
    "√": r"\surd ",
    "−": "-",
    "∂": r"\partial ",
    "δ": r"\delta ",
    "Δ": r"\Delta ",
    "∇": r"\nabla ",
    "η": r"\eta ",
    "λ": r"\lambda ",
    "γ": r"\gamma ",
    "μ": r"\mu ",
    "σ": r"\sigma ",
    "Σ": r"\Sigma ",
    "′": r"{}^{\prime}",
    "→": r"\to ",
}
_PIECES = re.compile(
    rf"(?P<sign>[{''.join(SIGNS)}])|(?P<hatted>[a-z]\u0302)|(?P<power>\^\d+)"
    r"|(?=[₀-₉⁽⁾⁰¹²³⁴-⁹])(?P<low>[₀-₉]+(?:,[₀-₉]+)*)?(?P<high>[⁽⁾⁰¹²³⁴-⁹]+)?|(?P<plain>.[\u0300-\u036f]*)",
    re.DOTALL,
)


def write_sheet_latex(sheet: Sheet, path: Path) -> None:
    with replacing(path) as file:
        file.write(sheet_latex(sheet).encode(errors="replace"))


def sheet_latex(sheet: Sheet) -> str:
    given = r"\qquad ".join(rf"\mbox{{{_text(each)}}}" for each in sheet.given)
    body = "\n\n".join(
        (
            r"\raggedright",
            rf"{{\LARGE {plain_text(sheet.title)}\par}}",
            plain_text(sheet.task),
            rf"\subsection*{{{plain_text(tr('Given'))}}}",
            *map(_rule, sheet.rules),
            rf"{{\setlength{{\baselineskip}}{{18pt}}{given}\par}}",
            *map(_section, sheet.sections),
        )
    )
    return document(body)


def _rule(latex: str) -> str:
    return rf"\fitted{{{latex}}}"


def _section(section: Section) -> str:
    heading = rf"\subsection*{{{plain_text(section.title)}}}"
    return "\n\n".join((heading, *map(_rule, section.rules), *map(_line, section.lines), _text(section.note)))


def _line(line: SheetLine) -> str:
    result = BLANK if line.result is None else rf"\textbf{{{_text(line.result)}}}"
    parts = filter(None, (_text(line.symbol), _text(line.arithmetic), result))
    return r"\hangindent=3em\hspace*{1em}" + " = ".join(parts)


def _text(text: str) -> str:
    """Unicode mathematics as LaTeX. All else, users' names included, stays plain text."""

    def converted(match: re.Match[str]) -> str:
        if sign := match["sign"]:
            return rf"\({{{SIGNS[sign].strip()}}}\)"
        if hatted := match["hatted"]:
            return rf"\(\hat{{{hatted[0]}}}\)"
        if power := match["power"]:
            return rf"\(^{{{power[1:]}}}\)"
        if plain := match["plain"]:
            return plain_text(plain)
        low, high = (unicodedata.normalize("NFKC", match[each] or "") for each in ("low", "high"))
        return rf"\({{}}_{{{low}}}^{{{high}}}\)"

    return _PIECES.sub(converted, unicodedata.normalize("NFC", text))
