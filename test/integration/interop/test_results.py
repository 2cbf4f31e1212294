"""Calls on arrays in each layout give what NumPy gives."""

import host
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import expected

# The long axes take vectors, and the short ones do not.
SHAPES = [(19, 18, 21), (3, 11, 17), (26, 9, 2), (1, 1, 1)]


def grown(shape, *more):
    return tuple(n + extra for n, extra in zip(shape, more, strict=False))


@pytest.mark.parametrize("shape", [*SHAPES, (13, 29), (40, 1)])
@pytest.mark.parametrize("uniform", [False, True])
def test_diffusion(laid, random, shape, uniform):
    u, coeff, out = random(grown(shape, 4, 4, 0)), 0.025 if uniform else laid(random(shape)), laid(np.zeros(shape))
    assert host.diffuse(out=out, in_=laid(u), coeff=coeff) is None
    assert_allclose(out, expected.diffusion(u, coeff), atol=1e-13)


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_advection(laid, random, shape):
    arrays = {name: random(shape) for name in ("tendency", "state", "start", "slow")}
    arrays["wind"] = random(grown(shape, 1, 0, 0))
    given = {name: laid(array) for name, array in arrays.items()}
    host.advect(**given, rate=3)
    assert_allclose(given["tendency"], expected.advection(**arrays, rate=3), atol=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
def test_fewer_axes_and_components(laid, random, shape):
    u, velocity = random(grown(shape, 1, 2, 1)), random((*grown(shape, 0, 0, 1), 3))
    profile, mask = random(shape[2] + 1), (random(shape[:2]) > 0.3).astype(np.int32)
    out = laid(np.zeros(shape))
    host.mix(out=out, u=laid(u), velocity=laid(velocity), profile=laid(profile), mask=laid(mask), lambda_=0.5)
    assert_allclose(out, expected.mixture(u, velocity, profile, mask, 0.5))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_reductions(laid, random, dtype):
    u = random(SHAPES[0]).astype(dtype)
    result = host.measure(u=laid(u))
    assert result == (pytest.approx((u * u).sum(dtype=float)), u.min(), (u > 0.5).sum())
    assert (result.total, result.least, result.most) == result
    assert isinstance(result.most, int)


def test_reductions_of_nothing():
    assert host.measure(u=np.zeros((4, 0))) == (0, np.inf, 0)


def test_regions_on_a_plane(laid, random):
    u, out = random((20, 27)), laid(np.zeros((19, 26)))
    host.wall(out=out, u=laid(u))
    assert_allclose(out, expected.walled(u))


def test_one_reduction_on_the_reference_back_end():
    assert host.largest(u=2, domain=(3, 5)) == 2 + 2 * 2 + 4


def test_table_struct_and_bound(laid, random):
    table, index, out = random(7), (7 * random((9, 10, 11))).astype(np.int32), laid(np.zeros((9, 10, 11)))
    host.look_up(out=out, table=laid(table), mask=laid(index), top=np.int64(4))
    assert_allclose(out, 3 * table[index] * (np.arange(11) < 4))


@pytest.mark.parametrize("steps", [0, 1, 8])
def test_iterate(laid, random, steps):
    shape, halo = (18, 9, 17), host.wave.halos["u"]
    u, before, amounts = random(shape), random(shape), random(2 + steps)
    arrays = {name: laid(np.pad(a, halo)) for name, a in {"u": u, "before": before, "next": 0 * u}.items()}
    traces = laid(np.zeros((1, 2 + steps)))
    points = {"source": ([[3, 4, 12]], laid(amounts[None])), "receivers": ([(3.5, 4, 11)], traces)}
    host.wave(**arrays, **points, lambda_=0.125, steps=steps, first_step=2, origin=(1, 1, 0))
    right, trace = expected.wave(u, before, 0.125, list(enumerate(amounts))[2:], (3, 4, 12), (3, 4, 11))
    assert_allclose(arrays["u"][1:-1, 1:, :-1], right)
    assert_allclose(traces[0], [0, 0, *trace])


@pytest.mark.parametrize(
    ("sizes", "options", "origins", "size"),
    [
        ((16, 16, 16), {}, (2, 2, 2), 12),
        ((16, 12, 16), {}, (2, 0, 2), 12),
        ((18, 12, 14), {}, (3, 0, 1), 12),
        ((16, 20, 12), {"origin": {"in_": (2, 2), "out": [7, 7, 0], "coeff": (0, 0)}, "domain": (9, 9)}, (2, 7, 0), 9),
        ((16, 16, 16), {"origin": (3, 3, 0)}, (3, 3, 3), 11),
        ((16, 16, 16), {"domain": np.array([5, 5, 9])}, (2, 2, 2), 5),
        ((17, 12, 12), {"origin": {"in_": (3, 3)}}, (3, 0, 0), 12),
        ((16, 16, 16), {"domain": (0, 0)}, (2, 2, 2), 0),
    ],
)
def test_origins_and_domain(laid, random, sizes, options, origins, size):
    u, out, coeff = (random((n, n, 9)) for n in sizes)
    right = out.copy()
    around = expected.inner(u, (size + 4,) * 2, (origins[0] - 2,) * 2)
    right_part, own_coeff = (
        expected.inner(a, (size,) * 2, (at,) * 2) for a, at in [(right, origins[1]), (coeff, origins[2])]
    )
    right_part[...] = expected.diffusion(around, own_coeff)
    out = laid(out)
    host.diffuse(out=out, in_=laid(u), coeff=laid(coeff), **options)
    assert_allclose(out, right, atol=1e-13)


@pytest.mark.parametrize("coeff", [2, 2.0, np.float32(2), np.uint8(2), np.array(2.0), np.broadcast_to(2.0, (9, 9))])
def test_kinds_of_number(random, coeff):
    u, out = random((13, 13)), np.zeros((9, 9))
    host.diffuse(out=out, in_=u, coeff=coeff)
    assert_allclose(out, expected.diffusion(u, 2), atol=1e-13)


def test_a_number_is_the_same_at_every_offset(laid):
    out = laid(np.zeros((50, 11, 30)))
    host.diffuse(out=out, in_=7, coeff=1)
    assert_array_equal(out, 7)


def test_any_producer_of_dlpack(random):
    class Tensor:
        def __init__(self, array):
            self.array = array

        def __dlpack__(self, **options):
            return self.array.__dlpack__(**options)

    u, out = random((13, 13)), np.zeros((9, 9))
    u.flags.writeable = False
    host.diffuse(out=Tensor(out), in_=Tensor(u), coeff=1)
    assert_allclose(out, expected.diffusion(u, 1), atol=1e-13)


def test_arrays_may_interleave(random):
    both = random((13, 13, 9, 2))
    host.diffuse(out=both[..., 0], in_=both[..., 1], coeff=1)
    assert_allclose(both[2:-2, 2:-2, :, 0], expected.diffusion(both[..., 1], 1), atol=1e-13)
