"""The network's formulas as a LaTeX document."""

import string
from collections.abc import Iterable

from nnplayground.base.i18n import in_english
from nnplayground.data.specs import Letters
from nnplayground.explain.maths import formulas
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.maths.formulas import Formula, number_latex
from nnplayground.interchange.latex_text import document, plain_text
from nnplayground.state.checkpoint import Checkpoint, Project


@in_english()
def latex_document(project: Project) -> str:
    now = project.current
    network = now.network
    counts = [
        (line.layer, line.sum, f"{line.parameters:,}", f"{line.links:,}") for line in count_lines(network)
    ]
    counts.append(("total", "", f"{network.parameter_count:,}", f"{network.link_count:,}"))
    matrices = (formulas.matrix_formula(network, block) for block in formulas.blocks(network))
    body = "\n\n".join(
        (
            rf"{{\LARGE {plain_text(project.title)}\par}}",
            plain_text(
                f"A {network.architecture.outline()} network with {network.parameter_count:,} "
                + ("parameter." if network.parameter_count == 1 else "parameters.")
            ),
            _section("Inputs and outputs"),
            *_ends(now),
            _section("Layer by layer"),
            _sentence(
                "The weight {w} leads from unit {j} to unit {i} of layer {l}.",
                w="w_{ij}^{(l)}",
                j="j",
                i="i",
                l="l",
            ),
            *map(_paragraph, formulas.layer_formulas(now)),
            _section("As one function"),
            *map(_paragraph, formulas.nested_formulas(now)),
            _section("Cost"),
            *map(_paragraph, formulas.cost_formulas(now)),
            _settings(now),
            _section("Parameters"),
            _table(
                "lp{8cm}rr",
                map(plain_text, ("Layer", "Count", "Parameters", "Links")),
                (map(plain_text, row) for row in counts),
            ),
            _paragraph(formulas.vector_formula(network)),
            *(rf"\fitted{{{matrix.latex}}}" for matrix in matrices),
        )
    )
    return document(body)


def _section(title: str) -> str:
    return rf"\section*{{{plain_text(title)}}}"


def _sentence(text: str, **maths: str) -> str:
    """Plain text whose placeholders are filled with LaTeX mathematics."""
    parts = string.Formatter().parse(text)
    return "".join(plain_text(words) + (f"${maths[name]}$" if name else "") for words, name, *_ in parts)


def _paragraph(formula: Formula) -> str:
    latex = r" \allowbreak ".join(formula.pieces)
    return (
        rf"{plain_text(formula.caption)}"
        + "\n"
        + rf"\begin{{quote}}\raggedright $\displaystyle {latex}$\end{{quote}}"
    )


def _table(columns: str, heads: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = (" & ".join(row) + r" \\" for row in rows)
    return "\n".join(
        (
            rf"\begin{{longtable}}[l]{{{columns}}}",
            " & ".join(heads) + r" \\ \hline",
            *lines,
            r"\end{longtable}",
        )
    )


def _alphabet(letters: Letters) -> list[str]:
    zero = "the end of a line" if letters.text else "a letter never seen"
    text = f"Each letter goes in as its number. Number 0 is {zero}, and fills the input's empty places."
    pairs = (
        rf"\mbox{{{number}: \texttt{{{plain_text(name)}}}}}" for number, name in enumerate(letters.names)
    )
    return [
        plain_text(text),
        r"{\raggedright " + r"\qquad ".join(pairs) + r"\par}",
    ]


def _ends(now: Checkpoint) -> list[str]:
    if spec := now.schema.input.text:
        where = "At each position, the output has" if spec.every_position else "The output has"
        return [*_alphabet(spec), plain_text(f"{where} the chance of each of these letters to come next.")]
    outputs = [
        (rf"$\hat{{y}}_{{{unit}}}$", plain_text(name)) for unit, name in enumerate(now.target_names, 1)
    ]
    meaning = plain_text("Meaning")
    found = [_table("lp{12cm}", (plain_text("Output"), meaning), outputs)]
    if letters := now.schema.input.letters:
        return [*_alphabet(letters), *found]
    if (image := now.network.architecture.shapes[0]).is_map:
        text = "The input is a picture of {size} pixels, from {paper} for paper to {ink} for ink."
        if not now.schema.input.can_be_drawn:
            text = "The input is a picture of {size} pixels, from {paper} for dark to {ink} for light."
        return [_sentence(text, size=rf"{image.height} \times {image.width}", paper="-1", ink="1"), *found]
    heads = [plain_text("Input"), meaning]
    inputs = [[f"$x_{{{unit}}}$", plain_text(name)] for unit, name in enumerate(now.input_names, 1)]
    if not formulas.scales_inputs(now):
        return [_table("lp{12cm}", heads, inputs), *found]
    encoder = now.encoder
    for row, centre, spread, fill in zip(inputs, encoder.centre, encoder.spread, encoder.fill, strict=False):
        digits = formulas.digits_for(centre, spread)
        row += [f"${number_latex(number, digits)}$" for number in (centre, spread, fill)]
    heads += [r"$\mu$", "$s$", plain_text("If missing")]
    return [_table("lp{6cm}rrr", heads, inputs), *found]


def _settings(now: Checkpoint) -> str:
    settings = now.settings
    values = {
        r"\eta": now.rate,
        r"\lambda": settings.weight_decay,
        r"\lambda_1": settings.l1,
    }
    listed = r",\ ".join(f"{name} = {number_latex(value)}" for name, value in values.items() if value)
    return _sentence("At present {values}.", values=listed)
