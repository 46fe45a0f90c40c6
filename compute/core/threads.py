"""Thread settings that libraries read once, when they load."""

import os


def leave_the_cores_to_numba() -> None:
    """Call before NumPy is imported."""
    # BLAS threads would fight Numba's, and make eigenvalues depend on the number of cores.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Idle OpenMP threads would spin on a core that the window needs.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
