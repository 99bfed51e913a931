"""How many cores the matrix products get."""

import os
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

from nnplayground.engine.architecture import Architecture
from nnplayground.engine.passes import micro_batch_rows
from nnplayground.engine.settings import Settings

# From this many multiplications in one product, a second core makes training about 1.6 times as quick.
# Smaller products gain little or lose, and lose a great deal when the other core is busy.
WORTH_SHARING = 16_000_000


@cache
def _controller() -> tuple[ThreadpoolController, int]:
    """With the threads that BLAS had at first, which honours OPENBLAS_NUM_THREADS and its kin."""
    controller = ThreadpoolController().select(user_api="blas")
    return controller, max((library["num_threads"] for library in controller.info()), default=1)


def blas_threads_for(
    architecture: Architecture, settings: Settings, spare_cores: int = 0
) -> AbstractContextManager[object]:
    """Takes effect at once. As a context manager, it restores the earlier number at the end."""
    controller, allowed = _controller()
    micro_batch = micro_batch_rows(architecture)
    largest = min(settings.batch_size or micro_batch, micro_batch) * max(
        each.weight_count for each in architecture.connections
    )
    cores = max(1, min(allowed, (os.cpu_count() or 1) - spare_cores))
    limit: AbstractContextManager[object] = controller.limit(limits=cores if largest >= WORTH_SHARING else 1)
    return limit
