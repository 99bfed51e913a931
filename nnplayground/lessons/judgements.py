"""The teacher's own points and comments, with one file for each hand-in.

They are kept in the teacher's own folder. That of the hand-ins may be read-only, or open to the learners.
"""

import time
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from nnplayground.base.errors import PlaygroundError
from nnplayground.base.home import home
from nnplayground.base.i18n import tr
from nnplayground.lessons.editions import pair_pages, short_hash
from nnplayground.system.files import replacing

WHOLE = "whole"  # the key of the comment on the whole hand-in


def judgements_folder() -> Path:
    return home() / "marking"


class Judgement(BaseModel):
    points: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    comment: str = ""
    work: str = ""  # a digest of the answer and the network that were judged
    answer: str = ""  # the one that was judged


class Judged(BaseModel):
    """What tells a hand-in from others, and the teacher's judgements on it.

    These are by the index of the learner's page, which no change to the lesson can move. A page that the
    learner did not have goes by `page_key`.
    """

    name: str = ""
    fingerprint: str = ""  # of its content, so that it may be renamed
    work: str = ""  # a digest of its last answers and its networks
    titles: set[str] = set()  # of its lesson, in the learner's copy and the teacher's
    folder: str = ""
    file: str = ""
    pages: list[tuple[str, str]] = []  # the id and digest of each of the learner's
    essays: set[str] = set()  # digests of its longer open answers
    namesakes: set[str] = set()  # the fingerprints of the hand-ins of this name that lay with it
    taken_from: str = ""  # the file whose judgements it began with
    saved: float = 0
    judgements: dict[str, Judgement] = {}

    @property
    def path(self) -> Path:
        return judgements_folder() / f"{short_hash(self.name.casefold())}-{self.fingerprint}.json"

    def moved_to(self, later: "Judged") -> dict[str, Judgement]:
        """Its judgements, by the keys of another hand-in."""
        keys = {str(at): page_key(*page) for at, page in enumerate(self.pages)}
        for index, at in enumerate(pair_pages(self.pages, later.pages, by_place=True)):
            keys[page_key(*later.pages[index]) if at is None else str(at)] = str(index)
        return {keys.get(key, key): each for key, each in self.judgements.items()}

    def is_continued_by(self, later: "Judged") -> bool:
        """Whether that hand-in of the same name is the same learner's.

        It is if it repeats an open answer, or if it alone has taken this one's place in the folder.
        """
        replaces = self.folder == later.folder and not (later.namesakes or self.namesakes)
        return replaces or bool(self.essays & later.essays)

    def change(self, changes: dict[str, Judgement | None]) -> None:
        """Makes and stores those changes. If they cannot be stored, they last until the window closes."""
        earlier = dict(self.judgements)
        try:
            if (stored := _read(self.path)) and stored.saved != self.saved:  # by another window
                earlier = stored.judgements
        finally:
            self.judgements = {key: each for key, each in (earlier | changes).items() if each is not None}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            text = tr("Cannot write {path}: {reason}.")
            raise PlaygroundError(text.format(path=self.path.parent, reason=error.strerror)) from error
        now = time.time()
        with replacing(self.path) as file:
            file.write(self.model_copy(update={"saved": now}).model_dump_json(indent=1).encode())
        self.saved = now


def page_key(page_id: str, digest: str) -> str:
    return f"page {page_id or digest}"


def stored_for(work: Judged, faults: list[str]) -> list[Judged]:
    """What is stored for that name and lesson, the latest first. Unreadable files are named in `faults`."""
    found: list[Judged] = []
    for path in judgements_folder().glob(f"{short_hash(work.name.casefold())}-*.json"):
        try:
            found += filter(None, [_read(path)])
        except PlaygroundError as error:
            faults.append(str(error))
    fitting = (each for each in found if each.titles & work.titles)
    return sorted(fitting, key=lambda each: each.saved, reverse=True)


def earlier_of(work: Judged, stored: Collection[Judged]) -> Judged | None:
    """The judged hand-in that this one is, or else continues, or else might continue."""
    found = (each for each in stored if each.judgements or each.fingerprint == work.fingerprint)
    return max(
        found,
        key=lambda each: (each.fingerprint == work.fingerprint, each.is_continued_by(work)),
        default=None,
    )


def _read(path: Path) -> Judged | None:
    try:
        return Judged.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValidationError) as error:
        text = tr("Your marks in {path} cannot be read. Restore that file, or delete it to mark anew.")
        raise PlaygroundError(text.format(path=path)) from error
