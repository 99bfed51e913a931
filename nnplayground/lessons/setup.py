"""How a step sets the playground up, and what all tables of a lesson file share."""

import difflib
import io
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.i18n import N_, tr
from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.editing import edits
from nnplayground.editing.architecture_edits import replace_layer
from nnplayground.editing.pruning import LARGEST_WEIGHT
from nnplayground.engine.activations import activation_named
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.checks import Value
from nnplayground.project import recipes
from nnplayground.project.data_options import with_data_options
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.nnp.reader import read_project
from nnplayground.state.checkpoint import Checkpoint

# The keys of a set-up that leave the network and its data alone.
VIEW_KEYS = {
    "probe",
    "row",
    "typed",
    "photo",
    "select",
    "thresholds",
    "tab",
    "landscape",
    "head",
    "grid",
    "scene",
}
_NEEDS = {
    bool: N_("{name} needs true or false"),
    str: N_("{name} needs a name"),
    int: N_("{name} needs a whole number"),
    float: N_("{name} needs a number"),
}


def require_known(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        near = difflib.get_close_matches(name, list(known), 1)
        if near:
            text = tr("there is no {kind} “{name}”; the nearest is {names}")
        else:
            text = tr("there is no {kind} “{name}”; choose from {names}")
        raise ValueError(text.format(kind=tr(what), name=name, names=", ".join(near or known)))
    return name


def in_context(what: str) -> AfterValidator:
    """A validator for names listed in the context, where the window puts its panels and controls."""

    def check(name: str, info: ValidationInfo) -> str:
        return (
            require_known(name, info.context[what], what) if info.context and what in info.context else name
        )

    return AfterValidator(check)


PanelName = Annotated[str, in_context(N_("panel"))]


def _refuse_infinity(value: float) -> float:
    if np.isinf(value):
        raise ValueError(tr("this must be a finite number, or nan for a missing one"))
    return value


class TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Setup(TomlTable):
    """A step's setup. With `example` or `data` it starts afresh; else it changes what the learner has."""

    example: str | None = None  # or a .nnp file beside the lesson
    data: str | None = None
    noise: Annotated[float, Field(ge=0, le=1)] | None = None
    window: Annotated[int, Field(ge=1)] | None = None
    validation: Annotated[float, Field(ge=0, le=0.5)] | None = None  # its share of the rows
    scaled: bool | None = None
    hidden: list[int] | None = None
    activation: str | None = None
    output_activation: str | None = None
    settings: dict[str, Value] = {}
    reset: bool = False
    parameters: list[Annotated[float, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]] | None = None
    probe: list[Annotated[float, Field(allow_inf_nan=True), AfterValidator(_refuse_infinity)]] | None = None
    row: Annotated[int, Field(ge=1)] | None = None  # of the data, as the probe
    photo: str | None = None  # a picture beside the lesson, as the probe
    # The layer, the neuron and, for a link, the neuron of the layer before; 0 is its bias node.
    select: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Field(min_length=1, max_length=3)] | None = (
        None
    )
    thresholds: bool = False  # biases are shown as thresholds, until the next fresh start
    typed: str | None = None  # the probe, for text and sequences
    tab: PanelName | None = None
    landscape: Literal["one", "two", "run", "race"] | None = None
    head: Annotated[int, Field(ge=1)] | None = None  # the only head of attention that is shown
    grid: Annotated[int, Field(ge=1)] | None = None  # the layer whose grid of attention is open
    scene: Literal["network", "diagram", "input", "tab", "activation"] | None = None  # fills the screen

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.validation is not None and not self.starts_afresh:
            raise ValueError(tr("validation needs an example or data in the same setup"))
        if self.select is not None and 0 in self.select[1:2]:
            raise ValueError(tr("neurons are counted from 1"))
        if self.data is not None:
            require_known(self.data, [name for name in CATALOGUE if name != "usps"], N_("data set"))
        if self.noise is not None and not (self.data and CATALOGUE[self.data].generated):
            raise ValueError(tr("noise needs data of generated points in the same setup"))
        if self.example is not None and not self.example.endswith(".nnp"):
            require_known(self.example, EXAMPLES, N_("example"))
        for name, value in self.settings.items():
            kind = type(getattr(Settings(), require_known(name, SETTINGS, N_("setting"))))
            fits = value in (0, 1) if kind is bool else isinstance(value, str) == (kind is str)
            if not fits or (kind is int and not float(value).is_integer()):
                raise ValueError(tr(_NEEDS[kind]).format(name=name))
        try:
            Settings(**self._typed_settings())
            for activation in filter(None, (self.activation, self.output_activation)):
                activation_named(activation)
        except PlaygroundError as error:
            raise ValueError(str(error)) from error
        return self

    @property
    def starts_afresh(self) -> bool:
        return self.example is not None or self.data is not None

    @property
    def spot(self) -> Spot | None:
        if self.select is None:
            return None
        if len(self.select) == 1:
            return Spot(self.select[0])
        layer, neuron, *source = self.select
        if source == [0]:
            return Spot.bias_of(layer, neuron - 1)
        return Spot(layer, neuron - 1, (layer - 1, source[0] - 1) if source else None)

    def apply(self, now: Checkpoint, read: Callable[[str], bytes]) -> Checkpoint:
        """The checkpoint as this setup leaves it. `read` gives a file that comes with the lesson."""
        if self.example in EXAMPLES:
            now = EXAMPLES[self.example].open().current
        elif self.example is not None:
            now = read_project(io.BytesIO(read(self.example)), self.example).current
        if self.data is not None:
            generated = CATALOGUE[self.data].generated
            if generated and self.noise is not None:
                generated = replace(generated, noise=self.noise)
            dataset = load_builtin(self.data, generated)
            now = recipes.on_dataset(now, dataset) if self.example else recipes.starter(dataset)
        now = with_data_options(now, window=self.window)
        if self.validation is not None:
            data = now.require_data()
            now = edits.with_data(now, replace(data, split=replace(data.split, validation=self.validation)))
        if self.scaled is not None:
            now = recipes.with_scaling(now, self.scaled)
        reshapes = self.hidden is not None or self.activation or self.output_activation
        if reshapes or self.settings:
            now = recipes.adjusted(
                now, self.hidden, self.activation, plain_swap=True, **self._typed_settings()
            )
        if self.output_activation:
            plan = now.network.architecture
            output = replace(plan.layers[-1], activation=activation_named(self.output_activation).name)
            now = edits.with_architecture(now, replace_layer(plan, plan.output, output), plain_swap=True)
        if self.reset or (self.starts_afresh and (reshapes or self.data or "seed" in self.settings)):
            now = edits.reset(now)
        if self.parameters is not None:
            size = now.network.architecture.size
            if len(self.parameters) != size:
                text = tr("The network's parameter count is {size}, but the list's length is {length}.")
                raise PlaygroundError(text.format(size=size, length=len(self.parameters)))
            now = edits.with_weights(now, now.network.with_parameters(np.array(self.parameters, np.float32)))
        return now

    def _typed_settings(self) -> dict[str, Any]:
        return {name: type(getattr(Settings(), name))(value) for name, value in self.settings.items()}
