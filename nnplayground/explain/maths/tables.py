"""Attention and the output's softmax worked out in tables, with an equation behind every cell."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.engine.arrays import Array
from nnplayground.engine.inference import Trace
from nnplayground.engine.working import factor, number, sum_of_products, written_sum
from nnplayground.explain.inside.selection import Spot, subscripts, superscript
from nnplayground.explain.maths.arithmetic import letter_name, renamed, softmax_group
from nnplayground.explain.maths.equation import Equation
from nnplayground.explain.maths.terms import terms_of
from nnplayground.explain.notation.numbers import fixed, show
from nnplayground.state.checkpoint import Checkpoint

DECIMALS = 3
Cell = tuple[int, int]  # row and column; the totals stand in the column after the last
Written = tuple[str, str]  # a symbol and its expression


@dataclass(frozen=True, eq=False)
class Line:
    """A row of a table. Its functions are told how many terms of a sum they may write out."""

    label: str
    values: Array
    written: Callable[[int, int], Written]  # for a column
    total: tuple[float, Callable[[int], Written]] | None = None
    adds_up: bool = False  # the total is the sum of the values
    are_shares: bool = False
    rank: float = np.inf  # where not all rows fit, the lowest go


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    heads: list[str]  # of the columns, and last that of the totals
    ranks: Array  # of the columns, as `Line.rank`
    lines: list[Line]
    start: Cell  # whose equation is shown until another is chosen

    def equation(self, cell: Cell, most: int) -> Equation | None:
        line, column = self.lines[cell[0]], cell[1]
        if column < len(line.values):
            return Equation(*line.written(column, most), float(line.values[column]))
        return None if line.total is None else Equation(*line.total[1](most), line.total[0])


def _summed(
    label: str, values: Array, written: Callable[[int, int], Written], symbol: str, are_shares: bool = False
) -> Line:
    def total(most: int) -> Written:
        return symbol, written_sum(values, lambda each: factor(values[each]), 2 * most)

    return Line(label, values, written, (float(values.sum()), total), True, are_shares)


def _softmax_lines(letter: str, scores: Array, label: str, symbol: Callable[[int], str]) -> list[Line]:
    """From scores to shares. The highest score is taken off all, which cancels and keeps exp within 1."""
    top = scores.max()
    powers = np.exp(scores - top)
    shifted = f"exp({letter} {'+' if top < 0 else '−'} {fixed(abs(top), DECIMALS)})"

    def power(at: int, most: int) -> Written:
        return "", f"exp({number(scores[at])} − {factor(top)})"

    def share(at: int, most: int) -> Written:
        return symbol(at), f"{number(powers[at])} / {number(powers.sum())}"

    return [_summed(shifted, powers, power, "Σ"), _summed(label, powers / powers.sum(), share, "Σ", True)]


def softmax_table(now: Checkpoint, trace: Trace, neuron: Spot) -> Table:
    """From the sums of the outputs at one position to their chances."""
    network, group = now.network, softmax_group(now.network, neuron)
    z = trace.z[neuron.layer][0, group].astype(np.float64)

    def named(letter: str, at: int) -> str:
        return renamed(network, Spot(neuron.layer, group.start + at), letter)

    def weighted_sum(at: int, most: int) -> Written:
        terms = terms_of(network, trace, Spot(neuron.layer, group.start + at), most)
        return named("z", at), terms.written(max(most - 1, 2))

    lines = [
        Line(tr("sum z"), z, weighted_sum),
        *_softmax_lines("z", z, tr("chance ŷ"), lambda at: named("ŷ", at).partition("⁽")[0]),
    ]
    heads = [tr("“{letter}”").format(letter=name) for name in now.output_names]
    return Table(tr("Next letter"), [*heads, "Σ"], z, lines, (2, (neuron.unit or 0) - group.start))


class WorkedHead:
    """One head's work at the position of a unit of attention.

    It looks closer at one `source` position and one `part` of the head's vectors. The head, the source and
    the part are by default those that add most to the unit.
    """

    def __init__(
        self,
        now: Checkpoint,
        trace: Trace,
        neuron: Spot,
        head: int | None = None,
        source: int | None = None,
        part: int | None = None,
    ) -> None:
        connection, letters = now.network.architecture.incoming[neuron.layer][0], now.schema.input.letters
        self.layer, self._own = neuron.layer, now.network.parameters_of(connection)
        self.position, channel = divmod(neuron.unit or 0, connection.target_shape.channels)
        a, seen = trace.a[connection.source][0], slice(self.position + 1)
        heads = connection.attend(a, self._own)
        assert heads is not None and letters is not None
        mixed = heads.mixed[:, self.position]
        added = mixed * self._own["output"][channel].reshape(mixed.shape)
        self.head = int(np.abs(added.sum(axis=1)).argmax()) if head is None else head
        self.part = int(np.abs(added[self.head]).argmax()) if part is None else part
        self._first = self.head * mixed.shape[1]  # the head's first row in the matrices
        self._a = connection.source_shape.by_position(a)[seen].astype(np.float64)
        self._query, self._keys = heads.queries[self.head, self.position], heads.keys[self.head, seen]
        self._values = heads.values[self.head, seen]
        self._scores = heads.scores[self.head, self.position, seen]
        self._shares = heads.weights[self.head, self.position, seen]
        self.source = int(self._shares.argmax()) if source is None else source
        self._name = partial(letter_name, letters, trace.z[0][0])

    def origin(self) -> Spot:
        """The unit at the source position that adds most to the value there."""
        products = self._own["values"][self._first + self.part] * self._a[self.source]
        strongest = int((products * np.sign(products.sum())).argmax())
        return Spot(self.layer - 1, self.source * len(products) + strongest)

    def keys(self) -> Table:
        """The query, and under it each key with its dot product. Row 1 + s is position s."""
        query = tr("query of {letter}").format(letter=self._name(self.position))
        lines = [Line(query, self._query, partial(self._projected, "queries", self.position))]
        for s, key in enumerate(self._keys):
            label = tr("key of {letter} at {position}").format(letter=self._name(s), position=s + 1)
            total = float(key @ self._query), partial(self._dot_product, s)
            lines.append(Line(label, key, partial(self._projected, "keys", s), total, rank=self._shares[s]))
        heads = [str(self._first + part + 1) for part in range(len(self._query))]
        ranks = np.abs(self._query * self._keys[self.source])
        return Table(tr("Query and keys"), [*heads, "q·k"], ranks, lines, (1 + self.source, len(heads)))

    def softmax(self) -> Table:
        """From the dot products to the shares of attention. Column s is position s."""
        dots, size = self._keys @ self._query, len(self._query)
        slope = self._own["slopes"][self.head, 0] if "slopes" in self._own else None

        def score(s: int, most: int) -> Written:
            penalty = "" if slope is None else f" − {factor(slope)}·{self.position - s}"
            return "e" + subscripts((self.position, s)), f"{number(dots[s])} / √({size}){penalty}"

        label = tr("score e") + f" = q·k / √{size}"
        if slope is not None:
            label += f" {'+' if slope < 0 else '−'} {show(abs(slope), 4)}·({self.position + 1} − s)"
        lines = [
            Line(tr("query · key"), dots, self._dot_product),
            Line(label, self._scores, score),
            *_softmax_lines("e", self._scores, tr("share α"), self._share_symbol),
        ]
        return self._by_letter(tr("position s"), lines, (3, self.source))

    def mix(self) -> Table:
        """The values' weighted sum, for one part. Column s is position s."""
        shares, values, part = self._shares, self._values[:, self.part], subscripts([self._first + self.part])

        def value(s: int, most: int) -> Written:
            return self._projected("values", s, self.part, most)

        def product(s: int, most: int) -> Written:
            symbol = f"{self._share_symbol(s)}·v{subscripts((s, self._first + self.part))}"
            return symbol, f"{number(shares[s])}·{factor(values[s])}"

        lines = [
            self.softmax().lines[-1],
            Line(tr("value v{index}").format(index=part), values, value),
            _summed(tr("share × value"), shares * values, product, f"h{part}{superscript(self.layer)}"),
        ]
        return self._by_letter(tr("position s"), lines, (2, len(shares)))

    def _by_letter(self, title: str, lines: list[Line], start: Cell) -> Table:
        heads = [f"{s + 1} {self._name(s)}" for s in range(self.position + 1)]
        return Table(title, [*heads, "Σ"], self._shares, lines, start)

    def _share_symbol(self, s: int) -> str:
        return "α" + subscripts((self.position, s))

    def _projected(self, name: str, s: int, part: int, most: int) -> Written:
        row = self._first + part
        return name[0] + subscripts((s, row)), sum_of_products(self._own[name][row], self._a[s], most)

    def _dot_product(self, s: int, most: int) -> Written:
        symbol = f"q{subscripts([self.position])}·k{subscripts([s])}"
        return symbol, sum_of_products(self._query, self._keys[s], most)
