"""The exported computations in NumPy, and arrays in each layout."""

import numpy as np


def inner(array, shape, origin):
    return array[tuple(slice(first, first + count) for first, count in zip(origin, shape, strict=False))]


def diffusion(u, coeff):
    lap = 4 * u[1:-1, 1:-1] - u[2:, 1:-1] - u[:-2, 1:-1] - u[1:-1, 2:] - u[1:-1, :-2]
    fx, fy = np.diff(lap, axis=0)[:, 1:-1], np.diff(lap, axis=1)[1:-1]
    fx[fx * np.diff(u[1:-1, 2:-2], axis=0) > 0] = 0
    fy[fy * np.diff(u[2:-2, 1:-1], axis=1) > 0] = 0
    return u[2:-2, 2:-2] - coeff * (np.diff(fx, axis=0) + np.diff(fy, axis=1))


def advection(tendency, state, wind, start, slow, rate):
    """By a dense solve of each column's system."""
    nk = state.shape[2]
    face = 0.125 * (wind[1:] + wind[:-1])[:, :, 1:]
    matrix = np.zeros((*state.shape, nk))
    matrix[...] = rate * np.eye(nk)
    right = rate * start + slow + tendency
    for k in range(nk - 1):
        for row, other, weight in ((k, k + 1, face[:, :, k]), (k + 1, k, -face[:, :, k])):
            matrix[:, :, row, other] += weight
            matrix[:, :, row, row] -= weight
            right[:, :, row] -= weight * (state[:, :, other] - state[:, :, row])
    return rate * (np.linalg.solve(matrix, right[..., None])[..., 0] - start)


def mixture(u, velocity, profile, mask, weight):
    """Each array has just the halo that it needs."""
    shape = (*mask.shape, len(profile) - 1)
    drift = sum(velocity[:, :, :-1, n] * inner(u, shape, at) for n, at in enumerate([(1, 2, 0), (0, 0, 0), (0, 2, 1)]))
    i, _, k = np.indices(shape)
    return np.where(mask[..., None] > 0, weight * drift + profile[1:], i + 100 * k + 10000 * shape[2])


def walled(u):
    result = u[:-1, :-1] + 2 * u[1:, 1:] + np.arange(u.shape[1] - 1)
    result[-1] = -u[-1, :-1]
    return result


def wave(u, before, speed, steps, source, receiver):
    """On interiors. The source lies on a point, and the receiver halfway from its point to the next in i."""
    traces = []
    for step, amount in steps:
        padded = np.pad(u, 1, mode="edge")
        padded[0] = 2
        east, west, south, up = (inner(padded, u.shape, at) for at in [(2, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 2)])
        u, before = u - 0.5 * before + speed * (east - west + 2 * south + 3 * up) + step, u
        u[source] += amount
        traces.append(inner(u, (2, 1, 1), receiver).mean())
    return u, traces


def within(values, larger, part):
    array = larger[part]
    array[...] = values
    return array


def in_order(values, order):
    """With the axes in this order in memory."""
    order = [axis for axis in order if axis < values.ndim]
    return values.transpose(order).copy().transpose(np.argsort(order))


LAYOUTS = {
    "c": lambda a: a.copy(order="C"),
    "fortran": lambda a: a.copy(order="F"),
    "transposed": lambda a: in_order(a, (3, 2, 0, 1)),
    "components first": lambda a: in_order(a, (3, 0, 1, 2)),
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "reversed in i": lambda a: a[::-1].copy()[::-1],
    "sliced": lambda a: within(a, np.zeros([2 * n + 1 for n in a.shape], a.dtype), (slice(1, None, 2),) * a.ndim),
    "window": lambda a: within(a, np.zeros([n + 3 for n in a.shape], a.dtype), (slice(1, -2),) * a.ndim),
}
