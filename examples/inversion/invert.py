"""Recovers two velocity anomalies from the waves of several shots, and draws the result in inversion.png."""

import argparse
import sys
import time
from types import SimpleNamespace
from typing import Any

import numpy as np
import waves
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.optimize import minimize

Array = NDArray[Any]

SPACING, TIME_STEP, FREQUENCY = 10.0, 1.5e-3, 8.0  # m, s, Hz
POINTS, LAYER, STEPS = 144, 32, 900  # The absorbing layer lies around the model's points.
SIZE = (POINTS + 2 * LAYER,) * 2
MODEL = (slice(LAYER, -LAYER),) * 2
COURANT = 1000 * TIME_STEP / SPACING  # Cells per step for each km/s.
BACKGROUND = 2.5  # km/s

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--shots", type=int, default=12, choices=range(4, 65), metavar="4..64")
parser.add_argument("--iterations", type=int, default=25, choices=range(3, 1001), metavar="3..1000")
options = parser.parse_args()


def on_ring(count: int, turn: float) -> Array:
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    return np.array(SIZE) / 2 + (POINTS / 2 - 4) * np.column_stack([np.cos(angles), np.sin(angles)])


x, y = np.indices((POINTS, POINTS)) * SPACING / 1000
disc, square = np.hypot(x - 0.55, y - 0.6) < 0.17, np.maximum(abs(x - 0.95), abs(y - 0.9)) < 0.11
truth = BACKGROUND + 0.3 * disc - 0.25 * square
inside = np.hypot(*(np.indices(truth.shape) - POINTS / 2)) < POINTS / 2 - 12  # The unknowns, within the ring.
sources, receivers = on_ring(options.shots, 0.3), on_ring(96, 0)
phase = (np.pi * (FREQUENCY * TIME_STEP * np.arange(STEPS) - 1)) ** 2
ricker = ((1 - 2 * phase) * np.exp(-phase)).astype("float32")[None]

speed, damping = waves.zeros(SIZE, "float32"), waves.zeros(SIZE, "float32")
depth = np.maximum(abs(np.arange(SIZE[0]) - (SIZE[0] - 1) / 2) - POINTS / 2, 0) / LAYER
damping[...] = 0.12 * (depth[:, None] ** 2 + depth**2)
speed[...] = COURANT * BACKGROUND


def shot(source: Array, velocity: Array) -> dict[str, Any]:
    """The keywords for one shot, which starts at rest."""
    speed[MODEL] = COURANT * velocity
    return {
        **{level: waves.zeros(SIZE, "float32", halo=4) for level in ("next", "now", "before")},
        "speed": speed,
        "damping": damping,
        "source": ([source], ricker),
        "receivers": (receivers, np.zeros((len(receivers), STEPS), "float32")),
        "steps": STEPS,
    }


def record(source: Array) -> Any:
    keywords = shot(source, truth)
    waves.shoot(**keywords)
    return keywords["receivers"][1]


def model_of(unknowns: Array) -> Array:
    velocity = np.full(truth.shape, BACKGROUND)
    velocity[inside] = unknowns
    return velocity


def misfit_and_gradient(unknowns: Array) -> tuple[float, Array]:
    misfit, gradient = 0.0, np.zeros(truth.shape)
    for source, traces in zip(sources, observed, strict=True):

        def loss(outputs: SimpleNamespace, traces: Array = traces) -> tuple[float, dict[str, Array]]:
            residual = outputs.receivers - traces
            return np.sum(residual**2, dtype=float) / 2, {"receivers": residual}

        value, gradients = waves.shoot.gradient(loss, memory_budget=20e6, **shot(source, model_of(unknowns)))
        misfit += value
        gradient += COURANT * gradients["speed"][MODEL]
    return misfit, gradient[inside]


def model_error(unknowns: Array) -> float:
    return float(np.linalg.norm(model_of(unknowns) - truth) / np.linalg.norm(BACKGROUND - truth))


def report(intermediate_result: Any) -> None:
    misfits.append(intermediate_result.fun)
    print(
        f"Iteration {len(misfits) - 1:2} of {options.iterations}: misfit {misfits[-1] / misfits[0]:8.2e} and "
        f"model error {model_error(intermediate_result.x):.2f} of the start's, after {time.monotonic() - began:.0f} s",
        flush=True,
    )


began = time.monotonic()
observed = [record(source) for source in sources]
start = np.full(inside.sum(), BACKGROUND)
misfits = [misfit_and_gradient(start)[0]]
best = minimize(
    misfit_and_gradient,
    start,
    jac=True,
    method="L-BFGS-B",
    bounds=[(2.0, 3.2)] * start.size,  # The steps are stable up to 3.6 km/s.
    callback=report,
    options={"maxiter": options.iterations, "gtol": 0},
)

figure = Figure(figsize=(14, 4.4), layout="constrained")
left, middle, right = figure.subplots(1, 3)
for axes, title, velocity in ((left, "True model", truth), (middle, "Recovered model", model_of(best.x))):
    image = axes.pcolormesh(x, y, velocity, cmap="RdBu_r", vmin=BACKGROUND - 0.35, vmax=BACKGROUND + 0.35)
    axes.plot(*(receivers.T - LAYER) * SPACING / 1000, "k.", markersize=3, label="Receivers")
    axes.plot(*(sources.T - LAYER) * SPACING / 1000, "*", color="darkorange", markersize=9, label="Shots")
    axes.set(title=title, xlabel="x (km)", ylabel="y (km)", aspect="equal")
left.legend(loc="lower right", fontsize=8)
figure.colorbar(image, ax=middle, label="Velocity (km/s)")
right.semilogy(np.array(misfits) / misfits[0], ".-")
right.set(title="Misfit, relative to the start's", xlabel="Iteration of L-BFGS")
figure.savefig("inversion.png")

print("Wrote inversion.png.")
if not (misfits[-1] < misfits[0] / 4 and model_error(best.x) < 0.8):
    sys.exit("The inversion should quarter the misfit, and come nearer to the true model.")
