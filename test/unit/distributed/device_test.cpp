// Composite places on devices: CUDA's, simulated or real, or OpenACC's.
#include <sys/mman.h>

#include "adjoint.hpp"
#include "conditions.hpp"
#include "stages.hpp"
#include "stepping.hpp"

#if defined(STENCIL_TEST_SIMULATOR)
#include <simulator.hpp>
#include <stencil/backend/cuda.hpp>
#endif

namespace {

using st::index_t;
using field = st::distributed_field<double>;

#if defined(_OPENACC)
using gpu_backend = st::backend::openacc;
#else
using gpu_backend = st::backend::cuda;
#endif

/// Neighbours are on one stream, on two of one device, and on two devices if there are.
st::execution_place mixed(int n) {
    const st::place_grid all = st::place_grid::all_devices(gpu_backend{}.place);
    return all[n / 3 % all.size()].compute_stream(n % 3 / 2);
}

struct count_on {
    STENCIL_FN void operator()(auto next, auto wrong, auto now, auto step) const {
        wrong() += st::select(
            now(1, 0) == step() && now(-1, 0) == step() && now(0, 1) == step() && now(0, -1) == step(), 0, 1);
        next() = step() + 1;
    }
};

TEST_CASE("an exchange that follows a queued kernel at once has what that kernel writes") {
    for (const st::exchange_mode mode : {st::exchange_mode::blocking, st::exchange_mode::overlapped})
        test::on_places(
            {4}, {3, 12}, {.places = {1, 0, 1}, .periodic = st::axes::ij, .mode = mode},
            [](const st::composite_place& place) {
                field now(place, {1, 1}), next = now, wrong(place);
                for (int step = 0; step < 100; ++step) {
                    st::run(gpu_backend{.asynchronous = true}, only(count_on{}, out, a, in, c), out = next, a = wrong,
                            in = now, c = step);
                    swap(now, next);
                    if (step % 3 == 0) st::exchange_halos(now);
                }
                CHECK(test::mismatches(wrong.gathered(), test::everywhere(0)) == 0);
                CHECK(test::mismatches(now.gathered(), test::everywhere(100)) == 0);
            },
            mixed);
}

TEST_CASE("a message may have more arrays than a kernel has room for") {
    test::on_places(
        {2}, {3, 4}, {.places = {1, 2, 1}},
        [](const st::composite_place& place) {
            st::field<float[400]> right(place.size());
            for (int n = 0; n < 400; ++n) test::randomise(right[n], static_cast<std::size_t>(n));
            st::distributed_field<float[400]> parts(place, {0, 1});
            parts.scatter(right, st::every_rank);
            st::exchange_halos(parts);
            parts.for_each_part([&](auto own, const st::part& where) {
                const index_t row = where.origin.j == 0 ? 2 : -1;
                st::field<float[400]> got({3, 1});
                st::copy(got, own.window({{0, row}, {3, 1}}));
                for (int n = 0; n < 400; ++n)
                    CHECK(test::mismatches(got[n], right[n].window({{0, where.origin.j + row}, {3, 1}})) == 0);
            });
        },
        [](int n) { return mixed(2 * n); });
}

TEST_CASE("the adjoint of many steps works on devices") {
    test::on_places(
        {1, 3}, test::wave_inputs::size, {},
        [](const st::composite_place& place) { test::check_gradient(gpu_backend{}, place); }, mixed);
}

TEST_CASE("devices exchange in the middle of a run") {
    for (const bool asynchronous : {false, true})
        test::on_places(
            {1, 4}, {9, 7, 3}, {.places = {0, 0, 1}},
            [&](const st::composite_place& place) {
                test::check_rewriting(gpu_backend{.asynchronous = asynchronous}, place);
            },
            mixed);
}

TEST_CASE("boundary conditions and reductions work on devices") {
    test::on_places(
        {4}, {7, 6, 2}, {.places = {2, 2, 1}},
        [](const st::composite_place& place) {
            const gpu_backend queued{.asynchronous = true};
            st::field<double> right(place.size(), {2, 2});
            field parts(place, {2, 2});
            const auto noise = [](index_t i, index_t j, index_t k) { return test::noise(1, i, j, k); };
            test::set(right, noise);
            parts.generate(noise);
            const auto rules = std::pair{st::side::i = st::boundary::periodic, st::side::j = st::boundary::mirror};
            st::fill_halo(st::backend::reference{}, right, rules.first, rules.second);
            st::fill_halo(queued, parts, rules.first, rules.second);
            double sum = 1, right_sum = 1;
            st::run(st::backend::reference{}, only(smooth{}, out, in), out = st::sum_into(right_sum), in = right);
            st::run(queued, only(smooth{}, out, in), out = st::sum_into(sum), in = parts);
            CHECK(sum == doctest::Approx(right_sum).epsilon(1e-12));

            auto on_device = st::field<double>(place.size(), {2, 2}, mixed(0).affine_data_place());
            parts.gather(on_device, st::every_rank);
            parts.fill(0);
            parts.scatter(on_device);
            CHECK(test::differences(parts, right) == 0);
            CHECK_REFUSED(st::run(st::backend::reference{}, only(increment{}, out), out = parts), "runs on the host");
        },
        mixed);
}

TEST_CASE("a sequence runs on a device, and on parts there") {
    test::plain_sequence_model right = test::sequence_model_at();
    right.by_hand();
    const st::data_place memory = mixed(0).affine_data_place();
    for (const bool asynchronous : {false, true}) {
#if defined(_OPENACC)  // Its asynchronous calls need the variables of reductions on the device.
        if (asynchronous) break;
#endif
        test::plain_sequence_model got = test::sequence_model_at(memory, memory);
#if defined(STENCIL_TEST_SIMULATOR)
        const int earlier = simulator::control.waits;
        got.iterate(gpu_backend{.asynchronous = asynchronous}, 1);
        const int for_one = simulator::control.waits - earlier;
        got = test::sequence_model_at(memory, memory);
        const int before = simulator::control.waits;
#endif
        got.iterate(gpu_backend{.asynchronous = asynchronous});
#if defined(STENCIL_TEST_SIMULATOR)
        CHECK(simulator::control.waits - before == for_one);
#endif
        got.limit = got.limit.copied_to({});
        CHECK(test::mismatches(got.state.copied_to({}), right.state, 1e-13) == 0);
        CHECK(test::mismatches(got.memory.copied_to({}), right.memory, 1e-13) == 0);
        got.check_records(right, 1e-13);
    }
#if !defined(_OPENACC)  // It has no memory that both the host and a device reach.
    test::on_places(
        {4}, test::plain_sequence_model::size, {},
        [&](const st::composite_place& place) {
            test::check_sequence(gpu_backend{}, place, right, 1e-13, st::data_place::pinned_host());
        },
        mixed);
#endif
}

TEST_CASE("a condition on a device may read any point in line") {
    test::on_places(
        {4}, {3, 10, 2}, {.places = {1, 4, 1}},
        [](const st::composite_place& place) { test::check_far_reads(gpu_backend{.asynchronous = true}, place); },
        mixed);
}

TEST_CASE("a write through a kept view of a device's part is noticed") {
    test::on_places(
        {2}, {3, 4}, {.places = {1, 2, 1}},
        [](const st::composite_place& place) {
            field u(place, {0, 1}), shifted(place);
            std::vector<st::view<double>> kept;
            u.for_each_part([&](st::view<double> own, const st::part& /*where*/) { kept.push_back(own); });
            for (const double value : {1, 1, 2}) {
                for (const auto& own : kept) st::run(gpu_backend{}, only(copy{}, out, in), out = own, in = value);
                st::run(gpu_backend{}, only(copy_from<0, 1>{}, out, in), out = shifted, in = u);
                CHECK(shifted.gathered(st::every_rank)(1, 1) == value);
            }
            CHECK(test::all_traffic(place).messages == 2);
        },
        mixed);
}

TEST_CASE("the variable of a reduction in parts must be on the host") {
    // As a device's memory is to the host.
    void* const unreadable = mmap(nullptr, 8, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    test::on_places(
        {2}, {3, 4}, {},
        [&](const st::composite_place& place) {
            const field u(place);
            const auto total = st::sum_into(*static_cast<double*>(unreadable));
            CHECK_REFUSED(st::run(gpu_backend{}, only(smooth{}, out, in), out = total, in = u),
                          "the variable of 'out' is on a device");
        },
        mixed);
    munmap(unreadable, 8);
}

TEST_CASE("devices take steps in parts") {
    test::on_places(
        {4}, {9, 7, 3}, {.places = {2, 2, 1}, .mode = st::exchange_mode::overlapped},
        [](const st::composite_place& place) { test::check_stepping(gpu_backend{}, place); }, mixed);
}

/// Checks so many steps on one device.
void step_on_device(index_t steps, index_t period) {
    test::stepping got{{9, 7, 3}, steps}, right = got;
    right.by_hand();
    const st::data_place device = mixed(0).affine_data_place();
    auto newest = got.newest.copied_to(device), current = got.current.copied_to(device),
         oldest = got.oldest.copied_to(device);
    got.iterate(gpu_backend{}, newest, current, oldest, period, test::go_on);
    st::copy(got.newest, newest);
    st::copy(got.current, current);
    st::copy(got.oldest, oldest);
    got.check(right);
}

TEST_CASE("one device takes steps") {
    step_on_device(7, 2);
    step_on_device(5, 100);
}

#if defined(STENCIL_TEST_SIMULATOR)
TEST_CASE("the host does not wait between steps") {
    const auto waits_in = [](index_t steps) {
        const int before = simulator::control.waits;
        step_on_device(steps, 100);
        return simulator::control.waits - before;
    };
    waits_in(4);
    CHECK(waits_in(22) == waits_in(4));
}

TEST_CASE("one launch packs a message and one unpacks it, however many arrays it has") {
    test::on_places(
        {4}, {8, 6, 2}, {.places = {2, 2, 1}, .periodic = st::axes::ij},
        [](const st::composite_place& place) {
            st::distributed_field<double[10]> tracers(place, {1, 1});
            st::distributed_field<std::int16_t> mask(place, {2, 1});
            const auto value = [](index_t i, index_t j, index_t k) {
                return (i + 8) % 8 + 10 * ((j + 6) % 6) + 100 * k;
            };
            mask.generate(value);
            tracers.invalidate_halos();
            mask.invalidate_halos();
            simulator::control = {};
            st::exchange_halos(tracers, mask);
            // Each place has three neighbours.
            CHECK(simulator::control.launches.size() == (place.ranks() == 1 ? 4 : 1) * 3 * 2);
            mask.for_each_part([&](st::view<std::int16_t> own, const st::part& where) {
                const auto [first, size] = own.bounds();
                st::field<std::int16_t> got(size);
                st::copy(got, own.window(own.bounds()));
                CHECK(test::mismatches(got, [&, first = first](auto i, auto j, auto k) {
                          return value(where.origin.i + first.i + i, where.origin.j + first.j + j, k);
                      }) == 0);
            });
            if (place.ranks() == 1) CHECK((simulator::has_peer_access(0, 1) && simulator::has_peer_access(1, 0)));
        },
        [](int n) { return st::execution_place::device(n % 2).compute_stream(n / 2); });
}
#endif

TEST_CASE("a device's threads inject into one cell at once") {
    st::field<float> u({5, 4}, {}, mixed(0).affine_data_place());
    st::inject(gpu_backend{}, u, st::sparse_points(std::vector(1000, st::location{2.5, 1.5})), std::vector{1.0});
    std::vector<float> got(5);
    st::sample(gpu_backend{}, u, {{2, 1}, {3, 1}, {2, 2}, {3, 2}, {1, 1}}, got);
    CHECK(got == std::vector<float>{250, 250, 250, 250, 0});
}

}  // namespace
