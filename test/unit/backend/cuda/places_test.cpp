// Places on a device: what they stand for, their memory, and their streams.
#include <set>
#include <stdexcept>
#include <vector>

#include "device.hpp"

namespace {

using st::data_place, st::execution_place, st::index_t, st::stage;

int current_device() {
    int device = -1;
    REQUIRE(cudaGetDevice(&device) == cudaSuccess);
    return device;
}

}  // namespace

TEST_CASE("a field on any place starts as zeros, and can be filled and copied") {
    for (const data_place place : test::all_data_places()) {
        CAPTURE(place);
        st::field<float[2]> u({70, 3, 2}, {2, 1, 0}, place);
        CHECK(u.place() == place);
        CHECK(test::mismatches(u.copied_to(data_place::host())[1].window(u.bounds()), test::everywhere(0)) == 0);
        u.fill(2.5);
        const st::field<float[2]> twin = u;
        u.fill(7);
        CHECK(twin.place() == place);
        CHECK(test::mismatches(twin.copied_to(data_place::host())[1].window(u.bounds()), test::everywhere(2.5)) == 0);
        CHECK(st::field<double>({0, 3, 2}, {}, place).copied_to(gpu).size().i == 0);
    }
}

TEST_CASE("the rows of a device's field start on its cache lines") {
    const st::field<double> u({100, 3, 2}, {3, 1, 1}, gpu);
    CHECK(reinterpret_cast<std::uintptr_t>(u.data()) % 128 == 0);
    CHECK(u.strides().j % 16 == 0);
    CHECK(u.strides().k % 16 == 0);
}

TEST_CASE("the host indexes pinned and managed memory, but not a device's") {
    for (const data_place place : {data_place::pinned_host(), data_place::managed()}) {
        st::field<double> u({40}, {}, place);
        u(39) = 1;
        st::run(st::backend::cuda{}, only(increment{}, a), a = u);
        st::run(st::backend::openmp{}, only(increment{}, a), a = u);
        CHECK(u(39) == 3);
    }
    st::field<double> u({40}, {}, gpu);
    CHECK_REFUSED(u(0), "the host cannot index memory on device 0");
    CHECK_REFUSED(st::run(st::backend::openmp{}, only(increment{}, a), a = u),
                  "'a' is on device 0, which a back end on the host");
}

TEST_CASE("a place that does not exist, or does not suit, is refused") {
    const int beyond = st::device_count();
    st::field<double> u({4});
    CHECK_REFUSED(st::field<double>({4}, {}, data_place::device(beyond)), "This machine has devices 0 to");
    CHECK_REFUSED(static_cast<void>(execution_place::device(beyond).activate()), "there is no device");
    CHECK_REFUSED(st::field<double>({1 << 20, 1 << 20, 1}, {}, gpu), "out of memory on device 0: a field needs");
    CHECK_REFUSED(st::run(st::backend::cuda{}, only(increment{}, a), a = u),
                  "'a' is on host, which a back end on device 0");
    CHECK_REFUSED(st::fill_halo(st::backend::cuda{}, u, st::side::i = st::boundary::mirror), "'the array' is on host");
    CHECK_REFUSED(st::run(st::backend::cuda{.place = execution_place::host()}, only(increment{}, a), a = u),
                  "the cuda back end runs on a device, but its place is host");
    CHECK_REFUSED(execution_place::green_context(0, 100000).wait(), "a green context cannot have 100000");
    CHECK_REFUSED(execution_place::green_context(0, 1, 100000).wait(), "there is no part 100000");
    CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("activation is scoped, also when an exception passes") {
    const int last = st::device_count() - 1;
    const auto affine = [] { return st::field<int>({1}, {}, data_place::affine()).place(); };
    {
        const auto outer = execution_place::device(last).activate();
        CHECK(current_device() == last);
        CHECK(affine() == data_place::device(last));
        CHECK(!execution_place::host().reaches(data_place::affine()));
        try {
            const auto inner = execution_place::device(0).transfer_stream().activate();
            CHECK(current_device() == 0);
            CHECK(execution_place::current_device().resolved() == execution_place::device(0).transfer_stream());
            throw std::logic_error("on its way");
        } catch (const std::logic_error&) {
            CHECK(current_device() == last);
        }
        CHECK(execution_place::automatic().resolved() == execution_place::device(last));
    }
    CHECK(current_device() == 0);
    CHECK(affine() == data_place::host());
}

TEST_CASE("pools keep the streams for compute apart from those for transfer") {
    std::set<cudaStream_t> streams;
    for (const execution_place place : {execution_place::device(0), execution_place::green_context(0, 1)}) {
        CHECK(place.native_stream() == place.compute_stream(0).native_stream());
        for (int n = 0; n < 8; ++n) {
            streams.insert(place.compute_stream(n).native_stream());
            streams.insert(place.transfer_stream(n).native_stream());
        }
    }
    CHECK(streams.size() == 16);
    CHECK(!streams.contains(nullptr));
}

TEST_CASE("a computation runs at every kind of place") {
    cudaStream_t own = nullptr;
    REQUIRE(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking) == cudaSuccess);
    CHECK(execution_place::stream(own).native_stream() == own);
    st::field<double> u({70, 9, 3}, {1, 1}, gpu);
    int runs = 0;
    for (const execution_place place :
         {execution_place::device(0), execution_place::current_device(), execution_place::automatic(),
          execution_place::stream(own), execution_place::stream(nullptr), execution_place::device(0).compute_stream(3),
          execution_place::green_context(0, 1, 0), execution_place::green_context(0, 1, 1)}) {
        CAPTURE(place);
        CHECK(place.affine_data_place() == gpu);
        const st::backend::cuda backend{.place = place};
        st::run(backend, only(increment{}, a), a = u);
        st::fill_halo(backend, u, st::side::all = st::boundary::periodic);
        st::run(backend, in_parallel(stage(copy{}, t, a), stage(copy_from<1, 1>{}, a, t)), a = u);
        CHECK(test::mismatches(u.copied_to(data_place::host()), test::everywhere(++runs)) == 0);
    }
    CHECK(cudaStreamDestroy(own) == cudaSuccess);
}

