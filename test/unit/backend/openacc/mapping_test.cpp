// What the host and the device each see of a mapped array. The device must have memory of its own.
#include <optional>
#include <thread>

#include "device.hpp"

namespace {

using test::copying, test::filled, test::incrementing, test::is_all, test::is_present;

constexpr st::shape size{33, 9, 4};
constexpr st::backend::openacc by_call{.unmapped = st::unmapped::map};

std::vector<double> outlives_mapping(8);                   // NOLINT(cert-err58-cpp)
std::optional<st::mapping<st::backend::openacc>> forever;  // It ends after the runtime has closed its devices.

}  // namespace

TEST_CASE("a scope keeps the results on the device until its end") {
    auto u = filled(size, 1);
    auto v = filled(size, 7);
    {
        const st::mapping scope(acc, copying, out = v, in = u);
        u.fill(2);
        st::run(acc, copying, out = v, in = u);
        CHECK(is_all(v, 7));
    }
    CHECK(is_all(v, 1));
    CHECK(is_all(u, 2));
    CHECK_FALSE((is_present(u) || is_present(v)));
}

TEST_CASE("an array that is not present is refused, or mapped for the call") {
    std::vector u(3, filled(size, 1, {1}));
    {
        const st::mapping scope(acc, u[0], u[1]);
        CHECK_REFUSED(st::run(acc, incrementing, out = u), "'out' is on the host, and not present on OpenACC device 0");
        CHECK_REFUSED(st::fill_halo(acc, u[2], st::side::all = st::boundary::periodic), "the array is on the host");
        CHECK_REFUSED(st::update_host(acc, u[2]), "not present");
        CHECK_REFUSED(static_cast<void>(st::device_view(by_call, u[2])), "not present");
        st::update_host(by_call, u[2]);
        st::run(by_call, incrementing, out = u);
        CHECK((is_all(u[1], 1) && is_all(u[2], 2) && !is_present(u[2])));
    }
    for (const auto& each : u) CHECK(is_all(each, 2));
}

TEST_CASE("what a call does not assign survives") {
    const auto source = test::random_field(size, {}, 1);
    const auto check = [&](auto computation, st::halo width, auto... where) {
        auto right = test::random_field(size, width, 2);
        auto result = right;
        st::run(st::backend::reference{}, computation, where..., out = right, in = source);
        {
            const st::mapping scope(acc, computation, out = result, in = source);
            st::run(acc, computation, where..., out = result, in = source);
        }
        CHECK(test::mismatches(result.view().window(result.bounds()), right.view().window(right.bounds())) == 0);
    };
    check(copying, {1, 2, 1});
    check(copying, {}, st::domain{{1, 1, 1}, {3, 3, 2}});
    check(only(copy_if_positive{}, out, in), {});
    check(in_parallel(st::stage(copy{}, out, in).on(above_first)), {});
    check(in_parallel(st::stage(copy{}, out, in).on(st::interval_j<0, 1>)), {});
}

TEST_CASE("an array that was only created is copied in when that turns out to be needed") {
    auto u = filled(size, 1);
    auto v = filled(size, 5);
    SUBCASE("nothing runs") {
        const st::mapping scope(acc, copying, out = v, in = u);
        st::update_host(acc, v);
    }
    SUBCASE("a call is refused") {
        const st::mapping scope(acc, copying, out = v, in = u);
        CHECK_REFUSED(st::run(acc, copying, out = v, in = filled(size, 0)), "'in' is on the host");
    }
    SUBCASE("the arrays are swapped") {
        {
            const st::mapping scope(acc, copying, out = v, in = u);
            st::run(acc, copying, out = u, in = v);
        }
        CHECK(is_all(u, 5));
    }
    SUBCASE("another scope needs it") {
        const st::mapping scope(acc, copying, out = v, in = u);
        const st::mapping inner(acc, std::as_const(v));
        CHECK(is_all(st::view(static_cast<double*>(acc_deviceptr(v.data())), size, v.strides(), device), 5));
    }
    SUBCASE("a part is updated") {
        const st::mapping scope(acc, copying, out = v, in = u);
        st::update_device(acc, v, {{}, {1, 1, 1}});
        CHECK(is_all(st::device_view(acc, v), 5));
    }
    CHECK(is_all(v, 5));
}

