"""A network as a stand-alone PyTorch file that can go on training."""

from functools import partial
from typing import assert_never

from nnplayground.data.encoding import Encoder
from nnplayground.engine.batches import dropout_layers
from nnplayground.engine.losses import MARGIN, Loss
from nnplayground.engine.optimizers import MOMENTUM, OPTIMIZERS, RMS_MEMORY, OptimizerName
from nnplayground.interchange import letter_source, source
from nnplayground.interchange.graph import GraphLayer, Weights, graph_layers
from nnplayground.state.checkpoint import Checkpoint, Project

HEAD = '''"""A {outline} network from nnplayground, for PyTorch.

`model` is the exported network. predict(rows) runs it, and train({arguments}) trains it on.{usage}"""

{imports}import torch
from torch import nn

{names}'''

NETWORK = '''
class Network(nn.Module):
    def __init__(self):
        super().__init__()
{members}

    def forward(self, a0):
        """From encoded rows to the output layer's z, before its activation."""
{steps}
'''

PREDICT = """
@torch.no_grad()
def predict(rows):
    {docstring}
    model.eval()
    y = {outputs}.double()
    return {decoded}
"""

TRAIN = '''
def train({arguments}, epochs=10, learning_rate={rate!r}, batch_size={batch}):
    """{meaning}. Returns the loss of each epoch."""
    x, y = {examples}
    exempt = {exempt!r}  # from weight decay
    weights = [p for name, p in model.named_parameters() if not any(word in name for word in exempt)]
    others = [p for name, p in model.named_parameters() if any(word in name for word in exempt)]
    groups = [{{"params": weights, "weight_decay": {decay!r}}}, {{"params": others, "weight_decay": 0.0}}]
    optimizer = torch.optim.{optimizer}
    model.train()
    losses = []
    for _ in range(epochs):
        total, count = 0.0, 0
        for batch in torch.{order}(len(x)).split(batch_size or len(x)):
            z, wanted = {batch_ends}
            loss = summed_loss(z, wanted)
            optimizer.zero_grad()
            (loss / len(z){penalty}).backward()
            optimizer.step()
            total, count = total + loss.item(), count + len(z)
        losses.append(total / count)
    return losses


def summed_loss(z, y):
{class_weights}    return {loss}
'''

# Classes and functions of the generated file. Each is written out if the code above it calls it.
HELPERS = {
    "attention": '''
def attention(a, w_queries, w_keys, w_values, w_output, heads, slopes=None):
    """Each position takes a weighted mean of the values of itself and the positions before it."""
    by_head = [(a @ w.T).unflatten(2, (heads, -1)).transpose(1, 2) for w in (w_queries, w_keys, w_values)]
    places = torch.arange(a.shape[1], device=a.device)
    distance = places[:, None] - places
    penalty = torch.where(distance < 0, torch.inf, 0.0 if slopes is None else slopes[..., None] * distance)
    mixed = nn.functional.scaled_dot_product_attention(*by_head, attn_mask=-penalty)
    return mixed.transpose(1, 2).flatten(2) @ w_output.T
''',
    "Local": '''
class Local(nn.Module):
    """Like a convolution, but each position has weights of its own."""

    def __init__(self, shape, stride, padding):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(shape))  # (maps, y, x, source maps, kernel, kernel)
        self.stride, self.padding = stride, padding

    def forward(self, a):
        patches = nn.functional.unfold(a, self.weight.shape[-1], padding=self.padding, stride=self.stride)
        patches = patches.unflatten(2, self.weight.shape[1:3])
        return torch.einsum("rwyx,myxw->rmyx", patches, self.weight.flatten(3))
''',
    "norm": '''
def norm(a, axis):
    """Mean 0 and variance 1 over the neurons, or over the maps at each position."""
    return nn.functional.layer_norm(a.movedim(axis, -1), [a.shape[axis]]).movedim(-1, axis)
''',
    "loaded": """
def loaded(module, weight, bias=None, kept=None):
    module.weight = nn.Parameter(weight.float())
    if bias is not None:
        module.bias = nn.Parameter(bias.float().flatten())
    if kept is not None:
        nn.utils.parametrize.register_parametrization(module, "weight", CutLinks(kept))
    return module
""",
    "CutLinks": '''
class CutLinks(nn.Module):
    """Holds the weights of cut links at zero, whatever the optimizer does."""

    def __init__(self, kept):
        super().__init__()
        self.register_buffer("kept", kept.float())

    def forward(self, weight):
        return weight * self.kept
''',
}

