R"""(The gradient of an exported function. By its first and last lines, this file is also a string of C++."""

import inspect
import math
import sys
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple

Loss = Callable[[SimpleNamespace], tuple[Any, Mapping[str, Any]]]


class Parameter(NamedTuple):
    keyword: str
    kind: str  # array, number, points or reduction
    is_changed: bool
    is_seeded: bool
    is_variable: bool

    def values_in(self, keywords: Mapping[str, Any]) -> Any:
        """Of sources and receivers, the series."""
        given = keywords[self.keyword]
        if self.kind != "points":
            return given
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise TypeError(f"'{self.keyword}' must be a pair: the locations of its points, and their series.")
        return given[1]

    def replace_in(self, keywords: dict[str, Any], values: Any) -> None:
        keywords[self.keyword] = (keywords[self.keyword][0], values) if self.kind == "points" else values


def library_of(array: Any) -> Any:
    """NumPy, CuPy or PyTorch."""
    for kind in type(array).__mro__:
        library = sys.modules.get(kind.__module__.partition(".")[0])
        if hasattr(library, "zeros_like"):
            return library
    import numpy

    return numpy


def shape_of(values: Any) -> tuple[int, ...]:
    return tuple(values.shape if hasattr(values, "shape") else library_of(values).shape(values))


