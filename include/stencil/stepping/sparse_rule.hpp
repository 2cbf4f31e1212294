// Sources or receivers without their types, and what is refused of their series.
#pragma once

#include <string>
#include <vector>

#include "stencil/data/sparse_points.hpp"
#include "stencil/language/function.hpp"
#include "stencil/runtime/slot_bytes.hpp"
#include "stencil/stepping/sparse_task.hpp"

namespace stencil::detail {

/// One component of an array.
struct sparse_target {
    int variable = 0;
    const char* name = nullptr;  ///< Null outside `iterate`.
    dimensions dims{};
    int component = 0;
};

struct sparse_rule : sparse_target {
    bool injects;
    const sparse_points* points;
    bound_array series;  ///< Of that component.
    std::function<void(const execution_place&, const sparse_task&)> run;
    int scale = -1;       ///< The variable by which the weights are multiplied.
    index_t mirror = -1;  ///< As in `time_loop`.

    /// Its second index is the count of the step, in place of its number.
    bound_array series_by_count() const {
        bound_array own = series;
        if (mirror < 0) return own;
        own.at.origin = own.at.address(0, mirror, 0);
        own.at.steps.j = -own.at.steps.j;
        return own;
    }

    const char* noun() const { return injects ? "source" : "receiver"; }
    /// What follows the noun.
    std::string whose() const { return name != nullptr ? std::string(" of '").append(name).append("'") : ""; }

    byte_array series_bytes() const { return bytes_of(series, {}, box_of(series.size)); }

    void check_size(span steps) const {
        const auto [i, j, k] = series.size;
        if ((i == points->size() || (i == 1 && injects)) && j >= steps.upper && k == 1) return;
        const char* const shared = injects ? ", or one for all" : "";
        if (name == nullptr)
            fail("there are %td x %td x %td values for %td %ss. Give one for each%s, along i.", i, j, k, points->size(),
                 noun(), shared);
        fail(
            "the series for the %ss of '%s' has %td x %td x %td values, but must have %td x %td. Give it one for each "
            "point%s, along i, and one for each step from 0 to %td along j.",
            noun(), name, i, j, k, injects && (i == 1 || j == 1) && i != points->size() ? 1 : points->size(),
            steps.upper, shared, steps.upper - 1);
    }

    /// Throws `error` if the series shares memory with something else, one of the two being written.
    void check_apart(const byte_array& other, bool written, const char* other_name) const {
        if ((written || !injects) && overlap(series_bytes(), other))
            fail("the series for the %ss%s overlaps '%s'. Give it memory of its own.", noun(), whose().c_str(),
                 other_name);
    }
};

/// Throws `error` unless each series has those steps, and each sample has an element of its own.
inline void check_series(const std::vector<sparse_rule>& rules, span steps) {
    for (const sparse_rule& rule : rules) {
        rule.check_size(steps);
        if (!rule.injects && overlaps_itself(rule.series_bytes()))
            fail("the strides of the series for the receivers%s make values overlap. Give each its own element.",
                 rule.whose().c_str());
        for (const sparse_rule& other : rules)
            if (&other != &rule) rule.check_apart(other.series_bytes(), !other.injects, "another series");
    }
}

}  // namespace stencil::detail
