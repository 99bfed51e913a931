"""Callbacks from the document to its views, without Qt's signals."""

import sys
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Event(Generic[T]):
    """A signal without Qt. Listeners are called in the order of connecting, on the thread that emits."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[T], object]] = []

    def connect(self, listener: Callable[[T], object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[[T], object]) -> None:
        self._listeners = [each for each in self._listeners if each != listener]

    def clear(self) -> None:
        self._listeners = []

    def emit(self, value: T) -> None:
        for listener in self._listeners.copy():
            try:
                listener(value)
            except Exception as error:  # one view's fault must not leave the others out of date
                sys.excepthook(type(error), error, error.__traceback__)
