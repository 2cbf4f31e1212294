import itertools

import numpy as np
import pytest

from expected import LAYOUTS


@pytest.fixture
def random():
    return np.random.default_rng(9).random


@pytest.fixture(params=[*LAYOUTS, "mixed"])
def laid(request):
    """Copies an array into one layout, or each time into another."""
    layouts = itertools.cycle(LAYOUTS.values() if request.param == "mixed" else [LAYOUTS[request.param]])
    return lambda values: next(layouts)(values)
