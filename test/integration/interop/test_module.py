"""What a module offers besides its results."""

import inspect
import multiprocessing
import pickle
import sys
import threading

import host
import numpy as np
import pytest


def test_signatures():
    assert str(inspect.signature(host.diffuse)) == "(*, in_, out, coeff, origin=None, domain=None)"
    assert list(inspect.signature(host.look_up).parameters) == ["out", "top", "table", "mask", "origin", "domain"]
    assert "steps, first_step=0" in str(inspect.signature(host.wave))
    assert pickle.loads(pickle.dumps(host.diffuse)) is host.diffuse


def test_what_is_generated():
    assert host.diffuse.__doc__.startswith("Fourth order.\n")
    assert "float64, or a number; read, with a halo of 2 + 2 in i, 2 + 2 in j." in host.diffuse.__doc__
    assert "Returns\n-------\ntotal\n" in host.measure.__doc__
    assert "lap: inlined" in host.diffuse.plan
    assert host.mix.halos["u"] == ((0, 1), (2, 0), (1, 0))
    assert host.mix.halos["profile"] == ((0, 1),)
    assert host.wave.halos["next"] == host.wave.halos["u"] == ((1, 1), (1, 0), (0, 1))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16, bool])
def test_zeros(dtype):
    array = host.zeros((100, 5, 4), dtype, halo=(3, (1, 0), 0), components=(2, 3))
    assert (array.shape, array.dtype, array.strides[0]) == ((106, 6, 4, 2, 3), dtype, array.itemsize)
    assert not array.any()
    assert all(array[3:, j, k, 1, 2].ctypes.data % 64 == 0 for j in range(6) for k in range(4))
    values = (np.arange(array.size) % 251).reshape(array.shape).astype(dtype)
    array[...] = values
    assert np.array_equal(array, values)


def test_zeros_take_a_functions_halos():
    assert host.zeros((7, 5), halo=host.diffuse.halos["in_"]).shape == (11, 9)
    assert host.zeros(0).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"size": (2**40, 2**40)}, ValueError, "too large"),
        ({"size": (-1,)}, ValueError, "'size'"),
        ({"size": 4, "dtype": complex}, TypeError, "'dtype'"),
        ({"size": 4, "halo": 2.5}, TypeError, "'halo'"),
        ({"size": 4, "halo": (1, 1)}, ValueError, "'halo'"),
    ],
)
def test_zeros_refuse(arguments, kind, words):
    with pytest.raises(kind, match=words):
        host.zeros(**arguments)


def measured(value):
    host.diffuse(out=np.zeros((50, 9)), in_=1, coeff=1)
    return host.measure(u=np.full((3, 2), value))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_has_threads_and_returns_results():
    expected = measured(2.0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(measured, [2.0]).get(60) == expected == (24, 2, 6)


def test_an_array_that_just_fits_a_given_domain_needs_no_origin():
    out = np.zeros((10, 10))
    host.diffuse(out=out, in_=np.ones((7, 7)), coeff=1, origin={"out": (5, 4)}, domain=(3, np.array(3)))
    assert out.sum() == out[5:8, 4:7].sum() == 9


def test_arrays_are_let_go():
    u, out = np.ones((9, 9)), np.ones((5, 5))
    counts = sys.getrefcount(u), sys.getrefcount(out)
    host.diffuse(out=out, in_=u, coeff=1)
    with pytest.raises(ValueError, match="needs a halo"):
        host.diffuse(out=out, in_=u, coeff=1, domain=(6, 6))
    assert (sys.getrefcount(u), sys.getrefcount(out)) == counts


def test_the_gil_is_released():
    """Python is told never to switch threads by itself, so the other can only run during a call."""
    out, may_run, ran = np.zeros((64, 64, 16)), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(may_run.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e6)
    try:
        other.start()
        may_run.set()
        assert any(host.diffuse(out=out, in_=1, coeff=1) or ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
