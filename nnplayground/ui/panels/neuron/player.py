"""Decides which unit the grids show: the sliding one, the one under the pointer, or the selected one."""

from collections.abc import Callable

from nnplayground.base.i18n import tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.document.snapshot import Probe
from nnplayground.engine.inference import Trace
from nnplayground.explain.inside.selection import Spot
from nnplayground.explain.maths.patch import Patch, changing_windows, patch_of
from nnplayground.ui.panels.neuron.grids import PatchPicture
from nnplayground.ui.panels.neuron.slide import Slide
from nnplayground.ui.style.motion import motion_wanted
from nnplayground.ui.widgets.play_button import PlayButton


class KernelPlayer:
    """Plays the sliding window: by itself once for each new map or input, and whenever Play is pressed."""

    def __init__(self, document: Document, grids: PatchPicture, refresh: Callable[[], object]) -> None:
        self._document, self._grids, self._refresh = document, grids, refresh
        self.slide = Slide(grids, self._slid)
        self.slide.animation.finished.connect(self._finish)
        tip = tr("Slide the window across, and fill in the map cell by cell.")
        self.button = PlayButton("playKernelButton", tip, self._toggle)
        grids.turned.connect(self._turn)
        grids.pointed.connect(self._close_learners_work)
        grids.stepped.connect(self._step_to)
        self._map: tuple[int, int] | None = None  # the layer and the channel in focus
        self._probe: Probe | None = None  # the last that came to rest
        self._sources: dict[tuple[int, int], int] = {}  # by map, the source map that it is shown with
        self._paused_at: Spot | None = None
        self._has_finished = False

    @property
    def is_playing(self) -> bool:
        return self.slide.cell is not None

    def show(self, changes: Change, signals_into: Callable[[int], Trace], is_new_in_view: bool) -> Spot:
        """Brings the grids and the button up to date, and returns the unit shown."""
        view, layers = self._document.view, self._document.network.layers
        focus, hovered = view.focus, view.hovered
        if self._starts_after(changes, is_new_in_view):
            self._play(self._patch(focus, signals_into(focus.layer)))
        unit = focus
        if self.slide.cell is not None:
            shape = self._document.network.architecture.shapes[focus.layer]
            unit = Spot(focus.layer, self.slide.cell * shape.channels + self._map_of(focus)[1])
        elif hovered and hovered.is_neuron and layers[hovered.layer].kernel_size:
            unit = hovered
        patch = self._patch(unit, signals_into(unit.layer))
        lag = self.slide.lag if self.is_playing else None
        self._grids.show_patch(patch, self.is_playing or unit == self._paused_at, lag)
        self.button.offer("pause" if self.is_playing else "replay" if self._has_finished else "play")
        return unit

    def stop(self) -> None:
        self.slide.stop()
        self._paused_at, self._has_finished = None, False

    def _starts_after(self, changes: Change, is_new_in_view: bool) -> bool:
        """Ends a slide that the changes have outdated, and says whether they call for a new one."""
        document, view = self._document, self._document.view
        link, in_focus = view.selection, self._map_of(view.focus)
        is_new_map, is_new_input = in_focus != self._map, view.probe is not self._probe
        self._map, self._probe = in_focus, self._probe if view.dragging else view.probe
        is_chosen = Change.SELECTION in changes and (link is None or link.neuron != self._paused_at)
        may_start = motion_wanted() and not document.is_racing
        if changes & (Change.ARCHITECTURE | Change.OPENED):
            self._sources.clear()
        if Change.SELECTION in changes and link and link.source and not link.is_bias:
            self._sources[in_focus] = link.source[1]  # `patch_of` reduces a unit to its map
        if is_new_map or is_new_input or is_chosen or Change.ARCHITECTURE in changes:
            self.stop()
        elif not (may_start or self.slide.is_asked_for):
            self.slide.stop()
        if not may_start or view.dragging or (link and link.source):
            return False
        if Change.OPENED in changes or (is_new_input and view.probe is not None):
            return True
        if is_new_in_view:  # by a click on a map, even if that selected nothing new
            return is_chosen or view.hovered == view.focus
        return is_chosen and is_new_map and Change.ARCHITECTURE not in changes

    def _map_of(self, unit: Spot) -> tuple[int, int]:
        return unit.layer, (unit.unit or 0) % self._document.network.architecture.shapes[unit.layer].channels

    def _patch(self, unit: Spot, signals: Trace) -> Patch:
        """The unit's patch, on a source map that stays the same during a slide so that the kernel does."""
        patch = patch_of(self._document.network, signals, unit, self._sources.get(self._map_of(unit)))
        self._sources[self._map_of(unit)] = patch.channel
        return patch

    def _play(self, patch: Patch, first: int = 0, asked_for: bool = False) -> None:
        self.stop()
        if patch.target_map.size > 1:
            self.slide.play(changing_windows(patch), first, asked_for)

    def _toggle(self) -> None:
        self._document.view.hover(None)  # or the grids might show another map
        if (patch := self._grids.patch) is None:
            return
        if self.is_playing:
            self._step_to(patch.terms.neuron)
        else:
            cell = (self._paused_at.unit or 0) // patch.window.target_shape.channels if self._paused_at else 0
            self._play(patch, cell, asked_for=True)
            self._refresh()
        self._grids.setFocus()  # so that the arrow keys go on from there

    def _step_to(self, unit: Spot) -> None:
        """Selects that unit. A slide pauses there, and can go on from there."""
        if self.is_playing or self._paused_at:
            self._paused_at = unit
        self.slide.stop()
        self._document.view.hover(None)
        self._document.view.select(unit)
        self._refresh()

    def _close_learners_work(self) -> None:
        if self.is_playing:
            self.slide.stop()
            self._refresh()

    def _turn(self, by: int) -> None:
        if (patch := self._grids.patch) is not None:
            self._sources[self._map_of(patch.terms.neuron)] = patch.channel + by
            self._refresh()

    def _slid(self, is_new_cell: bool) -> None:
        self._document.hold_worker()
        self._refresh() if is_new_cell else self._grids.show_lag(self.slide.lag)

    def _finish(self) -> None:
        self._has_finished = True
        self._refresh()
