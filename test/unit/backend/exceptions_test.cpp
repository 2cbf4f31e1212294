// What the caller's code throws on a worker thread comes to the caller.
#include <stdexcept>

#include "support/stepping.hpp"

namespace {

using st::index_t, test::next, test::now;

struct refuse_large {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {st::intent::in, {.j = {-1, 0}}}};

    void operator()(auto result, auto u) const {
        if (u() > 4.5) throw std::range_error("too large");
        result() = u() + 1 + 0 * u(0, -1);
    }
};

/// Calls `action(backend, u)` with a large value in the first thread's share, and then in the last one's.
void on_any_thread(const std::function<void(const st::backend::openmp&, st::field<double>&)>& action) {
    for (const int threads : {1, 3})
        for (const st::position at : {st::position{0, 0, 0}, {0, 29, 5}}) {
            st::field<double> u({20, 30, 6}, {1, 1});
            u(at.i, at.j, at.k) = 4;
            CHECK_THROWS_AS(action({.threads = threads}, u), std::range_error);
        }
}

TEST_CASE("an exception from a boundary condition") {
    const auto check = [](auto inner, index_t /*depth*/, st::position /*at*/) {
        return inner(0) < 4 ? 0 : throw std::range_error("too large");
    };
    on_any_thread([&](const auto& cpu, auto& u) { st::fill_halo(cpu, u, st::side::i = check); });
    on_any_thread([&](const auto& cpu, auto& u) {
        st::iterate(cpu, only(increment{}, now), 3, now = u, st::hint::time_blocks{3, {0, 4, 2}},
                    st::boundary_conditions(now, st::side::i = st::boundary::local(check)));
    });
}

TEST_CASE("an exception from a functor, between barriers, level by level, and in a block of steps") {
    constexpr auto in_place = in_parallel(st::stage(refuse_large{}, t, a), st::stage(copy_from<0, 0>{}, a, t),
                                          st::stage(refuse_large{}, out, a));
    constexpr auto lockstep =
        st::computation(st::forward(st::stage(increment{}, a), st::stage(refuse_large{}, out, a)));
    on_any_thread([&](const auto& cpu, auto& u) {
        double sum = 7;
        const struct unchanged {
            double& sum;
            ~unchanged() { CHECK(sum == 7); }  // NOLINT(bugprone-exception-escape)
        } at_end{sum};
        st::run(cpu, in_place, a = u, out = st::sum_into(sum));
    });
    on_any_thread([&](const auto& cpu, auto& u) {
        auto v = u;
        st::run(cpu, lockstep, a = u, out = v);
    });
    on_any_thread([](const auto& cpu, auto& u) {
        auto v = u;
        st::iterate(cpu, only(refuse_large{}, next, now), 3, st::rotate(next, now), next = v, now = u,
                    st::hint::time_blocks{3, {0, 4, 2}});
    });
}

}  // namespace
