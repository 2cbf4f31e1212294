// The options of a launch, calls that do not wait, and graphs.
#include "device.hpp"
#include "support/trial.hpp"

namespace {

using st::index_t, st::stage, st::shared_memory;
using cuda = st::backend::cuda;

constexpr cuda queued{.asynchronous = true};

struct weights {
    double scale;
};

struct scaled {
    STENCIL_FN void operator()(auto result, auto u, auto p) const { result() = p(&weights::scale) * u(1); }
};

struct fourth_order {
    STENCIL_FN void operator()(auto result, auto u) const {
        result() = -3 * u();
        for (int r = 1; r <= 2; ++r) result() += (u(r) + u(0, -r) + 2 * u(0, 0, r) + u(0, 0, -r) - u(1, 1, r)) / r;
    }
};

struct lopsided {
    STENCIL_FN void operator()(auto result, auto u) const { result() += u(5, 1) - 2 * u(-1, -3) + u(2, 0, -1); }
};

struct from_behind {
    STENCIL_FN void operator()(auto result, auto u) const { result() = u(0, -1) + u(0, -6); }
};

struct from_level {
    STENCIL_FN void operator()(auto result, auto u, auto by) const { result() = u(0, 0, by()); }
};

}  // namespace

TEST_CASE("temporaries are right on the chip, off it, and partly on it") {
    for (const shared_memory where : {shared_memory::automatic, shared_memory::on, shared_memory::off}) {
        CHECK(test::errors_of({.shared_memory = where}, test::cached, {100, 40, 2}) == 0);
        CHECK(test::errors_of({.shared_memory = where}, test::two_sweeps, {150, 2, 80}) == 0);
    }
    CHECK(test::errors_of({}, test::two_sweeps, {130, 2, 300}) == 0);
    constexpr auto two_columns = st::computation(st::forward(stage(costly{}, s, in), stage(blend<>{}, t, s)),
                                                 st::backward(stage(add<>{}, out, s, t)));
    CHECK(test::errors_of({}, two_columns, {70, 9, 137}) == 0);
}

TEST_CASE("a parallel loop keeps windows of levels") {
    trial::matches_oracle<test::cuda>(only(fourth_order{}, out, in));
    CHECK(test::errors_of({}, only(fourth_order{}, out, in), {33, 9, 40}) == 0);
}

TEST_CASE("whole tiles keep planes in shared memory, and the others go without") {
    for (const shared_memory where : {shared_memory::automatic, shared_memory::off}) {
        CHECK(test::errors_of({.shared_memory = where}, only(fourth_order{}, out, in), {70, 37, 11}) == 0);
        CHECK(test::errors_of({.levels = 4, .shared_memory = where}, only(lopsided{}, out, in), {64, 35, 5}) == 0);
    }
    const auto u = test::random_field({96, 64, 70}, {2, 2, 2}, 1), on_device = u.copied_to(gpu);
    double sum = 0, right = 0;
    st::run(st::backend::reference{}, only(fourth_order{}, out, in), out = st::sum_into(right), in = u);
    st::run(cuda{.levels = 2}, only(fourth_order{}, out, in), out = st::sum_into(sum), in = on_device);
    CHECK(sum == doctest::Approx(right).epsilon(1e-10));
}

TEST_CASE("an array that is read on one side alone may end there") {
    st::field<double> result({32, 32, 2}, {}, gpu);
    constexpr st::shape size{32, 37, 2};
    const st::detail::memory_block exact(gpu, 8 * size.i * size.j * size.k, "a test");
    const st::view all(reinterpret_cast<double*>(exact.data()), size, gpu);
    st::run(cuda{}, only(copy{}, out, in), out = all, in = 1);
    st::run(cuda{}, only(from_behind{}, out, in), out = result, in = all.window({{0, 6, 0}, {32, 31, 2}}));
    CHECK(test::mismatches(result.copied_to(st::data_place::host()), test::everywhere(2)) == 0);
}

