import os
from pathlib import Path

import pytest

os.environ["QT_QPA_PLATFORM"] = os.environ.get("NNPLAYGROUND_TEST_PLATFORM", "offscreen")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Tests never touch the user's own preferences and autosaves."""
    monkeypatch.setenv("NNPLAYGROUND_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the outside data is not here")
    return SHARED_DATA
