// The adjoint of many steps, within a budget of memory.
#pragma once

#include "stencil/stepping/adjoint_steps.hpp"

namespace stencil {

class memory_budget;

namespace detail {
inline std::any& arrays_in(memory_budget& budget);
}

/// The most memory that `iterate_adjoint` may take for its arrays, on each process. One that is a variable keeps those
/// arrays for the next call, and serves one call at a time.
class memory_budget {
public:
    explicit memory_budget(index_t bytes) : bytes_(bytes) {}
    memory_budget(memory_budget&&) = default;
    memory_budget& operator=(memory_budget&&) = default;

    index_t bytes() const { return bytes_; }

private:
    friend std::any& detail::arrays_in(memory_budget& budget);
    index_t bytes_;
    std::any arrays_;
};

inline std::any& detail::arrays_in(memory_budget& budget) { return budget.arrays_; }

/// For `iterate_adjoint`: calls `callback()` once, between the last step and its adjoint, to set the seeds.
template <class Callback>
[[nodiscard]] detail::end_clause<Callback> at_end(Callback&& callback) {
    return {{std::forward<Callback>(callback)}};
}

inline namespace STENCIL_DETAIL_TARGET {

/// Does the steps as `iterate` would, and then their adjoint, by each argument whose `d` is bound. It leaves the
/// arguments' arrays as it found them, and returns the number of steps that it had to repeat. Throws `error`, with
/// nothing written, if any step would be refused, or if the budget is too small. If a step or `at_end` throws, or that
/// changes an input, the arrays are put back, and no derivative has been added to.
template <detail::any_backend Backend, detail::any_step Step, std::integral Steps, class... Given>
index_t iterate_adjoint(const Backend& backend, const Step& step, Steps steps, memory_budget& budget,
                        const Given&... given) {
    using namespace detail;
    const auto run = [&]<class... Parts, class... Bindings>(const hana::tuple<const Parts*...>& parts,
                                                            const Bindings*... bindings) -> index_t {
        using table = binding_table<Bindings...>;
        using call =
            adjoint_steps<Backend, Step, types<Parts...>, table, types<typename Bindings::argument...>, Given...>;
        if constexpr (!((is_reversible<Parts> && ...) && (is_reversible<Given> && ...))) {
            refuse::not_reversible<Parts...>();
            return 0;
        } else if constexpr (!call::has_variables) {
            refuse::no_gradient<Parts...>();
            return 0;
        } else {
            const table values(*bindings...);
            return call(backend, parts, values, given...)
                .run(static_cast<index_t>(steps), budget.bytes(), arrays_in(budget));
        }
    };
    return allocating("the checkpoints", [&] {
        return hana::unpack(concatenation(kept_if<is_binding<Given>>(&given)...), [&](const auto*... bindings) {
            if constexpr (is_sequence<Step>) {
                return run(hana::unpack(step.parts, [](const auto&... each) { return hana::make_tuple(&each...); }),
                           bindings...);
            } else {
                const applied<Step> whole{};
                return run(hana::make_tuple(&whole), bindings...);
            }
        });
    });
}

template <detail::any_backend Backend, detail::any_step Step, std::integral Steps, class... Given>
index_t iterate_adjoint(const Backend& backend, const Step& step, Steps steps, memory_budget&& budget,
                        const Given&... given) {
    return stencil::iterate_adjoint(backend, step, steps, budget, given...);
}

template <detail::any_backend Backend, detail::any_step Step, std::integral Steps, class... Given>
auto iterate_adjoint(const Backend& /*backend*/, const Step& /*step*/, Steps /*steps*/, const Given&... /*given*/) {
    detail::refuse::no_budget<Steps>();
}

}  // namespace STENCIL_DETAIL_TARGET
}  // namespace stencil
