"""Training speed against scikit-learn, PyTorch and JAX: python -m tests.benchmarks.training [TABLE…]

Everyone gets the same rows, float32, batch size, optimizer and cores. The contenders take turns, and each
figure is the median of the repeats after a warm-up. It needs the `bench` extra, and Linux or Windows.
"""

import multiprocessing
import sys
import time
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from statistics import median

import psutil
from threadpoolctl import threadpool_info, threadpool_limits

from nnplayground.base.jobs import finish
from nnplayground.data.builtin.catalogue import load_builtin
from nnplayground.data.dataset import Dataset, Generated
from nnplayground.data.images.photos import as_photos, photo_spec
from nnplayground.data.prepared import PreparedData
from nnplayground.data.splitting import Split
from nnplayground.editing import edits
from nnplayground.editing.adapt_to_data import input_layer
from nnplayground.engine import layers
from nnplayground.engine.architecture import Architecture
from nnplayground.engine.settings import Settings
from nnplayground.engine.threads import shared_thread_pool, use_cores
from nnplayground.project.examples import EXAMPLES
from nnplayground.project.experiments import with_seeds
from nnplayground.project.many_runs import train_many
from nnplayground.project.run import Run

REPEATS = 5


def digits(rows):
    every = load_builtin("digits")
    dataset = replace(every, inputs=every.inputs[:rows], targets=every.targets[:rows], test_rows=0)
    return PreparedData(dataset, Split(test=0))


def dense(data, hidden, activation="tanh", **settings):
    plan = [
        *(layers.dense(size, activation) for size in hidden),
        layers.dense(len(data.schema.classes), "softmax"),
    ]
    return edits.fresh(Architecture.of([input_layer(data), *plan]), Settings(**settings), data)


def points():
    return PreparedData(load_builtin("moons", Generated(1000)), Split(test=0))


def cases():
    adam = {"optimizer": "adam", "learning_rate": 0.001}
    return {
        "2-8-8-2": dense(points(), (8, 8), optimizer="sgd", learning_rate=0.03, batch_size=10, epochs=30),
        "256-12-10": dense(digits(7168), (12,), batch_size=32, epochs=10, **adam),
        "256-128-64-10": dense(digits(7168), (128, 64), batch_size=64, epochs=6, **adam),
        "256-512-512-10": dense(digits(7168), (512, 512), batch_size=256, epochs=1, **adam),
    }


def samples(start):
    return start.settings.epochs * len(start.data.rows["train"])


def ours(start):
    run = Run(start, curves=False)
    with use_cores(), shared_thread_pool():
        finish(run.until(start.settings.epochs))
    return run.train_seconds


def ours_on_one_core(start):
    run = Run(start, curves=False)
    with threadpool_limits(1, "blas"):
        finish(run.until(start.settings.epochs))
    return run.train_seconds


def take_turns(*contenders, repeats=REPEATS):
    """Each one's seconds: in the warm-up, and the median of the repeats."""
    first, *turns = ([train() for train in contenders] for _ in range(repeats + 1))
    return first, [median(seconds) for seconds in zip(*turns, strict=True)]


def heading(*titles):
    row(*titles)
    print("|---|" + "---:|" * (len(titles) - 1))


