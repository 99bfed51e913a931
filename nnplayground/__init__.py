"""A desktop playground for neural networks."""

import sys
import warnings

if sys.platform == "darwin":  # Apple's Accelerate sets the floating-point error flags for sound products too
    warnings.filterwarnings("ignore", ".* in (matmul|dot)$", RuntimeWarning, r"nnplayground\.")
