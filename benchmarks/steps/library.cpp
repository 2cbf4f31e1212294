// The solvers in stencil, and the C functions through which compare.py runs them all.
#include <string_view>

#include "seismic.hpp"
#include "solver.hpp"
#include "with_stencil.hpp"

namespace {

namespace st = stencil;
using seismic::next, seismic::now, seismic::before, seismic::m;

constexpr st::backend::openmp cpu{.denormals = st::denormals::flush};

struct wave {
    STENCIL_FN void operator()(auto out, auto u, auto earlier, auto medium) const {
        out() = 2 * u() - earlier() + medium() * st::laplacian<8>(u);
    }
};

struct wave_in_place {
    STENCIL_FN void operator()(auto earlier, auto u, auto medium) const {
        earlier() = st::call(wave{}, u, earlier, medium);
    }
};

template <class T>
st::field<T> initial_field(bench::grid size, st::halo width, bench::field_name name, double scale = 1) {
    st::field<T> values({size.ni, size.nj, size.nk}, width);
    for (int k = 0; k < size.nk; ++k)
        for (int j = 0; j < size.nj; ++j)
            for (int i = 0; i < size.ni; ++i)
                values(i, j, k) = static_cast<T>(scale * bench::initial_value(name, i, j, k));
    return values;
}

template <class T>
class on_fields : public bench::solver {
public:
    on_fields(bench::grid size, st::halo width, st::hint::time_blocks blocks)
        : u_(initial_field<T>(size, width, bench::u)), blocks_(blocks) {}

    double value(int i, int j, int k) const override { return static_cast<double>(u_(i, j, k)); }

protected:
    st::field<T> u_, other_ = u_;
    st::hint::time_blocks blocks_;
};

class heat : public on_fields<double> {
public:
    heat(bench::grid size, st::hint::time_blocks blocks) : on_fields(size, {1, 1, 1}, blocks) {}

    void advance(int steps) override {
        constexpr auto step = st::computation(st::parallel(st::stage(ours::smooth_3d{}, next, now)));
        st::iterate(cpu, step, steps, st::rotate(next, now), next = other_, now = u_, blocks_);
    }
};

/// It starts at rest.
class acoustic : public on_fields<float> {
public:
    acoustic(bench::grid size, int levels, st::hint::time_blocks blocks)
        : on_fields(size, {4, 4, 4}, blocks),
          third_(levels == 3 ? u_ : st::field<float>()),
          medium_(initial_field<float>(size, {}, bench::c, 0.125)) {}

    void advance(int steps) override {
        constexpr auto step = st::computation(st::parallel(st::stage(wave{}, next, now, before, m)));
        constexpr auto in_place = st::computation(st::parallel(st::stage(wave_in_place{}, before, now, m)));
        if (third_.size().i > 0)
            st::iterate(cpu, step, steps, st::rotate(next, now, before), next = third_, now = u_, before = other_,
                        m = medium_, blocks_);
        else
            st::iterate(cpu, in_place, steps, st::rotate(before, now), now = u_, before = other_, m = medium_, blocks_);
    }

private:
    st::field<float> third_, medium_;
};

}  // namespace

// Arrays are dense, with i fastest.
extern "C" {

/// Null for an unknown name. `block` is the hint's number of steps.
bench::solver* make_solver(const char* name, int ni, int nj, int nk, int block) {
    const bench::grid size{ni, nj, nk};
    const std::string_view wanted = name;
    if (wanted == "heat") return new heat(size, {block});
    if (wanted == "heat by hand") return bench::make_heat_by_hand(size, block != 1).release();
    if (wanted == "acoustic") return new acoustic(size, 3, {block});
    if (wanted == "acoustic in place") return new acoustic(size, 2, {block});
    return nullptr;
}

void free_solver(bench::solver* solver) { delete solver; }

void advance(bench::solver* solver, int steps) { solver->advance(steps); }

void fetch(const bench::solver* solver, int ni, int nj, int nk, double* values) {
    for (int k = 0; k < nk; ++k)
        for (int j = 0; j < nj; ++j)
            for (int i = 0; i < ni; ++i) *values++ = solver->value(i, j, k);
}

void fetch_medium(int ni, int nj, int nk, float* values) {
    st::copy(st::view(values, {ni, nj, nk}), initial_field<float>({ni, nj, nk}, {}, bench::c, 0.125));
}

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
}
