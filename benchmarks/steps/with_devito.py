"""The acoustic solvers in Devito, on OpenMP. Its axes (x, y, z) are our (k, j, i)."""

import devito
import numpy as np

from ours import Doubles, Floats

devito.configuration["language"] = "openmp"
devito.configuration["log-level"] = "WARNING"


def grid_for(medium: Floats) -> tuple[devito.Grid, devito.Function]:
    grid = devito.Grid(medium.shape, extent=[side - 1 for side in medium.shape], dtype=np.float32)
    m = devito.Function(name="m", grid=grid, space_order=0)
    m.data[:] = medium
    return grid, m


class Solver:
    """It starts at rest. The first call tunes the block sizes, and the later ones keep the best."""

    def __init__(self, start: Doubles, medium: Floats, levels: int, block_rows: bool) -> None:
        grid, m = grid_for(medium)
        self._u = u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=8, save=devito.Buffer(levels))
        self._operator = devito.Operator(
            devito.Eq(u.forward, 2 * u - u.backward + m * u.laplace),
            subs=grid.spacing_map,
            opt=("advanced", {"blockinner": block_rows}),
        )
        u.data[:] = start
        tuned = self._operator.arguments(time_m=0, time_M=1000, autotune=("aggressive", "preemptive"))
        self._blocks = {name: size for name, size in tuned.items() if "_blk" in name}
        self._step = 0

    def advance(self, steps: int) -> float:
        """Returns the seconds that its own timers found in the loops."""
        summary = self._operator.apply(time_m=self._step, time_M=self._step + steps - 1, **self._blocks)
        self._step += steps
        return float(sum(section.time for section in summary.values()))

    def values(self) -> Doubles:
        return np.array(self._u.data[self._step % len(self._u.data)], np.float64)


def shoot(medium: Floats, sponge: Floats, points: Doubles, wavelet: Floats) -> Floats:
    """As `ours.shoot`."""
    grid, m = grid_for(medium)
    damping = devito.Function(name="damping", grid=grid, space_order=0)
    damping.data[:] = sponge[:, None, None] + sponge[:, None] + sponge
    u = devito.TimeFunction(name="u", grid=grid, time_order=2, space_order=8)
    source, receivers = (
        devito.SparseTimeFunction(name=name, grid=grid, npoint=len(at), nt=len(wavelet), coordinates=at[:, ::-1])
        for name, at in (("source", points[:1]), ("receivers", points[1:]))
    )
    source.data[:, 0] = wavelet
    step = devito.Eq(u.forward, (2 * u - (1 - damping) * u.backward + m * u.laplace) / (1 + damping))
    operator = devito.Operator(
        [step, source.inject(u.forward, source), receivers.interpolate(u)], subs=grid.spacing_map
    )
    operator.apply(time_m=0, time_M=len(wavelet) - 1)
    return np.array(receivers.data)
