// Arrays, reductions, boundaries and steps.
#include <stencil/stencil.hpp>
#include <vector>

#include "expect.hpp"

namespace st = stencil;

namespace {

struct shift {
    STENCIL_FN void operator()(auto out, auto in) const { out() = in(-1); }
};

constexpr st::arg<"in"> in{};
constexpr st::arg<"out"> out{};
constexpr auto shifting = st::computation(st::parallel(st::stage(shift{}, out, in)));
constexpr st::backend::reference plainly{};

void arrays() {
    st::field<double[2], st::axes::ik> pair({4, 3}, {1, 0}, st::data_place::host());
    pair.fill(2);
    const auto other = pair.copied_to(pair.place());
    expect(other[1](-1, 2) == 2 && other.components() == 2 && other.size() == st::shape{.i = 4, .j = 1, .k = 3});
    expect(other.bounds().origin == st::position{-1} && other.strides().i == 1 && *other.data() == 2);
    expect(st::axes::none != st::axes::ijk && st::axes::j != st::axes::k && st::axes::jk != st::axes::ij);

    std::vector<st::field<double>::element_type> memory(12, 5);
    const auto own = st::view(memory.data(), {6}, st::strides{2}).with_halo(st::halo{1});
    st::copy(own.with_components<2>(1)[1].window(st::domain{.origin = {1}, .size = {2}}),
             st::field<double>({2}).view());
    expect(memory[5] == 0 && memory[4] == 5);
    try {
        own(st::index_t{9}) = 0;
        expect(false);
    } catch (const st::error& fault) {
        expect(fault.what() != nullptr);
    }
}

void boundaries_and_reductions() {
    st::field<double> a({3, 2, 2}, {1, 1, 1});
    a(2, 0, 0) = 4;
    st::fill_halo(plainly, a, st::side::all = st::boundary::local(st::boundary::mirror));
    st::fill_halo(plainly, a, st::side::all = st::boundary::constant(7), st::side::i = st::boundary::periodic,
                  st::side::j = st::boundary::mirror, st::side::k = st::boundary::zero_gradient);
    st::fill_halo(
        plainly, a, st::part{.origin = {}, .global_size = a.size()}, st::side::i_upper = st::boundary::mirror,
        st::side::j_lower = st::boundary::mirror, st::side::j_upper = st::boundary::mirror,
        st::side::k_lower = st::boundary::mirror, st::side::k_upper = st::boundary::mirror,
        st::side::i_lower = [](auto inner, st::index_t, st::position) {
            return inner(inner.size() - 1 - inner.component());
        });
    double sum = 0, least = 1, greatest = 0;
    st::run(plainly, shifting, out = st::sum_into(sum), in = a);
    st::run(plainly, shifting, out = st::min_into(least), in = a);
    st::run(plainly, shifting, out = st::max_into(greatest), in = a);
    expect(sum == 4 && least == 0 && greatest == 4);
}

void steps() {
    st::field<double> a({8}, {1}), b = a, trace({1, 4});
    swap(a, b);
    const st::sparse_points ends{st::location{.i = 0, .j = 0, .k = 0}, {2}};
    const auto three = [](st::index_t done) { return done < 3; };
    const st::index_t done =
        st::iterate(plainly, shifting, 4, st::rotate(out, in), out = b, in = a, st::first_step{.number = 0},
                    st::boundary_conditions(in, st::side::i = st::boundary::periodic), st::every(1, three),
                    st::inject(out, {ends[0]}, std::vector{1.0, 2.0, 3.0, 4.0}), st::sample(out, {ends[1]}, trace),
                    st::hint::time_blocks{.steps = 1, .tile = {}}, st::hint::no_hoisting);
    expect(done == 3 && trace(0, 2) == 1);

    std::vector<double> values(static_cast<std::size_t>(ends.size()), 1);
    st::inject(plainly, a, ends, values);
    st::sample(plainly, a, ends, values);
    expect(values == std::vector{4.0, 2.0});
}

struct to_first_level {
    STENCIL_FN void operator()(st::inout_column_accessor<double> x) const { x(0, 0, st::level(0)) += 1; }
};

void sequences() {
    constexpr st::arg<"total"> total{};
    constexpr st::arg<"highest"> highest{};
    constexpr auto counting = st::computation(st::forward(st::stage(to_first_level{}, in)));
    st::field<double> a({2, 1, 3}, {1});
    double sum = 0;
    st::located<double> peak;
    st::iterate(
        plainly,
        st::sequence(counting, st::reset(total), st::apply(shifting, out = total), st::apply(shifting, out = highest)),
        2, in = a, total = st::exact_sum_into(sum), highest = st::max_into(peak));
    expect(sum == 6 && peak.value == 6 && peak.at.i == 1);
}

}  // namespace

int main() {
    arrays();
    boundaries_and_reductions();
    steps();
    sequences();
}