MODULES_WITH_BIASES = ("dense", "per-position", "convolution", "sequence-convolution")

NUMBERS = """
def numbers(shape, text):
    return torch.tensor([float(word) for word in text.split()], dtype=torch.float64).reshape(shape)
"""


def torch_source(project: Project) -> str:
    now = project.current
    encoder, layers, arrays = now.encoder, graph_layers(now.network), source.Arrays()
    encode = source.encode_function(encoder, arrays, "torch")
    network = _Module(layers, arrays, now).text()
    return source.joined(
        HEAD.format(
            outline=now.network.architecture.outline(),
            arguments=_train_arguments(now),
            usage=source.usage(now) or "\n",
            imports=source.imports(now),
            names=source.names(project),
        ),
        network,
        PREDICT.format(
            docstring=source.predict_docstring(encoder),
            outputs=source.activated(layers[-1], "model(encode(rows))"),
            decoded=source.decoded(encoder, layers[-1], "y", "torch"),
        ),
        source.continuing_function(encoder),
        _train_function(now, layers[-1]),
        letter_source.example_functions(now.schema.input.text),
        encode,
        *source.activation_functions(layers, "torch"),
        *source.helpers_used(HELPERS, network),
        NUMBERS,
        "\n".join(arrays.lines) + "\n\nmodel = Network().eval()",
        letter_source.main_block(now),
    )


