"""A layer's settings: everything about it but its parameters."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LayerSettings:
    """A layer's settings. The project file stores each by name, where it differs from its default."""

    kind: str
    neurons: tuple[int, ...] = ()  # stable ids of its neurons or maps; none if it keeps its source's
    activation: str = "linear"
    biases: bool = False
    bias_per_unit: bool = False  # where weights are shared; otherwise each map shares one bias too
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    rounds_up: bool = False  # a last pooling window may hang over the edge
    height: int = 1  # of an input image, whose channels are its neurons
    width: int = 1  # or the window of an input of letters
    letters: int = 0  # the size of the input's alphabet, if its units hold letters' numbers
    heads: int = 1
    head_size: int = 1  # the length of one head's queries, keys and values
    slopes: bool = False  # each head learns how much to favour near positions
    frozen: bool = False
    fixed_biases: bool = False  # training leaves its biases alone
    on_at_zero: bool = False  # a step gives 1 at z = 0, instead of 0
    leak: float = 0.01  # a leaky ReLU's slope below 0
    exact: bool = False  # a GELU is z·Φ(z) itself, and not its usual tanh form
    off: tuple[int, ...] = ()  # ids of neurons that are switched off and send 0
    id: int = -1  # stable across edits; the architecture gives it

    @property
    def size(self) -> int:
        return len(self.neurons)