TEST_CASE("updates copy all of an array, or just some points") {
    for (const st::backend::openacc& backend : {acc, queued}) {
        auto u = filled(size, 1, {1, 1, 0});
        const st::mapping scope(backend, u);
        const st::domain row{{-1, 2, 0}, {35, 1, 4}};
        st::run(backend, incrementing, out = u);
        st::update_host(backend, u, row);
        backend.place.wait();
        CHECK(test::mismatches(u, [](index_t, index_t j, index_t) { return j == 2 ? 2 : 1; }) == 0);

        u.fill(10);
        st::update_device(backend, u, row);
        st::run(backend, incrementing, out = u);
        st::update_host(backend, u);
        backend.place.wait();
        CHECK(test::mismatches(u, [](index_t, index_t j, index_t) { return j == 2 ? 11 : 3; }) == 0);
        CHECK((u(-1, 2, 0) == 10 && u(-1, 3, 0) == 1));

        u.fill(4);
        st::update_device(backend, u);
        CHECK(is_all(st::device_view(backend, u), 4));
        CHECK_REFUSED(st::update_host(backend, u, {{-2}, {3}}), "does not fit an array that spans -1 to 33");
    }
}

TEST_CASE("what the caller has made present is used in place, and left so") {
    std::vector<double> memory(240, 1);
    double* const data = memory.data();
    const st::view u(data + 60, {5, 4, 3});
    acc_copyin(data, 240 * sizeof(double));
    {
        const st::mapping scope(by_call, incrementing, out = u);
        st::run(by_call, incrementing, out = u);
        CHECK(st::device_view(acc, u).data() == acc_deviceptr(data + 60));
    }
    CHECK((is_present(u) && is_all(u, 1)));
    acc_copyout(data, 240 * sizeof(double));
    CHECK((is_all(u, 2) && memory[59] == 1 && memory[120] == 1 && !is_present(u)));
}

TEST_CASE("the caller's own directives find what a scope has mapped") {
    std::vector<double> memory(60, 1);
    {
        const st::mapping scope(acc, st::view(memory.data(), {60}));
        double* const data = memory.data();
#pragma acc parallel loop present(data[0 : 60])
        for (int n = 0; n < 60; ++n) data[n] += n;
        CHECK(memory[59] == 1);
    }
    CHECK(memory[59] == 60);
}

TEST_CASE("a mapping keeps the memory of a field that is given other") {
    auto u = filled(size, 1);
    const st::view<double> earlier = u.view();
    {
        const st::mapping scope(acc, u);
        st::run(acc, incrementing, out = u);
        {
            auto other = filled(size, 5);
            swap(u, other);
        }
        st::update_host(acc, earlier);
        CHECK(is_all(earlier, 2));
    }
    CHECK(is_all(u, 5));
}

TEST_CASE("memory from acc_malloc is told from the host's") {
    auto* const own = static_cast<double*>(acc_malloc(sizeof(double)));
    double sum = 1;
    CHECK_REFUSED(st::view(own, {1}), "is said to be on host, but the host cannot read");
    CHECK_REFUSED(st::view(&sum, {1}, device), "is said to be on OpenACC device 0, but its memory is elsewhere");
    const auto u = filled(size, 2, {}, device);
    CHECK_REFUSED(st::run(st::backend::reference{}, copying, out = st::sum_into(*own), in = 1), "is on a device");
    acc_memcpy_to_device(own, &sum, sizeof sum);
    st::run(acc, copying, out = st::sum_into(*own), in = u);
    acc_memcpy_from_device(&sum, own, sizeof sum);
    CHECK(sum == 1 + 2 * 33 * 9 * 4);
    acc_free(own);
}

