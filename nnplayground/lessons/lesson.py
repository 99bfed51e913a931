"""A lesson: steps that set the playground up, ask for something and check it. Plain data, never code."""

import difflib
import math
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from nnplayground.data.builtin.catalogue import CATALOGUE, load_builtin
from nnplayground.data.splitting import PARTS
from nnplayground.engine.activations import activation_named
from nnplayground.engine.editing.architecture_edits import replace_layer
from nnplayground.engine.editing.pruning import LARGEST_WEIGHT
from nnplayground.engine.settings import SETTINGS, Settings
from nnplayground.errors import PlaygroundError
from nnplayground.explain.numbers import parse_number, parse_whole
from nnplayground.lessons.checks import MEASURES, Situation, Value
from nnplayground.project import edits, recipes
from nnplayground.project.checkpoint import Checkpoint
from nnplayground.project.examples import EXAMPLES


def _require_known(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        near = difflib.get_close_matches(name, list(known), 1)
        advice = f"the nearest is {near[0]}" if near else f"choose from {', '.join(known)}"
        raise ValueError(f"there is no {what} “{name}”; {advice}")
    return name


def _in_context(what: str) -> AfterValidator:
    """The window tells the reader which panels and controls it has."""

    def check(name: str, info: ValidationInfo) -> str:
        return (
            _require_known(name, info.context[what], what) if info.context and what in info.context else name
        )

    return AfterValidator(check)


PanelName = Annotated[str, _in_context("panel")]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Range(Table):
    at_least: float | None = None
    at_most: float | None = None

    def holds(self, value: float) -> bool:
        return (self.at_least is None or value >= self.at_least) and (
            self.at_most is None or value <= self.at_most
        )


class Setup(Table):
    """With `example` or `data` it starts afresh. Otherwise it changes what the learner has."""

    example: str | None = None  # or a .nnp file beside the lesson
    data: str | None = None
    hidden: list[int] | None = None
    activation: str | None = None
    output_activation: str | None = None
    settings: dict[str, Value] = {}
    reset: bool = False
    parameters: list[Annotated[float, Field(ge=-LARGEST_WEIGHT, le=LARGEST_WEIGHT)]] | None = None
    probe: list[float] | None = None
    select: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=1)]] | None = None  # layer, neuron
    tab: PanelName | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.data is not None:
            _require_known(self.data, [name for name in CATALOGUE if name != "usps"], "data set")
        if self.example is not None and not self.example.endswith(".nnp"):
            _require_known(self.example, EXAMPLES, "example")
        for name, value in self.settings.items():
            kind = type(getattr(Settings(), _require_known(name, SETTINGS, "setting")))
            if isinstance(value, str) != (kind is str) or (kind is int and not float(value).is_integer()):
                raise ValueError(
                    f"{name} needs {({str: 'a name', int: 'a whole number', float: 'a number'})[kind]}"
                )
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

    def apply(self, now: Checkpoint, folder: Path) -> Checkpoint:
        if self.example is not None:
            now = recipes.open_model(
                self.example if self.example in EXAMPLES else str(folder / self.example)
            ).current
        if self.data is not None:
            dataset = load_builtin(self.data)
            now = recipes.on_dataset(now, dataset) if self.example else recipes.starter(dataset)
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
                raise PlaygroundError(
                    f"The network has {size} parameters, but {len(self.parameters)} are listed."
                )
            now = edits.with_weights(now, now.network.with_parameters(np.array(self.parameters, np.float32)))
        return now

    def _typed_settings(self) -> dict[str, Any]:
        return {name: type(getattr(Settings(), name))(value) for name, value in self.settings.items()}


class Step(Table):
    """Done when every check holds and its question, if it has one, is answered rightly."""

    title: str = ""
    text: str
    setup: Setup = Setup()
    point_at: Annotated[str, _in_context("control")] | None = None
    check: dict[str, Value | Range] = {}
    choices: list[str] = []
    correct: int | None = None  # among the choices, from 1
    answer: float | None = None  # a number to type
    tolerance: float = Field(default=0.0, ge=0)
    hints: list[str] = []
    explanation: str = ""  # shown once it is done

    @model_validator(mode="after")
    def _check_sense(self) -> Self:
        if self.choices or self.correct is not None:
            if self.correct is None or not 1 <= self.correct <= len(self.choices):
                raise ValueError(
                    f"correct must be the number of one of the {len(self.choices)} choices, from 1"
                )
            if self.answer is not None:
                raise ValueError("give either choices or a number as answer, not both")
        for name, wanted in self.check.items():
            kind = MEASURES[_require_known(name, MEASURES, "check")].kind
            if (float if isinstance(wanted, Range) else type(wanted)) is not kind:
                needs = {float: "a number, or at_least and at_most", str: "a name", bool: "true or false"}
                raise ValueError(f"the check {name} needs {needs[kind]}")
            least = wanted.at_least if isinstance(wanted, Range) else wanted
            if name.endswith("accuracy") and float(least or 0) > 1:
                raise ValueError(f"{name} runs from 0 to 1, so write 0.95 for 95%")
        return self

    @property
    def asks(self) -> bool:
        return self.correct is not None or self.answer is not None

    def checks_hold(self, situation: Situation) -> bool:
        return all(_matches(MEASURES[name].read(situation), wanted) for name, wanted in self.check.items())

    def readings(self, situation: Situation) -> dict[str, float]:
        """The present values of the scores that it checks, to show how far there is to go."""
        scores = (name for name in self.check if name.startswith(PARTS))
        return {
            name: float(value) for name in scores if (value := MEASURES[name].read(situation)) is not None
        }

    def accepts(self, given: str) -> bool:
        """`given` is the text of a choice, or a number as typed."""
        if self.correct is not None:
            return given == self.choices[self.correct - 1]
        assert self.answer is not None
        is_count = self.answer.is_integer() and abs(self.answer) >= 1000  # then 3,214 is not three and a bit
        value = parse_whole(given) if is_count else parse_number(given)
        return abs(value - self.answer) <= self.tolerance + 1e-9


def _matches(value: Value | None, wanted: Value | Range) -> bool:
    if value is None:
        return False
    if isinstance(wanted, Range):
        return wanted.holds(float(value))
    return math.isclose(float(value), wanted, rel_tol=1e-6) if isinstance(wanted, float) else value == wanted


class Lesson(Table):
    title: str
    summary: str = ""
    show: list[PanelName] | None = None  # the panels it needs; all of them if left out
    fewest: Annotated[str, AfterValidator(lambda name: _require_known(name, _NUMBERS, "number"))] | None = (
        None
    )
    step: list[Step] = Field(min_length=1)
    question: list[Step] = []

    @model_validator(mode="after")
    def _check_outline(self) -> Self:
        if not self.step[0].setup.starts_afresh:
            raise ValueError("the first step needs a setup with an example or data")
        for number, question in enumerate(self.question, 1):
            if not question.asks:
                raise ValueError(f"question {number} needs choices with correct, or an answer")
        return self

    @property
    def pages(self) -> list[Step]:
        return [*self.step, *self.question]


_NUMBERS = [name for name, measure in MEASURES.items() if measure.kind is float]
