"""The images, words and chart for one step of fooling a network, or of exciting a neuron."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from nnplayground.base.i18n import tr
from nnplayground.data.dataset import Floats
from nnplayground.explain.inside.fooling import Attack, Maximisation, size_of
from nnplayground.explain.notation.numbers import chance, fixed, show
from nnplayground.state.checkpoint import Checkpoint
from nnplayground.ui.panels.fool.picture import Chart, ImageTile

Story: TypeAlias = tuple[tuple[ImageTile, ...], Chart | None, str]


def before_attack(now: Checkpoint, original: Floats, outputs: Floats, title: str) -> Story:
    tiles = (
        ImageTile(title, original, _verdict(now, outputs)),
        ImageTile(tr("Change"), sign="+"),
        ImageTile(tr("Result"), sign="="),
        ImageTile(tr("Noise as large")),
    )
    return tiles, None, tr("Choose a wrong answer and press Start. Only the pixels will change.")


def of_attack(now: Checkpoint, attack: Attack, step: int, title: str) -> Story:
    original, result = attack.images[[0, step]]
    reach = np.abs(attack.images[-1] - original).max() or 1
    answers = list(
        map(now.schema.output.winner, (attack.outputs[0], attack.outputs[step], attack.noisy_outputs[step]))
    )
    tones = ["text" if answer == answers[0] else "warning" for answer in answers]
    size = tr("size {size}").format(size=fixed(float(size_of(result - original)), 3))
    tiles = (
        ImageTile(title, original, _verdict(now, attack.outputs[0])),
        ImageTile(tr("Change"), (result - original) / reach, size, "+", signed=True),
        ImageTile(tr("Result"), result, _verdict(now, attack.outputs[step]), "=", tone=tones[1]),
        ImageTile(
            tr("Noise as large"), attack.noisy[step], _verdict(now, attack.noisy_outputs[step]), tone=tones[2]
        ),
    )
    name = now.schema.classes[attack.target]
    if answers[0] == attack.target:
        return tiles, None, tr("It says “{answer}” already. Choose another answer.").format(answer=name)
    if len(attack.images) == 1:
        return (
            tiles,
            None,
            tr("The gradient is 0 here, so it points no way to “{answer}”.").format(answer=name),
        )
    changed, noisy = (
        now.encoder.decode(each)[:, attack.target] for each in (attack.outputs, attack.noisy_outputs)
    )
    lines = (tr("gradient"), "text", changed), (tr("noise"), "faint", noisy)
    failed = step == len(changed) - 1 and not attack.fooled
    heading = tr("It never says “{answer}”") if failed else tr("Output for “{answer}”")
    return tiles, Chart(heading.format(answer=name), attack.sizes, lines, step, _gives_chances(now)), ""


def of_maximisation(found: Maximisation | None, step: int, name: str, is_ink: bool) -> Story:
    """The story of maximising a neuron, at that step.

    Blank paper, two stages on the way, and the end. Each image grows until its stage is reached.
    """
    titles = tr("Blank paper") if is_ink else tr("Plain grey"), tr("Early"), tr("Later"), tr("Favourite")
    tiles = [ImageTile(title, sign="→" * bool(index)) for index, title in enumerate(titles)]
    if found is None:
        return tuple(tiles), None, ""
    stages = np.searchsorted(found.sizes, found.sizes[-1] * np.array([0, 0.3, 0.6, 1])).tolist()
    stages[-1] = len(found.images) - 1
    for index, stage in enumerate(stages):
        if not index or step > stages[index - 1] or step == stages[-1]:
            shown = min(step, stage, stages[-1])
            tiles[index] = replace(
                tiles[index], pixels=found.images[shown], remark=f"z = {show(found.z[shown])}"
            )
    if len(found.images) == 1:
        return tuple(tiles), None, tr("From a blank picture, the gradient finds nothing that raises its z.")
    title = tr("z of {neuron}").format(neuron=name)
    return tuple(tiles), Chart(title, found.sizes, (("", "text", found.z),), step), ""


def _gives_chances(now: Checkpoint) -> bool:
    return now.network.layers[-1].activation == "softmax"  # as on the answer's bars


def _verdict(now: Checkpoint, outputs: Floats) -> str:
    answer = now.schema.output.winner(outputs)
    value = float(now.encoder.decode(outputs[None])[0, answer])
    return f"{now.schema.classes[answer]} · {chance(value) if _gives_chances(now) else show(value)}"
