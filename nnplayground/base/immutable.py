"""Read-only arrays and dictionaries, for what checkpoints share with undo, pins and other threads."""

from typing import Any, NoReturn, TypeVar

from numpy.typing import NDArray

Key = TypeVar("Key")
Value = TypeVar("Value")


def freeze(*arrays: NDArray[Any] | None) -> None:
    """Makes arrays read-only in place. Nothing is copied."""
    for array in arrays:
        if array is not None:
            array.setflags(write=False)


class FrozenDict(dict[Key, Value]):
    """A read-only dictionary. Unlike `MappingProxyType`, it can be deep-copied and written as JSON."""

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError(type(self).__name__ + " is read-only")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)
