"""Arrays on a device, from a producer of DLPack such as CuPy and PyTorch are."""

import os
from types import SimpleNamespace

import host
import numpy as np
import on_cuda
import pytest
from numpy.testing import assert_allclose

import expected

if on_cuda.device_count() == 0:
    pytest.skip("there is no CUDA device", allow_module_level=True)
simulated = pytest.mark.skipif("STENCIL_TEST_SIMULATOR" not in os.environ, reason="needs the simulator")
PINNED = -1


class Tensor:
    """A copy of a dense array, in the same order."""

    def __init__(self, values, device=0):
        self.like, self.device, self.streams = values.copy(order="K"), device, []
        self.buffer = on_cuda.Buffer(values.ravel("K"), device)

    def __dlpack_device__(self):
        return (3, 0) if self.device == PINNED else (2, self.device)

    def __dlpack__(self, stream=None, max_version=None):
        # PyTorch refuses this, and CuPy would order a stream of the wrong device.
        if self.device != PINNED and on_cuda.current_device() != f"device {self.device}":
            raise BufferError("the array is not on the current device")
        self.streams.append(stream)
        return self.buffer.capsule(self.like)

    def __getitem__(self, index):
        return self.like[index]

    def __setitem__(self, index, values):
        assert self.like[index].size == 0

    def get(self):
        self.buffer.fetch(self.like.ravel("K"))
        return self.like


class OldTensor(Tensor):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream)


@pytest.mark.parametrize("layout", ["c", "fortran", "transposed"])
@pytest.mark.parametrize("uniform", [False, True])
def test_diffusion(random, layout, uniform):
    laid, u, coeff = expected.LAYOUTS[layout], random((15, 14, 12)), 0.25 if uniform else random((11, 10, 12))
    out = Tensor(laid(np.zeros((11, 10, 12))))
    on_cuda.diffuse(out=out, in_=OldTensor(laid(u)), coeff=coeff if uniform else Tensor(laid(coeff)))
    assert_allclose(out.get(), expected.diffusion(u, coeff), atol=1e-13)
    assert out.streams == [1]


def test_a_reduction_waits(random):
    u = random((9, 10, 11))
    assert on_cuda.measure(u=Tensor(u), wait=False) == (pytest.approx((u * u).sum()), u.min(), (u > 0.5).sum())


@pytest.mark.parametrize(
    "wrap",
    [
        int,
        lambda handle: SimpleNamespace(ptr=handle),
        lambda handle: SimpleNamespace(cuda_stream=handle),
        lambda handle: SimpleNamespace(__cuda_stream__=lambda: (0, handle)),
    ],
)
def test_the_producer_is_told_the_stream(wrap):
    out = Tensor(np.zeros((4, 4)))
    on_cuda.diffuse(out=out, in_=3, coeff=1, stream=wrap(on_cuda.stream(1)))
    assert out.streams == [on_cuda.stream(1)]
    assert (out.get() == 3).all()


def test_the_producer_is_told_the_stream_of_a_green_context():
    out = Tensor(np.zeros((4, 4)))
    on_cuda.diffuse_in_part(out=out, in_=3, coeff=1)
    assert out.streams == [on_cuda.stream_of_part()]
    assert (out.get() == 3).all()


class PinnedTensor(Tensor):
    """As PyTorch's, it says that it is pinned, but its capsule does not."""

    def __init__(self, values):
        super().__init__(values, PINNED)

    def __dlpack__(self, stream=None, max_version=None):
        return self.buffer.capsule(self.like, as_host=True)


def test_pinned_memory_whose_capsule_names_the_host():
    out = PinnedTensor(np.zeros((4, 4)))
    on_cuda.diffuse(out=out, in_=3, coeff=1)
    assert (out.get() == 3).all()


@simulated
def test_not_waiting():
    """The simulator does nothing on a stream until that is waited for."""
    out = Tensor(np.zeros((4, 4)), PINNED)
    on_cuda.diffuse(out=out, in_=3, coeff=1, stream=on_cuda.stream(1), wait=False)
    on_cuda.wait(2)
    assert out.buffer.first() == 0
    on_cuda.wait(1)
    assert out.buffer.first() == 3
    on_cuda.diffuse(out=out, in_=4, coeff=1)
    assert out.buffer.first() == 4


def test_wrong_device():
    on_host, on_device = np.zeros((8, 8)), Tensor(np.zeros((8, 8)))
    with pytest.raises(ValueError, match="'in' is on host, but this function runs on a CUDA device"):
        on_cuda.diffuse(out=on_device, in_=on_host, coeff=1)
    with pytest.raises(ValueError, match="'out' is on device 0, but this function runs on the host"):
        host.diffuse(out=on_device, in_=on_host, coeff=1)


@pytest.mark.skipif(on_cuda.device_count() < 2, reason="needs two devices")
@pytest.mark.parametrize("stream", [None, 0, 1])
def test_the_arrays_choose_the_device(stream):
    out = Tensor(np.zeros((8, 8)), 1)
    on_cuda.diffuse(out=out, in_=2, coeff=1, stream=stream)
    assert out.get()[4, 4] == 2
    assert on_cuda.current_device() == "device 0"
    with pytest.raises(ValueError, match="'out' is on device 1"):
        on_cuda.diffuse(out=out, in_=Tensor(np.zeros((8, 8))), coeff=1)
