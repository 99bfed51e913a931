"""A fresh network from the options of the Python interface."""

from dataclasses import replace
from typing import Any

from nnplayground.data.dataset import Dataset
from nnplayground.data.splitting import Split
from nnplayground.editing import edits
from nnplayground.project import recipes
from nnplayground.scripting import arguments
from nnplayground.scripting.layer_lists import pop_layer_list
from nnplayground.state.checkpoint import Checkpoint


def check_options(options: dict[str, Any]) -> None:
    """Refuses what no data could make work, before any is read."""
    options = dict(options)
    pop_layer_list(options)
    recipes.check_options(**arguments.checked_options(options))


def built(dataset: Dataset, options: dict[str, Any], test: float = Split.test) -> Checkpoint:
    """The data's usual network with those options, once they have passed `check_options`."""
    wishes = dict(options)
    if (layers := pop_layer_list(wishes)) and layers.hidden is not None:
        wishes |= {"activation": layers.activation, "hidden": [1] if layers.is_dense else None}
    start = recipes.starter(dataset, arguments.checked_options(wishes), test)
    if options.get("patience") == 0 and start.data is not None:  # then no rows are needed for validation
        start = replace(start, data=replace(start.data, split=replace(start.data.split, validation=0.0)))
    return restarted(start, options)


def restarted(now: Checkpoint, options: dict[str, Any]) -> Checkpoint:
    """The network at its seeded start, with those options."""
    options = dict(options)
    layers = pop_layer_list(options)
    if layers and layers.hidden is not None:  # the window comes first, since the layers must fit it
        now = recipes.adjusted(now, **arguments.checked_options({"window": options.pop("window", None)}))
    now = recipes.restarted(now, **arguments.checked_options(options))
    if layers is None:
        return now
    return replace(
        edits.fresh(layers.applied_to(now.network.architecture), now.settings, now.data),
        described=now.described,
    )