TEST_CASE("an array that is partly present is refused") {
    std::vector<double> memory(1000);
    const st::view all(memory.data(), {1000});
    auto other = filled(size, 0);
    for (const std::size_t first : {0U, 400U, 900U}) {
        acc_create(&memory[first], 100 * sizeof(double));
        CHECK_REFUSED(st::run(by_call, incrementing, out = all), "'out' is only partly present");
        acc_delete(&memory[first], 100 * sizeof(double));
    }
    std::vector<double> large(100'000);
    acc_create(&large[31'415], sizeof(double));
    CHECK_REFUSED(const st::mapping scope(acc, st::view(large.data(), {100'000})), "only partly present");
    acc_delete(&large[31'415], sizeof(double));

    const st::mapping one_point(acc, st::view(&memory[501], {1}));
    CHECK_REFUSED(const st::mapping scope(acc, other, all), "the array is only partly present");
    CHECK_FALSE(is_present(other));
}

TEST_CASE("only an array's own elements go back") {
    std::vector<float> memory(150, 1);
    const auto member = [&](int n) { return st::view(memory.data() + n, {5, 5, 2}, {3, 15, 75}); };
    {
        const st::mapping scope(acc, copying, out = member(0), in = member(2));
        CHECK_REFUSED(st::run(by_call, incrementing, out = member(1)), "'out' lies between the elements of another");
        test::set(member(1), test::everywhere(8));
        test::set(member(2), test::everywhere(9));
        st::run(acc, only(blend<>{}, out, in), out = member(0), in = member(2));
    }
    for (std::size_t n = 0; n < memory.size(); ++n)
        CHECK(memory[n] == (n % 3 == 0 ? 0.375F : 7 + static_cast<float>(n % 3)));
}

TEST_CASE("scopes may overlap in any order, and the last copies out") {
    auto u = filled(size, 1);
    std::optional<st::mapping<st::backend::openacc>> first(std::in_place, acc, u);
    {
        const st::mapping second(queued, std::as_const(u));
        first.reset();
        st::run(queued, incrementing, out = u);
        CHECK(is_all(u, 1));
    }
    CHECK(is_all(u, 2));
    forever.emplace(acc, st::view(outlives_mapping.data(), {8}));
}

TEST_CASE("what is written through the device's address goes back") {
    auto u = filled(size, 1);
    auto v = filled(size, 2);
    {
        const st::mapping scope(acc, copying, out = v, in = u);
        const st::view<double> there = st::device_view(acc, u);
        CHECK((there.place() == device && there.data() != u.data() && there.strides() == u.strides()));
        CHECK(st::device_view(acc, there).data() == there.data());
        st::run(acc, incrementing, out = there);
    }
    CHECK((is_all(u, 2) && is_all(v, 2)));
}

TEST_CASE("a reduction's variable is the device's if it is present") {
    const auto u = filled(size, 1, {}, device);
    float totals[2] = {1, 1};
    CHECK_REFUSED(st::run(queued, copying, out = st::sum_into(totals[0]), in = u), "an asynchronous call cannot reach");
    {
        const st::mapping scope(acc, st::view<const float>(totals, {2}));
        st::run(queued, copying, out = st::sum_into(totals[1]), in = u);
        queued.place.wait();
        CHECK(totals[1] == 1);
    }
    CHECK((totals[0] == 1 && totals[1] == 1 + 33 * 9 * 4));

    double three[3] = {};
    {
        const st::view ends(three, {2}, {2, 0, 0});
        const st::mapping scope(acc, ends);
        st::run(acc, copying, out = st::sum_into(*st::device_view(acc, ends).data()), in = u);
        st::run(acc, copying, out = st::sum_into(three[1]), in = u);
        CHECK((three[0] == 0 && three[1] == 33 * 9 * 4));
    }
    CHECK((three[0] == 33 * 9 * 4 && three[1] == three[0]));
}

TEST_CASE("threads that share an input each map it for their calls") {
    const auto source = filled(size, 3);
    std::vector results(4, filled(size, 0));
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (auto& own : results)
        threads.emplace_back([&] {
            for (int round = 0; round < 20; ++round)
                st::run(by_call, only(add<>{}, out, in, out), out = own, in = source);
        });
    for (std::thread& each : threads) each.join();
    for (const auto& own : results) CHECK(is_all(own, 30));
    CHECK_FALSE(is_present(source));
}

TEST_CASE("the adjoint of steps on mapped arrays keeps its checkpoints on the device") {
    st::field<double> u({4}), m({4}), seed({4}), gradient({4});
    u.fill(1), seed.fill(1);
    {
        const st::mapping scope(acc, u, m, seed, gradient);
        st::iterate_adjoint(acc, only(add<>{}, a, a, in), 2, st::memory_budget{1 << 20}, a = u, in = m, st::d(a) = seed,
                            st::d(in) = gradient);
    }
    CHECK((is_all(u, 1) && is_all(seed, 0.25) && is_all(gradient, 1.5)));
}
