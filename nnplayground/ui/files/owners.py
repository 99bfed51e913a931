"""Who is at the computer, and so whose kept work may be shown. A name is no password."""

from pathlib import Path

from nnplayground.base.home import home

_present: dict[Path, str] = {}  # by home folder


def present_learner() -> str | None:
    """The name given since the program started. It is empty for a learner without one."""
    return _present.get(home())


def set_present_learner(name: str | None) -> None:
    if name is None:
        _present.pop(home(), None)
    else:
        _present[home()] = name


def same_learner(one: str | None, other: str | None) -> bool:
    return (one and one.casefold()) == (other and other.casefold())


def owner_of(learner: str | None) -> str | None:
    """The owner of work that has that learner so far. Outside the lessons, only a name makes it private."""
    return (present_learner() or None) if learner is None else learner


def may_show(learner: str | None) -> bool:
    return learner is None or same_learner(learner, present_learner())
