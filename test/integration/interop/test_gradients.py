"""The gradients of exports, against differences of the exported functions themselves."""

import os
import re
import signal
import threading

import gradients
import numpy as np
import pytest
from scipy.optimize import minimize

BUDGET = 10**7


def strain_arguments(random, laid=np.asarray):
    size = (6, 5, 4)
    return {
        "out": laid(random(size)),
        "u": laid(random(size)),
        "velocity": laid(random((*size, 2))),
        "profile": random(4),
        "mask": random((6, 5)),
        "lambda_": 0.7,
    }


def ripple_arguments(random, steps=9):
    levels = {name: gradients.zeros((7, 6), halo=1) for name in ("next", "u", "before")}
    for level in levels.values():
        level[...] = random(level.shape)
    return {
        **levels,
        "lambda_": random((7, 6)),
        "source": ([(2.5, 3.25), (4, 2)], random((2, steps + 2))),
        "receivers": ([(0.5, 1), (6, 4.5), (3, 3)], np.zeros((3, steps + 2))),
        "steps": steps,
        "first_step": 2,
    }


def values_of(arguments, name):
    return arguments[name][1] if isinstance(arguments[name], tuple) else arguments[name]


def ripple_loss(outputs):
    value = np.sum(outputs.receivers**2) / 2 + np.sum(np.sin(outputs.u)) + 3 * outputs.total
    return value, {"receivers": outputs.receivers, "u": np.cos(outputs.u), "total": 3}


def check_differences(found, make, evaluate):
    """Along a random direction for each argument, its halo included."""
    for name, gradient in found.items():
        direction = np.random.default_rng(3).normal(size=np.shape(gradient))

        def moved(step, name=name, direction=direction):
            arguments = make(np.random.default_rng(9).random)
            if np.ndim(direction) == 0:
                arguments[name] += step * direction.item()
            else:
                values_of(arguments, name)[...] += step * direction
            return evaluate(arguments)

        assert np.sum(gradient * direction) == pytest.approx((moved(1e-6) - moved(-1e-6)) / 2e-6, rel=1e-6), name


def test_a_computation_has_a_gradient_by_each_kind_of_argument(random, laid):
    def loss(outputs):
        return np.sum(outputs.out**2) + outputs.total**2, {"out": 2 * outputs.out, "total": 2 * outputs.total}

    def evaluate(arguments):
        return gradients.strain(**arguments).total ** 2 + np.sum(arguments["out"] ** 2)

    arguments = strain_arguments(random, laid)
    before = arguments["out"].copy()
    value, found = gradients.strain.gradient(loss, **arguments)
    assert set(found) == {"u", "velocity", "profile", "mask", "lambda_"}
    assert np.array_equal(arguments["out"], before)
    assert value == pytest.approx(evaluate(arguments), rel=1e-14)
    check_differences(found, strain_arguments, evaluate)


def test_the_one_sum_is_the_default_loss(random):
    value, found = gradients.strain.gradient(**strain_arguments(random))
    assert value == pytest.approx(gradients.strain(**strain_arguments(np.random.default_rng(9).random)).total)
    check_differences(found, strain_arguments, lambda arguments: gradients.strain(**arguments).total)


def test_an_iterate_has_one_gradient_for_any_budget(random):
    def evaluate(arguments):
        total = gradients.ripple(**arguments)
        return np.sum(arguments["receivers"][1] ** 2) / 2 + np.sum(np.sin(arguments["u"])) + 3 * total

    arguments = ripple_arguments(random)
    _, found = gradients.ripple.gradient(ripple_loss, memory_budget=1e7, **arguments)
    check_differences(found, ripple_arguments, evaluate)
    with pytest.raises(ValueError, match="budget of 100 bytes is too small") as refusal:
        gradients.ripple.gradient(ripple_loss, memory_budget=100, **arguments)
    least = int(re.search(r"at least (\d+)", str(refusal.value))[1])
    _, again = gradients.ripple.gradient(ripple_loss, memory_budget=least, **arguments)
    assert all(np.array_equal(found[name], again[name]) for name in found)


