"""The forward pass and backpropagation, planned once for a number of rows and then replayed."""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from operator import setitem

import numpy as np

from nnplayground.engine.activations import softmax_backward
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.arrays import SMALL_SIGNAL, Array, Op, Scratch, aligned, one_hot_steps, run_all
from nnplayground.engine.layers import Buffers, Connection, Dense
from nnplayground.engine.losses import UNSCORED, Loss, Targets
from nnplayground.engine.network import Network
from nnplayground.engine.threads import WORTH_A_THREAD

# A micro-batch is sized to take about ten milliseconds, and to keep its signals in the processor's cache.
MICRO_BATCH_PRODUCTS = 120_000_000
MICRO_BATCH_VALUES = 350_000
MICRO_BATCH_WINDOW_VALUES = 2_000_000
MICRO_BATCH_ROWS = 16  # fewer cost so much in calls and weights that thrice those values are better
MICRO_BATCH_TEXTS = 32  # the same for a transformer, whose step has many more calls
MICRO_BATCH_POSITIONS = 512  # with fewer, a transformer spends its time on fetching its weights
UPDATE_PRODUCTS = 32  # updating one parameter takes about as long as this many products
SHARES = 2  # the slot of the scratch memory for a term that is about to be added to a signal
SIDE_BY_SIDE = 4
SIDE_BY_SIDE_PARAMETERS = 4_000_000  # each of them needs a gradient of its own


