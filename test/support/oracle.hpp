// The meaning of a computation, by an interpreter that uses none of the library's analysis: it calls the functors on
// plain doubles, and computes every temporary on a margin that is wider than any stage needs.
#pragma once

#include <map>
#include <stencil/stencil.hpp>
#include <string>
#include <vector>

namespace oracle {

namespace st = stencil;
using st::index_t;

inline constexpr index_t margin = 12;

/// The domain and the margin. What lies further out reads as zero.
class grid {
public:
    explicit grid(st::shape size = {})
        : all_{size.i + 2 * margin, size.j + 2 * margin, size.k + 2 * margin},
          values_(static_cast<std::size_t>(all_.i * all_.j * all_.k)) {}

    double& operator()(index_t i, index_t j, index_t k) {
        i += margin, j += margin, k += margin;
        if (i < 0 || j < 0 || k < 0 || i >= all_.i || j >= all_.j || k >= all_.k) return beyond_ = 0;
        return values_[static_cast<std::size_t>(i + all_.i * (j + all_.j * k))];
    }

private:
    st::shape all_;
    std::vector<double> values_;
    double beyond_ = 0;
};

using grids = std::map<std::string, grid>;

struct accessor {
    grid* values;
    st::position at;
    double& operator()(int i = 0, int j = 0, int k = 0) const { return (*values)(at.i + i, at.j + j, at.k + k); }
};

struct stage {
    bool limited;
    index_t lower, upper;
    std::vector<std::string> arguments;
    std::vector<bool> temporary;
    void (*call)(accessor*);
};

struct pass {
    st::detail::order direction;
    std::vector<stage> stages;
};

template <class Functor, bool Limited, index_t Lower, index_t Upper, class... Arguments>
stage describe(st::detail::stage_t<Functor, Limited, Lower, Upper, Arguments...> /*stage*/) {
    return {Limited,
            Lower,
            Upper,
            {st::detail::argument_traits<Arguments>::text...},
            {st::detail::argument_traits<Arguments>::is_temporary...},
            [](accessor* given) {
                [given]<std::size_t... N>(std::index_sequence<N...>) {
                    Functor{}(given[N]...);
                }(std::index_sequence_for<Arguments...>{});
            }};
}

template <st::detail::order Order, class... Stages>
pass describe(st::detail::pass_t<Order, Stages...> /*pass*/) {
    return {Order, {describe(Stages{})...}};
}

template <class... Passes, class... Hints>
std::vector<pass> describe(st::detail::computation_t<st::detail::lowering<Passes...>, Hints...> /*computation*/) {
    return {describe(Passes{})...};
}

/// `data` holds the caller's fields.
void run(const std::vector<pass>& passes, st::shape size, grids& data);

}  // namespace oracle
