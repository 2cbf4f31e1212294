// Functors, stages, computations and math.
#include <stencil/stencil.hpp>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct copy {
    STENCIL_FN void operator()(auto to, auto from) const { to() = from(); }
};

struct accumulate {
    STENCIL_FN void operator()(auto sum, auto x) const {
        sum() = sum(0, 0, -1) + st::call(copy{}, st::offset{1, 0, 0}, x) + x(0, 0, st::level(0));
    }
};

struct add_up {
    STENCIL_FN void operator()(auto out, auto i, auto j, auto k, auto ni, auto nj, auto nk, auto step) const {
        STENCIL_UNROLL
        for (int n = 0; n < 2; ++n) out() += i() + j() + k() + ni() + nj() + nk() + step();
    }
};

struct declared {
    static constexpr st::declaration accessors[] = {
        {.intent = st::intent::inout, .extent = {}, .any_level = false, .writes = {0, 0}}, {st::intent::in}};
    void operator()(auto out, auto x) const { out() -= x(); }
};

struct typed {
    void operator()(st::out_accessor<double> out, st::inout_accessor<double> both,
                    st::in_accessor<double, st::extent{{0, 1}}> x, st::column_accessor<double> column) const {
        both() = out() = both() + x(1) + column(0, 0, st::level(0));
    }
};

struct differentiate {
    STENCIL_FN void operator()(auto out, auto x) const {
        out() = st::derivative<1, 2, st::axes::i, st::stagger::above>(x) + st::laplacian<2, st::axes::ij>(x);
    }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr st::arg<"top"> top{};
constexpr st::temporary<"kept", st::precision> kept{};

constexpr auto copying = st::computation(st::parallel(st::stage(copy{}, out, in)));
constexpr auto model = st::computation(
    copying.rename(out = kept), st::forward(st::stage(accumulate{}, out, in).on(st::interval<st::begin + 1, top>)),
    st::backward(st::stage(declared{}, out, kept).on(st::interval_i<0, 1>, st::interval_j<-1, st::end>)),
    st::parallel(st::stage(add_up{}, out, st::position_i, st::position_j, st::position_k, st::size_i, st::size_j,
                           st::size_k, st::step_number)));

constexpr st::extent reach = st::extent_of(model, in);
static_assert(reach.i == st::extent::range{.lower = 0, .upper = 1} && reach.j.upper == 0 && reach.k.lower <= 0);
static_assert(st::halo_of(copying, in) == st::halo{} && st::intent_of(copying, out) == st::intent::out);
static_assert(st::difference_weights<1, 2, st::stagger::none>()[1] == 0.5);
static_assert(st::difference_weights<1, 2, st::stagger::below>().lower == -1);  // NOLINT(*-through-instance)

void computations() {
    st::field<double> a({2, 1, 2}, {1, 1}), b({2, 1, 2});
    a.fill(1);
    st::run(st::backend::reference{.place = {}}, model, out = b, in = a, top = 2);
    expect(b(0, 0, 0) == 9 && b(1, 0, 1) == 16);

    constexpr st::backend::openmp cpu{
        .place = {}, .threads = 1, .tile = {}, .streaming = st::streaming::off, .denormals = st::denormals::keep};
    a(1, 0, 0) = 2;
    st::run(cpu, st::computation(st::parallel(st::stage(differentiate{}, out, in))), out = b, in = a);
    expect(b(0, 0, 0) == 2);

    constexpr auto twice = st::computation(copying.rename(out = kept), copying.rename(in = kept));
    expect(!st::describe(cpu, twice.with(st::hint::keep<st::home::stored>(kept), st::hint::no_fusion)).empty());
    expect(!st::describe(st::graphs, twice).empty());
    st::field<double> c(b.size());
    st::run(cpu, st::computation(st::parallel(st::stage(typed{}, out, top, in, in))), out = b, top = c, in = a);
    expect(b(0, 0, 1) == 2 && c(0, 0, 0) == 3);
    expect(st::home::automatic != st::home::inlined && st::home::ij_cache != st::home::k_cache &&
           st::home::column != st::home::stored);
    expect(st::streaming::automatic != st::streaming::on && st::denormals::flush != cpu.denormals);
}

void math(double zero, double one) {
    expect(st::select(one > zero, st::min(zero, one), st::max(zero, one)) == st::abs(zero));
    expect(st::expm1(zero) + st::log1p(zero) + st::log2(one) + st::lgamma(one) +
               st::exp2(zero) * st::hypot(zero, one) ==
           1);
    expect(st::copysign(one, -2) + st::fma(one, 2, one) + st::clamp(one, 2, 3) == 4);
    expect(st::sqrt(one) * st::cbrt(one) * st::exp(zero) * st::pow(one, 2) * st::tgamma(one) * st::erfc(zero) == 1);
    expect(st::log(one) + st::log10(one) + st::erf(zero) + st::fmod(one, one) == 0);
    expect(st::mod(zero - one, one + one) == 1);
    expect(st::sin(zero) + st::cos(zero) + st::tan(zero) + st::asin(zero) + st::acos(one) + st::atan(zero) == 1);
    expect(st::sinh(zero) + st::cosh(zero) + st::tanh(zero) + st::asinh(zero) + st::acosh(one) + st::atanh(zero) == 1);
    expect(st::floor(one / 2) + st::ceil(one / 2) + st::trunc(one / 2) + st::round(one / 2) + st::nearbyint(one / 2) ==
           2);
    expect(st::cast<int>(st::atan2(zero, one)) == 0 && st::isfinite(one) && !st::isinf(one) && !st::isnan(one));
}

}  // namespace

int main() {
    computations();
    math(0, 1);
}
