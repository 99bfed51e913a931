"""Hidden layers of any kind, written as a list in Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from nnplayground.base import limits
from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import tr
from nnplayground.engine.activations import activation_named
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.layers import KINDS, Layer, Skip, of_kind
from nnplayground.engine.layers.settings import LayerSettings
from nnplayground.engine.transformer import with_block
from nnplayground.scripting import arguments

BLOCK = "block"  # of a transformer: five layers and two residual connections
NAMES = (*(name for name in KINDS if name != "input"), BLOCK)
BLOCK_SETTINGS = ("heads", "head_size", "slopes")


@dataclass(frozen=True)
class LayerRequest:
    """A layer as a user asked for it. What is left open is settled once its place is known."""

    kind: str
    size: int | None
    settings: Mapping[str, Any]

    def __repr__(self) -> str:
        given = [self.kind, self.size] if self.size else [self.kind]
        words = [*map(repr, given), *(f"{name}={value!r}" for name, value in self.settings.items())]
        return f"layer({', '.join(words)})"


def layer(kind: str, size: int | None = None, activation: str | None = None, **settings: Any) -> LayerRequest:
    """A hidden layer for `hidden=[…]`, such as layer("convolution", 16, kernel=5).

    `size` is its number of neurons, maps or channels. The kinds, and their settings:

    dense, per-position           activation, biases
    convolution                   activation, biases, kernel, stride, padding, bias_per_unit
    local, sequence-convolution   activation, biases, kernel, stride, padding
    max-pool, average-pool        kernel, stride, padding; no size
    sequence-max-pool             kernel, stride, padding; no size
    global-max-pool, global-average-pool, position, one-hot   no size
    layer-norm                    activation, biases; no size
    embedding
    attention                     activation, biases, heads, head_size, slopes
    block                         heads, head_size, slopes; no size. It is a transformer's five layers

    Any but a block can be `frozen`. Pooling steps by its kernel, and other windows are padded by half theirs.
    """
    arguments.check("kind", kind, arguments.TEXT)
    if (kind := kind.replace("_", "-")) not in NAMES:
        raise PlaygroundError(
            tr("“{value}” is not one of {allowed}.").format(value=kind, allowed=", ".join(NAMES))
        )
    own = BLOCK_SETTINGS if kind == BLOCK else (*KINDS[kind].settings, "frozen")
    allowed = ["size" if name == "neurons" else name for name in own]
    given = {
        name: value
        for name, value in {"size": size, "activation": activation, **settings}.items()
        if value is not None
    }
    for name, value in given.items():
        if name not in allowed:
            message = tr("“{kind}” has no setting “{name}”. Choose from {settings}.")
            raise PlaygroundError(message.format(kind=kind, name=name, settings=", ".join(allowed)))
        usual = getattr(LayerSettings, name) if name != "size" else 1
        arguments.check(
            name, value, {str: arguments.TEXT, bool: arguments.FLAG, int: arguments.COUNT}[type(usual)]
        )
        given[name] = activation_named(value).name if name == "activation" else type(usual)(value)
        if name in ("size", "heads", "head_size") and value < 1:
            raise PlaygroundError(
                tr("“{argument}” must be at least 1, not {value}.").format(argument=name, value=value)
            )
    if size is None and "size" in allowed and kind not in ("one-hot", "attention"):
        raise PlaygroundError(tr('Give this layer a size, as in layer("{kind}", 16).').format(kind=kind))
    return LayerRequest(kind, given.pop("size", None), given)


@dataclass(frozen=True)
class LayerList:
    """The options `hidden`, `activation` and `skips`, where they say more than sizes."""

    hidden: tuple[LayerRequest, ...] | None
    activation: str | None
    skips: Sequence[Sequence[Any]] | None

    @property
    def is_dense(self) -> bool:
        return any(each.kind == "dense" for each in self.hidden or ())

    def applied_to(self, old: Architecture) -> Architecture:
        """The architecture with these layers. Each takes the place, and the weights, of one of its kind."""
        new = old if self.hidden is None else self._with_hidden(old, self.hidden)
        skips = []
        for source, target, *kind in self.skips or ():
            if not 0 <= min(source, target) <= max(source, target) <= new.output:
                message = tr("The layers are numbered from 0, the input, to {last}, the output.")
                raise PlaygroundError(message.format(last=new.output))
            skips.append(Skip(new.layers[source].id, new.layers[target].id, *kind))
        kept = new.skips if self.hidden is not None or new.letters else ()
        return replace(new, skips=tuple(dict.fromkeys((*kept, *skips))))

    def _with_hidden(self, old: Architecture, hidden: tuple[LayerRequest, ...]) -> Architecture:
        first, *spare, last = old.layers
        plan, blocks = [first], []
        if old.letters and not (hidden and hidden[0].kind in ("embedding", "one-hot")):
            plan.append(spare[0])  # its embedding stays, and so does its position
            if all(each.kind != "position" for each in hidden):
                plan += [each for each in spare[1:2] if each.kind == "position"]
        bent = (each.activation for each in reversed(spare) if each.activation != "linear")
        usual = activation_named(self.activation or next(bent, "relu")).name
        for request in hidden:
            if request.kind == BLOCK:
                blocks.append((len(plan), request.settings))
            else:
                width = next(each.size for each in reversed(plan) if each.size)
                plan.append(
                    _made(request, old.letters if request.kind == "one-hot" and old.letters else width, usual)
                )
        new = Architecture.of(replace(each, id=-1) for each in (*plan, last))
        for index, settings in reversed(blocks):
            new = with_block(new, index, **settings)
        return _in_place_of(old, new)


def pop_layer_list(options: dict[str, Any]) -> LayerList | None:
    """Takes the layers out of the options, unless they are plain sizes, which `recipes` deals with."""
    hidden, skips = options.get("hidden"), options.pop("skips", None)
    is_list = isinstance(hidden, list | tuple) and any(
        isinstance(each, str | LayerRequest) for each in hidden
    )
    if not is_list and skips is None:
        return None
    if not (skips is None or (isinstance(skips, list | tuple) and all(map(_is_skip, skips)))):
        raise PlaygroundError(
            tr('Give the skips as a list such as [(0, 2), (1, 3, "residual")], not {skips!r}.').format(
                skips=skips
            )
        )
    if not is_list:
        return LayerList(None, None, skips)
    assert hidden is not None
    if len(hidden) > limits.MAX_HIDDEN_LAYERS:
        raise PlaygroundError(
            tr("A network can have at most {limit} hidden layers.").format(limit=limits.MAX_HIDDEN_LAYERS)
        )
    requests = (
        each
        if isinstance(each, LayerRequest)
        else layer(each)
        if isinstance(each, str)
        else layer("dense", each)
        for each in hidden
    )
    options["hidden"] = None
    arguments.check("activation", options.get("activation"), arguments.NAME)
    return LayerList(tuple(requests), options.pop("activation", None), skips)


def _is_skip(skip: Any) -> bool:
    types = Integral, Integral, str
    return isinstance(skip, Sequence) and len(skip) in (2, 3) and all(map(isinstance, skip, types))


def _made(request: LayerRequest, width: int, activation: str) -> Layer:
    made, implied = of_kind(request.kind, request.size or width, activation), {}
    if kernel := request.settings.get("kernel"):
        implied = {"padding": kernel // 2} if made.size else {"stride": kernel}
    if made.has("heads"):
        implied = {"head_size": max(made.size // request.settings.get("heads", made.heads), 1)}
    return replace(made, **{**implied, **request.settings})


def _in_place_of(old: Architecture, new: Architecture) -> Architecture:
    """The new architecture with the ids of the old layers and neurons that its own stand for."""
    spare, free = list(old.layers[1:-1]), max(each.id for each in old.layers) + 1
    layers = [old.layers[0]]
    for made in new.layers[1:-1]:
        if (match := next((each for each in spare if each.kind == made.kind), None)) is None:
            layers.append(replace(made, id=free + len(layers)))
        else:
            spare.remove(match)
            layers.append(
                replace(made, id=match.id, neurons=match.resized(made.size).neurons if made.size else ())
            )
    layers.append(old.layers[-1])
    ids = {before.id: after.id for before, after in zip(new.layers, layers, strict=True)}
    return Architecture(
        tuple(layers), tuple(Skip(ids[each.source], ids[each.target], each.kind) for each in new.skips)
    )
