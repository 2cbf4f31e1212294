"""The solvers of library.cpp, through ctypes. Arrays are indexed (k, j, i)."""

import ctypes
import time

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


class Solver:
    def __init__(self, library: ctypes.CDLL, name: str, size: tuple[int, int, int], block: int = 0) -> None:
        self._library, self._size = library, size
        library.make_solver.restype = ctypes.c_void_p
        self._handle = ctypes.c_void_p(library.make_solver(name.encode(), *size, block))

    def __del__(self) -> None:
        self._library.free_solver(self._handle)

    def advance(self, steps: int) -> float:
        """Returns the seconds that the whole call took."""
        start = time.perf_counter()
        self._library.advance(self._handle, steps)
        return time.perf_counter() - start

    def values(self) -> Doubles:
        result = np.empty(self._size[::-1])
        self._library.fetch(self._handle, *self._size, result.ctypes)
        return result

    def medium(self, number: int) -> Floats:
        result = np.empty(self._size[::-1], np.float32)
        self._library.fetch_medium(self._handle, number, result.ctypes)
        return result


def shoot(library: ctypes.CDLL, medium: Floats, sponge: Floats, points: Doubles, wavelet: Floats) -> Floats:
    """The traces, as (step, receiver). `points` has the (i, j, k) of the source, and then of each receiver."""
    steps, receivers = len(wavelet), len(points) - 1
    traces = np.empty((steps, receivers), np.float32)
    library.shoot(
        len(sponge), medium.ctypes, sponge.ctypes, receivers, points.ctypes, steps, wavelet.ctypes, traces.ctypes
    )
    return traces


def gradient(
    library: ctypes.CDLL, medium: Floats, sponge: Floats, points: Doubles, wavelet: Floats, *, budget: int
) -> Floats:
    """Of half the sum of a shot's squared traces, by the medium. The budget is in bytes."""
    found = np.empty_like(medium)
    shot = (len(sponge), medium.ctypes, sponge.ctypes, len(points) - 1, points.ctypes, len(wavelet), wavelet.ctypes)
    library.find_gradient(*shot, found.ctypes, ctypes.c_ssize_t(budget))
    return found
