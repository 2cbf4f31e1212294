// Each computation drives the planner down one road. Its plan is checked, and then its result.
#include "support/helpers.hpp"
#include "support/trial.hpp"
#include "support/vocabulary.hpp"

namespace {

using st::stage;

constexpr auto twice_smoothed = in_parallel(stage(smooth{}, t, in), stage(smooth{}, out, t));

struct field_and_temporary {
    STENCIL_FN void operator()(auto field, auto temporary, auto source) const {
        if (source() > 0) field() = source(1);
        temporary() = 2 * source();
    }
};

struct bump_and_copy {
    STENCIL_FN void operator()(auto field, auto temporary) const {
        field() += 1;
        temporary() = field();
    }
};

struct into_pair {
    STENCIL_FN void operator()(auto result, auto u) const {
        result[0]() = u(0, 0, -1) - u(1, 0, 1);
        result[1]() = 2 * u();
    }
};

struct from_pair {
    STENCIL_FN void operator()(auto result, auto two, auto u) const {
        result() = two[0](0, 1, 2) - two[1](0, 0, -1) + u(0, 0, -2);
    }
};

}  // namespace

TEST_CASE("a cheap producer is inlined") {
    CHECK(plan_of(twice_smoothed) == says("1 kernel"));
    CHECK(plan_of(twice_smoothed) == says("t: inlined, recomputed by smooth"));
    CHECK(plan_of(twice_smoothed) == says("in: in, halo i -2..2, j -2..2"));
    CHECK(plan_of(twice_smoothed) == says("16 bytes and 54 operations per point"));
    trial::matches_oracle(twice_smoothed);
}

TEST_CASE("stages that lie across the rows are done two levels at once") {
    trial::matches_oracle<st::backend::openmp>(
        in_parallel(stage(blend<0, 1, -1>{}, t, in), stage(add<0, -1, 2>{}, out, a, t)));
}

TEST_CASE("bindings tell describe the bytes") {
    st::field<float> f;
    CHECK(st::describe(st::backend::openmp{}, only(add<>{}, out, a, b), out = f, a = f, b = 1) == says(" 8 bytes"));
}

TEST_CASE("a costly producer is cached, also across levels") {
    constexpr auto program =
        in_parallel(stage(costly{}, t, in), stage(blend<1, -1, 1>{}, s, t), stage(smooth{}, out, s));
    CHECK(plan_of(program) == says("t: ij-cache"));
    CHECK(plan_of(program) == says("1 kernel"));
    trial::matches_oracle(program);
}

TEST_CASE("tiles carry the levels of cached temporaries upwards") {
    constexpr st::temporary<"pair", st::precision[2]> pair{};
    constexpr auto cached = st::home::ij_cache;
    constexpr auto program =
        in_parallel(stage(blend<0, 0, 1>{}, r, in), stage(into_pair{}, pair, r), stage(from_pair{}, s, pair, r),
                    stage(blend<1, 0, -1>{}, out, s))
            .with(st::hint::keep<cached>(r), st::hint::keep<cached>(pair), st::hint::keep<cached>(s));
    using planned = st::detail::planned<decltype(program)::lowered, st::detail::executor<st::backend::openmp>>;
    static_assert(planned::value.kernels.size == 1 && may_slide(planned::value, planned::value.kernels[0]));
    trial::matches_oracle(program);
}

TEST_CASE("a deep chain caches its temporaries, where a short one recomputes them") {
    constexpr st::temporary<"u"> u{};
    constexpr auto program = in_parallel(stage(smooth{}, r, in), stage(smooth{}, s, r), stage(smooth{}, t, s),
                                         stage(smooth{}, u, t), stage(smooth{}, out, u));
    CHECK(plan_of(program) == says("t: ij-cache"));
    CHECK(plan_of(program) == says("s: ij-cache"));
    CHECK(plan_of(in_parallel(stage(smooth{}, s, in), stage(smooth{}, out, s))) == says("s: inlined"));
    trial::matches_oracle(program);
}

TEST_CASE("a wide overlap ends the kernel") {
    constexpr auto program =
        in_parallel(stage(costly{}, s, in), stage(blend<0, 0, 5>{}, t, s), stage(blend<0, 0, -5>{}, out, t));
    CHECK(plan_of(program) == says("s: stored"));
    trial::matches_oracle(program);
}

TEST_CASE("stages that nothing needs are dropped") {
    constexpr auto program =
        in_parallel(stage(smooth{}, t, a), stage(copy{}, s, t), stage(blend<1>{}, t, in), stage(copy{}, out, t));
    CHECK(plan_of(program) == says("dropped, as nothing reads its result: smooth"));
    CHECK(plan_of(program) == says("a: unused"));
    trial::matches_oracle(program);
}

