"""The weather kernels in GT4Py. Its compiler reads their source, in which a name is both a value and a field."""

# mypy: disable-error-code="index, valid-type"

from collections.abc import Callable

import gt4py.storage
import numpy as np
from gt4py.cartesian import gtscript
from gt4py.cartesian.gtscript import BACKWARD, FORWARD, PARALLEL, computation, interval
from numpy.typing import NDArray

BACKENDS = ("gt:cpu_ifirst", "gt:cpu_kfirst", "dace:cpu")
Field = gtscript.Field[np.float64]


def diffusion(in_: Field, out: Field, coeff: Field) -> None:
    with computation(PARALLEL), interval(...):
        lap = 4.0 * in_ - (in_[1, 0, 0] + in_[-1, 0, 0] + in_[0, 1, 0] + in_[0, -1, 0])
        along_i = lap[1, 0, 0] - lap
        fx = 0.0 if along_i * (in_[1, 0, 0] - in_) > 0 else along_i
        along_j = lap[0, 1, 0] - lap
        fy = 0.0 if along_j * (in_[0, 1, 0] - in_) > 0 else along_j
        out = in_ - coeff * (fx - fx[-1, 0, 0] + fy - fy[0, -1, 0])  # noqa: F841


def advection(tendency: Field, state: Field, wind: Field, start: Field, slow: Field, rate: np.float64) -> None:
    with computation(FORWARD):
        with interval(0, 1):
            c = 0.125 * (wind[1, 0, 1] + wind[0, 0, 1])
            inverse = 1.0 / (rate - c)
            upper = c * inverse
            rhs = (rate * start + slow + tendency - c * (state[0, 0, 1] - state)) * inverse
        with interval(1, -1):
            a = -0.125 * (wind[1, 0, 0] + wind)
            c = 0.125 * (wind[1, 0, 1] + wind[0, 0, 1])
            inverse = 1.0 / (rate - a - a * upper[0, 0, -1] - c)
            d = rate * start + slow + tendency - a * (state[0, 0, -1] - state + rhs[0, 0, -1])
            upper = c * inverse
            rhs = (d - c * (state[0, 0, 1] - state)) * inverse
        with interval(-1, None):
            a = -0.125 * (wind[1, 0, 0] + wind)
            d = rate * start + slow + tendency - a * (state[0, 0, -1] - state + rhs[0, 0, -1])
            rhs = d / (rate - a - a * upper[0, 0, -1])
    with computation(BACKWARD):
        with interval(-1, None):
            x = rhs
            tendency = rate * (x - start)
        with interval(0, -1):
            x = rhs - upper * x[0, 0, 1]
            tendency = rate * (x - start)


def prepare(
    kernel: str, backend: str, arrays: dict[str, NDArray[np.float64]], domain: tuple[int, ...], **numbers: float
) -> tuple[Callable[[], None], dict[str, NDArray[np.float64]]]:
    """A call with its checks frozen out, and its copies of the arrays, which are in the back end's own layout."""
    origins = {name: (2, 2, 0) if name == "in_" else (0, 0, 0) for name in arrays}
    own = {
        name: gt4py.storage.from_array(a, backend=backend, aligned_index=origins[name]) for name, a in arrays.items()
    }
    stencil = gtscript.stencil(backend, {"diffusion": diffusion, "advection": advection}[kernel])
    frozen = stencil.freeze(origin=origins, domain=domain)
    return (lambda: frozen(**own, **numbers)), own
