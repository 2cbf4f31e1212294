// What crosses to the model's devices, what they hold, and when their queues run.
#include "device.hpp"
#include "emulators/openacc_model/model.hpp"

namespace {

using place = st::execution_place;
using test::copying, test::filled, test::incrementing, test::is_all;

constexpr st::shape size{32, 16, 4};
constexpr std::size_t points = size.i * size.j * size.k;

struct array {
    std::vector<double> memory = std::vector<double>(points, 1);
    st::view<double> all{memory.data(), size};
};

/// How many arrays go in, and how many out.
std::pair<double, double> traffic(auto action) {
    const model::counters before = model::state();
    action();
    const auto arrays = [](std::size_t bytes) { return static_cast<double>(bytes) / (points * sizeof(double)); };
    return {arrays(model::state().bytes_in - before.bytes_in), arrays(model::state().bytes_out - before.bytes_out)};
}

/// Leaves the devices only so much more memory.
struct shortage {
    explicit shortage(std::size_t bytes) { model::state().capacity = model::state().bytes_held + bytes; }
    shortage(const shortage&) = delete;
    shortage& operator=(const shortage&) = delete;
    ~shortage() { model::state().capacity = model::counters{}.capacity; }
};

template <int Count>
struct first_components {
    STENCIL_FN void operator()(auto result, auto source) const {
        for (int n = 0; n < Count; ++n) result[n]() = source();
    }
};

}  // namespace

TEST_CASE("intents decide what is copied") {
    const array u;
    const array v;
    const auto copies = [&](auto computation, auto result) {
        const auto in_scope = traffic([&] {
            const st::mapping scope(acc, computation, out = result, in = u.all);
            for (int step = 0; step < 3; ++step) st::run(acc, computation, out = result, in = u.all);
        });
        CHECK(traffic([&] {
                  st::run(st::backend::openacc{.unmapped = st::unmapped::map}, computation, out = result, in = u.all);
              }) == in_scope);
        return in_scope;
    };
    CHECK(copies(copying, v.all) == std::pair{1.0, 1.0});
    CHECK(copies(in_parallel(st::stage(copy{}, out, in).on(above_first), st::stage(costly{}, out, in).on(first_level)),
                 v.all) == std::pair{1.0, 1.0});
    CHECK(copies(copying, v.all.with_halo({1})) == std::pair{2.0, 1.0});
    CHECK(copies(only(add<>{}, out, in, out), v.all) == std::pair{2.0, 1.0});

    std::vector<double> memory(2 * points);
    const st::view<double[2]> pair(memory.data(), size);
    CHECK(copies(only(first_components<2>{}, out, in), pair) == std::pair{1.0, 2.0});
    CHECK(copies(only(first_components<1>{}, out, in), pair) == std::pair{3.0, 2.0});

    CHECK(traffic([&] { const st::mapping scope(acc, u.all, st::view<const double>(v.all)); }) == std::pair{2.0, 1.0});
}

TEST_CASE("a field with padding crosses in one piece, and keeps its alignment") {
    auto u = filled({33, 16, 4}, 1, {1});
    const model::counters before = model::state();
    {
        const st::mapping scope(acc, u);
        CHECK(reinterpret_cast<std::uintptr_t>(st::device_view(acc, u).data()) % 64 == 0);
    }
    CHECK(model::state().launches == before.launches);
    CHECK(model::state().bytes_held == before.bytes_held);
}

TEST_CASE("temporaries are pooled, and never touch the host") {
    const auto u = filled(size, 1, {1, 1}, device);
    auto v = filled(size, 0, {}, device);
    for (const st::backend::openacc& backend : {acc, queued}) {
        const auto step = [&] {
            st::run(backend, test::stored, out = v, in = u);
            st::run(backend, test::two_sweeps, out = v, in = u);
            backend.place.wait();
        };
        CHECK(traffic(step) == std::pair{0.0, 0.0});
        const model::counters before = model::state();
        step();
        CHECK(model::state().large_allocations == before.large_allocations);
        CHECK(model::state().bytes_held == before.bytes_held);
        CHECK(model::state().launches == before.launches + 3);
    }
}

