// One run of a functor with sixty independent ifs.
#include <stencil/stencil.hpp>

namespace st = stencil;

struct sixty_ifs {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto x = u();
        for (int n = 0; n < 60; ++n)
            if (const auto d = u(n % 3 - 1, n / 3 - 1); d > 0.5) x += d * (n + 2.0);
        result() = x;
    }
};

void run_sixty_ifs(st::field<double>& result, const st::field<double>& u) {
    constexpr st::arg<"out"> out{};
    constexpr st::arg<"in"> in{};
    st::run(st::backend::openmp{}, st::computation(st::parallel(st::stage(sixty_ifs{}, out, in))), out = result,
            in = u);
}
