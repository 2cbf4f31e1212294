"""Calls that could lose the caller's data: halos, immutable arrays, and interrupts."""

import signal

import host
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import expected

NO_POINTS = {name: ([], np.zeros((0, 1))) for name in ("source", "receivers")}


@pytest.mark.parametrize(
    ("make", "interior"),
    [
        (lambda: host.zeros((6, 5), halo=3), np.s_[3:-3, 3:-3]),
        (lambda: host.zeros((6, 5), halo=((2, 4), 3)), np.s_[2:-4, 3:-3]),
        (lambda: host.zeros((6, 5), halo=(3,)), np.s_[3:-3, 2:-2]),
        (lambda: host.zeros((6, 5), halo=((2, 4), 3))[::-1].T, np.s_[3:-3, 4:-2]),
        (lambda: host.zeros((6, 5, 4), halo=(3, 4, 0))[:, :, 1], np.s_[3:-3, 4:-4]),
        (lambda: host.zeros((6, 5), halo=3, components=2)[..., 1], np.s_[3:-3, 3:-3]),
        (lambda: host.zeros((6, 5), halo=3)[1:], np.s_[2:-2, 3:-3]),
        (lambda: host.zeros((6, 5)), np.s_[2:-2, 2:-2]),
    ],
)
def test_an_array_from_zeros_knows_its_halo(make, interior):
    right = np.zeros(make().shape)
    right[interior] = 1
    for out, u in [(make(), make()), (np.zeros(right.shape), make()), (make(), np.zeros(right.shape))]:
        u[...] = 1
        host.diffuse(out=out, in_=u, coeff=1)
        assert type(out) is np.ndarray
        assert_array_equal(out, right)


def test_arrays_with_different_halos_line_up_their_interiors(random):
    u = host.zeros((6, 5), halo=((2, 5), 4))
    u[...] = random(u.shape)
    right = expected.diffusion(u[:-3, 2:-2], 1)
    for out, interior in [(host.zeros((6, 5), halo=1), np.s_[1:-1, 1:-1]), (np.zeros((6, 5)), np.s_[:, :])]:
        host.diffuse(out=out, in_=u, coeff=1)
        assert_allclose(out[interior], right, atol=1e-13)


def test_a_stated_halo_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="'in' needs a halo of 2 below in i, but has 1"):
        host.diffuse(out=np.zeros((8, 8)), in_=host.zeros((6, 6), halo=1), coeff=1)
    written = {
        name: host.zeros(size, halo=2) for name, size in [("next", (4, 4, 4)), ("u", (4, 4, 3)), ("before", (4, 4, 4))]
    }
    with pytest.raises(ValueError, match="'next' and 'u' have 4 and 3 points in k"):
        host.wave(**written, **NO_POINTS, lambda_=1, steps=1)


def test_conditions_overwrite_only_what_is_said_to_be_halo(random):
    values = random((6, 6, 6))
    arrays = {"next": np.zeros((6, 6, 6)), "u": values.copy(), "before": np.zeros((6, 6, 6)), "lambda_": 1, "steps": 1}
    with pytest.raises(ValueError, match="would overwrite the outer points of 'u' in i, but nothing says"):
        host.wave(**arrays, **NO_POINTS)
    assert_array_equal(arrays["u"], values)
    for stated in [{"origin": (1, 1, 0)}, {"domain": (4, 5, 5)}, {"next": host.zeros((4, 4, 4), halo=1)}]:
        host.wave(**(arrays | stated), **NO_POINTS)
    host.wave(**arrays, **NO_POINTS, origin=(2, 2, 2), domain=(2, 2, 2))
    for half_stated in [{"origin": (2, 2, 2)}, {"domain": (2, 2, 2)}]:
        with pytest.raises(ValueError, match="give both an origin and a domain"):
            host.wave(**arrays, **NO_POINTS, **half_stated)
    with pytest.raises(ValueError, match="some of the interior of 'u' in j"):
        host.wave(**(arrays | {"u": host.zeros((4, 4, 4), halo=1)}), **NO_POINTS, domain=(4, 3))


class OldProducer:
    """Its capsule cannot say that the memory is read-only."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __getitem__(self, index):
        return self.array[index]


class LikeJax(OldProducer):
    def __setitem__(self, index, values):
        raise TypeError("immutable")


class LikeTorch(OldProducer):
    def __setitem__(self, index, values):
        self.array[index] = values


@pytest.mark.parametrize("kind", [OldProducer, LikeJax])
def test_an_immutable_array_is_an_input_only(kind):
    u, out = np.ones((9, 9)), np.zeros((5, 5))
    with pytest.raises(ValueError, match="'out' is written, but is read-only"):
        host.diffuse(out=kind(out), in_=u, coeff=1)
    assert not out.any()
    host.diffuse(out=LikeTorch(out), in_=kind(u), coeff=1)
    assert out.all()


@pytest.mark.parametrize("size", [(4, 4), (1500, 1500)])
def test_a_signal_ends_the_steps_at_a_whole_one(size):
    u, spare, seen = host.zeros(size), host.zeros(size), []

    def handle(*_):
        seen.append(u[0, 0] - spare[0, 0])
        if len(seen) == 2:
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt) as raised:
            host.count(next=spare, u=u, steps=10**15, first_step=3)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    assert seen[:2] == [1, 1]
    assert_array_equal(u, raised.value.next_step - 3)
