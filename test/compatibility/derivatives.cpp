// Derivatives, and the clauses of an inversion.
#include <stencil/distributed.hpp>
#include <vector>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct product {
    STENCIL_FN void operator()(auto result, auto u, auto m) const { result() = m() * u(); }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"medium"> medium{};
constexpr auto scaling = st::computation(st::parallel(st::stage(product{}, out, in, medium)));
constexpr st::backend::reference plainly{};

void of_one_run() {
    st::field<double> u({4}, {1}), v({4}), du = u, dv = v;
    du.fill(1);
    st::run(plainly, st::tangent(scaling, in), out = v, in = u, medium = 3.0, st::d(in) = du, st::d(out) = dv);
    st::run(plainly, st::adjoint(scaling, in).with(st::hint::no_fusion), out = v, in = u, medium = 3.0, st::d(in) = du,
            st::d(out) = dv);
    st::fill_halo_adjoint(plainly, du, st::side::i = st::boundary::periodic);
    expect(du(0) == 11 && du(1) == 10 && du(-1) == 0);

    st::distributed_field<double> parts(st::composite_place(st::place_grid::repeat({}, 2), {4}), {1});
    parts.fill(1);
    st::exchange_halos_adjoint(plainly, parts);
    expect(parts(1) == 2);
}

void of_steps() {
    st::field<double> u({9}), v = u, m = u, gradient = u;
    m.fill(2);
    const st::windowed_sinc sinc{.radius = 2};
    const st::sparse_points middle({{4}}, sinc);
    std::vector<double> trace(2), seeds(2);
    st::memory_budget budget{100'000};
    st::iterate_adjoint(plainly, scaling, 2, budget, st::rotate(out, in), out = v, in = u, medium = m,
                        st::d(medium) = gradient, st::inject(out, middle, std::vector{1.0, 0.0}).scaled_by(medium),
                        st::sample(out, middle, trace).with_d(seeds), st::at_end([&] { seeds[1] = 1; }));
    expect(trace[1] == 4 && gradient(4) == 4 && sinc(0) == 1 && budget.bytes() == 100'000);

    std::vector<st::field<double>> kept(2, u);
    u.fill(1);
    st::iterate(plainly, scaling, 2, st::rotate(out, in), out = v, in = u, medium = m, st::snapshots(in, 1, kept));
    st::iterate(plainly, scaling, 2, st::backwards, out = v, in = u, medium = m, st::restore(in, 1, kept));
    expect(kept[1](0) == 2 && v(0) == 2);
}

}  // namespace

int main() {
    of_one_run();
    of_steps();
}
