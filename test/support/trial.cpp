#include "trial.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "trial_arrays.hpp"

namespace trial {
namespace {

/// Compares the halos and the padding too, which must not change. Returns all that must not depend on the
/// decomposition, which is all but the plain sums.
std::vector<double> run_and_compare(const subject& what, const setting& where, layout order, oracle::grids& expected,
                                    const std::function<void(const test::inputs&)>& run) {
    const array_set set(what, where, order);
    set.for_each(what, [&](std::size_t n, st::position at, int component, double& element) {
        element = start_value(what.arguments[n], n, where, at, component);
    });
    run(set.given);

    int wrong = 0;
    std::vector<double> results;
    set.for_each(what, [&](std::size_t n, st::position at, int component, double& element) {
        const std::string& name = what.arguments[n].name;
        const double got = std::exchange(element, array_set::unused);
        if (const test::role& role = what.arguments[n].role; role.what != binds::sum || role.along != st::axes::none)
            results.push_back(got);
        const double right = expected.at(name)(at, component);
        if (std::abs(got - right) <= 1e-10 * (1 + std::abs(right)) || wrong++ > 0) return;
        FAIL_CHECK(name << "[" << component << "](" << at.i << ", " << at.j << ", " << at.k << ") is " << got
                        << ", not " << right);
    });
    REQUIRE(wrong == 0);
    REQUIRE(set.holds_only_unused());
    return results;
}

void compare_at(const subject& what, const setting& where) {
    INFO("size ", where.size.i, " x ", where.size.j, " x ", where.size.k);
    oracle::grids expected = oracle_results(what, where, [&](std::size_t n, st::position at, int component) {
        return start_value(what.arguments[n], n, where, at, component);
    });
    const auto try_all = [&](const std::string& name, auto run, const auto& variants, bool same_bits) {
        std::vector<double> first;
        for (const auto& variant : variants) {
            if (run == nullptr) return;
            INFO(name, " variant ", &variant - variants);
            const std::vector<double> results = run_and_compare(what, where, variant.first, expected,
                                                                [&](const auto& given) { run(variant.second, given); });
            if (first.empty()) first = results;
            if (same_bits) REQUIRE((results == first));
        }
    };
    try_all("reference", what.on_reference, reference_variants, true);
    try_all("openmp", what.on_openmp, openmp_variants, true);
    try_all("cuda", what.on_cuda, cuda_variants, what.has_cuda_bits);
    try_all("openacc", what.on_openacc, openacc_variants, false);
}

}  // namespace

void compare(const subject& what, index_t shortest) {
    for (const setting& where : settings_from(shortest)) compare_at(what, where);
}

}  // namespace trial
