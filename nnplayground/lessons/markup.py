"""A lesson's text: Markdown with tables, formulas and pictures. None of it is trusted."""

import html
import io
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath.index import dollarmath_plugin
from PIL import Image, ImageOps

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.lessons.reading import LessonFile

MAX_FIGURES = 40  # formulas and pictures in one text
MAX_FORMULA_LENGTH = 400
MAX_FORMULA_COST = 2000  # about half a second
MAX_PICTURE_BYTES = 10_000_000
MAX_PICTURE_PIXELS = 25_000_000
PICTURE_SIDE = 1200
# Notation only: nothing that defines a macro, names a file or sets a length.
_COMMANDS = re.compile(
    "(var)?(epsilon|theta|phi)|alpha|beta|[Gg]amma|[Dd]elta|zeta|eta|Theta|kappa|[Ll]ambda|mu|nu|xi|[Pp]i|rho"
    "|[Ss]igma|tau|Phi|chi|[Pp]si|[Oo]mega|[dt]?frac|sqrt|sum|prod|int|partial|nabla|infty|cdots?|l?dots|vdots"
    "|times|div|pm|odot|circ|ast|[lg]eq?|[lg]t|ll|gg|neq?|approx|sim|equiv|propto|in|to|gets|mapsto|mid|top"
    "|([Ll]eft|[Rr]ight|[Ll]eftright)arrow|land|lor|neg|oplus|prime|ell|exp|ln|log|sin|cos|tanh?|max|min|arg"
    "|lim|hat|bar|vec|tilde|overline|left|right|[lr]?[Vv]ert|[lr]angle|q?quad|text|math(rm|bf|it|bb|cal)"
    "|operatorname|begin|end"
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\{([pb]?matrix|cases)\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_CLOSERS = {"{": "}", r"\left": r"\right", r"\begin": r"\end"}

# No space inside the dollars and no digit beside them, so that prices stay prices.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_TAGS = {
    "table_open": '<table width="100%" cellspacing="0" cellpadding="3">',
    "link_open": "",  # a link's words stay, and lead nowhere
    "link_close": "",
}


@dataclass(frozen=True)
class Figure:
    """A formula or a picture."""

    source: str  # LaTeX, or a file's name
    words: str  # stand in for it
    is_picture: bool = False
    inline: bool = False


def to_html(text: str, draw: Callable[[Figure], str]) -> str:
    """Renders Markdown as HTML. HTML in the text stays text.

    `draw` gives a figure's HTML, or nothing to leave its words.
    """
    tokens, count = _MARKDOWN.parse(text), 0
    for token in (each for block in tokens for each in block.children or [block]):
        if token.type in _TAGS:
            token.type, token.content = "html_inline", _TAGS[token.type]
        elif figure := _figure(token):
            count += 1
            drawn = (count <= MAX_FIGURES and draw(figure)) or html.escape(figure.words)
            token.content = f'<p align="center">{drawn}</p>' if token.type == "math_block" else drawn
            token.type = "html_inline"
    rendered: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return rendered


def figures_in(text: str) -> list[Figure]:
    found: list[Figure] = []

    def note(figure: Figure) -> str:
        found.append(figure)
        return ""

    to_html(text, note)
    return found


def plain(text: str) -> str:
    """The text on one line, without its markup."""
    return " ".join(html.unescape(re.sub("<[^>]*>", "", to_html(text, lambda figure: ""))).split())


def _figure(token: Token) -> Figure | None:
    if token.type == "image":
        name = unquote(str(token.attrs["src"]))
        return Figure(name, f"[{token.content or name}]", is_picture=True)
    if token.type.startswith("math_"):
        latex = token.content.strip()
        return Figure(latex, f"${latex}$", inline=token.type == "math_inline")
    return None


def safe_latex(latex: str) -> str | None:
    """What the typesetter may be given, or None. It goes through XML, so < and > are spelt out."""
    if (
        len(latex) > MAX_FORMULA_LENGTH
        or _cost(latex) > MAX_FORMULA_COST
        or re.search(r"\\sqrt\s*(?!\{|\[\w\]|\w)\S", latex)  # it would nest without braces
        or not all(map(_COMMANDS.fullmatch, re.findall(r"\\([A-Za-z]+)", latex)))
        or re.search(r'\\begin|\\end|\\\\\s*\[|["#]|&\w+;', _ENVIRONMENT.sub("", latex))
    ):
        return None
    return latex.replace("<", r"\lt ").replace(">", r"\gt ")


def _cost(latex: str) -> float:
    """An estimate of the work of typesetting a formula.

    Each level of nesting can double the typesetter's work. Unbalanced levels cost infinity.
    """
    awaited: list[str] = []
    cost = 0
    for token in _TOKEN.findall(latex):
        cost += 2 ** len(awaited)
        if token in _CLOSERS:
            awaited.append(_CLOSERS[token])
        elif token in _CLOSERS.values() and (not awaited or awaited.pop() != token):
            return math.inf
    return math.inf if awaited else cost


def open_picture(file: LessonFile, name: str) -> Image.Image:
    """Reads a lesson's picture onto white, as it was drawn for. SVG, which can name files, is refused."""
    content = io.BytesIO(file.read(name, MAX_PICTURE_BYTES))
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(content, formats=("PNG", "JPEG", "GIF"))
            if image.width * image.height <= MAX_PICTURE_PIXELS:
                image.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
                upright = ImageOps.exif_transpose(image).convert("RGBA")
                return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        pass
    text = tr("{name} is not a PNG, JPEG or GIF picture of at most {limit} million pixels.")
    raise PlaygroundError(text.format(name=name, limit=MAX_PICTURE_PIXELS // 10**6))
