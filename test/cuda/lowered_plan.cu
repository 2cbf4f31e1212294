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

struct physics {
    STENCIL_FN void operator()(auto result, auto u) const {
        if (u() > 0 && stencil::isfinite(u()))
            result() = stencil::exp(-0.5 * u(1)) + stencil::pow(u(), 2) + stencil::abs(u(-1));
    }
};
constexpr auto branching =
    stencil::computation(stencil::parallel(stencil::stage(physics{}, weather::out, weather::in)));

template <class Computation, stencil::index_t Level, class... Slots>
void launch(types<Slots...> /*slots*/) {
    using plan_type = planned<typename Computation::lowered, executor<stencil::backend::openmp>>;
    evaluate<job<plan_type, float, std::conditional_t<true, float, Slots>...>, body_of<plan_type, 0, Level, 1>>
        <<<1, 32>>>(site{}, 1);
}

template <stencil::index_t Level, class Computation>
void launch(Computation /*computation*/) {
    launch<Computation, Level>(typename Computation::arguments{});
}

int main(int argc, char** /*argv*/) {
    using namespace weather;
    if (argc > 1) {
        launch<0>(diffusion);
        launch<1>(advection);
        launch<0>(branching);
    }

    st::field<float> u({40, 9, 5}, {2, 2, 0});
    st::field<float> fast({40, 9, 5});
    st::field<float> plain({40, 9, 5});
    u(-2, 0, 0) = 1;
    st::run(st::backend::openmp{}, diffusion, out = fast, in = u, coeff = 0.5);
    st::run(st::backend::openmp{}, branching, out = fast, in = u);
    st::run(st::backend::reference{}, diffusion, out = plain, in = u, coeff = 0.5);
    return fast(0) == 0.5F && plain(0) == 0.5F ? 0 : 1;
}
