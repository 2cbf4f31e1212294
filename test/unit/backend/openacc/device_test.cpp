// Places, fields, queues and options. None of this needs a device with memory of its own.
#include "device.hpp"

#include <set>
#include <thread>
#include <unordered_set>

namespace {

using place = st::execution_place;
using test::filled, test::is_all;

// Made before `main`, and destroyed after the runtime has closed its devices.
st::field<double> early({5, 4, 3}, {}, device);  // NOLINT(cert-err58-cpp)
st::field<double> late;

index_t errors_of(const st::backend::openacc& backend, auto computation, st::shape size,
                  st::data_place where = device) {
    const auto source = test::random_field(size, st::halo_of(computation, in), 1);
    st::field<double> right(size);
    st::run(st::backend::reference{}, computation, out = right, in = source);
    st::field<double> result(size, {}, where);
    const auto on_device = source.copied_to(where);
    st::run(backend, computation, out = result, in = on_device);
    backend.place.wait();
    return test::mismatches(result.copied_to(host), right, 1e-12);
}

}  // namespace

TEST_CASE("OpenACC's places are values apart from CUDA's") {
    static_assert(device != st::data_place::device(0) && place::openacc(0) != place::device(0));
    static_assert(place::openacc(1).queue(3).affine_data_place() == st::data_place::openacc(1));
    static_assert(place::openacc(0).compute_stream(5) == place::openacc(0).queue(1));
    static_assert(place::openacc(0).transfer_stream() == place::openacc(0).queue(4));
    static_assert(place::host().queue(2) == place::host());
    const std::vector all{place::openacc(),  place::openacc().queue(0), place::openacc(0), place::openacc(0).queue(0),
                          place::openacc(1), place::device(0),          place::automatic()};
    CHECK(std::set(all.begin(), all.end()).size() == all.size());
    CHECK(std::unordered_set(all.begin(), all.end()).size() == all.size());
    CHECK(device.name() == "OpenACC device 0");
    CHECK(place::openacc(1).queue(12).name() == "OpenACC device 1, queue 12");
    CHECK(place::openacc().queue(7).resolved() == place::openacc(0).queue(7));

    CHECK(place::openacc(0).reaches(device));
    CHECK(place::openacc().reaches(st::data_place::openacc(1)));
    for (const st::data_place other :
         {host, st::data_place::managed(), st::data_place::device(0), st::data_place::openacc(1)})
        CHECK_FALSE(place::openacc(0).reaches(other));
    CHECK_FALSE(place::automatic().reaches(device));
    CHECK_FALSE(place::host().reaches(device));
}

TEST_CASE("wrong places and options are refused, with nothing written") {
    auto u = filled({4, 4, 4}, 1, {1}, device);
    const auto run = [&](const st::backend::openacc& backend) { st::run(backend, test::incrementing, out = u); };
    CHECK_REFUSED(run({place::openacc(9)}), "there is no OpenACC device 9");
    CHECK_REFUSED(run({place::host()}), "the openacc back end runs on a device, but its place is host");
    CHECK_REFUSED(run({place::device(0)}), "runs on an OpenACC device, but its place is device 0");
    for (const int lanes : {-32, 33, 512}) CHECK_REFUSED(run({.vector_length = lanes}), "a multiple of 32 up to 256");
    CHECK_REFUSED(run({.tile = {-1}}), "tile cannot be negative");
    CHECK_REFUSED(run({.tile = {64, 64}}), "a tile of 64 x 64 columns is too large");
    CHECK_REFUSED(st::fill_halo(st::backend::openacc{.vector_length = 1}, u, st::side::all = st::boundary::periodic),
                  "vector_length");
    CHECK_REFUSED(st::run(st::backend::reference{}, test::incrementing, out = u), "'out' is on OpenACC device 0");
    CHECK_REFUSED(st::run(acc, test::incrementing, out = st::view(u.data(), {4}, st::data_place::device(0))),
                  "'out' is on device 0");
    CHECK_REFUSED(u(0, 0, 0), "the host cannot index memory on OpenACC device 0");
    CHECK_REFUSED(st::update_host(acc, u), "has no copy on the host");
    CHECK_REFUSED(static_cast<void>(place::openacc().queue(-1)), "there is no queue -1");
    CHECK_REFUSED(static_cast<void>(place::device(0).queue(1)), "has streams and no queues");
    CHECK_REFUSED(st::field<double>({4}, {}, st::data_place::openacc(9)), "there is no OpenACC device 9");
    CHECK_REFUSED(st::field<double>({1 << 20, 1 << 20, 1 << 10}, {}, device), "out of memory on OpenACC device 0");
    CHECK(is_all(u, 1));
}

TEST_CASE("static fields work") {
    CHECK(is_all(early, 0));
    late = filled({3, 3, 3}, 2, {}, device);
    CHECK(is_all(late, 2));
}

