// Times a cloud scheme in three forms beside its scalar loop, independent ifs beside select, and pow in clear air.
#include <cstdio>
#include <random>

#include "microphysics.hpp"
#include "timing.hpp"

namespace {

namespace st = stencil;
using field = st::field<double>;
using fields = std::array<field, 7>;
using st::index_t;

constexpr st::backend::openmp cpu{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"in"> in{};
constexpr int rounds = 21;

[[gnu::noinline]] void scalar_loop(fields& all) {
    const st::shape size = all[0].size();
#pragma omp parallel for collapse(2)
    for (index_t k = 0; k < size.k; ++k)
        for (index_t j = 0; j < size.j; ++j) {
            std::array<double*, 7> row{};
            for (std::size_t n = 0; n < row.size(); ++n) row[n] = &all[n](0, j, k);
            for (index_t i = 0; i < size.i; ++i)
                microphysics::scheme(row[0][i], row[1][i], row[2][i], row[3][i], row[4][i], row[5][i], row[6][i]);
        }
}

void require_equal(const fields& found, const fields& right) {
    for (std::size_t n = 0; n < found.size(); ++n)
        st::detail::for_each_in(st::detail::box_of(found[n].size()), [&](st::position at) {
            const double expected = right[n](at.i, at.j, at.k);
            if (std::abs(found[n](at.i, at.j, at.k) - expected) <= 1e-12 * std::abs(expected) + 1e-15) return;
            throw st::error("The results differ.");
        });
}

/// Each run starts from the same state.
template <class Functor>
double speed_over_loop(const fields& start) {
    fields own = start, theirs = start;
    std::vector<double> ratios;
    for (int round = 0; round < rounds; ++round) {
        theirs = start;
        const double loop = bench::seconds_for([&] { scalar_loop(theirs); });
        own = start;
        ratios.push_back(loop / bench::seconds_for([&] { microphysics::step<Functor>(cpu, own); }));
    }
    require_equal(own, theirs);
    return bench::median(ratios);
}

void time_microphysics() {
    constexpr st::shape size{256, 128, 40};
    std::puts("| Cloud cover | Unchanged | In processes | Typed accessors |\n|---|--:|--:|--:|");
    for (const double cover : {0.0, 0.2, 0.9}) {
        fields start;
        for (field& each : start) each = field(size);
        st::detail::for_each_in(st::detail::box_of(size), [&](st::position at) {
            const auto state = microphysics::state(at, size.k, cover);
            for (std::size_t n = 0; n < state.size(); ++n) start[n](at.i, at.j, at.k) = state[n];
        });
        std::printf("| %g | %.2f | %.2f | %.2f |\n", cover, speed_over_loop<microphysics::unchanged>(start),
                    speed_over_loop<microphysics::in_processes>(start),
                    speed_over_loop<microphysics::on_plain_numbers<double>>(start));
    }
}

template <int Count, bool Selects>
struct independent {
    STENCIL_FN void operator()(auto result, auto u) const {
        auto x = u();
        for (int n = 0; n < Count; ++n) {
            const auto d = u(n % 3 - 1, n / 3 - 1);
            if constexpr (Selects)
                x = st::select(d > 0.5, x + d * (n + 2.0), x);
            else if (d > 0.5)
                x = x + d * (n + 2.0);
        }
        result() = x;
    }
};

struct power {
    STENCIL_FN void operator()(auto result, auto u) const { result() = st::pow(u(), 0.875); }
};

template <class Functor>
double seconds_on(const field& given, field& result) {
    return bench::seconds_for([&] {
        st::run(st::backend::openmp{.threads = 1}, st::computation(st::parallel(st::stage(Functor{}, out, in))),
                out = result, in = given);
    });
}

template <class First, class Second>
void compare(const char* what, const field& first, const field& second) {
    field result(first.size());
    std::vector<double> ratios(std::size_t{10} * rounds);
    for (double& ratio : ratios) ratio = seconds_on<First>(first, result) / seconds_on<Second>(second, result);
    std::printf("| %s | %.2f |\n", what, bench::median(ratios));
}

void time_small_functors() {
    field noise({128, 128, 8}, {1, 1}), patchy({128, 128, 8});
    std::mt19937 bits(1);  // NOLINT(cert-msc*): the same data each time.
    std::uniform_real_distribution<double> any;
    st::detail::for_each_in({{-1, 129}, {-1, 129}, {0, 8}},
                            [&](st::position at) { noise(at.i, at.j, at.k) = any(bits); });
    st::detail::for_each_in(st::detail::box_of(patchy.size()), [&](st::position at) {
        patchy(at.i, at.j, at.k) = any(bits) < 0.3 ? 0 : noise(at.i, at.j, at.k);
    });
    std::puts("\n| On random data | Ratio of times |\n|---|--:|");
    compare<independent<4, false>, independent<4, true>>("4 ifs, over select", noise, noise);
    compare<independent<8, false>, independent<8, true>>("8 ifs, over select", noise, noise);
    compare<power, power>("pow where 30% of the bases are zero, over none", patchy, noise);
}

}  // namespace

int main() try {
    time_microphysics();
    time_small_functors();
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
