// What only a model of CUDA can show: how kernels are launched, which devices are started, and what a failure does.
#include "simulator.hpp"

#include <set>
#include <string>
#include <thread>

#include "device.hpp"
#include "weather.hpp"

namespace {

using simulator::control;
using st::index_t, st::stage, st::execution_place;
using cuda = st::backend::cuda;

/// The launches that an action makes.
std::vector<simulator::launch_record> launches_of(auto action) {
    control.launches.clear();
    action();
    return control.launches;
}

void advect(const cuda& backend, st::field<double>& u, const st::field<double>& other) {
    st::run(backend, weather::advection, weather::tendency = u, weather::state = other, weather::wind = other,
            weather::start = other, weather::slow = other, weather::rate = 3);
}

}  // namespace

TEST_CASE("diffusion and advection are one launch each, with no scratch") {
    st::field<double> u({128, 2, 80}, {}, gpu);
    const st::field<double> other(u.size(), {2, 2, 0}, gpu);
    control = {};
    const auto diffusing =
        launches_of([&] { st::run(cuda{}, weather::diffusion, out = u, in = other, weather::coeff = other); });
    REQUIRE(diffusing.size() == 1);
    CHECK(diffusing[0].shared_bytes == 0);
    CHECK(diffusing[0].block.x % 32 == 0);

    const auto advecting = launches_of([&] { advect({}, u, other); });
    REQUIRE(advecting.size() == 1);
    // Two columns for each thread, and the block that lets a multiprocessor hold the most of those.
    CHECK(advecting[0].block.x == 32);
    CHECK(advecting[0].shared_bytes == sizeof(double) * 32 * 2 * 80);
    CHECK(control.largest_scratch == 0);
    CHECK(control.most_barriers == 0);

    const int queries = control.occupancy_queries;
    advect({}, u, other);
    CHECK(queries > 0);
    CHECK(control.occupancy_queries == queries);
    CHECK(launches_of([&] { advect({.block = {16, 4, 2}}, u, other); })[0].block.y == 4);
}

TEST_CASE("a sweep keeps its windows in registers, unless they are too deep") {
    st::field<double> u({32, 1, 100}, {}, gpu);
    const auto shared_bytes = [&]<int Depth>(std::integral_constant<int, Depth>) {
        constexpr auto program = st::computation(
            st::forward(stage(copy{}, t, in).on(st::interval<0, Depth>),
                        stage(add<0, 0, -Depth>{}, t, in, t).on(st::interval<Depth, st::end>), stage(copy{}, out, t)));
        return launches_of([&] { st::run(cuda{}, program, out = u, in = 1); })[0].shared_bytes;
    };
    CHECK(shared_bytes(std::integral_constant<int, 7>{}) == 0);
    CHECK(shared_bytes(std::integral_constant<int, 40>{}) == sizeof(double) * 32 * 100);
}

TEST_CASE("the scratch for tall columns does not grow with the plane") {
    const auto scratch_for = [](index_t rows) {
        control = {};
        CHECK(test::errors_of({}, test::two_sweeps, {128, rows, 300}) == 0);
        return control.largest_scratch;
    };
    const auto bytes = scratch_for(8);
    CHECK(bytes > 0);
    CHECK(scratch_for(16) == bytes);
}

TEST_CASE("a kernel's registers bound its blocks") {
    st::field<std::int16_t> u({300, 40}, {}, gpu);
    control = {.most_threads = 96};
    const auto run = [&](const cuda& backend) { st::run(backend, only(increment{}, a), a = u); };
    const dim3 block = launches_of([&] { run({}); })[0].block;
    CHECK(block.x * block.y * block.z <= 96);
    CHECK_REFUSED(run({.block = {32, 4}}), "this kernel's registers allow 96");
    control = {};
}

TEST_CASE("a call goes where its place or its fields say, and leaves the current device alone") {
    st::field<double> near({9}, {}, gpu);
    st::field<double> far({9}, {}, st::data_place::device(1));
    const auto launch = [](const cuda& backend, auto& u) {
        return launches_of([&] { st::run(backend, only(increment{}, a), a = u); }).at(0);
    };
    CHECK(launch({}, far).device == 1);
    CHECK(execution_place::current_device().resolved() == execution_place::device(0));
    CHECK_REFUSED(launch({.place = execution_place::current_device()}, far),
                  "'a' is on device 1, which a back end on device 0");
    CHECK_REFUSED(st::run(cuda{}, only(copy{}, out, in), out = near, in = far), "cannot reach");
    const std::vector<st::view<double>> both{near.view(), far.view()};
    CHECK_REFUSED(st::run(cuda{}, only(increment{}, a), a = both), "That is in item 1");
    CHECK_REFUSED(st::run(cuda{}, only(copy{}, out, in), out = st::sum_into(*far.data()), in = near),
                  "'out' is on device 1");

    constexpr execution_place green = execution_place::green_context(0, 1);
    CHECK(launch({.place = green}, near).green);
    const auto active = green.activate();
    CHECK(!launch({.place = execution_place::device(0)}, near).green);
    CHECK(launch({}, near).stream == green.native_stream());
    CHECK(st::detail::current_context() == st::detail::cuda_runtime::instance().state({0, 1}).part.context);
}

