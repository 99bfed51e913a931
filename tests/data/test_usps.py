import gzip
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread
from urllib.request import urlopen

import numpy as np
import pytest
import truststore

from nnplayground.base.errors import PlaygroundError
from nnplayground.data.builtin import usps
from nnplayground.data.images.rasterize import ink_strokes

LABELS = np.arange(50) % 10
IMAGES = np.array([ink_strokes([path]) for path in np.random.default_rng(0).random((50, 4, 2))]).round(3)


def packed(rows):
    lines = (
        " ".join(f"{value:.4f}" for value in row) + " \n" for row in np.column_stack([LABELS, IMAGES])[rows]
    )
    return gzip.compress("".join(lines).encode())


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    (folder / "zip.train.gz").write_bytes(packed(slice(30)))
    (folder / "zip.test.gz").write_bytes(packed(slice(30, 50)))
    return folder


@pytest.fixture
def server(site, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(usps, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(usps, "ROWS", {"zip.train.gz": 30, "zip.test.gz": 20})
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        thread = Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def url(server):
    return f"http://127.0.0.1:{server.server_port}/"


def ignore(share):
    pass


def is_cached():
    return all((usps.cache_folder() / name).is_file() for name in usps.ROWS)


def test_the_digits_are_downloaded_once_with_progress(url, site):
    assert not is_cached()
    shares = []
    dataset = usps.load_usps(shares.append, url)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], dataset.test_rows, is_cached()) == (0, 1, 20, True)
    np.testing.assert_allclose(dataset.inputs, IMAGES, atol=1e-6)
    np.testing.assert_array_equal(dataset.targets[:, 0], LABELS)
    (site / "zip.train.gz").unlink()
    assert len(usps.load_usps(ignore, url)) == 50


def test_cancelling_leaves_nothing_behind(url):
    def cancel(share):
        if share > 0.7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        usps.download_usps(cancel, url)
    assert not list(usps.cache_folder().iterdir())


@pytest.mark.parametrize(
    "content",
    [b"<html>Sign in to use this network</html>", b"", packed(slice(20))[:-500], packed(slice(19))],
    ids=["web page", "empty", "cut short", "row missing"],
)
def test_a_wrong_file_is_refused_and_not_cached(url, site, content):
    (site / "zip.test.gz").write_bytes(content)
    with pytest.raises(PlaygroundError, match=r"zip\.test\.gz does not hold"):
        usps.download_usps(ignore, url)
    assert not list(usps.cache_folder().iterdir())


def test_an_oversized_file_is_refused(url, monkeypatch):
    monkeypatch.setattr(usps, "MAX_DOWNLOAD_BYTES", 1000)
    with pytest.raises(PlaygroundError, match="larger"):
        usps.download_usps(ignore, url)


def test_a_damaged_cache_is_fetched_again(url):
    usps.download_usps(ignore, url)
    (usps.cache_folder() / "zip.train.gz").write_bytes(b"damaged")
    assert len(usps.load_usps(ignore, url)) == 50


def test_offline_it_says_how_to_open_the_files_by_hand(url, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(PlaygroundError, match=r"by hand.*--data zip\.train\.gz"):
        usps.load_usps(ignore, url)


def test_certificates_come_from_the_system(url, monkeypatch):
    contexts = []
    monkeypatch.setattr(
        usps, "urlopen", lambda url, timeout, context: contexts.append(context) or urlopen(url)
    )
    usps.download_usps(ignore, url)
    assert [(type(each), each.check_hostname) for each in contexts] == [(truststore.SSLContext, True)] * 2
