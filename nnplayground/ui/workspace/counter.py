"""The parameter counter: the total always, the sum per layer on demand, and the change during a drag."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QWidgetAction

from nnplayground.base.i18n import ngettext, tr
from nnplayground.document.changes import Change
from nnplayground.document.document import Document
from nnplayground.explain.maths.counting import count_lines
from nnplayground.explain.notation.numbers import whole
from nnplayground.ui.style import theme
from nnplayground.ui.widgets.controls import STRETCH, column, label, row, set_name_and_tooltip


class ParameterCounter(QPushButton):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("parameterCounter")
        self.setProperty("quiet", True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_name_and_tooltip(
            self,
            tr("Parameters"),
            tr("Click for the sum, layer by layer."),
        )
        self._document = document
        self._names_links = True
        self.total, self.change = label(role="title"), label(role="strong")
        self.total.setObjectName("parameterCount")
        self._caption = label(role="caption")
        layout = column(row(self.total, self.change, STRETCH), self._caption, spacing=0)
        layout.setContentsMargins(theme.GRID, 1, 0, 0)
        self.setLayout(layout)
        self.sums = QLabel(textFormat=Qt.TextFormat.RichText, margin=theme.GRID)
        menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.sums)
        menu.addAction(holder)
        menu.aboutToShow.connect(self._write_sums)
        self.setMenu(menu)
        document.changed.connect(self.refresh)

    def refresh(self, changes: Change) -> None:
        if changes & Change.PROJECT:
            network = self._document.network
            self.total.setText(whole(network.parameter_count))
            count, links = network.parameter_count, network.link_count
            text = ngettext("parameter", "parameters", count)
            if links != count and self._names_links:
                text += " · " + ngettext("{count:,} link", "{count:,} links", links).format(count=links)
            self._caption.setText(f"{text} ▾")
        if changes & (Change.THEME | Change.PROJECT):
            self.setFixedSize(
                max(theme.px(120), self._caption.sizeHint().width() + 2 * theme.GRID), theme.px(40)
            )

    def name_links(self, on: bool) -> None:
        """Sets whether the caption names the links, for which it needs room. The sum always has them."""
        if on != self._names_links:
            self._names_links = on
            self.refresh(Change.PROJECT)

    def preview(self, parameters: int | None) -> None:
        """Shows how a drop would change the count. `parameters` is None when the drag is over."""
        difference = 0 if parameters is None else parameters - self._document.network.parameter_count
        self.change.setText("+" * (difference > 0) + whole(difference) if difference else "")

    def _write_sums(self) -> None:
        network, muted = self._document.network, theme.colours().muted
        lines = [(tr("layer"), tr("inputs × neurons + biases"), tr("parameters"), tr("links"))]
        lines += [(c.layer, c.sum, whole(c.parameters), whole(c.links)) for c in count_lines(network)]
        lines.append((tr("total"), "", whole(network.parameter_count), whole(network.link_count)))
        styles = [f"color: {muted}", *[""] * (len(lines) - 2), "font-weight: 600"]
        sides = "left", "left", "right", "right"
        body = "".join(
            f'<tr style="{style}">'
            + "".join(
                f'<td align="{side}">{html.escape(cell)}</td>' for side, cell in zip(sides, line, strict=True)
            )
            + "</tr>"
            for style, line in zip(styles, lines, strict=True)
        )
        self.sums.setText(f'<table cellpadding="4">{body}</table>')
        self.sums.adjustSize()
        menu = self.menu()
        holder = menu.actions()[0]
        menu.removeAction(holder)  # a menu measures its items only when they change
        menu.addAction(holder)
