"""Activation functions g(z). Each is one record: function, derivative, formulas, regions and export names."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.engine.arrays import SMALL_SIGNAL, Array, Op, run_all

# NumPy converts a Python number anew on every call, which costs as much as the call itself.
ZERO = np.array(0, np.float32)
ONE = np.array(1, np.float32)
LEAK = 0.01
SAFE_EXPONENT = 60  # e to this power, and to minus it, lie well within float32
GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715


@dataclass(frozen=True)
class Region:
    """A range of z, labelled on the activation chart. Its ends are rules of thumb."""

    start: float
    end: float
    state: Literal["off", "between", "on"]
    label: str


@dataclass(frozen=True)
class Activation:
    name: str
    title: str
    steps: Callable[[Array, Array], list[Op]]  # (z, out): they set out = g(z)
    derivative_steps: Callable[[Array, Array, Array], list[Op]]  # (z, a, out): out = g′(z), given a = g(z)
    formula: str  # LaTeX for g(z)
    in_text: tuple[str, str]  # both again, short and in plain text
    numpy_source: str  # an expression in z
    torch_source: str
    onnx: Callable[[Callable[..., str], str], str]  # (op, z): `op(name, *inputs, **attributes)` adds a node
    bounds: tuple[float, float]  # of g(z)
    regions: tuple[Region, ...] = ()
    straight: tuple[float, float] = (-1.0, 1.0)  # where g is close to a rising straight line
    gain: float = 1.0  # starting weights have variance gain / inputs
    saturates_beyond: float | None = None  # |z| at which the derivative has fallen to 4% of its greatest
    in_place: bool = False  # both lists of steps still work where a overwrites z
    periodic: bool = False
    jumps: bool = False  # at z = 0, so that a rounding error in z would decide the answer
    short_title: str = ""  # for a narrow layer
    applied: str = ""  # g at a number {z} for a calculator, where the title alone would not say which form
    elementwise: bool = True  # false for softmax alone, which has a backward step of its own

    @property
    def gives_probabilities(self) -> bool:
        return self.bounds == (0, 1)

    @property
    def finite_bounds(self) -> tuple[float, float] | None:
        return self.bounds if np.isfinite(self.bounds).all() else None

    def at(self, z: str) -> str:
        """g at that number, as text for a calculator."""
        return self.applied.format(z=f"({z})") or f"{self.title}({z})"

    def __call__(self, z: Array) -> Array:
        a = np.empty_like(z)
        with np.errstate(all="ignore"):
            run_all(self.steps(z, a))
        return a

    def derivative(self, z: Array) -> Array:
        derivative = np.empty_like(z)
        with np.errstate(all="ignore"):
            run_all(self.derivative_steps(z, self(z), derivative))
        return derivative


def _logistic(z: Array, out: Array) -> list[Op]:
    return [
        partial(np.negative, z, out),
        partial(np.exp, out, out),  # overflows to infinity far to the left, which rightly gives 0
        partial(np.add, out, ONE, out),
        partial(np.reciprocal, out, out),
    ]


def _logistic_derivative(z: Array, a: Array, out: Array) -> list[Op]:
    return [partial(np.subtract, ONE, a, out), partial(np.multiply, out, a, out)]


def _tanh_derivative(z: Array, a: Array, out: Array) -> list[Op]:
    return [partial(np.square, a, out), partial(np.subtract, ONE, out, out)]


def _at_least(least: float, z: Array, out: Array) -> Op:
    # Comparing with an array is five times as quick as comparing with one number.
    floor = np.full(z.shape if z.size <= SMALL_SIGNAL else z.shape[-1], least, out.dtype)
    return partial(np.maximum, z, floor, out=out)


def _relu(z: Array, out: Array) -> list[Op]:
    return [_at_least(0, z, out)]


def _leaky_relu(leak: float, z: Array, out: Array) -> list[Op]:
    return [partial(np.multiply, z, leak, out), partial(np.maximum, z, out, out=out)]


def _leaky_relu_derivative(leak: float, z: Array, a: Array, out: Array) -> list[Op]:
    return [partial(np.greater, z, ZERO, out), _at_least(leak, out, out)]


def _normal_share(z: Array) -> Array:
    """Φ(z), within 1e-7, by formula 26.2.17 of Abramowitz and Stegun, since NumPy has no erf."""
    t = 1 / (1 + 0.2316419 * np.abs(z))
    series = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))))
    tail = _normal_density(z) * series
    return np.where(z > 0, 1 - tail, tail)


def _normal_density(z: Array) -> Array:
    return np.asarray(np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi))


def _gelu_gate(z: Array) -> Array:
    gate: Array = np.tanh(GELU_SCALE * z * (1 + GELU_CUBIC * z * z))
    return gate


def _gelu(z: Array, out: Array) -> None:
    np.multiply(0.5 * z, 1 + _gelu_gate(z), out)


def _gelu_derivative(z: Array, a: Array, out: Array) -> None:
    gate = _gelu_gate(z)
    inner_derivative = GELU_SCALE * (1 + 3 * GELU_CUBIC * z * z)
    np.add(0.5 * (1 + gate), 0.5 * z * (1 - gate * gate) * inner_derivative, out)


def _softmax(z: Array, out: Array) -> list[Op]:
    # NumPy is slow along short rows, so a product adds them up. It repeats each sum, if that is cheap.
    columns = z.shape[-1]
    adder = np.ones((columns, columns if columns <= 16 else 1), out.dtype)
    sums = np.empty((*z.shape[:-1], adder.shape[1]), out.dtype)
    value, lowest, highest = z.item, z.argmin, z.argmax

    def exponentiate() -> None:
        if value(lowest()) > -SAFE_EXPONENT and value(highest()) < SAFE_EXPONENT:
            np.exp(z, out)
        else:  # with each row's largest at 0, exp cannot overflow
            out.T[...] = np.maximum.reduce(z.T.copy())
            np.exp(np.subtract(z, out, out), out)

    return [exponentiate, partial(out.dot, adder, sums), partial(np.divide, out, sums, out)] if z.size else []


def softmax_backward(a: Array, error: Array) -> None:
    """Turn ∂E/∂a into ∂E/∂z. Every output depends on every z, so one derivative per unit is not enough."""
    error -= (error * a).sum(axis=-1, keepdims=True)
    error *= a


def _three_regions(edge: float, low: str) -> tuple[Region, ...]:
    return (
        Region(-math.inf, -edge, "off", low),
        Region(-edge, edge, "between", N_("in between")),
        Region(edge, math.inf, "on", N_("on")),
    )


def _two_regions(low: str) -> tuple[Region, ...]:
    return Region(-math.inf, 0, "off", low), Region(0, math.inf, "on", N_("on"))


@lru_cache
def _leaky(leak: float) -> Activation:
    return Activation(
        "leaky-relu",
        N_("leaky ReLU"),
        short_title="leaky",
        applied="" if leak == LEAK else f"max({leak:f}".rstrip("0") + "·{z}, {z})",
        steps=partial(_leaky_relu, leak),
        derivative_steps=partial(_leaky_relu_derivative, leak),
        formula=rf"\max({leak} z, z)",
        in_text=(f"g(z) = max({leak}z, z)", N_("g′ = 1 or 0.01") if leak == LEAK else f"g′ ∈ {{1; {leak}}}"),
        numpy_source=f"np.maximum(z, {leak} * z)",
        torch_source=f"torch.nn.functional.leaky_relu(z, {leak})",
        onnx=lambda op, z: op("LeakyRelu", z, alpha=leak),
        bounds=(-math.inf, math.inf),
        regions=_two_regions(N_("nearly off")),
        straight=(0.0, math.inf),
        gain=2.0,
    )


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation(
            "linear",
            N_("linear"),
            steps=lambda z, out: [partial(np.copyto, out, z)],
            derivative_steps=lambda z, a, out: [partial(out.fill, 1)],
            formula="z",
            in_text=("g(z) = z", "g′ = 1"),
            numpy_source="z",
            torch_source="z",
            onnx=lambda op, z: z,
            bounds=(-math.inf, math.inf),
        ),
        Activation(
            "step",
            N_("step"),
            steps=lambda z, out: [partial(np.greater, z, ZERO, out)],
            derivative_steps=lambda z, a, out: [partial(out.fill, 0)],
            formula=r"1 \text{ if } z > 0, \text{ else } 0",
            in_text=(N_("g(z) = 1 if z > 0, else 0"), "g′ = 0"),
            numpy_source="(z > 0).astype(z.dtype)",
            torch_source="(z > 0).to(z.dtype)",
            onnx=lambda op, z: op("Sign", op("Relu", z)),
            bounds=(0, 1),
            regions=_two_regions(N_("off")),
            jumps=True,
        ),
        Activation(
            "logistic",
            N_("logistic"),
            steps=_logistic,
            derivative_steps=_logistic_derivative,
            in_place=True,
            formula=r"\frac{1}{1 + e^{-z}}",
            in_text=("g(z) = 1 / (1 + e⁻ᶻ)", "g′ = g·(1 − g)"),
            numpy_source="np.exp(-np.logaddexp(0, -z))",
            torch_source="torch.sigmoid(z)",
            onnx=lambda op, z: op("Sigmoid", z),
            bounds=(0, 1),
            saturates_beyond=4.6,
            regions=_three_regions(5, N_("off")),
            straight=(-0.6, 0.6),
        ),
        Activation(
            "tanh",
            N_("tanh"),
            steps=lambda z, out: [partial(np.tanh, z, out)],
            derivative_steps=_tanh_derivative,
            in_place=True,
            formula=r"\tanh z",
            in_text=("g(z) = tanh z", "g′ = 1 − tanh² z"),
            numpy_source="np.tanh(z)",
            torch_source="torch.tanh(z)",
            onnx=lambda op, z: op("Tanh", z),
            bounds=(-1, 1),
            saturates_beyond=2.3,
            regions=_three_regions(3, N_("near −1")),
            straight=(-0.3, 0.3),
        ),
        Activation(
            "relu",
            N_("ReLU"),
            steps=_relu,
            derivative_steps=lambda z, a, out: [partial(np.greater, z, ZERO, out)],
            in_place=True,
            formula=r"\max(0, z)",
            in_text=("g(z) = max(0, z)", N_("g′ = 1 if z > 0, else 0")),
            numpy_source="np.maximum(z, 0)",
            torch_source="torch.relu(z)",
            onnx=lambda op, z: op("Relu", z),
            bounds=(0, math.inf),
            regions=_two_regions(N_("off")),
            straight=(0.0, math.inf),
            gain=2.0,
        ),
        _leaky(LEAK),
        Activation(
            "gelu",
            N_("GELU"),  # in its usual tanh form, since NumPy has no erf
            steps=lambda z, out: [partial(_gelu, z, out)],
            derivative_steps=lambda z, a, out: [partial(_gelu_derivative, z, a, out)],
            formula=rf"\frac{{z}}{{2}} (1 + \tanh u),\ u = \sqrt{{2 / \pi}}\,(z + {GELU_CUBIC} z^3)",
            in_text=("g(z) ≈ z·Φ(z)", "g′ ≈ Φ(z) + z·φ(z)"),
            numpy_source=f"0.5 * z * (1 + np.tanh((2 / np.pi) ** 0.5 * (z + {GELU_CUBIC} * z**3)))",
            torch_source='torch.nn.functional.gelu(z, approximate="tanh")',
            onnx=lambda op, z: op("Gelu", z, approximate="tanh"),
            bounds=(-0.1701, math.inf),
            regions=_three_regions(2, N_("nearly off")),
            straight=(2.5, math.inf),
            gain=2.0,
        ),
        Activation(
            "sine",
            N_("sine"),
            steps=lambda z, out: [partial(np.sin, z, out)],
            derivative_steps=lambda z, a, out: [partial(np.cos, z, out)],
            formula=r"\sin z",
            in_text=("g(z) = sin z", "g′ = cos z"),
            numpy_source="np.sin(z)",
            torch_source="torch.sin(z)",
            onnx=lambda op, z: op("Sin", z),
            bounds=(-1, 1),
            periodic=True,
            straight=(-0.4, 0.4),
        ),
        Activation(
            "softmax",
            N_("softmax"),
            steps=_softmax,
            derivative_steps=_logistic_derivative,  # ∂aᵢ/∂zᵢ only; training uses softmax_backward
            formula=r"\frac{e^{z_i}}{\sum_k e^{z_k}}",
            in_text=("g(z) = eᶻ / Σₖ exp zₖ", "g′ = g·(1 − g)"),
            numpy_source="np.exp(z - np.logaddexp.reduce(z, axis=-1, keepdims=True))",
            torch_source="torch.softmax(z, dim=-1)",
            onnx=lambda op, z: op("Softmax", z, axis=-1),
            bounds=(0, 1),
            elementwise=False,
        ),
    )
}
# Textbooks differ on the step's value at 0. A layer chooses this form with `on_at_zero`.
HEAVISIDE = replace(
    ACTIVATIONS["step"],
    title=N_("Heaviside"),
    steps=lambda z, out: [partial(np.greater_equal, z, ZERO, out)],
    formula=r"1 \text{ if } z \geq 0, \text{ else } 0",
    in_text=(N_("g(z) = 1 if z ≥ 0, else 0"), "g′ = 0"),
    numpy_source="(z >= 0).astype(z.dtype)",
    torch_source="(z >= 0).to(z.dtype)",
    onnx=lambda op, z: op("Cast", op("GreaterOrEqual", z, op("Relu", z)), to=1),  # 1 is ONNX's float32
)
EXACT_GELU = replace(
    ACTIVATIONS["gelu"],
    steps=lambda z, out: [lambda: np.multiply(z, _normal_share(z), out)],
    derivative_steps=lambda z, a, out: [lambda: np.add(_normal_share(z), z * _normal_density(z), out)],
    applied="{z}·Φ{z}",
    formula=r"z\,\Phi(z)",
    in_text=("g(z) = z·Φ(z)", "g′ = Φ(z) + z·φ(z)"),
    numpy_source="0.5 * z * (1 + np.vectorize(erf, [z.dtype])(z / 2**0.5))",
    torch_source="torch.nn.functional.gelu(z)",
    onnx=lambda op, z: op("Gelu", z),
)
HIDDEN_ACTIVATIONS = tuple(name for name, activation in ACTIVATIONS.items() if activation.elementwise)


def activation_for(
    activation: str, on_at_zero: bool = False, leak: float = LEAK, exact: bool = False
) -> Activation:
    """The activation in the form that those settings of a layer choose."""
    if activation == "leaky-relu":
        return _leaky(leak)
    forms = {"step": on_at_zero and HEAVISIDE, "gelu": exact and EXACT_GELU}
    return forms.get(activation) or ACTIVATIONS[activation]


def activation_named(text: str) -> Activation:
    name = text.strip().lower().replace("_", "-")
    found = ACTIVATIONS.get("logistic" if name == "sigmoid" else name)
    if found is None:
        raise PlaygroundError(
            tr("There is no activation called “{name}”. Choose from {choices}.").format(
                name=text, choices=", ".join(ACTIVATIONS)
            )
        )
    return found
