"""Work on several cores.

BLAS rounds differently with each number of threads, so it is held to one. Instead the engine splits large
work into parts whose sizes never depend on the cores, and gives those to `run_parallel`. No thread outlives
its work.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache

from threadpoolctl import ThreadpoolController

from nnplayground.engine.arrays import Op, run_all

WORTH_A_THREAD = 8_000_000  # multiplications; for fewer, handing them over takes as long as it saves

_cores = 1
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
_kept: ContextVar[ThreadPoolExecutor | None] = ContextVar("kept", default=None)


@cache
def _controller() -> tuple[ThreadpoolController, int]:
    """The BLAS controller, and its first thread count, which honours OPENBLAS_NUM_THREADS and its kin."""
    controller = ThreadpoolController().select(user_api="blas")
    at_first = (library["num_threads"] for library in controller.info())
    return controller, max(at_first, default=os.cpu_count() or 1)


def use_cores() -> AbstractContextManager[object]:
    """Uses all cores from now on. As a context manager, it undoes that at the end."""
    controller, allowed = _controller()
    undo = ExitStack()
    undo.enter_context(controller.limit(limits=1))
    undo.callback(_set_cores, _cores)
    _set_cores(min(allowed, os.cpu_count() or 1))
    return undo


def _set_cores(count: int) -> None:
    global _cores
    _cores = count


def cores() -> int:
    return _cores


@contextmanager
def shared_thread_pool() -> Iterator[None]:
    """Shares one thread pool among the block's bursts. New ones for each would cost a sixth of the rate."""
    with ThreadPoolExecutor(max((os.cpu_count() or 1) - 1, 1)) as pool:  # it starts none until it must
        token = _kept.set(pool)
        try:
            yield
        finally:
            _kept.reset(token)


def thread_pool(multiplications: int) -> AbstractContextManager[object]:
    """A context in which `run_parallel` has threads, if that much work is worth them."""
    if _cores == 1 or multiplications < 2 * WORTH_A_THREAD:
        return nullcontext()
    undo = ExitStack()
    pool = _kept.get() or undo.enter_context(ThreadPoolExecutor(_cores - 1))
    undo.callback(_pool.reset, _pool.set(pool))
    return undo


def run_parallel(parts: Sequence[Op]) -> None:
    """Runs parts that write to different buffers: side by side within `thread_pool`, otherwise in turn."""
    pool, lanes = _pool.get(), min(_cores, len(parts))
    if pool is None or lanes < 2:
        run_all(parts)
        return
    context = copy_context()  # it carries NumPy's error state
    context.run(_pool.set, None)  # a part does not split itself further
    others = [pool.submit(context.copy().run, run_all, parts[lane::lanes]) for lane in range(1, lanes)]
    context.run(run_all, parts[::lanes])
    for other in others:
        other.result()