class Derivatives:
    def __init__(
        self, function: Callable[..., Any], adjoint: Callable[..., Any], parameters: list[Parameter], iterates: bool
    ) -> None:
        self.function, self.adjoint, self.iterates = function, adjoint, iterates
        self.signature = inspect.signature(function)
        self.inputs = [p for p in parameters if p.kind != "reduction"]
        self.reductions = [p for p in parameters if p.kind == "reduction"]
        self.variables = {p.keyword: p for p in parameters if p.is_variable}
        self.seeded = [p.keyword for p in parameters if p.is_seeded]

    def gradient(
        self, loss: Loss | None = None, /, *, memory_budget: float | None = None, **keywords: Any
    ) -> tuple[Any, dict[str, Any]]:
        """Returns a loss, and a dict of its gradients by keyword. It takes the function's own keywords.

        `loss(outputs)` finds the written arrays, the receivers' series and the reductions as attributes of `outputs`.
        It returns the loss, and a dict of its derivatives by the outputs that it depends on. Without it, the loss is
        the function's one sum. An iterate needs `memory_budget`, in bytes. Only the receivers' series are changed.
        """
        call = self.signature.bind(**keywords)
        call.apply_defaults()
        given = call.arguments
        budget = self.bytes_in(memory_budget)
        find_loss = self.only_sum() if loss is None else loss
        arrays = {}
        for p in self.inputs:
            if p.kind != "number" and (p.is_seeded or p.is_variable):
                values = p.values_in(given)
                arrays[p.keyword] = library_of(values).zeros_like(values)
        found = []

        def at_end(totals: list[Any] | None) -> list[float]:
            outputs = {p.keyword: p.values_in(given) for p in self.inputs if p.is_changed}
            outputs.update(zip((p.keyword for p in self.reductions), totals or (), strict=False))
            result = find_loss(SimpleNamespace(**outputs))
            if not (isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], Mapping)):
                raise TypeError(f"the loss must return its value, and a dict of its derivatives by {self.seeded}.")
            value, seeds = result
            found.append(float(value))
            for keyword, seed in seeds.items():
                if keyword not in self.seeded:
                    raise ValueError(f"the loss has a derivative by '{keyword}', which is none of {self.seeded}.")
                if shape_of(seed) not in ((), wanted := shape_of(outputs[keyword])):
                    raise ValueError(f"'{keyword}' has the shape {wanted}, but the derivative by it {shape_of(seed)}.")
                if keyword in arrays:
                    arrays[keyword][...] = seed
            return [float(seeds.get(p.keyword, 0)) for p in self.reductions]

        options = [given.get(name, 0) for name in ("origin", "domain", "steps", "first_step")]
        values = [given[p.keyword] for p in self.inputs]
        totals = self.adjoint(*options, given.get("stream"), True, *values, *arrays.values(), budget, at_end)
        sums = iter((totals or [])[len(self.reductions) :])
        return found[0], {name: arrays[name] if name in arrays else next(sums) for name in self.variables}

    def objective(self, name: str, loss: Loss | None = None, /, **keywords: Any) -> Callable[[Any], tuple[float, Any]]:
        """Returns a function for `scipy.optimize.minimize(..., jac=True)`.

        That takes the flattened values of the argument `name`, and returns the loss and its flattened gradient. The
        other arguments are as `gradient` takes them, and the one for `name` gives its shape, type and halo.
        """
        import numpy

        if name not in self.variables:
            raise ValueError(f"there is no gradient by '{name}', but by {list(self.variables)}.")
        variable = self.variables[name]
        if variable.kind == "number":
            keywords.setdefault(name, 0.0)
        self.signature.bind(**{key: value for key, value in keywords.items() if key != "memory_budget"})

        def value_and_gradient(x: Any) -> tuple[float, Any]:
            if variable.kind == "number":
                value, gradients = self.gradient(loss, **{**keywords, name: numpy.asarray(x, float).item()})
                return value, numpy.full(numpy.shape(x), gradients[name])
            # The caller's own array is lent, as a copy would not state its halo.
            array = variable.values_in(keywords)
            saved, x = array.copy(), numpy.array(x)
            try:
                array[...] = x.reshape(array.shape)
                value, gradients = self.gradient(loss, **keywords)
            finally:
                array[...] = saved
            return value, numpy.asarray(gradients[name], float).reshape(x.shape)

        return value_and_gradient

    def torch(self, *, memory_budget: float | None = None, **keywords: Any) -> SimpleNamespace:
        """Runs the function for PyTorch's autograd, and leaves its arguments as they are.

        The written arrays, the receivers' series and the reductions are attributes of the result, as new tensors.
        """
        import torch

        self.signature.bind(**keywords)
        self.bytes_in(memory_budget)
        outputs = [p for p in self.inputs if p.is_changed] + self.reductions
        given = [p.values_in(keywords) for p in self.inputs]
        for p, values in zip(self.inputs, given, strict=True):
            if getattr(values, "requires_grad", False) and not p.is_variable and torch.is_grad_enabled():
                raise ValueError(f"'{p.keyword}' requires a gradient, but the export has none by it. Detach it.")

        def arguments(context: Any, tensors: Any) -> dict[str, Any]:
            """Tensors that a call changes are copies. Other arrays get back what they held at the start."""
            own = dict(keywords)
            for p, values, tensor, start in zip(self.inputs, given, tensors, context.starts, strict=True):
                if tensor is not None and p.kind == "number":
                    p.replace_in(own, tensor.item())
                elif tensor is not None:
                    p.replace_in(own, tensor.detach().clone() if p.is_changed else tensor.detach())
                elif start is not None:
                    values[...] = start
            return own

        def copies() -> list[Any]:
            """Of the arrays that are written, and are no tensors."""
            return [
                values.copy() if p.is_changed and hasattr(values, "copy") else None
                for p, values in zip(self.inputs, given, strict=True)
            ]

        def keeping_arrays(context: Any, tensors: Any, action: Callable[[dict[str, Any]], Any]) -> Any:
            before = copies()
            try:
                return action(arguments(context, tensors))
            finally:
                for values, saved in zip(given, before, strict=True):
                    if saved is not None:
                        values[...] = saved

        def forward(context: Any, *tensors: Any) -> tuple[Any, ...]:
            context.save_for_backward(*tensors)
            context.starts = copies()

            def run(own: dict[str, Any]) -> list[Any]:
                totals = self.function(**own)
                arrays = [torch.asarray(p.values_in(own), copy=True) for p in self.inputs if p.is_changed]
                totals = [totals] if len(self.reductions) == 1 else totals or []
                return arrays + [torch.tensor(x, dtype=torch.float64 if isinstance(x, float) else None) for x in totals]

            results = keeping_arrays(context, tensors, run)
            context.mark_non_differentiable(*(x for p, x in zip(outputs, results, strict=True) if not p.is_seeded))
            return tuple(results)

        def backward(context: Any, *seeds: Any) -> tuple[Any, ...]:
            def loss(_: SimpleNamespace) -> tuple[float, dict[str, Any]]:
                return 0, {p.keyword: seed.detach() for p, seed in zip(outputs, seeds, strict=True) if p.is_seeded}

            tensors = context.saved_tensors
            _, found = keeping_arrays(
                context, tensors, lambda own: self.gradient(loss, memory_budget=memory_budget, **own)
            )
            return tuple(
                torch.as_tensor(found[p.keyword], dtype=x.dtype, device=x.device).reshape(x.shape)
                if is_needed
                else None
                for p, x, is_needed in zip(self.inputs, tensors, context.needs_input_grad, strict=True)
            )

        methods = {
            "forward": staticmethod(forward),
            "backward": staticmethod(torch.autograd.function.once_differentiable(backward)),
        }
        operation: Any = type(self.function.__name__, (torch.autograd.Function,), methods)
        results = operation.apply(*(x if torch.is_tensor(x) else None for x in given))
        return SimpleNamespace(**{p.keyword: x for p, x in zip(outputs, results, strict=True)})

    def bytes_in(self, budget: float | None) -> int:
        if budget is None and self.iterates:
            raise TypeError("the gradient of an iterate needs 'memory_budget', the most bytes that it may take.")
        return int(min(math.inf if budget is None else budget, 2**55))

    def only_sum(self) -> Loss:
        sums = [p.keyword for p in self.reductions if p.is_seeded]
        if len(sums) != 1:
            raise TypeError(f"{self.function.__name__} has {len(sums)} real sums, so its gradient needs a loss.")
        return lambda outputs: (getattr(outputs, sums[0]), {sums[0]: 1})


# )"""
