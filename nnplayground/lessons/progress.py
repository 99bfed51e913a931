"""A learner's work on one lesson, as plain data."""

from pydantic import BaseModel, ConfigDict

from nnplayground.explain.inside.selection import Spot
from nnplayground.lessons.tried import Tried

MAX_TRIES = 50  # kept for one question: the first and the latest ones
MAX_ANSWER_LENGTH = 4000


class WindowState(BaseModel):
    """What checks can ask about the window. It is handed in with a step's network."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    probe: list[float | None] | None = None  # None for a missing value
    typed: str = ""  # the probe's letters, if it was typed
    drawn: bool = False  # the probe is not a stored row
    hovering: bool = False  # it only follows the pointer
    clicked: bool = False  # the learner has placed it during this step
    selection: Spot | None = None
    tab: str = ""
    pins: int = 0
    tried: Tried = Tried()


class Progress(BaseModel):
    """A learner's answers, ticks and hints in one edition of a lesson.

    Pages count from 0. A choice is stored as its text in the lesson's file, whatever the language.
    """

    done: set[int] = set()
    answers: dict[int, list[str]] = {}  # the tries, in order
    drafts: dict[int, str] = {}  # typed, and not yet given
    hints: dict[int, int] = {}  # how many were shown
    revealed: set[int] = set()  # the solution was shown
    windows: dict[int, WindowState] = {}  # for each page whose network is kept
    checked: set[int] = set()  # the network that is kept met the page's checks
    best: float | None = None  # in a challenge
    page: int | None = None  # where the learner was last
    seed: str = ""  # for the order of the choices
    carried_to: str = ""  # the key of the later edition that has taken over what still counts
    carried_whole: bool = False  # which was everything

    @property
    def worked_on(self) -> set[int]:
        given = (at for each in (self.answers, self.drafts) for at, answer in each.items() if answer)
        return {*given, *self.done, *self.windows}

    def add_try(self, index: int, given: str) -> None:
        tries = self.answers.setdefault(index, [])
        tries.append(given[:MAX_ANSWER_LENGTH])
        del tries[1 : 1 - MAX_TRIES]
        self.drafts.pop(index, None)

    def merge(self, other: "Progress") -> set[int]:
        """Add the work in `other` to this. Returns the pages whose networks are to be taken from it."""
        for index, tries in other.answers.items():
            own = self.answers.get(index, [])
            goes_on = own[: len(tries)] == tries  # then a return to an earlier answer counts too
            later = own[len(tries) :] if goes_on else [each for each in own if each not in tries]
            self.answers[index] = [*tries, *later][-MAX_TRIES:]
            if self.drafts.get(index) in tries:  # handing in made a try of it
                del self.drafts[index]
        is_better = other.best is not None and (self.best is None or other.best < self.best)
        taken = {at for at in other.windows if at not in self.checked or (is_better and at in other.checked)}
        self.windows |= {index: other.windows[index] for index in taken}
        self.hints |= {at: max(count, self.hints.get(at, 0)) for at, count in other.hints.items()}
        self.drafts = other.drafts | self.drafts
        self.seed = self.seed or other.seed
        self.done |= other.done
        self.checked |= other.checked
        self.revealed |= other.revealed
        self.best, self.page = other.best if is_better else self.best, other.page
        return taken
