"""Times calls from Python beside calls from C++ and beside GT4Py, in turns and in one process."""

import functools
import importlib
import statistics
import sys
import time
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

import with_gt4py

Array = NDArray[np.float64]
Timed = Callable[[], float]

ours = importlib.import_module("bench_python")
random = np.random.default_rng(1)
SIZE = (512, 512, 80)


def timed(call: Callable[[], object], calls: int = 1) -> Timed:
    def seconds() -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return time.perf_counter() - start

    return seconds


def take_turns(contenders: Mapping[str, Timed], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name in random.permutation(list(contenders)):
            times[name].append(contenders[name]())
    return times


def race(title: str, contenders: Mapping[str, Timed]) -> None:
    times = take_turns(contenders, 31)
    first = next(iter(times.values()))
    print(f"| {title} | ms | Time over the first's |\n|---|--:|--:|")
    for name, seconds in times.items():
        ratio = statistics.median(own / base for own, base in zip(seconds, first, strict=True))
        print(f"| {name} | {1e3 * statistics.median(seconds):.1f} | {ratio:.2f} |")
    print(flush=True)


def in_fast_layout(array: Array, domain: tuple[int, ...]) -> Array:
    halo = [(n - own) // 2 for n, own in zip(array.shape, domain, strict=True)]
    copy: Array = ours.zeros([n - 2 * width for n, width in zip(array.shape, halo, strict=True)], halo=halo)
    copy[...] = array
    return copy


def contenders_for(
    kernel: str, call: Callable[..., object], arrays: dict[str, Array], result: str, **numbers: float
) -> dict[str, Timed]:
    """Each has arrays of its own, and is checked against the first."""
    calls: dict[str, tuple[Callable[[], object], dict[str, Array]]] = {}
    domain = arrays[result].shape
    layouts: dict[str, Callable[[Array], Array]] = {
        "arrays from `zeros`": lambda array: in_fast_layout(array, domain),
        "C order": np.array,
        "Fortran order": np.asfortranarray,
    }
    for name, layout in layouts.items():
        own = {key: layout(array) for key, array in arrays.items()}
        calls[f"stencil, {name}"] = (functools.partial(call, **own, **numbers), own)
    for backend in with_gt4py.BACKENDS:
        calls[f"GT4Py, `{backend}`"] = with_gt4py.prepare(kernel, backend, arrays, domain, **numbers)

    right = None
    for name, (action, own) in calls.items():
        action()
        right = own[result] if right is None else right
        if not np.allclose(own[result], right, rtol=1e-10, atol=1e-10):
            sys.exit(f"{kernel}: '{name}' differs.")
    return {name: timed(action) for name, (action, _) in calls.items()}


def diffusion() -> None:
    arrays = {"in_": random.random((516, 516, 80)), "out": np.zeros(SIZE), "coeff": np.full(SIZE, 0.025)}
    fields = ours.OwnFields(*SIZE)
    fields.take(arrays["in_"])
    from_python = contenders_for("diffusion", ours.diffuse, arrays, "out")
    race("Diffusion", {"stencil, from C++ on fields": lambda: fields.diffuse(1), **from_python})


def advection() -> None:
    arrays = {name: random.random(SIZE) for name in ("tendency", "state", "start", "slow")}
    arrays["wind"] = random.uniform(0, 0.1, (513, 512, 80))
    race("Advection", contenders_for("advection", ours.advect, arrays, "tendency", rate=0.15))


def transport() -> None:
    arrays = {name: random.uniform(-0.2, 0.2, (198, 198, 79)) for name in ("q", "cx", "cy")}
    arrays["next"] = np.zeros((192, 192, 79))
    race("Transport", contenders_for("transport", ours.transport, arrays, "next"))


def overhead() -> None:
    calls, size = 2000, (4, 4, 4)
    a, b, c = np.ones((8, 8, 4)), np.ones(size), np.ones(size)
    fields = ours.OwnFields(*size)
    peer, _ = with_gt4py.prepare("diffusion", with_gt4py.BACKENDS[0], {"in_": a, "out": b, "coeff": c}, size)
    contenders = {
        "stencil, from C++": lambda: fields.diffuse(calls),
        "stencil": timed(lambda: ours.diffuse(out=b, in_=a, coeff=c), calls),
        "stencil, with `origin` and `domain`": timed(
            lambda: ours.diffuse(out=b, in_=a, coeff=c, origin={"in_": (2, 2, 0)}, domain=size), calls
        ),
        "GT4Py": timed(peer, calls),
    }
    print("| Diffusion on 4 × 4 × 4 points | µs a call |\n|---|--:|")
    for name, seconds in take_turns(contenders, 41).items():
        print(f"| {name} | {1e6 * statistics.median(seconds) / calls:.2f} |")


if __name__ == "__main__":
    for part in (diffusion, advection, transport, overhead):
        part()
