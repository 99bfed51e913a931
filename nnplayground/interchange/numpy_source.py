"""A network as a stand-alone Python file that needs only NumPy."""

from typing import assert_never

from nnplayground.interchange import source
from nnplayground.interchange.graph import GraphLayer, Weights, cannot_export, graph_layers
from nnplayground.state.checkpoint import Project

HEAD = '''"""A {outline} network from nnplayground. It needs only NumPy: call predict(rows)."""

import numpy as np

{names}'''

# Functions of the generated file. Each is written out if the code above it calls it.
HELPERS = {
    "convolution": """
def convolution(a, weights, stride, padding):
    patches = windows(a, weights.shape[-1], stride, padding)
    return np.einsum("rcyxij,mcij->rmyx", patches, weights, optimize=True)
""",
    "local": """
def local(a, weights, stride, padding):
    patches = windows(a, weights.shape[-1], stride, padding)
    return np.einsum("rcyxij,myxcij->rmyx", patches, weights)
""",
    "max_pool": """
def max_pool(a, kernel, stride, padding):
    return windows(a, kernel, stride, padding, -np.inf).max(axis=(4, 5))
""",
    "average_pool": """
def average_pool(a, kernel, stride, padding):
    return windows(a, kernel, stride, padding).mean(axis=(4, 5))
""",
    "norm": '''
def norm(a):
    """Mean 0 and variance 1 over the neurons, or over the maps at each position."""
    return (a - a.mean(axis=1, keepdims=True)) / np.sqrt(a.var(axis=1, keepdims=True) + 1e-5)
''',
    "windows": '''
def windows(a, kernel, stride, padding, outside=0.0):
    """From (rows, maps, height, width) to (rows, maps, y, x, kernel, kernel)."""
    padded = np.pad(a, [(0, 0), (0, 0), (padding, padding), (padding, padding)], constant_values=outside)
    views = np.lib.stride_tricks.sliding_window_view(padded, (kernel, kernel), axis=(2, 3))
    return views[:, :, ::stride, ::stride]
''',
    "flat": """
def flat(a):
    return a.reshape(len(a), np.prod(a.shape[1:]))
""",
}

NUMBERS = """
def numbers(shape, text):
    return np.array(text.split(), dtype=np.float64).reshape(shape)
"""


def numpy_source(project: Project) -> str:
    now = project.current
    encoder, layers, arrays = now.encoder, graph_layers(now.network), source.Arrays()
    encode = source.encode_function(encoder, arrays, "np")
    lines = [source.predict_docstring(encoder).replace("\n    ", "\n")]
    for layer in layers:
        a = source.activated(layer, _sum(layer, layers, arrays))
        if layer.switches is not None:
            a = f"{arrays.add(f'ON{layer.index}', layer.switches)} * ({a})"
        lines.append(f"a{layer.index} = {a}  {source.comment(layer)}")
    lines.append(f"return {source.decoded(encoder, layers[-1], f'a{layers[-1].index}', 'np')}")
    predict = f"def predict(rows):\n{source.indented(lines)}"
    head = HEAD.format(outline=now.network.architecture.outline(), names=source.names(project))
    needs_erf = any("erf" in layer.activation.numpy_source for layer in layers)
    return source.joined(
        head.replace("import numpy", "from math import erf\n\nimport numpy", 1) if needs_erf else head,
        predict,
        source.forecast_function(encoder),
        encode,
        *source.activation_functions(layers, "numpy"),
        *source.helpers_used(HELPERS, predict),
        NUMBERS,
        "\n".join(arrays.lines),
    )


def _sum(layer: GraphLayer, layers: list[GraphLayer], arrays: source.Arrays) -> str:
    index, settings = layer.index, layer.settings
    as_maps = f".reshape{(-1, *layer.shape)}" if layer.has_maps else ""

    def dense(weights: Weights, name: str) -> str:
        a = f"flat(a{weights.source})" if layers[weights.source].has_maps else f"a{weights.source}"
        product = f"{a} @ {arrays.add(name, weights.values)}.T"
        return f"({product}){as_maps}" if as_maps else product

    steps = f"stride={settings.stride}, padding={settings.padding}"
    match settings.kind:
        case "input" if layer.has_maps and layer.shape[0] > 1:
            main = f"encode(rows).reshape{(-1, *layer.pixel_shape)}.transpose(0, 3, 1, 2)"
        case "input":
            main = f"encode(rows){as_maps}"
        case "dense":
            main = dense(layer.weights, f"W{index}")
        case "local" | "convolution":
            main = f"{settings.kind}(a{index - 1}, {arrays.add(f'W{index}', layer.weights.values)}, {steps})"
        case "max-pool":
            maps = f"a{index - 1}"
            if settings.rounds_up:  # a window that hangs over the edge sees the edge again
                over = settings.stride - 1
                maps = f'np.pad({maps}, [(0, 0), (0, 0), (0, {over}), (0, {over})], "edge")'
            kept = f"[:, :, :{layer.shape[1]}, :{layer.shape[2]}]" * settings.rounds_up
            main = f"max_pool({maps}, kernel={settings.kernel}, {steps}){kept}"
        case "average-pool":
            main = f"average_pool(a{index - 1}, kernel={settings.kernel}, {steps})"
        case "layer-norm":
            main = f"{arrays.add(f'GAINS{index}', layer.parameters['gains'])} * norm(a{index - 1})"
        case (
            "one-hot"
            | "embedding"
            | "position"
            | "attention"
            | "per-position"
            | "sequence-convolution"
            | "sequence-max-pool"
            | "global-max-pool"
            | "global-average-pool"
        ):
            raise cannot_export(settings)
        case _:
            assert_never(settings.kind)
    terms = [main]
    for start, kind in layer.skips:
        match kind:
            case "dense":
                terms.append(dense(layer.links[start], f"W{index}_FROM_{start}"))
            case "residual":
                terms.append(f"a{start}")
            case _:
                assert_never(kind)
    if layer.biases is not None:
        terms.append(arrays.add(f"B{index}", layer.biases))
    return " + ".join(terms)
