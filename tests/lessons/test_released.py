"""Saved progress is found by a lesson's key, and a hand-in's answers by the digests of its pages."""

from pathlib import Path

from nnplayground.lessons.hand_in import digest
from nnplayground.lessons.reading import earlier_lessons, open_lesson, shipped_lessons
from nnplayground.ui.learn.learner import lesson_key


def test_released_lessons_keep_their_keys_and_page_digests():
    """Reword hints, tasks and explanations freely, but not a page's text, choices, answer or check."""
    paths = {f"{path.parent.name}/{path.stem}": path for path in shipped_lessons() + earlier_lessons()}
    for line in Path(__file__).with_name("released.txt").read_text().splitlines():
        name, *released = line.split()
        lesson = open_lesson(paths[name]).lesson
        assert [lesson_key(lesson), *(digest(page)[:6] for page in lesson.pages)] == released, name
