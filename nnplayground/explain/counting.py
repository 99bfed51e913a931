"""The parameter count as a sum that can be checked by hand."""

from dataclasses import dataclass

from nnplayground.engine.layers import Connection, Windowed
from nnplayground.engine.network import Network
from nnplayground.explain.numbers import whole
from nnplayground.i18n import tr


@dataclass(frozen=True)
class CountLine:
    layer: str
    sum: str  # such as "256 × 12 + 12"
    parameters: int
    links: int


def count_lines(network: Network) -> list[CountLine]:
    lines = []
    for index, count in enumerate(network.counts[1:], 1):
        terms = [
            _product(network, each) for each in network.architecture.incoming[index] if each.weight_count
        ]
        biases = tr("{count:,} held fixed") if network.layers[index].fixed_biases else "{count:,}"
        text = " + ".join([*terms, biases.format(count=count.biases)] if count.biases else terms) or tr(
            "no weights"
        )
        if count.cut:
            text += " − " + tr("{count:,} cut").format(count=count.cut)
        lines.append(CountLine(network.architecture.layer_name(index), text, count.parameters, count.links))
    return lines


def _product(network: Network, connection: Connection) -> str:
    rows, columns = connection.weight_shape
    if not isinstance(connection, Windowed):
        return f"{whole(columns)} × {whole(rows)}"
    window = f"({connection.kernel}·{connection.kernel}·{connection.source_shape.channels})"
    product = f"{window} × {whole(rows)}"
    shared = network.layers[connection.target].spec.shares_weights
    return tr("{product} shared").format(product=product) if shared else product
