"""Carrying what a network has learned into a changed architecture.

The new network is built from the input on. Each layer takes over the weights that it still has. To adjust
them, they are rescaled if an activation changed, and corrected by least squares to give the old z.
"""

from dataclasses import replace

import numpy as np

from nnplayground.base.jobs import allow_cancel
from nnplayground.editing.correspondence import Origin, common_channels, common_places, nearest_positions
from nnplayground.editing.least_squares import refit_biases, refit_weights
from nnplayground.editing.near_identity import start_narrow, straighten
from nnplayground.editing.rescaling import Rescaling, rescaling_for
from nnplayground.editing.signals import LazyForward, clipped
from nnplayground.editing.transformer_blocks import branches
from nnplayground.editing.widening import widen_exactly
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import Array, Indices
from nnplayground.engine.initializers import initial_network
from nnplayground.engine.layers import Connection, Dense, WeightedSum
from nnplayground.engine.layers.weighted_sum import NEW
from nnplayground.engine.network import Network
from nnplayground.engine.optimizers import Optimizer

INTO_NEW_NEURON = NEW - 1


def only_grows(old: Architecture, new: Architecture) -> bool:
    """Whether neurons or weighted skip connections are only added, so that nothing needs refitting."""
    return (
        len(old.layers) == len(new.layers)
        and set(old.skips) <= set(new.skips)
        and all(
            a == replace(b, neurons=b.neurons[: a.size]) for a, b in zip(old.layers, new.layers, strict=True)
        )
        and all(_stays_exact(old.connection(each.source, each.target), each) for each in new.connections)
    )


def _stays_exact(old: Connection | None, new: Connection) -> bool:
    """Whether a connection that has grown, or is new, can leave the old units' z as they were."""
    return isinstance(new, WeightedSum) if old is None else old == new or new.grows_exactly