TEST_CASE("an asynchronous call only queues its work, on the queue of its place") {
    auto u = filled(size, 0, {1}, device);
    const st::backend::openacc fifth{.place = place::openacc(0).queue(5), .asynchronous = true};
    const std::size_t before = model::state().launches;
    st::run(fifth, incrementing, out = u);
    st::fill_halo(fifth, u, st::side::all = st::boundary::periodic);
    place::openacc(0).queue(6).wait();
    acc_wait(acc_async_noval);
    CHECK(model::state().launches == before);
    acc_wait(5);
    CHECK(model::state().launches == before + 2);
    CHECK(static_cast<void*>(fifth.place.native_stream()) == acc_get_cuda_stream(5));

    st::run(queued, incrementing, out = u);
    CHECK(acc_async_test(acc_async_noval) == 0);
    place::openacc(1).wait_for(queued.place);
    CHECK(acc_async_test(acc_async_noval) != 0);
}

TEST_CASE("each device has its own arrays") {
    array u;
    const st::backend::openacc second{place::openacc(1)};
    auto there = filled(size, 0, {}, st::data_place::openacc(1));
    const st::mapping scope(second, u.all);
    CHECK_REFUSED(st::run(acc, incrementing, out = u.all), "not present on OpenACC device 0");
    CHECK_REFUSED(st::run(st::backend::openacc{place::openacc(0)}, incrementing, out = there),
                  "'out' is on OpenACC device 1");
    st::run(acc, copying, out = there, in = u.all);
    CHECK(is_all(there, 1));
    const auto here = filled(size, 0, {}, device);
    CHECK_REFUSED(st::run(acc, copying, out = st::sum_into(*there.data()), in = here), "'out' is on OpenACC device 1");
}

TEST_CASE("a wait goes to another device only for work that is there") {
    auto there = filled(size, 0, {}, st::data_place::openacc(1));
    st::run(queued, incrementing, out = there);
    const std::size_t before = model::state().launches;
    queued.place.wait();
    CHECK(model::state().launches == before + 1);

    array u;
    [[maybe_unused]] double* const data = u.memory.data();
#pragma acc data copy(data[0 : points])
    {
        const st::mapping scope(acc, u.all);
        st::run(st::backend::openacc{.place = place::openacc().queue(1), .asynchronous = true}, incrementing,
                out = u.all);
        queued.place.wait();
    }
    CHECK(is_all(u.all, 2));
}

TEST_CASE("a lack of memory is an error that loses nothing") {
    const array u;
    const array v;
    const std::size_t held = model::state().bytes_held;
    {
        const shortage little(3 * points * sizeof(double) / 2);
        CHECK_REFUSED(const st::mapping scope(acc, copying, out = v.all, in = u.all),
                      "out of memory on OpenACC device 0: the copy of '");
        CHECK(model::state().bytes_held == held);
    }
    {
        const st::backend::openacc unused{.place = place::openacc().queue(77), .asynchronous = true};
        const auto source = filled(size, 1, {1, 1}, device);
        const st::mapping scope(unused, test::stored, out = v.all);
        const shortage none(0);
        CHECK_REFUSED(st::run(unused, test::stored, out = v.all, in = source), "the scratch for the temporaries");
    }
    CHECK(is_all(v.all, 1));

    const st::view sparse(u.all.data(), {8, 8, 4}, {2, 64, 512});
    {
        std::optional<shortage> none;
        const st::mapping scope(acc, sparse);
        st::run(acc, incrementing, out = sparse);
        none.emplace(0);
    }
    CHECK((is_all(sparse, 2) && u.memory[1] == 1));
}