class _Module:
    """Writes the class Network."""

    def __init__(self, layers: list[GraphLayer], arrays: source.Arrays, now: Checkpoint) -> None:
        self._layers, self._arrays = layers, arrays
        self._members: list[str] = []
        self._dropping = dropout_layers(now.network.architecture, now.settings)
        if self._dropping:
            self._members.append(f"self.dropout = nn.Dropout({now.settings.dropout!r})")

    def text(self) -> str:
        *inner, output = self._layers
        steps = [f"a{layer.index} = {self._sent_on(layer)}  {source.comment(layer)}" for layer in inner]
        steps = [step for step in steps if not step.startswith("a0 = a0 ")]
        steps.append(f"return {self._sum(output)}  {source.comment(output)}")
        return NETWORK.format(members=source.indented(self._members, 2), steps=source.indented(steps, 2))

    def _sent_on(self, layer: GraphLayer) -> str:
        a = source.activated(layer, self._sum(layer))
        if layer.switches is not None:
            switches = self._arrays.add(f"ON{layer.index}", layer.switches)
            self._members.append(f'self.register_buffer("on{layer.index}", {switches}.float())')
            a = f"self.on{layer.index} * ({a})"
        return f"self.dropout({a})" if layer.index in self._dropping else a

    def _sum(self, layer: GraphLayer) -> str:
        index, settings = layer.index, layer.settings
        as_maps = "" if layer.is_flat else f".unflatten(1, {layer.shape})"
        steps = f"stride={settings.stride}, padding={settings.padding}"
        biases = None if layer.biases is None else self._arrays.add(f"B{index}", layer.biases)
        # Linear and Conv hold their own biases, but none that differ from place to place.
        holds_biases = settings.kind in MODULES_WITH_BIASES and not settings.bias_per_unit
        own = biases if holds_biases else None
        match settings.kind:
            case "input" if layer.has_maps and layer.shape[0] > 1:
                main = f"a0.unflatten(1, {layer.pixel_shape}).permute(0, 3, 1, 2)"
            case "input":
                main = f"a0{as_maps}"
            case "dense":
                main = self._dense(layer, layer.weights, own) + as_maps
            case "local":
                module = f"Local({layer.weights.values.shape}, {steps})"
                main = f"{self._loaded(layer, layer.weights, module, None)}(a{index - 1})"
            case "convolution":
                main = f"{self._convolution(layer, steps, own)}(a{index - 1})"
            case "max-pool":
                main = self._pool(
                    index,
                    f"nn.MaxPool2d({settings.kernel}, {steps}{', ceil_mode=True' * settings.rounds_up})",
                )
            case "average-pool":
                main = self._pool(index, f"nn.AvgPool2d({settings.kernel}, {steps})")
            case "layer-norm":
                axis = 1 if layer.has_maps else -1
                main = f"{self._parameter(layer, 'gains')} * norm(a{index - 1}, axis={axis})"
            case "one-hot":
                main = f"nn.functional.one_hot(a0, {settings.size}).float()"
            case "embedding":
                main = f"{self._parameter(layer, 'vectors')}[a0]"
            case "position":
                main = f"a{index - 1} + {self._parameter(layer, 'vectors')}"
            case "attention":
                main = source.attention(layer, partial(self._parameter, layer))
            case "per-position":
                main = f"{self._linear(layer, layer.weights, own)}(a{index - 1})"
            case (
                "sequence-convolution"
            ):  # PyTorch slides along the last axis, so .mT puts the positions there
                main = f"{self._convolution(layer, steps, own)}(a{index - 1}.mT).mT"
            case "sequence-max-pool":
                pool = self._member(f"layer{index}", f"nn.MaxPool1d({settings.kernel}, {steps})")
                main = f"{pool}(a{index - 1}.mT).mT"
            case "global-max-pool":
                main = f"a{index - 1}.max(dim=1, keepdim=True).values"
            case "global-average-pool":
                main = f"a{index - 1}.mean(dim=1, keepdim=True)"
            case _:
                assert_never(settings.kind)
        terms = [main]
        for start, kind in layer.skips:
            match kind:
                case "dense":
                    terms.append(self._dense(layer, layer.links[start], None) + as_maps)
                case "residual":
                    terms.append(source.residual(layer, self._layers[start]))
                case _:
                    assert_never(kind)
        if biases and not holds_biases:
            fixed = settings.frozen or settings.fixed_biases
            terms.append(self._member(f"bias{index}", f"nn.Parameter({biases}.float())", fixed))
        elif biases and settings.fixed_biases:
            self._members.append(f"self.layer{index}.bias.requires_grad_(False)")
        return " + ".join(terms)

    def _parameter(self, layer: GraphLayer, name: str) -> str:
        """Adds one of the layer's named parameters as a member, and returns an expression for it."""
        own = f"{name}{layer.index}"
        values = self._arrays.add(own.upper(), layer.parameters[name])
        member = self._member(own, f"nn.Parameter({values}.float())", layer.settings.frozen)
        if name not in layer.kept:
            return member
        kept = self._arrays.add(f"KEPT_{own.upper()}", layer.kept[name])
        self._members.append(f'self.register_buffer("kept_{own}", {kept}.float())')
        return f"({member} * self.kept_{own})"

    def _pool(self, index: int, module: str) -> str:
        return f"{self._member(f'layer{index}', module)}(a{index - 1})"

    def _linear(self, layer: GraphLayer, weights: Weights, biases: str | None) -> str:
        units, source_units = weights.values.shape
        module = f"nn.Linear({source_units}, {units}{'' if biases else ', bias=False'})"
        return self._loaded(layer, weights, module, biases)

    def _dense(self, layer: GraphLayer, weights: Weights, biases: str | None) -> str:
        flatten = "" if self._layers[weights.source].is_flat else ".flatten(1)"
        return f"{self._linear(layer, weights, biases)}(a{weights.source}{flatten})"

    def _convolution(self, layer: GraphLayer, steps: str, biases: str | None) -> str:
        maps, source_maps, *kernel = layer.weights.values.shape
        arguments = f"{source_maps}, {maps}, {kernel[0]}, {steps}{'' if biases else ', bias=False'}"
        return self._loaded(layer, layer.weights, f"nn.Conv{len(kernel)}d({arguments})", biases)

    def _loaded(self, layer: GraphLayer, weights: Weights, module: str, biases: str | None) -> str:
        """Adds the module as a member that holds these weights, and returns the member's name."""
        name = (
            str(layer.index) if weights.source == layer.index - 1 else f"{layer.index}_FROM_{weights.source}"
        )
        arguments = [module, self._arrays.add(f"W{name}", weights.values), *([biases] if biases else [])]
        if weights.kept is not None:
            arguments.append(f"kept={self._arrays.add(f'KEPT{name}', weights.kept)}")
        return self._member(f"layer{name.lower()}", f"loaded({', '.join(arguments)})", layer.settings.frozen)

    def _member(self, name: str, value: str, frozen: bool = False) -> str:
        self._members.append(f"self.{name} = {value}{'.requires_grad_(False)' if frozen else ''}")
        return f"self.{name}"


