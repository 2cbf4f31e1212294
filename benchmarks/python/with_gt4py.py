"""The weather kernels in GT4Py. Its compiler reads their source, in which a name is both a value and a field."""

# mypy: disable-error-code="index, valid-type, no-any-return"

from collections.abc import Callable

import gt4py.storage
import numpy as np
from gt4py.cartesian import gtscript
from gt4py.cartesian.gtc.passes.oir_pipeline import DefaultPipeline, OnTheFlyMerging
from gt4py.cartesian.gtscript import BACKWARD, FORWARD, PARALLEL, I, J, computation, horizontal, interval, region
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


@gtscript.function  # type: ignore[misc]
def along_x(q: Field, c: Field) -> Field:
    # A region may not read a temporary at an offset, so its values are formed before it.
    face = 7.0 / 12 * (q[-1, 0, 0] + q) - 1.0 / 12 * (q[-2, 0, 0] + q[1, 0, 0])
    at_first = (11 * q - 7 * q[1, 0, 0] + 2 * q[2, 0, 0]) / 6
    at_last = (2 * q + 5 * q[-1, 0, 0] - q[-2, 0, 0]) / 6
    with horizontal(region[I[0], :]):
        face = at_first
    with horizontal(region[I[-1], :]):
        face = at_last
    left = face - q
    right = face[1, 0, 0] - q
    smooth = 1.0 if left[-1, 0, 0] * right[-1, 0, 0] < 0 or left * right < 0 else 0.0
    from_below = q[-1, 0, 0] + smooth * (1 - c) * (right[-1, 0, 0] - c * (left[-1, 0, 0] + right[-1, 0, 0]))
    return from_below if c > 0 else q + smooth * (1 + c) * (left + c * (left + right))


@gtscript.function  # type: ignore[misc]
def along_y(q: Field, c: Field) -> Field:
    face = 7.0 / 12 * (q[0, -1, 0] + q) - 1.0 / 12 * (q[0, -2, 0] + q[0, 1, 0])
    at_first = (11 * q - 7 * q[0, 1, 0] + 2 * q[0, 2, 0]) / 6
    at_last = (2 * q + 5 * q[0, -1, 0] - q[0, -2, 0]) / 6
    with horizontal(region[:, J[0]]):
        face = at_first
    with horizontal(region[:, J[-1]]):
        face = at_last
    left = face - q
    right = face[0, 1, 0] - q
    smooth = 1.0 if left[0, -1, 0] * right[0, -1, 0] < 0 or left * right < 0 else 0.0
    from_below = q[0, -1, 0] + smooth * (1 - c) * (right[0, -1, 0] - c * (left[0, -1, 0] + right[0, -1, 0]))
    return from_below if c > 0 else q + smooth * (1 + c) * (left + c * (left + right))


def transport(next: Field, q: Field, cx: Field, cy: Field) -> None:
    with computation(PARALLEL), interval(...):
        inner_y = along_y(q, cy)
        after_y = (q + cy * inner_y - cy[0, 1, 0] * inner_y[0, 1, 0]) / (1 + cy - cy[0, 1, 0])
        inner_x = along_x(q, cx)
        after_x = (q + cx * inner_x - cx[1, 0, 0] * inner_x[1, 0, 0]) / (1 + cx - cx[1, 0, 0])
        outer_x = along_x(after_y, cx)
        outer_y = along_y(after_x, cy)
        fx = cx * (inner_x + outer_x)
        fy = cy * (inner_y + outer_y)
        next = q + 0.5 * (fx - fx[1, 0, 0] + fy - fy[0, 1, 0])  # noqa: F841


def prepare(
    kernel: str, backend: str, arrays: dict[str, NDArray[np.float64]], domain: tuple[int, ...], **numbers: float
) -> tuple[Callable[[], None], dict[str, NDArray[np.float64]]]:
    """A call with its checks frozen out, and its copies of the arrays, which are in the back end's own layout."""
    origins = {
        name: tuple((n - own) // 2 for n, own in zip(a.shape, domain, strict=True)) for name, a in arrays.items()
    }
    own = {
        name: gt4py.storage.from_array(a, backend=backend, aligned_index=origins[name]) for name, a in arrays.items()
    }
    # With its default passes, GT4Py recomputes the transport's temporaries so often that it is many times slower.
    passes = DefaultPipeline(skip=[OnTheFlyMerging] if kernel == "transport" else [])
    definition = {each.__name__: each for each in (diffusion, advection, transport)}[kernel]
    stencil = gtscript.stencil(backend, definition, oir_pipeline=passes)
    frozen = stencil.freeze(origin=origins, domain=domain)
    return (lambda: frozen(**own, **numbers)), own