class Transfer:
    """Builds `network`, with the old weights wherever they still fit and fresh ones elsewhere."""

    def __init__(
        self,
        old: Network,
        architecture: Architecture,
        seed: int,
        rows: Array,
        before: LazyForward | None = None,
    ) -> None:
        """Builds the network. `rows` are typical inputs, and `before` the old network's signals for them.

        With `before`, the weights are also adjusted, to compute as nearly as they can what the old ones did.
        """
        self._old, self._before = old, before
        self._cut = np.zeros(architecture.size, bool)
        self._new = new = replace(initial_network(architecture, seed), cut=self._cut)
        # Per parameter: the old one that it continues, and what that was multiplied by.
        self._source = np.full(architecture.size, NEW, np.int32)
        self._factor = np.ones(architecture.size, np.float32)
        self._shared = _unchanged_layers(old.architecture, architecture) if before else 0
        self.signals = LazyForward(new, rows, before, self._shared)
        self._origins: list[Origin | None] = []
        with np.errstate(all="ignore"):
            for index in range(len(architecture.layers)):
                allow_cancel()
                self._origins.append(self._build_layer(index))
        if before is None:
            widen_exactly(old.architecture, new, seed)
        self.network = Network(architecture, new.parameters, self._cut if self._cut.any() else None)

    def moments(self, old: Array | None, optimizer: Optimizer) -> Array | None:
        """The optimizer's running sums, each following its weight.

        A new weight has no momentum, and its neighbours' mean square: with none it would take huge steps.
        Those into a new neuron get none, since nothing depends on them yet and their gradient starts at 0.
        """
        if old is None or len(old) != optimizer.moments:
            return None
        architecture, carried = self.network.architecture, self._source >= 0
        new = old.take(self._source, axis=1, mode="clip")
        new[:, ~carried] = 0
        rescaled = np.flatnonzero(self._factor != 1)
        for sums, old_sums, power in zip(new, old, optimizer.powers, strict=True):
            sums[rescaled] /= np.maximum(self._factor[rescaled], 1e-3) ** power
            if power % 2 == 0:
                for span in (block.span for block in architecture.blocks):
                    if (fresh := self._source[span] == NEW).any():
                        neighbours = sums[span][carried[span]]
                        sums[span][fresh] = (neighbours if len(neighbours) else old_sums).mean()
        return new

    def _build_layer(self, index: int) -> Origin | None:
        """Fills in a layer's parameters, and returns which old neurons or maps its own stand for."""
        old, new, layer = self._old.architecture, self._new.architecture, self._new.layers[index]
        was = old.find(layer.id)
        if new.channel_owner(index) != index:
            return self._build_follower(index, was)
        if was is None:
            return self._insert_layer(index) if 0 < index < new.output else None
        origin = common_channels(old, was, new, index)
        return self._carry_layer(index, origin) if index and len(origin.new) else origin

    def _build_follower(self, index: int, was: int | None) -> Origin | None:
        """Builds a layer that keeps its source's neurons or maps. Its parameters follow those."""
        old, new, source = self._old.architecture, self._new.architecture, self._origins[-1]
        if not new.blocks_of(index):
            return source
        if was is None:
            self._start_near_identity(index)
            return source
        if source is not None and source.layer == old.channel_owner(was) and len(source.new):
            own = source._replace(layer=was)
        else:  # behind another source, they stay in their places
            same = np.arange(min(old.shapes[was].channels, new.shapes[index].channels))
            own = Origin(was, same, same, np.ones(len(same), np.float32))
        return self._carry_layer(index, own)._replace(layer=old.channel_owner(was))

    def _start_near_identity(self, index: int) -> None:
        if self._before is not None:
            new, main = self._new, self._new.architecture.incoming[index][0]
            main.start_near_identity(
                new.parameters_of(main), new.biases(index), clipped(self.signals.outputs(index - 1))
            )

    def _insert_layer(self, index: int) -> Origin | None:
        new, source = self._new.architecture, self._origins[-1]
        main = new.incoming[index][0]
        if branch := next((each for each in branches(new) if index in each), None):
            if index == branch[-1]:  # it adds nothing to the stream yet
                for block in new.blocks_of(index):
                    if block.is_bias or block.is_on_links or block.parameter.axes[0] == "target":
                        self._new.values(block)[...] = 0
                return self._origins[branch.start - 1]
            if self._old.architecture.find(new.layers[branch[-1]].id) is None:
                return None  # its random weights reach nothing
        if not isinstance(main, WeightedSum):
            self._start_near_identity(index)
            return None
        if main.window is None and main.target_shape.units < main.source_shape.units:
            was_next = self._old.architecture.find(new.layers[index + 1].id)
            if self._before is not None and was_next is not None:
                wanted = self._before.sums(was_next).reshape(self._before.rows, -1)
                start_narrow(self.signals, index, wanted)
            return None
        used = main.copy_inputs(self._new.weights(main))
        gain = np.ones(used, np.float32) if self._before is None else straighten(self.signals, index, used)
        flattens = main.window is None and main.source_shape.is_map
        return source.through(gain) if source and not flattens else None

    def _carry_layer(self, index: int, origin: Origin) -> Origin:
        old, new, was, before = self._old, self._new, origin.layer, self._before
        layer, (main, *skips) = new.layers[index], new.architecture.incoming[index]
        positions = nearest_positions(old.architecture, was, new.architecture, index)
        rescaling, carried = Rescaling.uniform(len(origin.new)), False
        if isinstance(main, WeightedSum):
            if before is not None and layer.activation != old.layers[was].activation:
                z = before.sums(was)[..., origin.old].reshape(-1, len(origin.old))
                rescaling = rescaling_for(old.activation(was), new, index, z)
            carried = self._carry_weights(main, origin, positions, rescaling.scale)
        else:
            self._carry_by_name(main, origin)
        for skip in skips:
            if isinstance(skip, WeightedSum):
                self._carry_weights(skip, origin, positions, rescaling.scale)
        self._carry_biases(index, origin, positions, rescaling)

        if before is not None and index >= self._shared:
            wanted = before.sums(was)[:, positions[:, None], origin.old] * rescaling.scale + rescaling.shift
            wanted = wanted.astype(np.float32, copy=False)
            if isinstance(main, WeightedSum) and not (carried and layer.frozen):
                refit_weights(self.signals, main, origin.new, wanted)
            refit_biases(self.signals, index, origin.new, wanted)
        if len(added := np.setdiff1d(np.arange(layer.size), origin.new, True)):
            if layer.activation == "softmax":
                self._keep_new_classes_behind(origin.new, added)
            elif index < new.architecture.output:
                self._start_new_neurons(index, added)
        return origin._replace(gain=rescaling.gain)

    def _carry_by_name(self, connection: Connection, target: Origin) -> None:
        """Copies each parameter from the old one of its name. What reads a new neuron or head starts at 0."""
        old, source = self._old.architecture, self._origins[connection.source]
        was = old.incoming[target.layer][0]
        if source is not None and source.layer != old.channel_owner(was.source):
            source = None
        olds = {block.parameter.name: block for block in old.blocks if block.connection == was}
        for block in self._new.architecture.blocks:
            if block.connection != connection or (before := olds.get(block.parameter.name)) is None:
                continue
            axes, old_shape, shape = block.parameter.axes, before.parameter.shape, block.parameter.shape
            follow = {
                "target": (target, was.target_shape.channels, connection.target_shape.channels),
                "source": (source, was.source_shape.channels, connection.source_shape.channels),
                None: (None, 1, 1),
            }
            rows, columns = (common_places(*follow[axes[at]], old_shape[at], shape[at]) for at in (0, 1))
            if old.letters:  # heads and positions come and go at the end
                rows, columns = (
                    (np.arange(min(old_shape[at], shape[at])),) * 2 if axes[at] is None else kept
                    for at, kept in enumerate((rows, columns))
                )
            if rows is None or columns is None:
                continue
            silent = (
                np.arange(shape[at]) if axes[at] == "source" or (at and axes[at] is None) else kept[1]
                for at, kept in enumerate((rows, columns))
            )
            self._new.values(block)[np.ix_(*silent)] = 0
            taken = before.span.start + np.add.outer(rows[0] * old_shape[1], columns[0])
            places = block.span.start + np.add.outer(rows[1] * shape[1], columns[1])
            self._new.parameters[places], self._source[places] = self._old.parameters[taken], taken
            if self._old.cut is not None:
                self._cut[places] = self._old.cut[taken]

    def _carry_biases(self, index: int, origin: Origin, positions: Indices, rescaling: Rescaling) -> None:
        old, new = self._old, self._new
        if not (old.layers[origin.layer].biases and new.layers[index].biases):
            return
        span, width = old.architecture.bias_spans[origin.layer], new.architecture.shapes[index].channels
        source = np.arange(span.start, span.stop).reshape(-1, old.architecture.shapes[origin.layer].channels)
        source = source[positions[: len(new.biases(index)) // width] % len(source)][:, origin.old]
        values = old.parameters[source] * rescaling.scale + rescaling.shift
        for vector, part in (
            (new.parameters, values),
            (self._source, source),
            (self._factor, rescaling.scale),
        ):
            vector[new.architecture.bias_spans[index]].reshape(-1, width)[:, origin.new] = part

    def _carry_weights(
        self, connection: WeightedSum, target: Origin, positions: Indices, scale: Array
    ) -> bool:
        """Copies the old weights, and returns whether there were any. Links out of new neurons start at 0."""
        old, span = self._old, self._new.architecture.weight_spans[connection]
        weights, sources, factors, cut = (
            vector[span].reshape(connection.weight_grid)
            for vector in (self._new.parameters, self._source, self._factor, self._cut)
        )
        found = self._old_weights(connection, target.layer, positions)
        if found is not None or connection.skips or self._before is not None:
            weights[:, target.new] = 0
        if found is None:
            return False
        grid, source = found
        taken = grid[_block(target.old, source.old, grid.shape)]
        place, exists = _block(target.new, source.new, weights.shape), taken != NEW
        factor = (scale[:, None, None] * source.gain).astype(np.float32, copy=False)
        values = old.parameters.take(taken)
        values *= factor
        values *= exists
        weights[place] = clipped(values)
        sources[place], factors[place] = taken, factor
        if old.cut is not None:
            cut[place] = old.cut[taken] & exists
        return True

    def _old_weights(
        self, connection: WeightedSum, was: int, positions: Indices
    ) -> tuple[Indices, Origin] | None:
        """The parameter indices of the old connection that this one continues, and its source's origin."""
        old, source = self._old.architecture, self._origins[connection.source]
        source_id = self._new.layers[connection.source].id
        for each in old.incoming[was]:
            if source is None or not len(source.new) or old.channel_owner(each.source) != source.layer:
                continue
            if connection.skips and not (each.skips and old.layers[each.source].id == source_id):
                continue
            if (grid := self._weight_indices(each, connection, positions)) is not None:
                return grid, source
        main = old.incoming[was][0]
        if self._before is None and not connection.skips and main.weight_grid == connection.weight_grid:
            # Another source of the same size. Unadjusted, the weights stay in their places.
            same = np.arange(connection.source_shape.channels)
            if (grid := self._weight_indices(main, connection, positions)) is not None:
                return grid, Origin(main.source, same, same, np.ones(len(same), np.float32))
        return None

    def _start_new_neurons(self, index: int, added: Indices) -> None:
        """Centres the new neurons' z on the data, so that they start neither dead nor saturated."""
        refit_biases(self.signals, index, added, np.zeros((1, 1, 1), np.float32))
        plan = self._new.architecture
        self._source[plan.bias_spans[index]].reshape(-1, plan.layers[index].size)[:, added] = INTO_NEW_NEURON
        for each in plan.incoming[index]:
            if each.weight_count:
                self._source[plan.weight_spans[each]].reshape(each.weight_grid)[:, added] = INTO_NEW_NEURON

    def _keep_new_classes_behind(self, kept: Indices, added: Indices) -> None:
        """Starts each new class as the average of the others, which never wins, so no answer changes."""
        new = self._new
        for values in (new.biases(-1), *map(new.weights, new.architecture.incoming[-1])):
            if len(values):
                values[added] = values[kept].mean(axis=0)

    def _weight_indices(self, before: Connection, after: WeightedSum, positions: Indices) -> Indices | None:
        """The old connection's parameter indices, on a grid with the new positions and the old channels."""
        old = self._old.architecture
        span = old.weight_spans[before]
        indices = np.arange(span.start, span.stop, dtype=np.int32).reshape(before.weight_grid)
        other_window = old.letters and old.shapes[0] != self._new.architecture.shapes[0]
        if other_window and isinstance(before, Dense) and isinstance(after, Dense):
            # A letter keeps its weights by its age, and the newest is the last.
            count = after.source_shape.positions
            return np.pad(indices, ((0, 0), (0, 0), (count, 0), (0, 0)), constant_values=NEW)[:, :, -count:]
        return after.regridded(before, indices, positions)


def _block(rows: Indices, columns: Indices, shape: tuple[int, ...]) -> tuple[slice | Indices, ...]:
    """An index for those target and source channels of a weight grid. Slices are much quicker."""
    if all(np.array_equal(each, np.arange(len(each))) for each in (rows, columns)):
        return slice(None), slice(len(rows)), slice(None), slice(len(columns))
    return np.ix_(np.arange(shape[0]), rows, np.arange(shape[2]), columns)


def _unchanged_layers(old: Architecture, new: Architecture) -> int:
    """How many layers, counted from the input, are the same in both."""
    pairs = zip(
        zip(old.layers, old.incoming, strict=True), zip(new.layers, new.incoming, strict=True), strict=False
    )
    return next((index for index, (before, after) in enumerate(pairs) if before != after), len(new.layers))