TEST_CASE_TEMPLATE("fields are filled and copied between all places", T, double, float, std::int16_t, std::int8_t) {
    st::field<T> source({7, 5, 3}, {1, 2, 0});
    test::set(source, [](index_t i, index_t j, index_t k) { return i + 7 * j + 20 * k; });
    const st::field<T> first = source.copied_to(device);
    st::field<T> second = st::field<T>(first).copied_to(st::data_place::openacc(test::openacc_devices() - 1));
    CHECK(test::mismatches(second.copied_to(host).view().window(source.bounds()),
                           source.view().window(source.bounds())) == 0);

    second.fill(-3);
    st::copy(second, first, {{1, 1, 1}, {3, 2, 2}});
    std::vector<T> memory(7 * 5 * 3);
    const st::view transposed(memory.data(), {7, 5, 3}, {15, 3, 1});
    st::copy(transposed, second);
    CHECK(test::mismatches(transposed, [&](index_t i, index_t j, index_t k) {
              return i >= 1 && i < 4 && j >= 1 && j < 3 && k >= 1 ? source(i, j, k) : -3;
          }) == 0);
    second.fill(0);
    CHECK(test::mismatches(second.copied_to(host), test::everywhere(0)) == 0);
}

TEST_CASE("no option changes a result") {
    for (const st::backend::openacc& backend :
         {acc,
          queued,
          {.vector_length = 32},
          {.vector_length = 96, .tile = {48, 8, 2}},
          {.tile = {1024, 1, 1}},
          {.tile = {0, 1024, 1 << 30}},
          {.place = place::openacc(0).queue(40), .tile = {3, 3, 3}, .asynchronous = true}}) {
        CHECK(errors_of(backend, test::stored, {67, 21, 9}) == 0);
        CHECK(errors_of(backend, test::two_sweeps, {67, 21, 9}) == 0);
    }
}

TEST_CASE("gangs take several tiles when there are more than a device holds") {
    CHECK(errors_of({.tile = {1, 1, 0}}, test::two_sweeps, {101, 53, 3}) == 0);
    CHECK(errors_of({.tile = {1, 1, 1}}, test::copying, {130, 1, 4100}) == 0);
}

TEST_CASE("the plan keeps sweeps in columns, and stores what neighbours share") {
    CHECK(st::describe(acc, test::stored) == says("openacc on an OpenACC device: 2 kernels"));
    CHECK(st::describe(acc, test::two_sweeps) == says("1 kernel"));
    CHECK(st::describe(acc, in_parallel(st::stage(blend<1>{}, t, in), st::stage(smooth{}, out, t))) == says("inlined"));
}

TEST_CASE("memory from acc_malloc is used in place") {
    void* const memory = acc_malloc(24 * sizeof(double));
    const st::view u(static_cast<double*>(memory), {4, 3, 2}, device);
    st::copy(u, filled({4, 3, 2}, 5));
    st::run(acc, test::incrementing, out = u);
    CHECK(is_all(u, 6));
    acc_free(memory);
}

TEST_CASE("queues keep their order, and wait for each other on request") {
    auto u = filled({40, 9, 5}, 0, {}, device);
    auto v = u;
    const st::backend::openacc first{.place = place::openacc().queue(1), .asynchronous = true};
    const st::backend::openacc second{.place = place::openacc().queue(2), .asynchronous = true};
    for (int step = 0; step < 5; ++step) st::run(first, test::incrementing, out = u);
    second.place.wait_for(first.place);
    st::copy_async(second.place, v, u);
    st::run(second, test::incrementing, out = v);
    // A call that waits comes after its queue's work, and so after the first queue's.
    double total = 0;
    st::run(st::backend::openacc{second.place}, test::copying, out = st::sum_into(total), in = v);
    CHECK(total == 6 * 40 * 9 * 5);
    auto on_host = filled({40, 9, 5}, 0);
    CHECK_REFUSED(st::copy_async(second.place, on_host, u), "cannot reach memory on host");
}

TEST_CASE("an asynchronous reduction goes to an element of a field") {
    const auto u = filled({300, 70, 3}, 0.5, {}, device);
    auto total = filled({1}, 1, {}, device);
    st::run(queued, test::copying, out = st::sum_into(*total.data()), in = u);
    st::run(queued, test::copying, out = st::sum_into(*total.data()), in = u);
    CHECK(is_all(total, 1 + 300 * 70 * 3));
}

TEST_CASE("a call goes to the device of its fields, or to the active place, and leaves the current one") {
    const int last = test::openacc_devices() - 1;
    CHECK(errors_of(queued, test::two_sweeps, {9, 8, 7}, st::data_place::openacc(last)) == 0);
    CHECK(acc_get_device_num(acc_get_device_type()) == 0);
    {
        const auto active = place::openacc(last).queue(3).activate();
        CHECK(acc_get_device_num(acc_get_device_type()) == last);
        CHECK(place::openacc().resolved() == place::openacc(last).queue(3));
        CHECK(place::openacc().queue(1).resolved() == place::openacc(last).queue(1));
        CHECK(st::field<double>({2}, {}, st::data_place::affine()).place() == st::data_place::openacc(last));
    }
    CHECK(acc_get_device_num(acc_get_device_type()) == 0);
}

TEST_CASE("threads may call at once") {
    index_t errors[4] = {};
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int n = 0; n < 4; ++n)
        threads.emplace_back([&errors, n] {
            for (int round = 0; round < 10; ++round)
                errors[n] += errors_of(n % 2 == 0 ? acc : queued, test::stored, {20 + n + round, 9, 4});
        });
    for (std::thread& each : threads) each.join();
    for (const index_t each : errors) CHECK(each == 0);
}
