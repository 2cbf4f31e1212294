// The start of a test that needs a GPU.
#include <doctest/doctest.h>

#include <cstdio>
#include <stencil/places/execution_place.hpp>

int main(int argc, char** argv) {
    if (stencil::device_count() > 0) return doctest::Context(argc, argv).run();
    std::puts("Skipped: there is no CUDA device");
    return 77;
}
