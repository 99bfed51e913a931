"""What the panel says about a landscape."""

from nnplayground.base.i18n import ngettext, tr
from nnplayground.explain.landscape.survey import Landscape
from nnplayground.explain.notation.numbers import percent, show
from nnplayground.ui.charts.metrics import with_units
from nnplayground.ui.style.text import capitalised


def rows_text(land: Landscape) -> str:
    sample, total = land.ground.sample, len(land.request.now.require_data().rows["train"])
    if land.request.now.schema.input.picture:
        text = tr("{loss} on {count:,} of {total:,} training pictures")
    elif len(sample.inputs) < total:
        text = tr("{loss} on the first {count:,} of {total:,} training rows")
    else:
        text = ngettext(
            "{loss} on the {count:,} training row", "{loss} on all {count:,} training rows", total
        )
    text = text.format(loss=capitalised(tr(sample.loss.title)), count=len(sample.inputs), total=total)
    if sample.loss.class_weights:
        text += " · " + tr("classes balanced")
    return with_units(text, land.request.now.encoder.scales_targets)


def ball_text(land: Landscape) -> str:
    if land.request.indices and not land.extent.holds(land.ball):
        text = tr("Loss {loss}\nThe ball has climbed out of view. Zoom out to find it.")
        return text.format(loss=show(land.loss))
    if land.steps is not None:
        return _step_text(land)
    if not land.request.indices:
        text = tr(
            "This plane holds {share} of the path.\nLoss at epoch {epoch}: {loss}\n"
            "On the plane under the ball: {under}\nDrag along the path to rewind."
        )
        epoch, share = show(land.request.now.epochs), percent(land.path.share)
        return text.format(share=share, epoch=epoch, loss=show(land.true_loss), under=show(land.loss))
    text = tr(
        "Loss {loss}\nGradient ({across}; {up})\nThe arrow points against the gradient: downhill. "
        "Drag the ball to set both weights."
    )
    if not land.gradient.any():
        text = tr("Loss {loss}\nThe ground is flat here. Drag the ball to set both weights.")
    return text.format(loss=show(land.loss), across=show(land.gradient[0]), up=show(land.gradient[1]))


def _step_text(land: Landscape) -> str:
    assert land.steps is not None
    steps, (slope,) = land.steps, land.gradient
    rises = len(steps.losses) < 2 or steps.losses[1] > land.loss * (1 + 1e-6)
    if not slope:
        verdict = tr("The ground is flat here.")
    elif rises:
        verdict = tr("Too large: the loss goes up.")
    elif len(steps.places) > 2 and slope * (steps.places[2] - steps.places[1])[0] > 0:
        verdict = tr("It overshoots, and turns back.")
    elif abs(steps.places[-1] - land.ball)[0] < land.extent.reach / 50:
        verdict = tr("It hardly moves.")
    else:
        verdict = tr("It goes downhill.")
    text = tr("Gradient descent steps by −rate × slope\n= −{rate} × {slope} = {step}")
    factor = show(slope) if slope >= 0 else f"({show(slope)})"
    return text.format(rate=show(steps.rate), slope=factor, step=show(-steps.rate * slope)) + "\n" + verdict
