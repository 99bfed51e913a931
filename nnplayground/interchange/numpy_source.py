"""A network as a stand-alone Python file that needs only NumPy."""

from typing import assert_never

from nnplayground.interchange import letter_source, source
from nnplayground.interchange.graph import GraphLayer, Weights, graph_layers
from nnplayground.state.checkpoint import Project

HEAD = '''"""A {outline} network from nnplayground. It needs only NumPy: call predict(rows).{usage}"""

{imports}import numpy as np

{names}'''

# Functions of the generated file. Each is written out if the code above it calls it.
HELPERS = {
    "attention": '''
def attention(a, w_queries, w_keys, w_values, w_output, heads, slopes=0.0):
    """Each position takes a weighted mean of the values of itself and the positions before it."""
    rows, positions, _ = a.shape
    size = len(w_queries) // heads

    def by_head(weights):  # (rows, heads, positions, size)
        return (a @ weights.T).reshape(rows, positions, heads, size).swapaxes(1, 2)

    queries, keys, values = by_head(w_queries), by_head(w_keys), by_head(w_values)
    distance = np.arange(positions)[:, None] - np.arange(positions)  # from each position back to each other
    scores = queries @ keys.swapaxes(2, 3) / np.sqrt(size)
    scores = scores - np.reshape(slopes, (-1, 1, 1)) * distance  # a head with a slope favours near letters
    scores = np.where(distance < 0, -np.inf, scores)  # no position sees a later one
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights = weights / weights.sum(axis=-1, keepdims=True)  # the softmax
    mixed = (weights @ values).swapaxes(1, 2).reshape(rows, positions, heads * size)
    return mixed @ w_output.T
''',
    "convolution_along": """
def convolution_along(a, weights, stride, padding):
    patches = stretches(a, weights.shape[-1], stride, padding)
    return np.einsum("rtck,mck->rtm", patches, weights, optimize=True)
""",
    "max_pool_along": """
def max_pool_along(a, kernel, stride, padding):
    return stretches(a, kernel, stride, padding, -np.inf).max(axis=3)
""",
    "stretches": '''
def stretches(a, kernel, stride, padding, outside=0.0):
    """From (rows, positions, channels) to (rows, stretches, channels, kernel)."""
    longer = np.pad(a, [(0, 0), (padding, padding), (0, 0)], constant_values=outside)
    return np.lib.stride_tricks.sliding_window_view(longer, kernel, axis=1)[:, ::stride]
''',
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
def norm(a, axis):
    """Mean 0 and variance 1 over the neurons, or over the maps at each position."""
    return (a - a.mean(axis, keepdims=True)) / np.sqrt(a.var(axis, keepdims=True) + 1e-5)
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
    needs_erf = any("erf" in layer.activation.numpy_source for layer in layers)
    return source.joined(
        HEAD.format(
            outline=now.network.architecture.outline(),
            usage=source.usage(now),
            imports=source.imports(now, *["from math import erf"] * needs_erf),
            names=source.names(project),
        ),
        predict,
        source.continuing_function(encoder),
        encode,
        *source.activation_functions(layers, "numpy"),
        *source.helpers_used(HELPERS, predict),
        NUMBERS,
        "\n".join(arrays.lines),
        letter_source.main_block(now),
    )


def _sum(layer: GraphLayer, layers: list[GraphLayer], arrays: source.Arrays) -> str:
    index, settings = layer.index, layer.settings
    as_maps = "" if layer.is_flat else f".reshape{(-1, *layer.shape)}"

    def dense(weights: Weights, name: str) -> str:
        a = f"a{weights.source}" if layers[weights.source].is_flat else f"flat(a{weights.source})"
        product = f"{a} @ {arrays.add(name, weights.values)}.T"
        return f"({product}){as_maps}" if as_maps else product

    def parameter(name: str) -> str:
        return arrays.add(f"{name.upper()}{index}", layer.parameters[name])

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
            main = f"{parameter('gains')} * norm(a{index - 1}, axis={1 if layer.has_maps else -1})"
        case "one-hot":
            main = f"np.eye({settings.size})[a0]"
        case "embedding":
            main = f"{parameter('vectors')}[a0]"
        case "position":
            main = f"a{index - 1} + {parameter('vectors')}"
        case "attention":
            main = source.attention(layer, parameter)
        case "per-position":
            main = f"a{index - 1} @ {arrays.add(f'W{index}', layer.weights.values)}.T"
        case "sequence-convolution":
            main = (
                f"convolution_along(a{index - 1}, {arrays.add(f'W{index}', layer.weights.values)}, {steps})"
            )
        case "sequence-max-pool":
            main = f"max_pool_along(a{index - 1}, kernel={settings.kernel}, {steps})"
        case "global-max-pool":
            main = f"a{index - 1}.max(axis=1, keepdims=True)"
        case "global-average-pool":
            main = f"a{index - 1}.mean(axis=1, keepdims=True)"
        case _:
            assert_never(settings.kind)
    terms = [main]
    for start, kind in layer.skips:
        match kind:
            case "dense":
                terms.append(dense(layer.links[start], f"W{index}_FROM_{start}"))
            case "residual":
                terms.append(source.residual(layer, layers[start]))
            case _:
                assert_never(kind)
    if layer.biases is not None:
        terms.append(arrays.add(f"B{index}", layer.biases))
    return " + ".join(terms)
