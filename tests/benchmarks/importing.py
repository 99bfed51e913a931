"""From dropping an ONNX file to an answered stroke: python -m tests.benchmarks.importing [FILE.onnx]

Without a file, it is a convolutional digit reader of 2 MB, which PyTorch trains for a moment first.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path


def write_reader(path):
    import torch
    from torch import nn

    from nnplayground.data.builtin.catalogue import load_builtin

    digits = load_builtin("digits")
    small = torch.tensor(digits.inputs[:20_000:8]).view(-1, 1, 16, 16) / 2 + 0.5
    images = nn.functional.pad(nn.functional.interpolate(small, 20, mode="bilinear"), (5, 3, 5, 3))
    labels = torch.tensor(digits.labels[:20_000:8])
    blocks = ([nn.Conv2d(*maps, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)] for maps in ((1, 32), (32, 64)))
    dense = nn.Flatten(), nn.Linear(3136, 160), nn.ReLU(), nn.Linear(160, 10)
    model = nn.Sequential(*next(blocks), *next(blocks), *dense)
    optimizer = torch.optim.Adam(model.parameters())
    for rows in torch.randperm(len(labels)).split(32):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images[rows]), labels[rows]).backward()
        optimizer.step()
    torch.onnx.export(model.eval(), (images[:1],), path, external_data=False, verbose=False)


def measure(path):
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from nnplayground.ui import create_window
    from tests.ui.test_main_job import SEVEN, read

    QApplication([])
    window, loop, ticks = create_window(), QEventLoop(), []
    window.show()
    QTimer.singleShot(1500, loop.quit)
    loop.exec()
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.timeout.connect(lambda: window.document.title == path.stem and loop.quit())
    start, processor = time.perf_counter(), time.process_time()
    timer.start()
    window.opener.open_file(path)
    loop.exec()
    answer, seconds = read(window, SEVEN), time.perf_counter() - start
    pause = max(after - before for before, after in zip([start, *ticks], ticks, strict=False))
    print(f"{path.stat().st_size / 1e6:.1f} MB: read a {answer} after {seconds:.2f} s", end=" ")
    print(f"({time.process_time() - processor:.2f} s of processor time); longest pause {1000 * pause:.0f} ms")
    window.shut_down(keep_work=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NNPLAYGROUND_HOME"] = folder
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        model = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/reader.onnx")
        if not sys.argv[1:]:  # in a process of its own, so that importing onnx is part of the time
            writer = multiprocessing.get_context("spawn").Process(target=write_reader, args=(model,))
            writer.start()
            writer.join()
        measure(model)
