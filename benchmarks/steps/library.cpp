// The solvers in stencil, and the C functions through which compare.py runs them all.
#include <string_view>

#include "programs/acoustic.hpp"
#include "programs/elastic.hpp"
#include "programs/tti.hpp"
#include "seismic.hpp"
#include "solver.hpp"
#include "with_stencil.hpp"

namespace {

namespace st = stencil;
using seismic::next, seismic::now, seismic::before, seismic::m;

constexpr st::backend::openmp cpu{.denormals = st::denormals::flush};

struct wave_in_place {
    STENCIL_FN void operator()(auto earlier, auto u, auto medium) const {
        earlier() = st::call(programs::acoustic::wave<st::axes::ijk>{}, u, earlier, medium);
    }
};

struct heat {
    st::shape size;
    st::field<double> first = programs::noise<double>(size, {1, 1, 1}, bench::u), other = first;

    void advance(const programs::tuning& how, int steps) {
        constexpr auto step = st::computation(st::parallel(st::stage(ours::smooth_3d{}, next, now)));
        st::iterate(how.backend, step, steps, st::rotate(next, now), next = other, now = first, how.blocks);
    }
};

struct acoustic_in_place : programs::acoustic::model<st::axes::ijk> {
    void advance(const programs::tuning& how, int steps) {
        constexpr auto step = st::computation(st::parallel(st::stage(wave_in_place{}, before, now, m)));
        st::iterate(how.backend, step, steps, st::rotate(before, now), now = first, before = others[0], m = medium[0],
                    how.blocks);
    }
};

template <class Model>
class solver_for : public bench::solver {
public:
    solver_for(st::shape size, int block) : model_{{size}}, how_{.blocks = {block}} {}

    void advance(int steps) override { model_.advance(how_, steps); }
    double value(int i, int j, int k) const override { return static_cast<double>(model_.first(i, j, k)); }

    void fetch_medium([[maybe_unused]] int number, [[maybe_unused]] float* values) const override {
        if constexpr (!std::is_same_v<Model, heat>) st::copy(st::view(values, model_.size), model_.medium[number]);
    }

private:
    Model model_;
    programs::tuning how_;
};

}  // namespace

// Arrays are dense, with i fastest.
extern "C" {

/// Null for an unknown name. `block` is the hint's number of steps.
bench::solver* make_solver(const char* name, int ni, int nj, int nk, int block) {
    const st::shape size{ni, nj, nk};
    const std::string_view wanted = name;
    if (wanted == "heat") return new solver_for<heat>(size, block);
    if (wanted == "heat by hand") return bench::make_heat_by_hand({ni, nj, nk}, block != 1).release();
    if (wanted == "acoustic" && nk == 1) return new solver_for<programs::acoustic::model<st::axes::ij>>(size, block);
    if (wanted == "acoustic") return new solver_for<programs::acoustic::model<st::axes::ijk>>(size, block);
    if (wanted == "acoustic in place") return new solver_for<acoustic_in_place>(size, block);
    if (wanted == "elastic") return new solver_for<programs::elastic::model>(size, block);
    if (wanted == "tti") return new solver_for<programs::tti::model>(size, block);
    return nullptr;
}

void free_solver(bench::solver* solver) { delete solver; }

void advance(bench::solver* solver, int steps) { solver->advance(steps); }

void fetch(const bench::solver* solver, int ni, int nj, int nk, double* values) {
    for (int k = 0; k < nk; ++k)
        for (int j = 0; j < nj; ++j)
            for (int i = 0; i < ni; ++i) *values++ = solver->value(i, j, k);
}

void fetch_medium(const bench::solver* solver, int number, float* values) { solver->fetch_medium(number, values); }

/// The example's solver on a cube, with one sponge for all three axes. `points` has the source, and then the receivers.
void shoot(int side, const float* medium, const float* sponge, int receivers, const st::location* points, int steps,
           const float* wavelet, float* traces) {
    st::field<float> u({side, side, side}, {4, 4, 4}), older = u, newer = u;
    st::iterate(cpu, seismic::time_step, steps, st::rotate(next, now, before), next = newer, now = u, before = older,
                m = st::view(medium, u.size()), seismic::sponge_i = st::view<const float, st::axes::i>(sponge, {side}),
                seismic::sponge_j = st::view<const float, st::axes::j>(sponge, {side}),
                seismic::sponge_k = st::view<const float, st::axes::k>(sponge, {side}),
                st::inject(next, {points[0]}, st::view(wavelet, {1, steps})),
                st::sample(now, st::sparse_points(std::vector(points + 1, points + 1 + receivers)),
                           st::view(traces, {receivers, steps})));
}

/// Gives the gradient of half the sum of such a shot's squared traces, with the source scaled by the medium. All calls
/// must have one size, as they share their arrays.
void find_gradient(int side, const float* medium, const float* sponge, int receivers, const st::location* points,
                   int steps, const float* wavelet, float* gradient, st::index_t bytes) {
    static st::memory_budget budget{0};
    if (budget.bytes() != bytes) budget = st::memory_budget{bytes};
    static st::field<float> u({side, side, side}, {4, 4, 4}), older = u, newer = u, own_medium(u.size()),
                                                              found(u.size());
    st::field<float> traces({receivers, steps});
    st::copy(own_medium, st::view(medium, u.size()));
    found.fill(0);
    st::iterate_adjoint(
        cpu, seismic::time_step, steps, budget, st::rotate(next, now, before), next = newer, now = u, before = older,
        m = own_medium, st::d(m) = found, seismic::sponge_i = st::view<const float, st::axes::i>(sponge, {side}),
        seismic::sponge_j = st::view<const float, st::axes::j>(sponge, {side}),
        seismic::sponge_k = st::view<const float, st::axes::k>(sponge, {side}),
        st::inject(next, {points[0]}, st::view(wavelet, {1, steps})).scaled_by(m),
        st::sample(now, st::sparse_points(std::vector(points + 1, points + 1 + receivers)), traces).with_d(traces));
    st::copy(st::view(gradient, u.size()), found);
}
}
