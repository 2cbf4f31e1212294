"""Each refusal names the argument, and leaves the arrays as they were."""

import re

import host
import numpy as np
import pytest


def ones(*shape, **options):
    return np.ones(shape or (8, 8, 9), **options)


def read_only(array):
    array.flags.writeable = False
    return array


def refused(function, arguments, kind, words):
    arrays = [a for a in arguments.values() if isinstance(a, np.ndarray)]
    earlier = [a.copy() for a in arrays]
    with pytest.raises(kind, match=re.escape(words)):
        function(**arguments)
    assert all(np.array_equal(a, b) for a, b in zip(arrays, earlier, strict=True))


shared = ones(12, 12, 9)
DIFFUSION = [
    ({"out": ones(dtype=np.float32)}, TypeError, "'out' holds float32, but must hold float64"),
    ({"in_": ones(12, 12, 9, dtype=int)}, TypeError, "'in' holds int64, but must hold float64"),
    ({"coeff": ones(dtype=complex)}, TypeError, "'coeff' holds complex128"),
    ({"coeff": ones(dtype=">f8")}, TypeError, "'coeff' is a numpy.ndarray of >f8 that cannot be shared"),
    ({"coeff": ones(dtype="f8,i4")["f0"]}, TypeError, "'coeff' is a numpy.ndarray of float64 that cannot be shared"),
    ({"coeff": np.zeros(4609, np.uint8)[1:].view(float).reshape(8, 8, 9)}, ValueError, "'coeff' is not aligned"),
    ({"coeff": [[1.0]]}, TypeError, "'coeff' is a list, but must be an array or a number"),
    ({"coeff": None}, TypeError, "'coeff' is a NoneType"),
    ({"coeff": 1j}, TypeError, "'coeff' is a complex"),
    ({"coeff": 10**30}, ValueError, "'coeff' is an integer of more than 64 bits"),
    ({"coeff": np.ma.masked_equal(ones(), 1)}, TypeError, "'coeff' has masked points"),
    ({"out": 1.0}, TypeError, "'out' has 0 dimensions"),
    ({"in_": ones(12, 12, 9, 1)}, TypeError, "'in' has 4 dimensions, but must be an array (i, j, k)"),
    ({"in_": ones(*[1] * 12)}, TypeError, "'in' has 12 dimensions"),
    ({"coeff": ones(8, 8)}, TypeError, "'coeff' has 2 of the axes i, j and k, but 'out' has 3"),
    ({"out": read_only(ones())}, ValueError, "'out' is written, but is read-only"),
    ({"out": np.broadcast_to(1.0, (8, 8, 9))}, ValueError, "'out' is written, but is read-only"),
    (
        {"out": np.lib.stride_tricks.as_strided(ones(), strides=(8, 8, 8))},
        ValueError,
        "'out' is written, but its strides",
    ),
    ({"in_": ones(12, 10, 9)}, ValueError, "'in' has 10 points in j, but needs the 8 of the domain that 'out' gives"),
    (
        {"in_": ones(4, 8, 9), "out": ones(4, 8, 9), "coeff": 1},
        ValueError,
        "'in' has 4 points in i, which leave no domain",
    ),
    ({"coeff": ones(8, 8, 7)}, ValueError, "'coeff' has 7 points in k, but needs the 9"),
    ({"coeff": ones(9, 8, 9)}, ValueError, "Give an origin for 'coeff'"),
    ({"origin": {"in_": (2, 1, 0)}}, ValueError, "'in' needs a halo of 2 below in j, but has 1"),
    ({"origin": {"in_": (3, 2, 0)}}, ValueError, "'in' needs a halo of 2 above in i, but has 1"),
    ({"domain": (8, 8, 10)}, ValueError, "'in' is too small in k"),
    ({"in_": shared, "out": shared, "coeff": 1}, ValueError, "'out' is written, and overlaps 'in'"),
    ({"in_": shared, "out": shared[:8, 4:, ::-1]}, ValueError, "'out' is written, and overlaps 'in'"),
    ({"origin": {"u": (2, 2)}}, ValueError, "'origin' has the key 'u'"),
    ({"origin": (2, 2, 0, 0)}, ValueError, "'origin' has more than three numbers"),
    ({"origin": (2.0, 2.0)}, TypeError, "'origin' takes integers"),
    ({"origin": (2**70, 2)}, ValueError, "'origin' is negative or lies outside"),
    ({"domain": (-1, 8)}, ValueError, "'domain' is negative"),
    ({"stream": 0}, TypeError, "diffuse() got an unexpected keyword argument 'stream'"),
]


