"""Writes random computations and functors as a C++ file of test cases. A seed always gives the same ones."""

import argparse
from pathlib import Path

from arithmetic import FunctorAuthor
from author import program_for

BACKENDS = {
    "all": "",
    "reference": "st::backend::reference",
    "openmp": "st::backend::openmp",
    "cuda": "test::cuda",
    "nvcc": "test::cuda",
    "openacc": "test::openacc",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed")
    parser.add_argument("output", type=Path)
    parser.add_argument("--backend", default="all", choices=BACKENDS)
    parser.add_argument("--derivatives", action="store_true", help="test their tangents and adjoints instead")
    options = parser.parse_args()

    backends = BACKENDS[options.backend]
    seeds = range(options.first, options.last + 1)
    cases = [program_for(seed, options.derivatives).test_case(seed, backends, options.derivatives) for seed in seeds]
    if not options.derivatives:
        cases += [FunctorAuthor(seed).test_case(seed, backends) for seed in seeds]
    includes = "".join(f'#include "support/{name}.hpp"\n' for name in ("derivative_trial", "plain_trial", "vocabulary"))
    # The functors mix their types on purpose.
    quiet = "".join(f'#pragma GCC diagnostic ignored "-W{name}"\n' for name in ("conversion", "float-conversion"))
    options.output.write_text("\n".join([includes, quiet, *cases]))


if __name__ == "__main__":
    main()
