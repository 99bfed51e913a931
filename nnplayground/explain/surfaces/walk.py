"""The walk-through: how one neuron's surface is made from those before it, stage by stage."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Generic, TypeVar

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.notation.numbers import show
from nnplayground.explain.surfaces.neurons import NeuronSurfaces, Surface, clip_to_finite

Picture = TypeVar("Picture", covariant=True)


@dataclass(frozen=True, eq=False)
class WalkStage(Generic[Picture]):
    title: str
    caption: str
    pictures: tuple[Picture, ...]


def neuron_stages(land: NeuronSurfaces, spot: Spot, which: str) -> list[WalkStage[Surface]]:
    """The stages of one neuron. `which` is "z", "a" or "both"."""
    if spot.layer == 0:
        return [WalkStage(tr("Input"), tr("As the network takes it."), (land.activation_of(spot),))]
    name, g = spot.describe(land.now), tr(land.now.network.activation(spot.layer).title)
    summed = tr("For {neuron}: inputs times weights, added up.").format(neuron=name)
    summed = summed if _is_weighted_sum(land, spot) else _own_way(land, spot)
    activated = tr("For {neuron}: its sum after {activation}.").format(neuron=name, activation=g)
    stages = {
        "z": WalkStage(tr("Sum"), summed, (land.sum_of(spot),)),
        "a": WalkStage(tr("Activation"), activated, (land.activation_of(spot),)),
    }
    return [stage for key, stage in stages.items() if which in (key, "both")]


def walk(
    land: NeuronSurfaces, target: Spot, selected: Spot | None = None, most: int = 3
) -> list[WalkStage[Surface]]:
    """The stages into `target`, and on to the boundary if it is an output.

    A layer shows at most `most` neurons.
    """
    network = land.now.network
    is_output = target.layer == network.architecture.output
    flat = tr("The plane") if len(land.shape) == 2 else tr("The line")
    z = _without_points(land, land.sum_of(target))
    if len(network.layers) == 2:
        stages = [WalkStage(flat, _written_out(land, target), (z,))]
    elif not _is_weighted_sum(land, target):
        name, before = Spot(target.layer - 1).describe(land.now), _spreads(land, target.layer - 1).tolist()
        shown = (
            _without_points(land, land.activation_of(Spot(target.layer - 1, unit)))
            for unit in _strongest(before, most + 1)
        )
        stages = [
            WalkStage(name, tr("What the layer before sends on."), tuple(shown)),
            WalkStage(Spot(target.layer).describe(land.now), _own_way(land, target), (z,)),
        ]
    else:
        is_logit = is_output and land.rows.classes
        caption = tr("All of them added up: the logit.") if is_logit else tr("All of them added up.")
        stages = [
            _sources(land, target, selected, most),
            WalkStage(tr("Weighted sum"), caption, (z,)),
        ]
    if not is_output:
        title = tr("After {activation}").format(activation=tr(network.activation(target.layer).title))
        bent = WalkStage(title, tr("What this neuron sends on."), (land.activation_of(target),))
        return [*stages, bent, _whole_layer(land, target, most + 1)]
    if land.rows.classes:
        return [*stages, _chances(land, target, most + 1), *_decisions(land)]
    return _to_number(land, target, stages)


def _terms(land: NeuronSurfaces, target: Spot) -> list[tuple[Spot, float]]:
    """The neurons that feed `target`, with their weights. Cut links are left out."""
    network, unit, terms = land.now.network, target.unit or 0, []
    for connection in network.architecture.incoming[target.layer]:
        weights = connection.fixed_weights(unit, network.parameters_of(connection))
        assert weights is not None
        cut = [network.is_cut(index) for index in network.weight_indices(connection, unit)]
        for source, weight, is_cut in zip_longest(connection.sources(unit).tolist(), weights.tolist(), cut):
            if source >= 0 and not is_cut:
                terms.append((Spot(connection.source, source), weight))
    return terms


def _is_weighted_sum(land: NeuronSurfaces, target: Spot) -> bool:
    network = land.now.network
    incoming = network.architecture.incoming[target.layer]
    return all(each.fixed_weights(0, network.parameters_of(each)) is not None for each in incoming)


def _own_way(land: NeuronSurfaces, target: Spot) -> str:
    """How a neuron that is no weighted sum comes by its z."""
    network = land.now.network
    note = network.architecture.incoming[target.layer][0].forward_note
    return tr(note or network.layers[target.layer].spec.tip)


def _bias(land: NeuronSurfaces, target: Spot) -> float | None:
    index = land.now.network.bias_index(target.layer, target.unit or 0)
    return None if index is None else float(land.now.network.parameters[index])


def _sources(land: NeuronSurfaces, target: Spot, selected: Spot | None, most: int) -> WalkStage[Surface]:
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
    caption = {
        (True, True): tr("The {shown} strongest of {count} and the bias node's flat 1, times their weights."),
        (True, False): tr("The {shown} strongest of {count}, times their weights."),
        (False, True): tr("Each neuron and the bias node's flat 1, times their weights."),
        (False, False): tr("Each neuron, times its weight."),
    }[len(shown) < len(terms), bias is not None]
    return WalkStage(
        Spot(target.layer - 1).describe(land.now),
        caption.format(shown=len(shown), count=len(terms)),
        tuple(
            replace(_without_points(land, each), label=f"{each.label} × {show(weight)}")
            for each, weight in weighted
        ),
    )


def _whole_layer(land: NeuronSurfaces, target: Spot, most: int) -> WalkStage[Surface]:
    strengths = _spreads(land, target.layer).tolist()
    strengths[target.unit or 0] = np.inf
    shown = _strongest(strengths, most)
    if len(shown) < len(strengths):
        caption = tr("The {shown} strongest of {count}, each made that way, feed the next layer.")
    else:
        caption = tr("All, each made that way, feed the next layer.")
    return WalkStage(
        Spot(target.layer).describe(land.now),
        caption.format(shown=len(shown), count=len(strengths)),
        tuple(_without_points(land, land.activation_of(Spot(target.layer, unit))) for unit in shown),
    )


def _chances(land: NeuronSurfaces, target: Spot, most: int) -> WalkStage[Surface]:
    network, layer = land.now.network, target.layer
    g, count = network.activation(layer), network.output_count
    if count == 1:
        captions = {"logistic": tr("Bent into a chance: 0 to 1."), "step": tr("1 above z = 0, and 0 below.")}
        return WalkStage(tr(g.title), captions.get(g.name, tr("The output.")), (land.activation_of(target),))
    strengths = land.trace.outputs[: land.node_count].mean(axis=0).tolist()
    strengths[target.unit or 0] = np.inf
    surfaces = tuple(land.activation_of(Spot(layer, unit)) for unit in _strongest(strengths, most))
    if g.name != "softmax":
        caption = tr("One output per class.")
    elif count == 2:
        caption = tr("Two logits, two chances: one is 1 minus the other.")
        first, second = surfaces
        surfaces = first, replace(second, label=f"{second.label} = 1 − {first.label}")
    else:
        caption = tr("Chances that add up to 1.")
    if len(surfaces) < count:
        caption += " " + tr("The {shown} greatest of {count}.").format(shown=len(surfaces), count=count)
    return WalkStage(tr(g.title), caption, surfaces)


def _decisions(land: NeuronSurfaces) -> list[WalkStage[Surface]]:
    network, decision = land.now.network, land.decision()
    rule = tr("Rounded at 0.5.") if network.output_count == 1 else tr("The greatest output wins.")
    linear = all(layer.activation == "linear" for layer in network.layers[1:-1])
    straight = linear and not land.now.encoder.extras and not network.activation(-1).periodic
    edge = tr("Flattened: a straight boundary.") if straight else tr("Flattened: a curved boundary.")
    caption = edge if len(land.shape) == 2 else tr("Flattened: the stretch of each class.")
    if decision.values.min() == decision.values.max():
        caption = tr("Flattened: one class wins everywhere.")
    return [
        WalkStage(tr("Rounded"), rule, (_without_points(land, decision),)),
        WalkStage(tr("Boundary"), caption, (replace(decision, flat=True),)),
    ]


def _to_number(
    land: NeuronSurfaces, target: Spot, stages: list[WalkStage[Surface]]
) -> list[WalkStage[Surface]]:
    encoder, g = land.now.encoder, land.now.network.activation(target.layer)
    answer = land.activation_of(target)
    bent = tr("The sum after {activation}.").format(activation=tr(g.title))
    sentences = [tr("The sum as it is.") if g.name == "linear" else bent]
    if encoder.scales_targets:
        centre, spread = encoder.target_centre[target.unit or 0], encoder.target_spread[target.unit or 0]
        text = tr("Times {spread}, plus {centre}, it is in the data's units.")
        sentences.append(text.format(spread=show(spread), centre=show(centre)))
    caption = " ".join(sentences)
    stages = [*stages, WalkStage(tr("Prediction"), caption, (answer,))]
    if len(land.shape) == 2:
        stages.append(
            WalkStage(
                tr("From above"), tr("Flattened: height becomes colour."), (replace(answer, flat=True),)
            )
        )
    return stages


def _written_out(land: NeuronSurfaces, target: Spot) -> str:
    terms, bias = _terms(land, target), _bias(land, target)
    parts = [f"{show(weight)}·{spot.symbol}" for spot, weight in terms[:3]]
    parts += ["…"] * (len(terms) > 3) + ([] if bias is None else [show(bias)])
    return "z = " + (" + ".join(parts).replace("+ −", "− ") or "0")


def _spreads(land: NeuronSurfaces, layer: int) -> Floats:
    with np.errstate(all="ignore"):
        return clip_to_finite(land.trace.a[layer][: land.node_count].std(axis=0))


def _strongest(strengths: list[float], count: int) -> list[int]:
    """The indices of the strongest, in the layer's order so that they do not swap places in training."""
    return sorted(np.argsort(np.negative(strengths), kind="stable")[:count].tolist())


def _without_points(land: NeuronSurfaces, surface: Surface) -> Surface:
    """The surface without data points, which would crowd the early stages. A gate keeps its corners."""
    return surface if land.rows.are_corners else replace(surface, at_rows=None)
