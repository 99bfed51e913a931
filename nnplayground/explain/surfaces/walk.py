"""The walk-through: how one neuron's surface is made from those before it, stage by stage."""

from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from nnplayground.data.dataset import Floats
from nnplayground.explain.numbers import show
from nnplayground.explain.selection import Spot
from nnplayground.explain.surfaces.neurons import Landscape, Surface, bounded

Picture = TypeVar("Picture", covariant=True)


@dataclass(frozen=True, eq=False)
class WalkStage(Generic[Picture]):
    title: str
    caption: str
    pictures: tuple[Picture, ...]


def neuron_stages(land: Landscape, spot: Spot, which: str) -> list[WalkStage[Surface]]:
    """`which` is "z", "a" or "both"."""
    name = spot.describe(land.now)
    name = name[0].upper() + name[1:]
    if spot.layer == 0:
        return [WalkStage("Input", "As the network takes it.", (land.activation_of(spot),))]
    g = land.now.network.activation(spot.layer).title
    stages = {
        "z": WalkStage("Sum", f"{name}: inputs times weights, added up.", (land.sum_of(spot),)),
        "a": WalkStage("Activation", f"{name}: its sum after {g}.", (land.activation_of(spot),)),
    }
    return [stage for key, stage in stages.items() if which in (key, "both")]


def walk(
    land: Landscape, target: Spot, selected: Spot | None = None, most: int = 3
) -> list[WalkStage[Surface]]:
    """Into `target`, and on to the boundary if it is an output. A layer shows at most `most` neurons."""
    network = land.now.network
    is_output = target.layer == network.architecture.output
    flat = "plane" if len(land.shape) == 2 else "line"
    z = _bare(land, land.sum_of(target))
    if len(network.layers) == 2:
        stages = [WalkStage(f"The {flat}", _written_out(land, target), (z,))]
    else:
        role = ": the logit" if is_output and land.rows.classes else ""
        stages = [
            _sources(land, target, selected, most),
            WalkStage("Weighted sum", f"All of them added up{role}.", (z,)),
        ]
    if not is_output:
        g = network.activation(target.layer).title
        bent = WalkStage(f"After {g}", "What this neuron sends on.", (land.activation_of(target),))
        return [*stages, bent, _whole_layer(land, target, most + 1)]
    if land.rows.classes:
        return [*stages, _chances(land, target, most + 1), *_decisions(land)]
    return _to_number(land, target, stages)


def _terms(land: Landscape, target: Spot) -> list[tuple[Spot, float]]:
    """The neurons that feed `target`, with their weights. Cut links are left out."""
    network, unit, terms = land.now.network, target.unit or 0, []
    for connection in network.architecture.incoming[target.layer]:
        for source, index in zip(
            connection.sources(unit), network.weight_indices(connection, unit), strict=False
        ):
            if source >= 0 and not network.is_cut(index):
                terms.append((Spot(connection.source, int(source)), float(network.parameters[index])))
    return terms


def _bias(land: Landscape, target: Spot) -> float | None:
    index = land.now.network.bias_index(target.layer, target.unit or 0)
    return None if index is None else float(land.now.network.parameters[index])


def _sources(land: Landscape, target: Spot, selected: Spot | None, most: int) -> WalkStage[Surface]:
    terms, bias = _terms(land, target), _bias(land, target)
    spreads = {layer: _spreads(land, layer).tolist() for layer in {spot.layer for spot, _ in terms}}
    strengths = [
        np.inf if spot == selected else abs(weight) * spreads[spot.layer][spot.unit or 0]
        for spot, weight in terms
    ]
    shown = [terms[index] for index in _strongest(strengths, most + (bias is None))]
    weighted = [(land.activation_of(spot), weight) for spot, weight in shown]
    if bias is not None:
        weighted.append((land.bias(target), bias))
    count = f"The {len(shown)} strongest of {len(terms)}" if len(shown) < len(terms) else "Each neuron"
    ending = "" if bias is None else " and the bias node's flat 1"
    return WalkStage(
        Spot(target.layer - 1).describe(land.now),
        f"{count}{ending}, times their weights.",
        tuple(
            replace(_bare(land, each), label=f"{each.label} × {show(weight)}") for each, weight in weighted
        ),
    )