@pytest.mark.parametrize(("changes", "kind", "words"), DIFFUSION, ids=[case[2] for case in DIFFUSION])
def test_diffusion(changes, kind, words):
    refused(host.diffuse, {"out": 5 * ones(), "in_": ones(12, 12, 9), "coeff": ones(), **changes}, kind, words)


def test_missing_argument():
    refused(
        host.diffuse, {"out": ones(), "in_": ones()}, TypeError, "missing 1 required keyword-only argument: 'coeff'"
    )


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"mask": ones(8, 8)}, TypeError, "'mask' holds float64, but must hold int32"),
        ({"mask": ones(dtype=np.int32)}, TypeError, "'mask' has 3 dimensions, but must be an array (i, j)"),
        ({"profile": 1.0}, TypeError, "'profile' has 0 dimensions, but must be an array (k)"),
        ({"velocity": ones(3, 8, 8, 10)}, ValueError, "'velocity' has a data dimension of 10"),
        ({"origin": {"profile": (0, 0, 0)}}, ValueError, "the origin of 'profile' has 3 numbers"),
    ],
)
def test_declared_arrays(changes, kind, words):
    arguments = {"out": ones(), "u": ones(9, 10, 10), "velocity": ones(8, 8, 10, 3), "profile": ones(10), "lambda_": 1}
    refused(host.mix, {**arguments, "mask": ones(8, 8, dtype=np.int32), **changes}, kind, words)


@pytest.mark.parametrize(
    ("top", "kind", "words"),
    [
        (2.0, TypeError, "'top' is a number of float64, but must be one of int32"),
        (2**31, ValueError, "'top' is 2147483648, which int32 cannot hold"),
        (10, ValueError, "'top' is 10, which is no bound in a column of 9 levels"),
        (ones(), TypeError, "'top' is an array, but must be a number"),
    ],
)
def test_numbers(top, kind, words):
    refused(host.look_up, {"out": ones(), "table": ones(3), "mask": 0, "top": top}, kind, words)


def test_a_sibling_does_not_decide_an_origin():
    arguments = {"out": ones(), "u": ones(9, 10, 10), "profile": ones(10), "lambda_": ones(9, 8, 9)}
    arguments |= {"velocity": ones(8, 8, 10, 3), "mask": ones(8, 8, dtype=np.int32)}
    refused(host.mix, arguments, ValueError, "Give an origin for 'lambda'")


def test_axes_keep_their_names():
    row = ones(1, 40, dtype=np.float32)
    refused(host.edge, {"out": row.copy(), "u": row}, ValueError, "'u' needs 1 more points below the domain in i")
    arguments = {"next": ones(8, 8), "u": ones(8, 8), "before": ones(8, 8), "lambda_": 1, "steps": 1}
    points = {name: ([], ones(0, 1)) for name in ("source", "receivers")}
    refused(host.wave, arguments | points, ValueError, "has no axis k")


def test_precisions():
    refused(host.edge, {"out": ones(dtype=np.float32), "u": 1e300}, ValueError, "'u' is 1e+300, which float32 cannot")
    refused(
        host.measure, {"u": ones(dtype=np.float16)}, TypeError, "'u' holds float16, but must hold float64 or float32"
    )


@pytest.mark.parametrize(
    ("changes", "kind", "words"),
    [
        ({"before": read_only(ones())}, ValueError, "'before' is written, but is read-only"),
        ({"before": 0}, TypeError, "'before' has 0 dimensions"),
        ({"before": ones(6, 7, 8), "origin": None}, ValueError, "'before' has 6 points in i"),
        ({"steps": -1}, ValueError, "iterate cannot do -1 steps"),
        ({"steps": 1.5}, TypeError, "'steps' takes integers"),
        ({"steps": 3}, ValueError, "the series for the sources of 'next'"),
        ({"source": ones(1, 2)}, TypeError, "'source' must be a pair"),
        ({"source": ([1, 1, 1], ones(1, 2))}, TypeError, "the locations of 'source' must be an array (points, axes)"),
        ({"source": ([[1, 1], [1]], ones(2, 2))}, TypeError, "the locations of 'source' must be rows of numbers"),
        ({"source": ([[1, 1, 7.5]], ones(1, 2))}, ValueError, "point 0 of 'source' is at k = 7.5"),
        ({"receivers": ([[1, 1, 1]], read_only(ones(1, 2)))}, ValueError, "'receivers' is written, but is read-only"),
    ],
)
def test_iterate(changes, kind, words):
    arguments = {"next": ones(), "u": ones(), "before": ones(), "lambda_": 1, "steps": 2, "origin": (1, 1, 0)}
    points = {name: ([[1, 1, 1]], ones(1, 2)) for name in ("source", "receivers")}
    refused(host.wave, {**arguments, **points, **changes}, kind, words)