def micro_batch_rows(architecture: Architecture) -> int:
    """How many rows to pass through at once. Larger batches are split into micro-batches."""
    units = sum(shape.units for shape in architecture.shapes)
    in_windows = sum(each.gathered for each in architecture.connections)
    # Many weights take a while just to be fetched from memory, so fewer rows would hardly be quicker.
    products = max(MICRO_BATCH_PRODUCTS, UPDATE_PRODUCTS * architecture.size)
    in_cache = min(MICRO_BATCH_VALUES // units, MICRO_BATCH_WINDOW_VALUES // (in_windows + 1))
    positions = architecture.shapes[-1].positions
    wanted = MICRO_BATCH_TEXTS if positions > 1 else MICRO_BATCH_ROWS
    rows = min(products // architecture.products, max(in_cache, min(3 * in_cache, wanted)), 4096)
    if positions > 1:
        affordable = 4 * MICRO_BATCH_PRODUCTS // architecture.products
        rows = max(rows, min(MICRO_BATCH_POSITIONS // positions, affordable))
    return 1 << (max(rows, 2).bit_length() - 1)


def micro_batches_at_once(architecture: Architecture) -> int:
    """How many micro-batches may go to different cores. Dense layers split their products instead."""
    products = sum(each.products for each in architecture.connections if not isinstance(each, Dense))
    worth_it = products * micro_batch_rows(architecture) >= 2 * WORTH_A_THREAD
    return SIDE_BY_SIDE if worth_it and architecture.size <= SIDE_BY_SIDE_PARAMETERS else 1


def micro_batch_steps(architecture: Architecture, batch_rows: int) -> int:
    """How many whole batches, with their updates, take as long as one micro-batch. At least 1."""
    step = batch_rows * architecture.products + UPDATE_PRODUCTS * architecture.size
    return max(1, min(micro_batch_rows(architecture) // batch_rows, MICRO_BATCH_PRODUCTS // step))


def _settle_ties(network: Network, layer: int, z: Array) -> None:
    z[np.abs(z) <= network.tie_margin(layer)] = 0


def _table(signal: Array) -> Array:
    return signal.reshape(-1, signal.shape[-1])


class Forward:
    """The forward pass, planned for a number of rows.

    z⁽ˡ⁾ = W⁽ˡ⁾·a⁽ˡ⁻¹⁾ + b⁽ˡ⁾ and a⁽ˡ⁾ = g(z⁽ˡ⁾), layer by layer. Fill `a[0]`, then `run()`.

    In `training` nobody looks at the signals, so a value is overwritten once it has been used.
    """

    def __init__(
        self,
        network: Network,
        rows: int,
        dropping: Collection[int] = (),
        last: int | None = None,
        training: bool = False,
        shown: bool = True,
    ) -> None:
        self.training, self.shown = training, shown and not training
        self.network = network
        self.rows = rows
        self.steps: list[Op] = []
        self.scratch = Scratch(network.parameters.dtype)
        self.buffers: dict[Connection, Buffers] = {}
        self.z: list[Array] = []
        self.activated: list[Array] = []  # g(z)
        self.a: list[Array] = []  # what the layer sends on: g(z) times its gates
        self.switches: dict[int, Array] = {}  # 0 for a neuron that is switched off
        self.dropout = {layer: self.new_signal(layer) for layer in dropping}  # the trainer fills these
        for layer in range(len(network.layers) if last is None else last + 1):
            self._plan_sum(layer)
            self._plan_activation(layer)

    def run(self) -> None:
        run_all(self.steps)

    def new_signal(self, layer: int) -> Array:
        return aligned(self.signal_shape(layer), self.network.parameters.dtype)

    def signal_shape(self, layer: int) -> tuple[int, ...]:
        return self.rows, *self.network.parameters.shape[:-1], self.network.architecture.shapes[layer].units

    def gates(self, layer: int) -> list[Array]:
        return [gates[layer] for gates in (self.switches, self.dropout) if layer in gates]

    def _plan_sum(self, layer: int) -> None:
        z = self.new_signal(layer)
        self.z.append(z)
        for connection in self.network.architecture.incoming[layer]:
            share = self.scratch.view(SHARES, z.shape) if connection.skips else z
            parameters, source = self.network.parameters_of(connection), self.a[connection.source]
            buffers = Buffers(parameters, source, share, self.scratch, self.training, self.shown)
            self.buffers[connection] = buffers
            self.steps += connection.forward(buffers)
            if connection.skips:
                self.steps.append(partial(np.add, z, share, z))
        if self.network.architecture.bias_count(layer):
            repeated = self._plan_biases(layer)
            self.steps.append(partial(np.add, z, repeated, z))

    def _plan_biases(self, layer: int) -> Array:
        """A buffer that repeats the biases to the shape of z, which makes adding them much quicker."""
        biases, z = self.network.biases(layer), self.z[layer]
        if not biases.flags.contiguous:  # those of a stack lie apart
            self.steps.append(partial(setitem, gathered := biases.copy(), ..., biases))
            biases = gathered
        repeated = self.scratch.view(0, z.shape if z.size <= SMALL_SIGNAL else z.shape[1:])
        self.steps.append(partial(setitem, repeated.reshape(-1, *biases.shape), ..., biases))
        return repeated

    def _plan_activation(self, index: int) -> None:
        layer, activation = self.network.layers[index], self.network.activation(index)
        a = z = self.z[index]
        if activation.jumps:
            self.steps.append(partial(_settle_ties, self.network, index, z))
        if layer.activation != "linear":
            a = z if self.training and activation.in_place else self.new_signal(index)
            # A softmax shares out 1 at each position.
            as_table = (
                _table if activation.elementwise else self.network.architecture.shapes[index].by_position
            )
            table = as_table(z)
            self.steps += activation.steps(table, table if a is z else as_table(a))
        self.activated.append(a)
        if layer.off:
            architecture = self.network.architecture
            on = ~np.isin(architecture.channel_ids(index), layer.off)
            self.switches[index] = np.tile(on, architecture.shapes[index].positions).astype(a.dtype)
        for gate in self.gates(index):
            gated = self.new_signal(index)
            self.steps.append(partial(np.multiply, a, gate, gated))
            a = gated
        self.a.append(a)


class Backward:
    """The backward pass, planned for a forward pass.

    δ⁽ˡ⁾ = ∂E/∂z⁽ˡ⁾ from the output back, and from it ∂E/∂w for every parameter.

    Run the forward pass, fill `targets`, then `run()`. E is the loss averaged over `batch_rows` rows,
    of which this pass may hold only some. It goes back no further than layer `first`.

    With `numbered` targets, E is the mean over the scored letters. A pass that holds only some of the
    batch cannot count those, and gives their sum.
    """

    def __init__(
        self,
        forward: Forward,
        loss: Loss,
        gradient: Array,
        batch_rows: int,
        to_input: bool = False,
        first: int = 1,
        numbered: bool = False,
    ) -> None:
        self.forward = forward
        self.network = network = forward.network
        self.gradient = network.with_parameters(gradient)  # for its views, laid out like the parameters
        output = network.architecture.output
        self.targets: Targets = forward.new_signal(output)
        self.delta = self._new_deltas()
        self.steps: list[Op] = []
        self._reached: set[int] = set()
        if numbered:
            self._plan_error_of_letters(loss, batch_rows)
        else:
            self._plan_error_of_rows(loss, batch_rows)
        for layer in range(output, first - 1, -1):
            if layer < output:
                self._plan_chain(layer)
            self._plan_gradients(layer, 0 if to_input else first)

    def run(self) -> None:
        run_all(self.steps)

    def _new_deltas(self) -> list[Array]:
        """A buffer for each layer's δ. In training, one that is done with serves again, and stays cached."""
        architecture, forward = self.network.architecture, self.forward
        deltas = {architecture.output: forward.new_signal(architecture.output)}
        spare: defaultdict[int, list[Array]] = defaultdict(list)  # by units
        for layer in range(architecture.output, 0, -1):
            for source in (each.source for each in architecture.incoming[layer] if each.source not in deltas):
                free = spare[architecture.shapes[source].units]
                deltas[source] = free.pop() if free else forward.new_signal(source)
            if forward.training:
                spare[architecture.shapes[layer].units].append(deltas[layer])
        return [deltas[layer] for layer in sorted(deltas)]

    def _plan_output_error(self, loss: Loss, targets: Array) -> None:
        network, outputs, delta = self.network, self.forward.a[-1], self.delta[-1]
        output = network.architecture.output
        cancels = network.layers[output].activation in loss.cancels_with and not self.forward.gates(output)
        # The perceptron rule has the same form: it passes ŷ − y straight through the step.
        if cancels or network.is_perceptron:
            self.steps.append(partial(np.subtract, outputs, targets, delta))
        else:
            self.steps.append(partial(loss.derivative, outputs, targets, delta))
            self._plan_chain(output)

    def _plan_error_of_letters(self, loss: Loss, batch_rows: int) -> None:
        shape, wanted = self.network.architecture.shapes[-1], self.targets
        self.targets = np.empty((self.forward.rows, shape.positions), np.intp)
        numbers, delta = self.targets.reshape(-1), shape.by_position(self.delta[-1])
        is_whole = self.forward.rows == batch_rows

        def weigh() -> None:
            unscored = np.flatnonzero(numbers == UNSCORED)
            delta[unscored] = 0
            if is_whole:
                np.multiply(delta, 1 / max(len(numbers) - len(unscored), 1), delta)

        self.steps += one_hot_steps(numbers, shape.by_position(wanted))
        self._plan_output_error(loss, wanted)
        self.steps.append(weigh)

    def _plan_error_of_rows(self, loss: Loss, batch_rows: int) -> None:
        targets, delta = self.targets, self.delta[-1]
        if loss.weighs_rows:
            self.targets = np.empty((*delta.shape[:-1], delta.shape[-1] + 1), delta.dtype)
            targets = self.targets[..., :-1]
        self._plan_output_error(loss, targets)
        if loss.weighs_rows:
            self.steps.append(partial(np.multiply, delta, self.targets[..., -1:], delta))
        if loss.class_weights:
            self.steps.append(lambda: np.multiply(delta, loss.row_weights(targets)[..., None], delta))
        if batch_rows > 1:
            self.steps.append(partial(np.divide, delta, np.array(batch_rows, delta.dtype), delta))

    def _plan_chain(self, layer: int) -> None:
        """Plans the chain rule through a layer's activation: δ = ∂E/∂a · g′(z)."""
        forward, delta, activation = self.forward, self.delta[layer], self.network.activation(layer)
        self.steps += [partial(np.multiply, delta, gate, delta) for gate in forward.gates(layer)]
        if not activation.elementwise:
            as_table = self.network.architecture.shapes[layer].by_position
            self.steps.append(partial(softmax_backward, as_table(forward.activated[layer]), as_table(delta)))
        elif activation.name != "linear":
            derivative = forward.scratch.view(0, delta.shape)
            self.steps += activation.derivative_steps(forward.z[layer], forward.activated[layer], derivative)
            self.steps.append(partial(np.multiply, delta, derivative, delta))

    def _plan_gradients(self, layer: int, first: int) -> None:
        delta, bias_gradient = self.delta[layer], self.gradient.biases(layer)
        if bias_gradient.size:
            by_bias = delta.reshape(-1, bias_gradient.size)
            ones = np.ones(len(by_bias), delta.dtype)  # a bias is the weight of an input that is always 1
            total = np.ascontiguousarray(bias_gradient)
            self.steps.append(partial(ones.dot, by_bias, total.ravel()))
            if total is not bias_gradient:
                self.steps.append(partial(setitem, bias_gradient, ..., total))
        for connection in self.network.architecture.incoming[layer]:
            buffers, source = self.forward.buffers[connection], connection.source
            self.steps += connection.parameter_gradients(
                buffers, delta, self.gradient.parameters_of(connection)
            )
            if source < first:
                continue
            if source in self._reached:  # it feeds several layers, and their errors add up
                extra = self.forward.scratch.view(SHARES, self.delta[source].shape)
                self.steps += connection.source_gradient(buffers, delta, extra)
                self.steps.append(partial(np.add, self.delta[source], extra, self.delta[source]))
            else:
                self.steps += connection.source_gradient(buffers, delta, self.delta[source])
                self._reached.add(source)
