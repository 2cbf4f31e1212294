"""Times the solvers in turns, in one process, after checking that they agree.

Its arguments are the built library, and then the parts to run, if not all.
"""

import ctypes
import functools
import resource
import statistics
import sys
import timeit
from collections.abc import Mapping

import numpy as np

import ours
import with_devito

Solver = ours.Solver | with_devito.Solver


def difference(got: ours.Floats | ours.Doubles, right: ours.Floats | ours.Doubles) -> float:
    return float(np.abs(got - right).max() / np.abs(right).max())


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def race(title: str, solvers: Mapping[str, Solver], steps: int, rounds: int, tolerance: float) -> None:
    """The ratios are to the first solver."""
    for solver in solvers.values():
        solver.advance(steps)
    first, *others = solvers
    right = solvers[first].values()
    for name in others:
        if not difference(solvers[name].values(), right) <= tolerance:
            sys.exit(f"{title}: '{name}' differs from '{first}'.")

    times: dict[str, list[float]] = {name: [] for name in solvers}
    for _ in range(rounds):
        for name, solver in solvers.items():
            times[name].append(solver.advance(steps))
    print(f"| {title} | ms a step | Time over the first's |\n|---|--:|--:|")
    for name, seconds in times.items():
        ratio = statistics.median(own / base for own, base in zip(seconds, times[first], strict=True))
        print(f"| {name} | {1e3 * statistics.median(seconds) / steps:.1f} | {ratio:.2f} |")
    print(flush=True)


def heat(library: ctypes.CDLL) -> None:
    size = (512, 512, 80)
    solvers = {
        "By hand, blocked": ours.Solver(library, "heat by hand", size),
        "By hand, step by step": ours.Solver(library, "heat by hand", size, block=1),
        "stencil": ours.Solver(library, "heat", size),
        "stencil, step by step": ours.Solver(library, "heat", size, block=1),
    }
    before = peak_megabytes()
    solvers["stencil"].advance(8)
    print(f"The first blocked call adds {peak_megabytes() - before:.1f} MB to the peak of memory.\n")
    for name in solvers.keys() - {"stencil"}:
        solvers[name].advance(8)
    race("Heat, 512 × 512 × 80 doubles, 8 steps", solvers, steps=8, rounds=41, tolerance=1e-12)


def acoustic(library: ctypes.CDLL) -> None:
    side = 384
    size = (side, side, side)
    first = ours.Solver(library, "acoustic", size)
    start, medium = first.values(), first.medium(0)
    solvers: dict[str, Solver] = {
        "stencil, three levels": first,
        "stencil, three levels, step by step": ours.Solver(library, "acoustic", size, block=1),
        "stencil, two levels": ours.Solver(library, "acoustic in place", size),
        "Devito, three levels": with_devito.acoustic(start, medium),
        "Devito, three levels, `blockinner`": with_devito.acoustic(start, medium, block_rows=True),
        "Devito, two levels": with_devito.acoustic(start, medium, levels=2),
    }
    race("Acoustic, 384³ floats, 12 steps", solvers, steps=12, rounds=11, tolerance=1e-4)


def plane(library: ctypes.CDLL) -> None:
    own = ours.Solver(library, "acoustic", (6000, 6000, 1))
    solvers: dict[str, Solver] = {"stencil": own, "Devito": with_devito.acoustic(own.values(), own.medium(0))}
    race("Acoustic, 6000² floats, 24 steps", solvers, steps=24, rounds=7, tolerance=1e-4)


def elastic(library: ctypes.CDLL) -> None:
    own = ours.Solver(library, "elastic", (224, 224, 224))
    peer = with_devito.elastic(own.values(), [own.medium(n) for n in range(4)])
    race("Elastic, 224³ floats, 12 steps", {"stencil": own, "Devito": peer}, steps=12, rounds=7, tolerance=1e-4)


def tti(library: ctypes.CDLL) -> None:
    own = ours.Solver(library, "tti", (224, 224, 224))
    peer = with_devito.tti(own.values(), [own.medium(n) for n in range(6)])
    race("TTI, 224³ floats, 24 steps", {"stencil": own, "Devito": peer}, steps=24, rounds=7, tolerance=1e-4)


def layered_shot(side: int, steps: int) -> tuple[ours.Floats, ours.Floats, ours.Doubles, ours.Floats]:
    """Two layers, a sponge, and points that lie between those of the grid."""
    medium = np.full((side, side, side), 0.18**2, np.float32)
    medium[55:] = 0.3**2
    depth = np.maximum(np.abs(np.arange(side) - (side - 1) / 2) / 20 - side / 40 + 1, 0)
    sponge = (0.04 * depth**2).astype(np.float32)
    points = np.array([(40.25, 48.5, 30.75), *((20 + 1.75 * n, 47.25, 24.5) for n in range(32))])
    square = (np.pi * (0.015 * np.arange(steps) - 1)) ** 2
    return medium, sponge, points, ((1 - 2 * square) * np.exp(-square)).astype(np.float32)


def gradient(library: ctypes.CDLL) -> None:
    """Each keeps its memory from shot to shot, and is timed as a whole."""
    side, steps = 192, 160
    shot = layered_shot(side, steps)
    whole = (steps + 16) * 4 * (side + 16) * (side + 8) ** 2
    peer = with_devito.Gradient(*shot)
    print(f"| Acoustic gradient, {side}³ floats, {steps} steps | Seconds | Devito's time over that |\n|---|--:|--:|")
    for title, budget in (("Every step stored", whole), ("A fifth of that memory", whole // 5)):
        if not (error := difference(ours.gradient(library, *shot, budget=budget), peer())) < 1e-3:
            sys.exit(f"The gradient differs from Devito's by {error:.1e} of its peak.")
        own = functools.partial(ours.gradient, library, *shot, budget=budget)
        times = [(timeit.timeit(own, number=1), timeit.timeit(peer, number=1)) for _ in range(5)]
        seconds, ratio = (statistics.median(each) for each in zip(*((a, b / a) for a, b in times), strict=True))
        print(f"| {title} | {seconds:.2f} | {ratio:.2f} |", flush=True)
    print()


def traces(library: ctypes.CDLL) -> None:
    shot = layered_shot(96, 500)
    error = difference(ours.shoot(library, *shot), with_devito.shoot(*shot))
    print(f"The traces of {len(shot[2]) - 1} receivers differ from Devito's by {error:.1e} of their peak.")
    if not error < 1e-4:
        sys.exit("That is too much.")


if __name__ == "__main__":
    for part in (heat, acoustic, plane, elastic, tti, gradient, traces):
        if part.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            part(ctypes.CDLL(sys.argv[1]))
