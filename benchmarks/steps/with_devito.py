"""The wave solvers in Devito, on OpenMP. Its axes (x, y, z) are our (k, j, i)."""

from collections.abc import Sequence
from typing import Any

import devito
import numpy as np

from ours import Doubles, Floats

devito.configuration["language"] = "openmp"
devito.configuration["log-level"] = "WARNING"


def grid_for(medium: Floats) -> devito.Grid:
    shape = medium.squeeze().shape
    return devito.Grid(shape, extent=[side - 1 for side in shape], dtype=np.float32)


def function(name: str, grid: devito.Grid, values: Floats, halo: int = 0) -> devito.Function:
    made = devito.Function(name=name, grid=grid, space_order=halo)
    made.data[:] = values.squeeze()
    return made


def levels_of(name: str, grid: devito.Grid, start: Doubles, levels: int) -> devito.TimeFunction:
    made = devito.TimeFunction(name=name, grid=grid, time_order=2, space_order=8, save=devito.Buffer(levels))
    made.data[:] = start.squeeze()
    return made


def staggered(expression: Any, axis: devito.Dimension, side: int, order: int) -> Any:
    """The first derivative, half a spacing above the point or below it."""
    return devito.Derivative(expression, axis, fd_order=order, x0={axis: axis + side * axis.spacing / 2})


def best_blocks(operator: devito.Operator, **times: int) -> dict[str, int]:
    tuned = operator.arguments(**times, autotune=("aggressive", "preemptive"))
    return {name: size for name, size in tuned.items() if "_blk" in name}


class Solver:
    """Its values are those of `shown`. The block sizes are tuned once, and all calls keep the best."""

    def __init__(self, equations: Sequence[devito.Eq], shown: devito.TimeFunction, block_rows: bool = False) -> None:
        self._u = shown
        self._operator = devito.Operator(
            equations, subs=shown.grid.spacing_map, opt=("advanced", {"blockinner": block_rows})
        )
        self._blocks = best_blocks(self._operator, time_m=0, time_M=1000)
        self._step = 0

    def advance(self, steps: int) -> float:
        """Returns the seconds that its own timers found in the loops."""
        summary = self._operator.apply(time_m=self._step, time_M=self._step + steps - 1, **self._blocks)
        self._step += steps
        return float(sum(section.time for section in summary.values()))

    def values(self) -> Doubles:
        return np.array(self._u.data[self._step % len(self._u.data)], np.float64)


def acoustic(start: Doubles, medium: Floats, levels: int = 3, block_rows: bool = False) -> Solver:
    grid = grid_for(medium)
    u, m = levels_of("u", grid, start, levels), function("m", grid, medium)
    return Solver([devito.Eq(u.forward, 2 * u - u.backward + m * u.laplace)], u, block_rows)


def elastic(start: Doubles, medium: Sequence[Floats]) -> Solver:
    grid = grid_for(medium[0])
    z, y, x = grid.dimensions
    u, v, w, xx, yy, zz, xy, xz, yz = (levels_of(f"f{n}", grid, start, 2) for n in range(9))
    buoyancy, lame, mu, decay = (function(f"m{n}", grid, values) for n, values in enumerate(medium))

    def d(field: Any, axis: devito.Dimension, side: int) -> Any:
        return staggered(field, axis, side, 8)

    a, b, c = u.forward, v.forward, w.forward
    pressure = lame * (d(a, x, -1) + d(b, y, -1) + d(c, z, -1))
    rates = {
        u: buoyancy * (d(xx, x, 1) + d(xy, y, -1) + d(xz, z, -1)),
        v: buoyancy * (d(xy, x, -1) + d(yy, y, 1) + d(yz, z, -1)),
        w: buoyancy * (d(xz, x, -1) + d(yz, y, -1) + d(zz, z, 1)),
        xx: pressure + 2 * mu * d(a, x, -1),
        yy: pressure + 2 * mu * d(b, y, -1),
        zz: pressure + 2 * mu * d(c, z, -1),
        xy: mu * (d(a, y, 1) + d(b, x, 1)),
        xz: mu * (d(a, z, 1) + d(c, x, 1)),
        yz: mu * (d(b, z, 1) + d(c, y, 1)),
    }
    return Solver([devito.Eq(field.forward, decay * (field + rate)) for field, rate in rates.items()], u)