TEST_CASE("several cached temporaries have room for all of a tile's levels") {
    constexpr auto program = in_parallel(stage(costly{}, t, in), stage(costly{}, s, t), stage(smooth{}, r, t),
                                         stage(smooth{}, out, s), stage(add<1, 1>{}, out, out, r));
    for (const int levels : {0, 5}) CHECK(test::errors_of({.levels = levels}, program, {70, 40, 23}) == 0);
}

TEST_CASE("a sweep that loads nothing ahead takes all its levels") {
    st::field<double> u({5, 2, 7}, {}, gpu);
    const auto check_levels = [&](auto pass, double factor) {
        st::run(cuda{}, st::computation(pass), out = u, in = factor);
        CHECK(test::mismatches(u.copied_to(st::data_place::host()),
                               [=](auto, auto, index_t k) { return factor / 2 + static_cast<double>(k); }) == 0);
    };
    check_levels(st::forward(stage(add<>{}, out, in, st::position_k)), 2);
    check_levels(st::backward(stage(add<>{}, out, in, st::position_k)), 4);
}

TEST_CASE("a sweep's result that is read sideways is stored, so that threads keep their columns") {
    constexpr auto program = st::computation(
        st::forward(stage(copy{}, t, in).on(first_level), stage(add<0, 0, -1>{}, t, in, t).on(above_first)),
        st::parallel(stage(smooth{}, out, t)));
    CHECK(st::describe(cuda{}, program) == says("2 kernels"));
    CHECK(plan_of(program) == says("1 kernel"));
    trial::matches_oracle<test::cuda>(program);
}

TEST_CASE("a request that cannot be met is refused before anything is written") {
    st::field<double> u({64, 1, 4000}, {}, gpu);
    const auto run = [&](const cuda& backend) { st::run(backend, test::two_sweeps, out = u, in = 1); };
    CHECK_REFUSED(run({.block = {-1}}), "cannot be negative");
    CHECK_REFUSED(run({.levels = -1}), "cannot be negative");
    CHECK_REFUSED(run({.block = {64, 32}}), "a block of 64 x 32 x 1 threads is too large");
    CHECK_REFUSED(run({.block = {1, 1, 65}}), "64 along k");
    CHECK_REFUSED(run({.block = {index_t{1} << 40, index_t{1} << 40}}), "is too large");
    CHECK_REFUSED(run({.block = {64}, .shared_memory = shared_memory::on}), "need 2048000 bytes of shared memory");
    CHECK_REFUSED(st::run(cuda{}, test::two_sweeps, out = st::view(u.data(), {1, 1, 1 << 29}, gpu), in = 1),
                  "too long for one thread");
    CHECK(test::mismatches(u.copied_to(st::data_place::host()), test::everywhere(0)) == 0);
}

TEST_CASE("a call that does not wait takes its own copy of numbers and structs") {
    st::field<double> u({40, 5, 2}, {1}, gpu);
    u.fill(1);
    constexpr auto in_place = in_parallel(stage(scaled{}, t, a, b), stage(add<-1>{}, a, c, t));
    for (int n = 2; n <= 4; ++n) {
        st::run(queued, in_place, a = u, b = weights{1.0 * n}, c = 2 * n);
        st::fill_halo(queued, u, st::side::i = st::boundary::zero_gradient);
    }
    queued.place.wait();
    CHECK(test::mismatches(u.copied_to(st::data_place::host()), test::everywhere(((2 + 2) * 3 + 3) * 4 + 4)) == 0);
}

TEST_CASE("an index that is out of range is reported once, at the next wait") {
    st::field<int> index({40, 2, 3}, {}, gpu), result(index.size(), {}, gpu);
    index.fill(1);
    st::run(queued, only(from_level{}, out, in, a), out = result, in = index, a = index);
    CHECK_REFUSED(queued.place.wait(), "from_level asks for level 3 of 'in', which has 0 to 2");
    index.fill(0);
    st::run(queued, only(from_level{}, out, in, a), out = result, in = index, a = index);
    CHECK_NOTHROW(queued.place.wait());
}

