// The start of a test that needs a GPU.
#include <doctest/doctest.h>
#include <openacc.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
    // A rehearsal asks for the host by name.
    if (acc_get_device_type() == acc_device_nvidia || std::getenv("ACC_DEVICE_TYPE") != nullptr)
        return doctest::Context(argc, argv).run();
    std::puts("Skipped: OpenACC finds no GPU");
    return 77;
}
