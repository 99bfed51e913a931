import gc
import os
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from nnplayground.base import i18n
from nnplayground.engine.layers import KINDS
from tests.bare_layer import BARE

os.environ["QT_QPA_PLATFORM"] = os.environ.get("NNPLAYGROUND_TEST_PLATFORM", "offscreen")
if windows := os.environ.get("WINDIR"):  # where the offscreen platform does not look for fonts by itself
    os.environ["QT_QPA_FONTDIR"] = str(Path(windows, "Fonts"))
os.environ["NNPLAYGROUND_LANGUAGE"] = "en"

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lives to the end, so garbage collections need not look through it again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(10_000)
        gc.enable()


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """A folder of their own, because pytest lists all its folders whenever it makes another."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def private_home(homes, monkeypatch):
    """Tests never touch the user's own preferences and autosaves."""
    monkeypatch.setenv("NNPLAYGROUND_HOME", tempfile.mkdtemp(dir=homes))


@pytest.fixture
def speak(monkeypatch):
    """Sets NNPLAYGROUND_LANGUAGE for one test. An empty one leaves it to the menu and the system."""

    def set_language(code):
        monkeypatch.setenv("NNPLAYGROUND_LANGUAGE", code)
        i18n.preferred.cache_clear()

    yield set_language
    set_language("en")


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the outside data is not here")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def usual_signals():
    """A suite started with nohup or in the background inherits ignored signals, which the program honours."""
    with ExitStack() as restore:
        for name, handler in ("SIGINT", signal.default_int_handler), ("SIGHUP", signal.SIG_DFL):
            if number := getattr(signal, name, None):
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield


@pytest.fixture
def bare_kind(monkeypatch):
    """The name of a kind of layer that has only its mathematics."""
    monkeypatch.setitem(KINDS, BARE.name, BARE)
    return BARE.name
