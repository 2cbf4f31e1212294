// Calls a file that is built for the oldest processors without OpenMP, and one that is built for this one with it.
#include <cstdio>

#include "work.hpp"

int main() try {
    stencil::field<double> u({300, 200}, {1, 1});
    bool is_right = true;
    for (const auto file : {in_plain_file, in_fast_file}) {
        const auto [wrong_points, threads, vector_bytes] = file({.threads = 3}, u);
        std::printf("vectors of %d bytes, %d threads: %d wrong points\n", vector_bytes, threads, wrong_points);
        is_right = is_right && wrong_points == 0 && threads == 3;
    }
    return is_right ? 0 : 1;
} catch (const std::exception& fault) {
    std::puts(fault.what());
    return 1;
}