TEST_CASE("one place waits for another without the host") {
    constexpr execution_place compute = execution_place::device(0);
    constexpr execution_place transfer = compute.transfer_stream();
    st::field<double> source({300, 40, 3}, {}, data_place::pinned_host());
    st::field<double> result(source.size(), {}, data_place::pinned_host());
    st::field<double> u(source.size(), {}, gpu);
    test::randomise(source, 1);

    st::copy_async(transfer, u, source);
    compute.wait_for(transfer);
    st::run(st::backend::cuda{.place = compute, .asynchronous = true}, only(increment{}, a), a = u);
    transfer.wait_for(compute);
    st::copy_async(transfer, result, u);
    execution_place::host().wait_for(transfer);
    CHECK(test::mismatches(result, [&](auto... at) { return source(at...) + 1; }) == 0);

    st::field<double> pageable(source.size());
    CHECK_REFUSED(st::copy_async(transfer, pageable, u), "cannot reach memory on host");
}

TEST_CASE("a view is refused if its memory is not at its place") {
    double on_host[4]{};
    st::field<double> on_device({4}, {}, gpu), pinned({4}, {}, st::data_place::pinned_host());
    for (const st::data_place place : {gpu, st::data_place::pinned_host(), st::data_place::managed()})
        CHECK_REFUSED(st::view(+on_host, {4}, place), "but its memory is elsewhere");
    if (st::device_count() > 1)
        CHECK_REFUSED(st::view(on_device.data(), {4}, st::data_place::device(1)), "is said to be on device 1");
    CHECK(st::view(on_device.data(), {4}, gpu).place() == gpu);
    CHECK(st::view(pinned.data(), {4}, gpu).place() == gpu);
}

namespace pointers {

struct table {
    bool is_on;
    const double* values;
};

struct look_up {
    static constexpr st::declaration accessors[] = {{st::intent::out}, {}};
    STENCIL_FN void operator()(auto result, auto given) const {
        result() = given().values != nullptr ? given().values[1] : 0;
    }
};

struct from_table {
    table given;
    STENCIL_FN double operator()(auto /*inner*/, st::index_t depth, st::position /*at*/) const {
        return given.values != nullptr ? given.values[depth] : 0;
    }
};

}  // namespace pointers

#if __has_builtin(__builtin_clear_padding)
constexpr bool finds_pointers = true;
#else
constexpr bool finds_pointers = false;
#endif

TEST_CASE("a struct or a condition that points to the host's memory is refused" * doctest::skip(!finds_pointers)) {
    using pointers::from_table, pointers::table;
    constexpr auto looking = only(pointers::look_up{}, out, in);
    st::field<double> values({2}), u({8}, {1}, gpu);
    values.fill(3);
    CHECK_REFUSED(st::run(st::backend::cuda{}, looking, out = u, in = table{true, values.data()}),
                  "'in' points to memory of the host, which device 0 cannot reach");
    CHECK_REFUSED(st::fill_halo(st::backend::cuda{}, u, st::side::i = from_table{{true, values.data()}}),
                  "points to memory of the host");

    const auto on_device = values.copied_to(gpu);
    st::run(st::backend::cuda{}, looking, out = u, in = table{true, on_device.data()});
    st::fill_halo(st::backend::cuda{}, u, st::side::i = from_table{{true, on_device.data()}});
    CHECK(test::mismatches(u.copied_to(st::data_place::host()).view().window(u.bounds()), test::everywhere(3)) == 0);
}

TEST_CASE("the steps on a device go on from a field that an observer has replaced") {
    st::field<double> u({8, 4}, {}, gpu), spare = u, restart({8, 4});
    restart.fill(100);
    const auto steps = [&](auto change) {
        st::iterate(st::backend::cuda{}, only(blend<>{}, out, in), 2, st::rotate(out, in), out = spare, in = u,
                    st::every(1, [&](st::index_t done) { done == 1 ? change() : void(); }));
    };
    steps([&] { u = restart.copied_to(gpu); });
    CHECK(test::mismatches(u.copied_to(st::data_place::host()), test::everywhere(25.125)) == 0);
    CHECK_REFUSED(steps([&] { u = restart; }), "'in' is on host");
}
