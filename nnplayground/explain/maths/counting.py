"""The parameter count as a sum that can be checked by hand."""

from dataclasses import dataclass

from nnplayground.base.i18n import tr
from nnplayground.engine.network import Network


@dataclass(frozen=True)
class CountLine:
    layer: str
    sum: str  # such as "256 × 12 + 12"
    parameters: int
    links: int


def count_lines(network: Network) -> list[CountLine]:
    lines = []
    for index, count in enumerate(network.counts[1:], 1):
        terms = [each.count_text() for each in network.architecture.incoming[index] if each.parameters]
        biases = tr("{count:,} held fixed") if network.layers[index].fixed_biases else "{count:,}"
        text = " + ".join([*terms, biases.format(count=count.biases)] if count.biases else terms) or tr(
            "no weights"
        )
        if count.cut:
            text += " − " + tr("{count:,} cut").format(count=count.cut)
        lines.append(CountLine(network.architecture.layer_name(index), text, count.parameters, count.links))
    return lines