@pytest.mark.parametrize(
    ("loss", "kind", "words"),
    [
        (lambda outputs: 1 / 0, ZeroDivisionError, "division"),
        (lambda outputs: 1.0, TypeError, "its value, and a dict"),
        (lambda outputs: (1.0, {"lambda_": 1}), ValueError, "'lambda_', which is none of"),
        (lambda outputs: (1.0, {"u": np.ones(8)}), ValueError, "has the shape"),
    ],
)
def test_a_faulty_loss_leaves_the_state_as_it_was(random, loss, kind, words):
    arguments, fresh = ripple_arguments(random, 10), ripple_arguments(np.random.default_rng(9).random, 10)
    with pytest.raises(kind, match=words):
        gradients.ripple.gradient(loss, memory_budget=BUDGET, **arguments)
    assert all(np.array_equal(arguments[name], fresh[name]) for name in ("next", "u", "before"))


def test_an_interrupt_leaves_the_state_as_it_was(random):
    steps = 200_000
    arguments, fresh = ripple_arguments(random, steps), ripple_arguments(np.random.default_rng(9).random, steps)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        gradients.ripple.gradient(ripple_loss, memory_budget=20_000, **arguments)
    assert all(np.array_equal(arguments[name], fresh[name]) for name in ("next", "u", "before"))


def test_what_is_missing_is_named(random):
    with pytest.raises(TypeError, match="memory_budget"):
        gradients.ripple.gradient(**ripple_arguments(random))
    with pytest.raises(TypeError, match="'u' is a number.*as::number"):
        gradients.strain.gradient(**{**strain_arguments(random), "u": 1.0})
    with pytest.raises(ValueError, match="no gradient by 'before'"):
        gradients.ripple.objective("before", **ripple_arguments(random))


def test_scipy_recovers_a_series_and_a_number(random):
    arguments = ripple_arguments(random, 4)
    gradients.ripple(**arguments)
    observed, series = arguments["u"].copy(), arguments["source"][1]

    def misfit(outputs):
        return np.sum((outputs.u - observed) ** 2) / 2, {"u": outputs.u - observed}

    arguments = ripple_arguments(np.random.default_rng(9).random, 4)
    objective = gradients.ripple.objective("source", misfit, memory_budget=BUDGET, **arguments)
    best = minimize(objective, np.zeros(series.size), jac=True, method="BFGS", tol=1e-12)
    assert best.x.reshape(series.shape)[:, 2:] == pytest.approx(series[:, 2:], abs=1e-5)
    assert np.array_equal(arguments["source"][1], series)

    arguments = strain_arguments(random)
    total = gradients.strain(**arguments).total
    objective = gradients.strain.objective(
        "lambda_", lambda outputs: ((outputs.total - total) ** 2, {"total": 2 * (outputs.total - total)}), **arguments
    )
    assert minimize(objective, 0.9, jac=True).x == pytest.approx([0.7])


def test_torch_checks_the_gradient_of_a_computation(random):
    import torch

    arguments = {name: torch.tensor(x, dtype=torch.float64) for name, x in strain_arguments(random).items()}
    names = ("u", "velocity", "profile", "mask", "lambda_")

    def outputs(*values):
        result = gradients.strain.torch(**{**arguments, **dict(zip(names, values, strict=True))})
        assert not result.least.requires_grad
        return result.out, result.total

    assert torch.autograd.gradcheck(outputs, [arguments[name].requires_grad_() for name in names])
    with pytest.raises(ValueError, match="'out' requires a gradient"):
        gradients.strain.torch(**{**arguments, "out": arguments["out"].requires_grad_()})


def test_torch_checks_the_gradient_of_an_iterate(random):
    import torch

    arguments = ripple_arguments(random, 5)
    locations, series = arguments["source"]
    start = arguments["before"].copy()

    def outputs(speed, state, amounts):
        given = {"lambda_": speed, "u": state, "source": (locations, amounts)}
        result = gradients.ripple.torch(memory_budget=BUDGET, **{**arguments, **given})
        return result.receivers, result.u, result.before, result.next, result.total

    variables = [torch.tensor(x, requires_grad=True) for x in (arguments["lambda_"], arguments["u"], series)]
    assert torch.autograd.gradcheck(outputs, variables)
    assert np.array_equal(arguments["before"], start)
