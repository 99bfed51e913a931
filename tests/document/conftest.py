import time

import pytest

from nnplayground import api
from nnplayground.document.document import Document


class Driven(Document):
    """A document without a window, which keeps the notices that it would have shown."""

    def __init__(self, project):
        super().__init__(project)
        self.notices = []
        self.noticed.connect(self.notices.append)

    def settle(self):
        deadline = time.monotonic() + 60
        while self.is_busy:
            assert time.monotonic() < deadline
            self.tick()
            time.sleep(0.001)

    def train_epochs(self, count):
        for _ in range(count):
            self.step_epoch()
            self.settle()
        return self.checkpoint


@pytest.fixture
def open_document(monkeypatch):
    documents, faults = [], []
    monkeypatch.setattr("sys.excepthook", lambda kind, error, trace: faults.append(error))

    def open_one(model="29-parameters"):
        documents.append(Driven((api.load(model) if isinstance(model, str) else model).project))
        return documents[-1]

    yield open_one
    for document in documents:
        document.close()
    assert not faults
