// The library's kernels on the executor: what they cost, and that it notices when they are broken.
#include <regex>
#include <stencil/launch.hpp>

#include "device.hpp"
#include "emulators/ptx_executor/executor.hpp"
#include "weather.hpp"

namespace {

using st::index_t;
using cuda = st::backend::cuda;

/// The account of the fault, if an action runs with the match of this number dropped from each kernel that has it.
/// Nothing if none has.
std::optional<std::string> fault_without(const char* pattern, int number, auto action) {
    bool has_edited = false;
    executor::edit_kernels([&](std::string text) {
        const std::regex wanted(pattern);
        std::sregex_iterator match(text.begin(), text.end(), wanted);
        for (int n = 0; n < number && match != std::sregex_iterator(); ++n) ++match;
        if (match == std::sregex_iterator()) return text;
        has_edited = true;
        return text.erase(static_cast<std::size_t>(match->position()), static_cast<std::size_t>(match->length()));
    });
    test::refusal(action);
    executor::edit_kernels(nullptr);
    const std::string account = simulator::take_fault();
    return has_edited ? std::optional(account) : std::nullopt;
}

/// Of the one kernel that an action launches, once.
executor::counts counts_of(auto action) {
    executor::kernel_counts().clear();
    action();
    REQUIRE(executor::kernel_counts().size() == 1);
    const executor::counts found = executor::kernel_counts().begin()->second;
    REQUIRE(found.launches == 1);
    return found;
}

/// Each block passes a number to the next, through a barrier across blocks.
struct pass_on {
    index_t* results;
    STENCIL_FN void operator()(auto self) const {
        auto* const numbers = static_cast<index_t*>(self.scratch(0));
        numbers[self.rank()] = self.rank();
        self.barrier(0);
        results[self.rank()] = numbers[(self.rank() + 2) % self.size()];
    }
};

}  // namespace

TEST_CASE("after its first call, diffusion is one launch that stores each point once") {
    constexpr st::shape size{64, 16, 3};
    constexpr std::size_t bytes = sizeof(double) * size.i * size.j * size.k;
    st::field<double> u(size, {}, gpu);
    const st::field<double> other(size, {2, 2, 0}, gpu);
    const auto diffuse = [&] { st::run(cuda{}, weather::diffusion, out = u, in = other, weather::coeff = other); };
    diffuse();
    const executor::counts found = counts_of(diffuse);
    CHECK(found.bytes_stored == bytes);
    CHECK(found.sectors_stored == bytes / 32);
    CHECK(found.bytes_loaded >= 2 * bytes);
    CHECK(found.barriers == 0);
}

TEST_CASE("advection keeps its columns in shared memory, with no bank conflicts") {
    st::field<double> u({64, 2, 20}, {}, gpu);
    const st::field<double> other(u.size(), {1}, gpu);
    const auto advect = [&] {
        st::run(cuda{}, weather::advection, weather::tendency = u, weather::state = other, weather::wind = other,
                weather::start = other, weather::slow = other, weather::rate = 3);
    };
    advect();
    const executor::counts found = counts_of(advect);
    CHECK(found.bytes_stored == sizeof(double) * 64 * 2 * 20);
    CHECK(found.bank_conflicts == 0);
}

TEST_CASE("each barrier is missed if it is dropped") {
    // Without shared memory, each block takes several tiles, and must not start one while the last is read.
    const auto run = [] {
        const cuda off_chip{.block = {32, 8}, .shared_memory = st::shared_memory::off};
        return test::errors_of({}, test::cached, {70, 40, 1}) + test::errors_of(off_chip, test::cached, {64, 256, 1});
    };
    CHECK(run() == 0);
    int dropped = 0;
    while (const auto account = fault_without("bar.sync\\s+0;", dropped, run)) {
        ++dropped;
        CAPTURE(dropped);
        CHECK(*account == says("a race"));
    }
    CHECK(dropped == 2);
}

TEST_CASE("a misaligned load is found") {
    const auto run = [] { test::errors_of({}, only(copy{}, out, in), {40, 4, 1}); };
    run();
    executor::edit_kernels([](const std::string& text) {
        return std::regex_replace(text, std::regex(R"((ld.global.nc.f64[^[]*\[%rd\d+)\])"), "$1+4]");
    });
    CHECK_REFUSED(run(), "cudaErrorMisalignedAddress");
    executor::edit_kernels(nullptr);
    CHECK(simulator::take_fault() == says("a misaligned access"));
}

TEST_CASE("a barrier across blocks needs its fences") {
    st::field<index_t> results({6}, {}, st::data_place::pinned_host());
    const auto run = [&] {
        st::launch(cuda{}, {{.width = 3, .scratch = 6 * sizeof(index_t), .barrier = true}, {2}},
                   pass_on{results.data()});
    };
    run();
    CHECK(test::mismatches(results, [](index_t n, auto, auto) { return (n + 2) % 6; }) == 0);
    int dropped = 0;
    while (const auto account = fault_without("membar.gl;", dropped, run)) {
        ++dropped;
        CAPTURE(dropped);
        CHECK(*account == says("a race"));
    }
    CHECK(dropped == 3);
}