def tti(start: Doubles, medium: Sequence[Floats]) -> Solver:
    grid = grid_for(medium[0])
    u, v = (levels_of(name, grid, start, 3) for name in "uv")
    m, damping, epsilon, delta, theta, phi = (function(f"m{n}", grid, values, 4) for n, values in enumerate(medium))
    cosines = (devito.cos(theta), devito.sin(theta) * devito.sin(phi), devito.sin(theta) * devito.cos(phi))
    direction = list(zip(grid.dimensions, cosines, strict=True))

    def along_axis(field: devito.TimeFunction) -> Any:
        slope = sum(cosine * staggered(field, axis, 1, 4) for axis, cosine in direction)
        return sum(staggered(slope * cosine, axis, -1, 4) for axis, cosine in direction)

    across, coupling = u.laplace - along_axis(u), devito.sqrt(1 + 2 * delta)
    forces = {u: (1 + 2 * epsilon) * across + coupling * along_axis(v), v: coupling * across + along_axis(v)}
    return Solver(
        [
            devito.Eq(field.forward, (force + m * (2 * field - field.backward) + damping * field) / (m + damping))
            for field, force in forces.items()
        ],
        u,
    )


def sparse_points(grid: devito.Grid, points: Doubles, wavelet: Floats) -> tuple[Any, Any]:
    source, receivers = (
        devito.SparseTimeFunction(name=name, grid=grid, npoint=len(at), nt=len(wavelet), coordinates=at[:, ::-1])
        for name, at in (("source", points[:1]), ("receivers", points[1:]))
    )
    source.data[:, 0] = wavelet
    return source, receivers


def shoot(medium: Floats, sponge: Floats, points: Doubles, wavelet: Floats) -> Floats:
    """As `ours.shoot`."""
    grid = grid_for(medium)
    m = function("m", grid, medium)
    damping = function("damping", grid, sponge[:, None, None] + sponge[:, None] + sponge)
    u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=8)
    source, receivers = sparse_points(grid, points, wavelet)
    step = devito.Eq(u.forward, (2 * u - (1 - damping) * u.backward + m * u.laplace) / (1 + damping))
    operator = devito.Operator(
        [step, source.inject(u.forward, source), receivers.interpolate(u)], subs=grid.spacing_map
    )
    operator.apply(time_m=0, time_M=len(wavelet) - 1)
    return np.array(receivers.data)


class Gradient:
    """As `ours.gradient`, with every time level saved, and the adjoint equation and imaging condition by hand."""

    def __init__(self, medium: Floats, sponge: Floats, points: Doubles, wavelet: Floats) -> None:
        grid = grid_for(medium)
        m, found = function("m", grid, medium, 1), function("found", grid, 0 * medium)
        damping = function("damping", grid, sponge[:, None, None] + sponge[:, None] + sponge)
        u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=8, save=len(wavelet) + 2)
        v = devito.TimeFunction(name="v", grid=grid, time_order=2, space_order=8)
        # Devito's first step is number 1.
        source, receivers = sparse_points(grid, points, np.pad(wavelet, 1))
        forwards = [
            devito.Eq(u.forward, (2 * u - (1 - damping) * u.backward + m * u.laplace) / (1 + damping)),
            source.inject(u.forward, source * m),
            receivers.interpolate(u),
        ]
        backwards = [
            devito.Eq(v.backward, (2 * v - (1 - damping) * v.forward + m * v.laplace) / (1 + damping)),
            receivers.inject(v.backward, receivers * m),
            devito.Inc(found, u * ((1 + damping) * v.backward - 2 * v + (1 - damping) * v.forward)),
        ]
        self._times = {"time_m": 1, "time_M": len(wavelet)}
        operators = [devito.Operator(each, subs=grid.spacing_map) for each in (forwards, backwards)]
        self._operators = [(each, best_blocks(each, **self._times)) for each in operators]
        self._medium, self._found, self._v = medium, found, v

    def __call__(self) -> Floats:
        self._found.data[:] = 0
        self._v.data[:] = 0
        for operator, blocks in self._operators:
            operator.apply(**self._times, **blocks)
        return np.array(self._found.data / self._medium**2)