def row(*cells):
    """Numbers to three significant digits."""
    texts = (cell if isinstance(cell, str) else f"{float(f'{cell:.3g}'):,.0f}" for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def one_run(peers):
    heading("Network", "Ours", "scikit-learn", "PyTorch", "JAX", "JAX, compiling too", "Ours ÷ JAX")
    for name, start in cases().items():
        eager = (partial(train, start) for train in (ours, peers.scikit_learn, peers.pytorch))
        first, seconds = take_turns(*eager, peers.Jax(start))
        row(
            name,
            *(samples(start) / each for each in (*seconds, first[-1])),
            f"{seconds[-1] / seconds[0]:.2f}",
        )


def many_runs(peers):
    starts = with_seeds(dense(points(), (8, 8), learning_rate=0.003, batch_size=10, epochs=10), 24)

    def stacked():
        return sum(each.train_seconds for each in finish(train_many(starts, curves=False)))

    first, seconds = take_turns(stacked, lambda: sum(map(ours, starts)), peers.Jax(*starts))
    names = "Ours, stacked", "Ours, one after another", "JAX's `vmap`", "JAX's `vmap`, compiling too"
    heading("24 seeds of 2-8-8-2", "Samples a second", "Stacked ÷ this")
    for name, each in zip(names, (*seconds, first[-1]), strict=True):
        row(name, len(starts) * samples(starts[0]) / each, f"{each / seconds[0]:.2f}")


def after_an_edit(peers):
    """Every turn has a layer of a new width. Our time includes the edit, which keeps what was learned."""
    heading("1,000 steps after an edit", "Ours, ms", "JAX, ms", "JAX ÷ ours")
    for name, start in list(cases().items())[:3]:
        data = start.data if name == "2-8-8-2" else digits(100 * start.settings.batch_size)
        start = edits.with_settings(replace(start, data=data), epochs=10)
        trained, turns = finish(Run(start, curves=False).until(1)), []
        for more in range(1, 5):
            first, hidden, *rest = start.network.layers
            began = time.perf_counter()
            wider = Architecture.of([first, hidden.resized(hidden.size + more), *rest])
            edited = edits.with_architecture(trained, wider)
            assert finish(Run(edited, curves=False).until(11)).progress.step == 1100
            turns.append((time.perf_counter() - began, peers.Jax(edited)()))
        mine, theirs = (1000 * median(seconds) for seconds in zip(*turns[1:], strict=True))
        row(name, mine, theirs, f"{theirs / mine:.1f}")


def convolution(peers):
    """The others have no jitter to compare with."""
    compare_convolution(peers, "`convolution`", digits(2048), jitter=0)


def photos(peers):
    """The steps of `train convolution --image-size 28`. Only ours include jitter."""
    small, spec = digits(1024).dataset, photo_spec(28, 1)
    inputs = as_photos(127.5 * (small.inputs.reshape(-1, 16, 16) + 1), spec)
    dataset = Dataset("", replace(small.schema, input=spec), inputs, small.targets)
    compare_convolution(peers, "On 28×28 photos", PreparedData(dataset, Split(test=0)))


def compare_convolution(peers, title, data, **changes):
    cores, example = len(psutil.Process().cpu_affinity()), EXAMPLES["convolution"]
    architecture = Architecture.of([input_layer(data), *example.layers])
    start = edits.fresh(architecture, replace(example.settings, epochs=1, **changes), data)
    peers.torch.set_num_threads(cores)
    layouts = peers.torch.contiguous_format, peers.torch.channels_last
    pytorch = (partial(peers.pytorch, start, layout) for layout in layouts)
    contenders = partial(ours, start), partial(ours_on_one_core, start), *pytorch, peers.Jax(start)
    first, (mine, alone, *torch, jax) = take_turns(*contenders, repeats=3 * REPEATS)
    if cores == 1:
        heading(title, "Ours", "PyTorch", "JAX", "JAX, compiling too", "Ours ÷ PyTorch", "÷ one core")
    rates = (samples(start) / each for each in (mine, min(torch), jax, first[-1]))
    gain = f"{alone / mine:.2f}" if cores > 1 else ""
    row("One core" if cores == 1 else "Two cores", *rates, f"{min(torch) / mine:.2f}", gain)


def late_epochs(peers):
    """A high rate kills many ReLUs, and Adam's moments for them then fade towards subnormal floats."""
    start = dense(digits(2048), (128, 64), "relu", optimizer="adam", learning_rate=0.01, batch_size=64)
    early = finish(Run(start, curves=False).until(4))
    late = finish(Run(early, curves=False).until(499))

    def next_epoch(checkpoint):
        run = Run(checkpoint, curves=False)
        finish(run.until(checkpoint.progress.epoch + 1))
        return run.train_seconds

    turns = [(next_epoch(early), next_epoch(late)) for _ in range(5 * REPEATS)]
    fifth, five_hundredth = (1000 * median(seconds) for seconds in zip(*turns, strict=True))
    print(f"Epoch 5 takes {fifth:.2f} ms, epoch 500 takes {five_hundredth:.2f} ms")


TABLES = {
    "one-run": (one_run, [1]),
    "many-runs": (many_runs, [1]),
    "after-an-edit": (after_an_edit, [1]),
    "convolution": (convolution, [1, 2]),
    "photos": (photos, [1, 2]),
    "late-epochs": (late_epochs, [1]),
}


def measure(table):
    from tests.benchmarks import peers

    peers.torch.set_num_threads(1)
    peers.jax.jit(abs)(1.0)  # so that starting up does not count as compiling
    table(peers)


def main(names=(), tables=TABLES):
    """Each table gets a new process, since libraries count the cores they may use only as they load."""
    process = psutil.Process()
    allowed = process.cpu_affinity()
    kernels = {library.get("architecture") for library in threadpool_info()} - {None}
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "torch", "jax"))
    print(f"{len(allowed)} cores; OpenBLAS on {', '.join(kernels)}; {libraries}")
    for name in names or tables:
        table, core_counts = tables[name]
        print(flush=True)
        for cores in core_counts:
            process.cpu_affinity(allowed[:cores])
            child = multiprocessing.get_context("spawn").Process(target=measure, args=(table,))
            child.start()
            process.cpu_affinity(allowed)
            child.join()


if __name__ == "__main__":
    main(sys.argv[1:])
