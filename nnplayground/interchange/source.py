"""What the NumPy file and the PyTorch file have in common.

Users' names enter generated code only through `repr`, never a comment or a docstring.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence

from nnplayground.base.i18n import in_english
from nnplayground.data.dataset import Floats
from nnplayground.data.encoding import Encoder
from nnplayground.engine.layers.attention import PROJECTIONS
from nnplayground.interchange import letter_source
from nnplayground.interchange.graph import GraphLayer, end_names, input_scaling
from nnplayground.state.checkpoint import Checkpoint, Project

NUMBERS_PER_LINE = 8
FORECAST = '''
def forecast(values, steps=len(INPUTS)):
    """Continues a series. Each forecast is fed back as the newest value."""
    values = [float(value) for value in values]
    for _ in range(steps):
        values.append(float(predict(values[-len(INPUTS) :])[0, 0]))
    return values[len(values) - steps :]
'''


class Arrays:
    """The numbers at the end of the file. As text they stay readable, and load faster than literals."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, name: str, values: Floats) -> str:
        rows = values.reshape(-1, values.shape[-1] if values.shape[-1] > 1 else values.size)
        # A line at a time: all at once would take 128 bytes for each number, and hold the GIL for seconds.
        lines = [
            " ".join(map(str, row[start : start + NUMBERS_PER_LINE]))
            for row in rows
            for start in range(0, len(row), NUMBERS_PER_LINE)
        ]
        text = f'"{lines[0]}"' if len(lines) == 1 else '"""\n' + indented(lines) + '\n"""'
        self.lines.append(f"{name} = numbers({values.shape}, {text})")
        return name


def indented(lines: Iterable[str], depth: int = 1) -> str:
    return textwrap.indent("\n".join(lines), "    " * depth)


def joined(*blocks: str) -> str:
    return "\n\n\n".join(block.strip("\n") for block in blocks if block) + "\n"


def function_name(layer: GraphLayer) -> str:
    """A name for the layer's activation, which tells an imported network's own form from the usual one."""
    name, settings = layer.activation.name.replace("-", "_"), layer.settings
    form = {"gelu": "exact", "leaky_relu": re.sub(r"\W", "_", str(settings.leak))}.get(name)
    return f"{name}_{form}" if layer.activation.applied else name


def activated(layer: GraphLayer, z: str) -> str:
    if layer.tie_margin:
        z = f"{z} {'-' if layer.tie_margin > 0 else '+'} {abs(layer.tie_margin):.6g}"
    return z if layer.activation.name == "linear" else f"{function_name(layer)}({z})"


def activation_functions(layers: Sequence[GraphLayer], library: str) -> list[str]:
    used = {function_name(layer): layer.activation for layer in layers if layer.activation.name != "linear"}
    return [f"def {name}(z):\n    return {getattr(each, f'{library}_source')}" for name, each in used.items()]


def comment(layer: GraphLayer) -> str:
    kind = f", {layer.settings.spec.title}" if layer.index else ""
    kind = "" if layer.name.startswith(layer.settings.spec.title) else kind
    return f"# {layer.name}{kind}: {' x '.join(map(str, layer.shape))}"


@in_english()
def names(project: Project) -> str:
    now = project.current
    inputs, outputs = end_names(now)
    lines = [f"TITLE = {project.title!r}"]
    if letters := now.schema.input.letters:
        lines += [f"ALPHABET = {_list(letters.alphabet)}", f"WINDOW = {letters.window}"]
    else:
        lines.append(f"INPUTS = {_list(inputs)}")
    return "\n".join(lines if now.schema.input.text else [*lines, f"OUTPUTS = {_list(outputs)}"])


def imports(now: Checkpoint, *others: str) -> str:
    """The imports from the standard library, with a blank line after them if there are any."""
    letters = now.schema.input.letters
    lines = [*(f"import {name}" for name in (letter_source.modules(letters) if letters else ())), *others]
    return "\n".join(lines) + "\n\n" if lines else ""


def usage(now: Checkpoint) -> str:
    """A paragraph for the file's docstring, if it can write."""
    text = "\n\nwrite(start) continues a text. Run the file to have it write, with any starts as arguments.\n"
    return text if now.schema.input.text else ""


def predict_docstring(encoder: Encoder) -> str:
    schema = encoder.schema
    if picture := schema.input.picture:
        low, high = picture.pixel_range
        values = f"each with {picture.channels} values from {low:g} to {high:g}"
        values = f"where {low:g} is paper and {high:g} is ink" if picture.can_be_drawn else values
        takes = f"A row is {picture.width} x {picture.height} pixels from the top left, {values}."
    elif series := schema.input.series:
        takes = f"A row holds the last {series.window} values of the series, oldest first."
    elif schema.input.letters:
        takes = "A row is a string, or a list of places in ALPHABET."
    else:
        takes = "A row holds the INPUTS in their own units: 0 or 1 for a category, NaN if missing."
    gives = "one probability per class in OUTPUTS" if schema.classes else "the values of OUTPUTS"
    gives = "the chance of each letter of ALPHABET to come next" if schema.input.text else gives
    return f'"""For each row, {gives}.\n\n    {takes}\n    """'


