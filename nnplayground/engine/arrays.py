"""Type aliases for arrays and for the steps of a pass."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

# One NumPy call with its buffers already bound. A small network's speed is its number of calls,
# so a pass is planned once as a list of these and then replayed for every batch.
Op: TypeAlias = Callable[[], object]