def _whole_layer(land: Landscape, target: Spot, most: int) -> WalkStage[Surface]:
    strengths = _spreads(land, target.layer).tolist()
    strengths[target.unit or 0] = np.inf
    shown = _strongest(strengths, most)
    count = f"The {len(shown)} strongest of {len(strengths)}" if len(shown) < len(strengths) else "All"
    return WalkStage(
        Spot(target.layer).describe(land.now),
        f"{count}, each made that way, feed the next layer.",
        tuple(_bare(land, land.activation_of(Spot(target.layer, unit))) for unit in shown),
    )


def _chances(land: Landscape, target: Spot, most: int) -> WalkStage[Surface]:
    network, layer = land.now.network, target.layer
    g, count = network.activation(layer), network.output_count
    if count == 1:
        captions = {"logistic": "Bent into a chance: 0 to 1.", "step": "1 where z > 0, else 0."}
        return WalkStage(g.title, captions.get(g.name, "The output."), (land.activation_of(target),))
    strengths = land.trace.outputs[: land.node_count].mean(axis=0).tolist()
    strengths[target.unit or 0] = np.inf
    surfaces = tuple(land.activation_of(Spot(layer, unit)) for unit in _strongest(strengths, most))
    if g.name != "softmax":
        caption = "One output per class."
    elif count == 2:
        caption = "Two logits, two chances: one is 1 minus the other."
        first, second = surfaces
        surfaces = first, replace(second, label=f"{second.label} = 1 − {first.label}")
    else:
        caption = "Chances that add up to 1."
    if len(surfaces) < count:
        caption += f" The {len(surfaces)} greatest of {count}."
    return WalkStage(g.title, caption, surfaces)


def _decisions(land: Landscape) -> list[WalkStage[Surface]]:
    network, decision = land.now.network, land.decision()
    rule = "Rounded at 0.5." if network.output_count == 1 else "The greatest output wins."
    linear = all(layer.activation == "linear" for layer in network.layers[1:-1])
    straight = linear and not land.now.encoder.extras and not network.activation(-1).periodic
    edge = "a straight boundary" if straight else "a curved boundary"
    caption = f"Flattened: {edge}." if len(land.shape) == 2 else "Flattened: the stretch of each class."
    if decision.values.min() == decision.values.max():
        caption = "Flattened: one class wins everywhere."
    return [
        WalkStage("Rounded", rule, (_bare(land, decision),)),
        WalkStage("Boundary", caption, (replace(decision, flat=True),)),
    ]


def _to_number(land: Landscape, target: Spot, stages: list[WalkStage[Surface]]) -> list[WalkStage[Surface]]:
    encoder, g = land.now.encoder, land.now.network.activation(target.layer)
    answer = land.activation_of(target)
    steps = [] if g.name == "linear" else [f"after {g.title}"]
    if encoder.scales_targets:
        centre, spread = encoder.target_centre[target.unit or 0], encoder.target_spread[target.unit or 0]
        steps.append(f"times {show(spread)}, plus {show(centre)}")
    caption = (
        f"The sum {', '.join(steps) or 'as it is'}{', among the data' if len(land.rows.answers) else ''}."
    )
    stages = [*stages, WalkStage("Prediction", caption, (answer,))]
    if len(land.shape) == 2:
        stages.append(WalkStage("Map", "Flattened: height becomes colour.", (replace(answer, flat=True),)))
    return stages


def _written_out(land: Landscape, target: Spot) -> str:
    terms, bias = _terms(land, target), _bias(land, target)
    parts = [f"{show(weight)}·{spot.symbol}" for spot, weight in terms[:3]]
    parts += ["…"] * (len(terms) > 3) + ([] if bias is None else [show(bias)])
    return "z = " + (" + ".join(parts).replace("+ −", "− ") or "0")


def _spreads(land: Landscape, layer: int) -> Floats:
    with np.errstate(all="ignore"):
        return bounded(land.trace.a[layer][: land.node_count].std(axis=0))


def _strongest(strengths: list[float], count: int) -> list[int]:
    """In the layer's own order, so that they do not swap places while training."""
    return sorted(np.argsort(np.negative(strengths), kind="stable")[:count].tolist())


def _bare(land: Landscape, surface: Surface) -> Surface:
    """Points would crowd the early stages, but a gate's four corners are marked on all."""
    return surface if land.rows.are_corners else replace(surface, at_rows=None)
