#include "derivative_trial.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "trial_arrays.hpp"

namespace trial {
namespace {

/// One number of a derivative's arrays.
struct element {
    std::size_t slot;
    st::position at;
    int component;
    double before, after;
};

class derivative_trial {
public:
    derivative_trial(const derivative_subject& what, const setting& where)
        : what_(what), where_(where), count_(what.original.arguments.size()) {}

    void run() {
        try_all("reference", &subject::on_reference, reference_variants);
        try_all("openmp", &subject::on_openmp, openmp_variants);
        try_all("cuda", &subject::on_cuda, cuda_variants);
        try_all("openacc", &subject::on_openacc, openacc_variants);
    }

private:
    double start_of(std::size_t slot, st::position at, int component, bool adjoint) const {
        if (slot >= count_ && !adjoint && !what_.is_input[slot - count_]) return 0;
        const argument& own = what_.tangent.arguments[slot];
        return start_value(own, slot + (adjoint && slot >= count_ ? 50 : 0), where_, at, component);
    }

    /// The padding must not change.
    std::vector<element> run_one(bool adjoint, layout order,
                                 const std::function<void(const test::inputs&)>& run) const {
        const subject& own = adjoint ? what_.adjoint : what_.tangent;
        const array_set set(own, where_, order);
        set.for_each(own, [&](std::size_t n, st::position at, int c, double& x) { x = start_of(n, at, c, adjoint); });
        run(set.given);
        std::vector<element> all;
        set.for_each(own, [&](std::size_t n, st::position at, int c, double& x) {
            all.push_back({n, at, c, start_of(n, at, c, adjoint), std::exchange(x, array_set::unused)});
        });
        REQUIRE(set.holds_only_unused());
        return all;
    }

    template <class Run, class Variants>
    void try_all(const std::string& name, Run subject::* member, const Variants& variants) {
        std::vector<element> first;
        for (const auto& variant : variants) {
            if (what_.tangent.*member == nullptr) return;
            INFO(name, " variant ", &variant - variants);
            const auto tangent = run_one(false, variant.first,
                                         [&](const auto& given) { (what_.tangent.*member)(variant.second, given); });
            const auto adjoint = run_one(true, variant.first,
                                         [&](const auto& given) { (what_.adjoint.*member)(variant.second, given); });
            check_taylor(tangent);
            if (of_reference_.empty()) of_reference_ = adjoint;
            for (std::size_t n = 0; n < adjoint.size(); ++n)
                if (const double right = of_reference_[n].after;
                    !(std::abs(adjoint[n].after - right) <= 1e-9 * (1 + std::abs(right))))
                    FAIL(describe(adjoint[n]), " is ", adjoint[n].after, ", but ", right, " on the first back end");
            check_dot_product(tangent, adjoint);
            if (first.empty()) first = adjoint;
            for (std::size_t n = 0; n < first.size() && name == "openmp"; ++n)
                if (first[n].after != adjoint[n].after && !what_.adjoint.arguments[first[n].slot].role.reduces())
                    FAIL(describe(first[n]), " has other bits than in the first variant");
        }
    }

    std::string describe(const element& e) const {
        return what_.tangent.arguments[e.slot].name + "[" + std::to_string(e.component) + "](" +
               std::to_string(e.at.i) + ", " + std::to_string(e.at.j) + ", " + std::to_string(e.at.k) + ")";
    }

    /// What the oracle gives, so far along the direction of the tangent's inputs.
    oracle::grids results_at(double step) const {
        return oracle_results(what_.original, where_, [&](std::size_t n, st::position at, int c) {
            return start_of(n, at, c, false) + (what_.is_input[n] ? step * start_of(count_ + n, at, c, false) : 0);
        });
    }

    /// A quarter of the step must leave a sixteenth of the remainder, but where a branch changes within the step.
    void check_taylor(const std::vector<element>& tangent) {
        constexpr double step = 0x1p-20;
        if (moved_.empty()) moved_ = {results_at(0), results_at(step / 4), results_at(step)};
        std::size_t rough = 0, outputs = 0;
        std::string example;
        for (const element& e : tangent) {
            const std::string& name = what_.original.arguments[e.slot % count_].name;
            const double value = moved_[0].at(name)(e.at, e.component);
            if (e.slot < count_ && !(std::abs(e.after - value) <= 1e-10 * (1 + std::abs(value))))
                FAIL(describe(e), " is ", e.after, ", not ", value);
            if (e.slot < count_) continue;
            const double near = std::abs(moved_[1].at(name)(e.at, e.component) - value - step / 4 * e.after);
            const double far = std::abs(moved_[2].at(name)(e.at, e.component) - value - step * e.after);
            const double rounding = what_.original.arguments[e.slot - count_].role.reduces() ? 1e-11 : 1e-13;
            ++outputs;
            if (!(near <= far / 12 + rounding * (1 + std::abs(value) + std::abs(e.after))) && rough++ == 0)
                example = describe(e) + " is " + std::to_string(e.after) + ", not " +
                          std::to_string((moved_[1].at(name)(e.at, e.component) - value) / (step / 4));
        }
        INFO(example);
        REQUIRE(rough <= outputs / 2000);
    }

    void check_dot_product(const std::vector<element>& tangent, const std::vector<element>& adjoint) const {
        REQUIRE(tangent.size() == adjoint.size());
        double forward = 0, backward = 0, size = 0;
        for (std::size_t n = 0; n < tangent.size(); ++n) {
            const element &t = tangent[n], &a = adjoint[n];
            if (a.slot < count_ && a.after != a.before) FAIL("the adjoint has changed ", describe(a));
            if (a.slot < count_) continue;
            const bool is_output = what_.is_output[a.slot - count_];
            const double out = is_output ? t.after * a.before : 0,
                         in = t.before * (is_output ? a.after : a.after - a.before);
            forward += out, backward += in, size += std::abs(out) + std::abs(in) + std::abs(t.before);
        }
        INFO(forward, " against ", backward);
        REQUIRE(std::abs(forward - backward) <= 1e-12 * size);
    }

    const derivative_subject& what_;
    setting where_;
    std::size_t count_;
    std::vector<oracle::grids> moved_;
    std::vector<element> of_reference_;
};

}  // namespace

void compare_derivatives(const derivative_subject& what, index_t shortest) {
    for (const setting& where : settings_from(shortest)) {
        INFO("size ", where.size.i, " x ", where.size.j, " x ", where.size.k);
        derivative_trial(what, where).run();
    }
}

}  // namespace trial
