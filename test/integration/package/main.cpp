// With solver.cpp, a user's program of two files that both include the library.
#include <stencil/stencil.hpp>

#if defined(_OPENMP) == defined(SERIAL)
#error "OpenMP must be on with stencil::openmp, and off with stencil::stencil"
#endif

void differentiate(stencil::field<double>& slope, const stencil::field<double>& height);

int main() try {
    stencil::field<double> height({100}, {1});
    stencil::field<double> slope({100});
    height(50) = 4;
    differentiate(slope, height);
    return slope(49) == 2 && slope(50) == 0 && slope(51) == -2 ? 0 : 1;
} catch (const stencil::error&) {
    return 2;
}