TEST_CASE("only a call that waits has run when it returns") {
    st::field<double> u({9}, {}, st::data_place::pinned_host());
    st::run(cuda{.asynchronous = true}, only(increment{}, a), a = u);
    CHECK(u(8) == 0);
    execution_place::device(0).wait();
    CHECK(u(8) == 1);
}

TEST_CASE("waits cover the work on a device that is not the current one") {
    st::field<double> shared({9}, {}, st::data_place::managed());
    st::run(cuda{.place = execution_place::device(1), .asynchronous = true}, only(increment{}, a), a = shared);
    CHECK(shared.copied_to(st::data_place::host())(8) == 1);

    constexpr cuda anywhere{.asynchronous = true};
    const st::field<double> far = shared.copied_to(st::data_place::device(1));
    st::run(anywhere, only(copy{}, out, in), out = st::sum_into(shared(0)), in = far);
    anywhere.place.wait();
    CHECK(shared(0) == 10);
}

TEST_CASE("a thread that has no context is left without one, and on device 0") {
    std::jthread([] {
        st::field<double> far({9}, {}, st::data_place::device(1));
        st::run(cuda{}, only(increment{}, a), a = far);
        CHECK(st::detail::current_context() == nullptr);
        CHECK(execution_place::current_device().resolved() == execution_place::device(0));
    }).join();
}

TEST_CASE("a device's streams keep their order with the default stream") {
    st::field<double> u({9}, {}, st::data_place::pinned_host());
    const cuda legacy{.place = execution_place::stream(nullptr), .asynchronous = true};
    st::run(legacy, only(copy{}, out, in), out = u, in = 5);
    st::run(cuda{.asynchronous = true}, only(increment{}, a), a = u);
    legacy.place.wait();
    CHECK(u(8) == 6);
}

TEST_CASE("several threads may call run at once") {
    std::vector<index_t> errors(4, -1);
    {
        std::vector<std::jthread> callers;
        callers.reserve(errors.size());
        for (index_t& own : errors)
            callers.emplace_back([&own] { own = test::errors_of({}, test::cached, {40, 9, 2}); });
    }
    CHECK(errors == std::vector<index_t>(4, 0));
}

TEST_CASE("whichever call of CUDA fails, the result is an error or is right") {
    constexpr auto program = in_parallel(stage(copy_if_positive{}, t, a), stage(smooth{}, a, t), stage(copy{}, out, a));
    const auto source = test::random_field({40, 3, 2}, {1, 1}, 1);
    const auto compute = [&](const auto& backend, st::data_place place) {
        st::field<double> u(source.size(), {1, 1}, place);
        st::copy(u, source);
        double sum = 0;
        st::run(backend, program, a = u, out = st::sum_into(sum));
        return sum;
    };
    const double right = compute(st::backend::reference{}, {});
    constexpr cuda backend{.place = execution_place::green_context(1, 2)};
    const std::size_t before = simulator::allocations();
    std::size_t lost = 0;
    std::set<std::string> reported;
    for (int calls = 0; calls == 0 || !control.failed_call.empty(); ++calls) {
        REQUIRE(cudaSetDevice(1) == cudaSuccess);
        control = {.calls_before_failure = calls};
        try {
            const double sum = compute(backend, st::data_place::device(1));
            CHECK(sum == doctest::Approx(right));
            // Only a destructor may keep quiet, and then what it was to free is lost.
            const std::set<std::string> quiet{
                "", "cudaSetDevice", "cuCtxSetCurrent", "cudaGetDevice", "cuCtxGetCurrent", "cudaFree"};
            CHECK_MESSAGE(quiet.contains(control.failed_call), control.failed_call);
            lost = simulator::allocations() - before;
        } catch (const st::error& fault) {
            CHECK(fault.what() == says("simulated failure"));
            reported.insert(control.failed_call);
            REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
            CHECK_MESSAGE(simulator::allocations() == before + lost + (control.failed_call == "cudaFreeAsync" ? 1 : 0),
                          control.failed_call);
            lost = simulator::allocations() - before;
        }
        CHECK(cudaGetLastError() == cudaSuccess);
    }
    control = {};
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
    for (const std::string call :
         {"cudaMalloc", "launch", "cudaMallocFromPoolAsync", "cudaFreeAsync", "cudaStreamSynchronize"})
        CHECK_MESSAGE(reported.contains(call), call);
}