def encode_function(encoder: Encoder, arrays: Arrays, library: str) -> str:
    """The source of the function that encodes rows. `library` is np or torch, which spell it alike."""
    if letters := encoder.schema.input.letters:
        return letter_source.encode_functions(letters, library)
    scaling = input_scaling(encoder)

    def constant(name: str, values: Floats) -> str:
        return repr(float(values[0])) if (values == values[0]).all() else arrays.add(name, values)

    copy = ", copy=True" * (library == "torch")  # which warns of sharing a read-only array
    lines = [
        f"x = {library}.asarray(rows, dtype={library}.float64{copy})",
        "if x.ndim not in (1, 2) or x.shape[-1] != len(INPUTS):",
        '    raise ValueError(f"Each row needs {len(INPUTS)} numbers.")',
        "x = x.reshape(-1, len(INPUTS))",
        *["x = x - x[:, -1:]"] * bool(encoder.schema.input.series),
        f"x = {library}.where({library}.isnan(x), {constant('FILL', scaling.fill)}, x)",
    ]
    if scaling.scales:
        lines.append(f"x = (x - {constant('CENTRE', scaling.centre)}) / {constant('SPREAD', scaling.spread)}")
    if scaling.clips:
        lines.append("x = x.clip(-1, 1)")
    if encoder.extras:
        factors = ([f"x[:, {column}]" for column in feature.columns] for feature in encoder.extras)
        extras = (" * ".join(each) if len(each) == 2 else f"{library}.sin({each[0]})" for each in factors)
        lines.append(f"x = {library}.column_stack([x, {', '.join(extras)}])")
    lines.append("return x.float()" if library == "torch" else "return x")
    return (
        f'def encode(rows):\n    """From the units of the data to those of the network."""\n{indented(lines)}'
    )


def decoded(encoder: Encoder, output: GraphLayer, y: str, library: str) -> str:
    if (text := encoder.schema.input.text) and text.every_position:
        return f"{y}[{library}.arange(len({y})), [len(each) - 1 for each in contexts(rows)]]"
    if not output.is_flat:
        y = f"{y}[:, 0]"
    if encoder.schema.classes:
        return f"{library}.hstack([1 - {y}, {y}])" if output.shape[-1] == 1 else y
    if encoder.scales_targets:
        centre, spread = target_scaling(encoder, library)
        y = f"{y} * {spread} + {centre}"
    return f"{last_values(library)} + {y}" if encoder.schema.input.series else y


def last_values(library: str) -> str:
    """The last value of each of a series' `rows`, as code."""
    copy = ", copy=True" * (library == "torch")
    return f"{library}.asarray(rows, dtype={library}.float64{copy}).reshape(-1, len(INPUTS))[:, -1:]"


def continuing_function(encoder: Encoder) -> str:
    """The source of the function that continues a series or a text. Empty for other data."""
    if text := encoder.schema.input.text:
        return letter_source.write_function(text)
    return FORECAST if encoder.schema.input.series else ""


def attention(layer: GraphLayer, parameter: Callable[[str], str]) -> str:
    """The call of either file's `attention`. `parameter` gives the code for a parameter of that name."""
    matrices = ", ".join(map(parameter, (*PROJECTIONS, "output")))
    slopes = f", slopes={parameter('slopes')}" if layer.settings.slopes else ""
    return f"attention(a{layer.index - 1}, {matrices}, heads={layer.settings.heads}{slopes})"


def residual(layer: GraphLayer, start: GraphLayer) -> str:
    """The signal of `start` in the shape of the layer. They differ in axes of length 1 at most."""
    return f"a{start.index}" + f".reshape{(-1, *layer.shape)}" * (start.shape != layer.shape)


def target_scaling(encoder: Encoder, library: str) -> list[str]:
    """The targets' centre and spread, as code."""
    return [
        repr(values.item())
        if len(values) == 1
        else f"{library}.asarray({values.tolist()}, dtype={library}.float64)"
        for values in (encoder.target_centre, encoder.target_spread)
    ]


def helpers_used(helpers: dict[str, str], code: str) -> list[str]:
    """The helpers that the code calls, directly or not. Each comes after those that use it."""
    used = []
    for name, text in helpers.items():
        if re.search(rf"\b{name}\(", code):
            used.append(text)
            code += text
    return used


def _list(texts: Sequence[str]) -> str:
    if len(line := repr(list(texts))) < 90:
        return line
    lines = [""]
    for text in texts:
        if lines[-1] and len(lines[-1]) + len(text) > 90:
            lines.append("")
        lines[-1] += f"{text!r}, "
    return f"[\n{indented(map(str.rstrip, lines))}\n]"
