"""Typing for a language model, letting it write, giving it other text, and typing a sequence."""

from PySide6.QtTest import QTest

from nnplayground.data.text.corpus import corpus_of
from nnplayground.data.text.datasets import text_dataset
from nnplayground.project import recipes
from tests.ui.driving import click, wait
from tests.ui.random_user.acts import Key, act

TEXTS = ["a", "new ", "17+25=", "<b>é", "ул", "😀", "x" * 70]
STORY = "Once <b>upon</b> a time,\n\ta 😀 met a cat. "


class Text:
    @act(3)
    def type_and_write(self):
        if not self.window.workspace.shows("text"):
            self.window.open_example(self.random.choice(["bigram", "next-letter", "transformer", "sums"]))
        if not self.window.workspace.shows("text"):
            return
        panel = self.window.workspace.panel("text")
        panel.line.insert(self.random.choice(TEXTS))
        QTest.keyClick(panel.line, self.random.choice([Key.Key_Left, Key.Key_Backspace, Key.Key_Return]))
        widget = self.random.choice([panel.answer.bars, panel.samples.viewport()])
        click(widget, self._anywhere(widget))
        panel.write.trigger()
        wait(self.random.choice([0, 0.04]))
        shown = self.document.checkpoint.schema.classes
        assert panel.answer.letter.text() in ("", *shown)

    @act(1)
    def use_own_text(self):
        form = self.random.choice(["lines", "prose"])
        text = "".join(f"{STORY[n % 30 :][: 3 + n % 9].strip()}{n}\n" for n in range(120))
        dataset = text_dataset("own", corpus_of(text, form))
        self.document.edit("data", lambda now: recipes.on_dataset(now, dataset))

    @act(2)
    def type_a_sequence(self):
        if not self.window.workspace.shows("sequence"):
            self.window.open_example("peptides")
        if not self.window.workspace.shows("sequence"):
            return
        panel = self.window.workspace.panel("sequence")
        panel.line.selectAll()
        panel.line.insert(self.random.choice(["", "kkrk lav", *TEXTS]))
        click(panel.view, self._anywhere(panel.view))
        if self.window.workspace.shows("filters"):
            logos = self.window.workspace.panel("filters").logos
            click(logos, self._anywhere(logos))
        assert len(panel.view.text) <= self.document.checkpoint.schema.input.size
