// The start of a test that needs a GPU.
#include <doctest/doctest.h>
#include <openacc.h>

#include <cstdio>

int main(int argc, char** argv) {
    if (acc_get_device_type() == acc_device_nvidia) return doctest::Context(argc, argv).run();
    std::puts("Skipped: OpenACC finds no GPU");
    return 77;
}
