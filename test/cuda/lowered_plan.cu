// A lowered plan and the shared evaluator must get through nvcc, on the device and beside the CPU back ends.
// The kernels are compiled and never launched.
#include "weather.hpp"

using namespace stencil::detail;

template <class Job, class Body>
__global__ void evaluate(site where, stencil::index_t k) {
    typename evaluation<Job, Body, one_lane>::totals sums;
    evaluation<Job, Body, one_lane>(where, {threadIdx.x, blockIdx.x, k}).store(sums);
    sums.flush(where);
}

/// A back end that makes a kernel of the first loop, at level 1.
struct probe {
    stencil::execution_place place{};
};

template <>
struct stencil::detail::executor<probe> {
    static constexpr costs limits = executor<backend::openmp>::limits;

    template <class Job>
    static void run(const probe& /*backend*/, const invocation& /*call*/) {
        evaluate<Job, body_of<typename Job::planned, 0, 1, 1, Job::masked>><<<1, 32>>>(site{}, 1);
    }
};

using namespace weather;

struct gas {
    float heat;
};

struct physics {
    STENCIL_FN void operator()(auto result, auto u) const {
        if (u() > 0 && st::isfinite(u())) result() = st::exp(-0.5 * u(1)) + st::pow(u(), 2) + st::abs(u(-1));
    }
};

struct indirect {
    STENCIL_FN void operator()(auto result, auto count, auto table, auto u, auto p, auto i) const {
        result() = table[i()]() * u(0, 0, st::level(i() / 2)) + p(&gas::heat) * st::call(laplacian{}, {1, 0}, u);
        count() = i();
    }
};

struct iterative {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {st::intent::in, {.i = {0, 1}}}};

    STENCIL_FN void operator()(auto result, auto u) const {
        for (result() = u(1); result() > 1;) result() /= 2;
    }
};

constexpr auto branching = st::computation(st::parallel(st::stage(physics{}, out, in)));
constexpr auto on_an_edge = st::computation(
    st::parallel(st::stage(indirect{}, out, tendency, coeff, in, rate, st::position_i).on(st::interval_j<0, 1>)));
constexpr auto iterating = st::computation(st::parallel(st::stage(iterative{}, out, in)));

int main(int argc, char** /*argv*/) {
    st::field<float> u({40, 9, 5}, {2, 2, 0});
    st::field<float> fast({40, 9, 5});
    st::field<float> plain({40, 9, 5});
    const auto run_all = [&](auto backend) {
        const st::field<float[], st::axes::none> table(40);
        int count = 0;
        st::run(backend, branching, out = fast, in = u);
        st::run(backend, on_an_edge, out = fast, tendency = st::sum_into(count), coeff = table, in = u, rate = gas{});
        st::run(backend, iterating, out = fast, in = u);
        st::run(backend, advection, tendency = fast, state = u, start = u, wind = u, slow = 0, rate = 1);
        st::run(backend, diffusion, out = fast, in = u, coeff = 0.5);
    };
    if (argc > 1) run_all(probe{});

    u(-2, 0, 0) = 1;
    run_all(st::backend::openmp{});
    st::run(st::backend::reference{}, diffusion, out = plain, in = u, coeff = 0.5);
    st::fill_halo(st::backend::openmp{}, u, st::side::all = st::boundary::mirror);
    return fast(0) == 0.5F && plain(0) == 0.5F ? 0 : 1;
}