TEST_CASE("a reduction that does not wait needs a variable that the device reaches") {
    st::field<float> u({100, 9, 7}, {}, gpu);
    u.fill(2);
    st::field<float, st::axes::none> pinned({}, {}, st::data_place::pinned_host());
    st::field<float, st::axes::none> resident({}, {}, gpu);
    pinned() = 1;
    st::run(queued, only(copy{}, out, in), out = st::sum_into(pinned()), in = u);
    st::run(cuda{}, only(copy{}, out, in), out = st::sum_into(*resident.data()), in = u);
    CHECK(pinned() == 12601);
    CHECK(resident.copied_to(st::data_place::host())() == 12600);

    float plain = 0;
    CHECK_REFUSED(st::run(queued, only(copy{}, out, in), out = st::sum_into(plain), in = u),
                  "'out' goes to a variable in the host's own memory");
}

TEST_CASE("a sum is the same in every run") {
    const auto u = test::random_field({301, 20, 3}, {}, 1).copied_to(gpu);
    const auto sum = [&] {
        double total = 0;
        st::run(cuda{}, only(copy{}, out, in), out = st::sum_into(total), in = u);
        return total;
    };
    const double first = sum();
    CHECK(first != 0);
    for (int again = 0; again < 3; ++again) CHECK(sum() == first);
}

TEST_CASE("calls are captured in a graph, with their scratch, even the first on a device") {
    const cuda backend{.place = st::execution_place::device(st::device_count() - 1), .asynchronous = true};
    const auto active = backend.place.activate();
    st::field<double> u({70, 9, 2}, {1, 1}, st::data_place::affine());
    st::field<double, st::axes::none> total({}, {}, st::data_place::pinned_host());
    const st::field<double, st::axes::none> zero({}, {}, st::data_place::affine());
    const st::execution_place transfer = backend.place.transfer_stream();
    constexpr auto step = in_parallel(stage(copy{}, t, a), stage(add<1, 1>{}, a, b, t), stage(copy{}, out, a));

    cudaStream_t stream = backend.place.native_stream();
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    transfer.wait_for(backend.place);
    st::copy_async(transfer, total, zero);
    st::fill_halo(backend, u, st::side::all = st::boundary::periodic);
    backend.place.wait_for(transfer);
    st::run(cuda{.place = st::execution_place::stream(stream), .asynchronous = true}, step, a = u, b = 2,
            out = st::sum_into(total()));
    CHECK_REFUSED(st::run(cuda{}, only(increment{}, a), a = u), "being captured in a graph");
    CHECK_REFUSED(st::fill_halo(cuda{}, u, st::side::i = st::boundary::constant(9)), "being captured in a graph");
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);

    cudaGraphExec_t runnable = nullptr;
    REQUIRE(cudaGraphInstantiate(&runnable, graph, 0) == cudaSuccess);
    for (int n = 0; n < 3; ++n) REQUIRE(cudaGraphLaunch(runnable, stream) == cudaSuccess);
    backend.place.wait();
    CHECK(test::mismatches(u.copied_to(st::data_place::host()), test::everywhere(3)) == 0);
    CHECK(total() == 70 * 9 * 2 * 3);
    CHECK(cudaGraphExecDestroy(runnable) == cudaSuccess);
    CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}

TEST_CASE("steps of more than 32 bits") {
    // Only the levels' ends of this allocation are touched.
    constexpr index_t step = (index_t{1} << 31) + 64;
    const st::detail::memory_block block(gpu, step + 32, "a test");
    const st::view u(reinterpret_cast<std::int8_t*>(block.data()), {8, 4, 2}, {1, 8, step}, gpu);
    st::field<std::int8_t> mirror(u.size());
    mirror(7, 3, 1) = 5;
    st::copy(u, mirror);
    st::run(cuda{}, only(increment{}, a), a = u);
    st::copy(mirror, u);
    CHECK(test::mismatches(mirror, [](auto i, auto j, auto k) { return i + j + k == 11 ? 6 : 1; }) == 0);
}