TEST_CASE("pointwise stages share a loop, and pass values in registers") {
    constexpr auto program =
        st::computation(st::parallel(stage(costly{}, t, a), stage(add<>{}, a, t, a).on(inner_levels)),
                        st::parallel(stage(add<>{}, b, a, t)));
    CHECK(plan_of(program) == says("parallel loop\n    costly\n    add<"));
    CHECK(plan_of(program) == says("on [1, end-1)\n    add<"));
    CHECK(plan_of(program) == says("t: inlined\n"));
    trial::matches_oracle(program, 2);
}

TEST_CASE("an update in place through a temporary stores it") {
    constexpr auto program = in_parallel(stage(copy{}, t, a), stage(smooth{}, a, t));
    CHECK(plan_of(program) == says("2 kernels"));
    CHECK(plan_of(program) == says("t: stored"));
    trial::matches_oracle(program);
    trial::matches_oracle(in_parallel(stage(blend<0, 0, 1>{}, t, a), stage(copy{}, a, t)));
}

TEST_CASE("a field that is written and then read at an offset shows its old halo") {
    trial::matches_oracle(in_parallel(stage(blend<1>{}, a, in), stage(blend<-1, 1, 1>{}, b, a), stage(copy{}, a, b)));
}

TEST_CASE("a temporary may be written again, or on some paths only") {
    trial::matches_oracle(in_parallel(stage(blend<1>{}, t, a), stage(copy_if_positive{}, t, b), stage(smooth{}, s, t),
                                      stage(blend<0, 1>{}, t, s), stage(add<-1>{}, out, s, t)));
    trial::matches_oracle(in_parallel(stage(copy_if_positive{}, t, a), stage(smooth{}, out, t)));
    constexpr auto partly = in_parallel(stage(copy{}, t, a).on(first_level), stage(copy_if_positive{}, t, b),
                                        stage(blend<1, 0, 1>{}, out, t));
    CHECK(plan_of(partly) == says("zeroed first"));
    trial::matches_oracle(partly);
}

TEST_CASE("a stage that writes a field and a wider temporary writes the field inside the domain only") {
    trial::matches_oracle(in_parallel(stage(field_and_temporary{}, a, t, in), stage(blend<-1, 2, 1>{}, out, t)));
    trial::matches_oracle(in_parallel(stage(bump_and_copy{}, a, t), stage(add<1, 1>{}, out, a, t)));
}

TEST_CASE("a temporary that is read only on one side is not computed on the other") {
    constexpr auto program =
        in_parallel(stage(costly{}, s, in), stage(copy_from<-3, -1>{}, t, s), stage(copy_from<5, 1>{}, out, t));
    static_assert(st::extent_of(program, in) == st::extent{{0, 2}, {0, 0}, {0, 0}});
    trial::matches_oracle(program.with(st::hint::keep<st::home::ij_cache>(t)));
}

TEST_CASE("a temporary is not inlined over a large box") {
    constexpr auto program = in_parallel(stage(copy{}, t, in), stage(blend<11, 11, 8>{}, out, t));
    CHECK(plan_of(program) == says("t: ij-cache"));
    trial::matches_oracle(program);
}

TEST_CASE("a stage without an interval may read what is written at the two ends only") {
    trial::matches_oracle(
        in_parallel(stage(copy{}, t, a).on(first_level), stage(costly{}, t, b).on(last_level), stage(costly{}, s, t),
                    stage(smooth{}, out, s).on(first_level), stage(copy{}, out, s).on(last_level)),
        2);
}

TEST_CASE("hints move temporaries and change no result") {
    constexpr auto stored = twice_smoothed.with(st::hint::keep<st::home::stored>(t));
    CHECK(plan_of(stored) == says("t: stored"));
    trial::matches_oracle(stored);

    constexpr auto unfused = twice_smoothed.with(st::hint::no_fusion);
    CHECK(plan_of(unfused) == says("2 kernels"));
    trial::matches_oracle(unfused);

    constexpr auto forced =
        in_parallel(stage(costly{}, t, in), stage(smooth{}, out, t)).with(st::hint::keep<st::home::inlined>(t));
    CHECK(plan_of(forced) == says("t: inlined"));

    constexpr auto unsafe =
        in_parallel(stage(copy{}, t, a), stage(smooth{}, a, t)).with(st::hint::keep<st::home::inlined>(t));
    CHECK(plan_of(unsafe) == says("t: stored (the hint 'inlined' does not apply)"));
}
