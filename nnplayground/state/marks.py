"""Marks on the learning curves. A mark holds a kind and a value; its text is made when it is shown."""

from dataclasses import dataclass

from nnplayground.base.i18n import N_, localize, tr
from nnplayground.engine.settings import SETTINGS

# Every setting's name is a kind too.
MARK_TEXTS = {
    "network": N_("network {value}"),
    "activation-changed": N_("activation changed"),
    "neuron-switched": N_("neuron switched"),
    "layer-changed": N_("layer changed"),
    "stopped-early": N_("stopped early: back to epoch {value}"),
    "worked-step": N_("worked step"),
    "weights-set": N_("weights set"),
    "weights-shrunk": N_("weights shrunk"),
    "fitted-anew": N_("weights fitted anew"),
    "fresh-neurons": N_("fresh neurons"),
    "links-cut": N_("links cut"),
    "links-restored": N_("links restored"),
    "own-samples": N_("own samples"),
    "features": N_("features"),
    "split": N_("rows split anew"),
    "scaling": N_("scaling switched"),
    "test-file": N_("test file"),
    "window": N_("window changed"),
    "data": N_("data changed"),
}


@dataclass(frozen=True)
class Mark:
    """Something that changed in mid-run."""

    epochs: float
    kind: str
    value: int | float | str | None
    points_before: int

    @property
    def text(self) -> str:
        """The mark's text in the user's language. A mark of an unknown kind shows its value."""
        value = localize(f"{self.value:g}") if isinstance(self.value, float) else str(self.value)
        if self.kind == "balance":
            return tr("classes balanced") if self.value else tr("classes no longer balanced")
        if self.kind in SETTINGS:
            return tr("{setting} {value}").format(setting=tr(SETTINGS[self.kind][0]), value=value)
        return tr(MARK_TEXTS[self.kind]).format(value=value) if self.kind in MARK_TEXTS else value