def _train_arguments(now: Checkpoint) -> str:
    return "texts" if now.schema.input.text else "rows, answers"


def _train_function(now: Checkpoint, output: GraphLayer) -> str:
    settings, encoder = now.settings, now.encoder
    own = (block.parameter for block in now.network.architecture.blocks if not block.is_bias)
    if text := now.schema.input.text:
        meaning = "Texts are lines" if text.form == "lines" else "Texts are passages, or one string"
        examples, batch_ends = "examples(texts)", "scored(model(x[batch]), y[batch])"
    else:
        answers = "places in OUTPUTS" if encoder.schema.classes else "the true values"
        meaning = f"Rows as for predict; answers are {answers}"
        examples = f"encode(rows), {_targets(encoder, output.shape[-1])}"
        batch_ends = f"model(x[batch]){'' if output.is_flat else '[:, 0]'}, y[batch]"
    return TRAIN.format(
        arguments=_train_arguments(now),
        meaning=meaning,
        examples=examples,
        batch_ends=batch_ends,
        exempt=["bias", *sorted({each.name for each in own if not each.decays})],
        rate=settings.learning_rate,
        batch=settings.batch_size or None,
        order="randperm" if settings.shuffles else "arange",
        decay=settings.weight_decay,
        optimizer=_optimizer(OPTIMIZERS[settings.optimizer].name),
        penalty=f" + {settings.l1!r} * sum(w.abs().sum() for w in weights)" if settings.l1 else "",
        class_weights=_class_weights(now.loss, output.shape[-1]),
        loss=_loss(now.loss, output, now.network.is_perceptron),
    )


def _targets(encoder: Encoder, outputs: int) -> str:
    if encoder.schema.classes and outputs > 1:
        return f"nn.functional.one_hot(torch.asarray(answers, copy=True).long().flatten(), {outputs}).float()"
    values = f"torch.asarray(answers, dtype=torch.float64, copy=True).reshape(-1, {outputs})"
    if encoder.schema.input.series:
        values = f"({values} - {source.last_values('torch')})"
    if encoder.scales_targets:
        centre, spread = source.target_scaling(encoder, "torch")
        values = f"(({values} - {centre}) / {spread})"
    return f"{values}.float()"


def _optimizer(name: OptimizerName) -> str:
    match name:
        case "sgd":
            return "SGD(groups, learning_rate)"
        case "momentum":
            return f"SGD(groups, learning_rate, momentum={MOMENTUM})"
        case "rmsprop":
            return f"RMSprop(groups, learning_rate, alpha={RMS_MEMORY})"
        case "adam":
            return "Adam(groups, learning_rate)"
        case "adamw":
            return "AdamW(groups, learning_rate)"
        case _:
            assert_never(name)


def _class_weights(loss: Loss, outputs: int) -> str:
    """The line that makes c, a column with the weight of each row's class. Empty without weights."""
    labels = "y.argmax(1, keepdim=True)" if outputs > 1 else "y.long()"
    line = f"    c = torch.tensor({list(loss.class_weights)})[{labels}]  # balances the classes\n"
    return line if loss.class_weights else ""


def _loss(loss: Loss, output: GraphLayer, is_perceptron: bool) -> str:
    """An expression in z and the targets y: the loss summed over all rows."""
    activation, outputs = output.activation.name, source.activated(output, "z")
    c = "c * " if loss.class_weights else ""
    if is_perceptron:
        return f"({c}({outputs} - y) * z).sum()  # its gradient is the perceptron rule"
    if output.activation.jumps:
        outputs = f"({outputs} + 0 * z)"  # a step's gradient is 0, but PyTorch gives it none at all
    match loss.name:
        case "squared-error":
            return f"0.5 * ({c}({outputs} - y) ** 2).sum()"
        case "cross-entropy":
            function, given = {
                "softmax": ("cross_entropy", "z"),
                "logistic": ("binary_cross_entropy_with_logits", "z"),
            }.get(activation, ("binary_cross_entropy", f"{outputs}.clip({MARGIN}, 1 - {MARGIN})"))
            if c:
                each = f'nn.functional.{function}({given}, y, reduction="none")'
                return f"(c * {each}.reshape(len(y), -1)).sum()"
            return f'nn.functional.{function}({given}, y, reduction="sum")'
        case _:
            assert_never(loss.name)
