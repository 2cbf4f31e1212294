#include "oracle.hpp"

namespace oracle {
namespace {

/// Outside the domain, a stage may not change the caller's fields: its own column of each is put back.
void run_outside(const stage& s, std::vector<accessor>& accessors, int reach) {
    std::vector<std::pair<double*, double>> saved;
    for (std::size_t n = 0; n < accessors.size(); ++n)
        for (int k = -reach; k <= reach && !s.temporary[n]; ++k)
            saved.emplace_back(&accessors[n](0, 0, k), accessors[n](0, 0, k));
    s.call(accessors.data());
    for (const auto& [element, value] : saved) *element = value;
}

void run_level(const stage& s, bool sweep, index_t k, st::shape size, grids& data) {
    const bool in_column = k >= 0 && k < size.k;
    const bool in_interval = k >= st::detail::level_in(s.lower, size.k) && k < st::detail::level_in(s.upper, size.k);
    if (s.limited && !in_interval) return;

    std::vector<accessor> accessors;
    accessors.reserve(s.arguments.size());
    for (const std::string& name : s.arguments) accessors.push_back({&data.try_emplace(name, size).first->second, {}});
    for (index_t j = -margin; j < size.j + margin; ++j)
        for (index_t i = -margin; i < size.i + margin; ++i) {
            for (accessor& a : accessors) a.at = {i, j, k};
            if (in_column && i >= 0 && i < size.i && j >= 0 && j < size.j)
                s.call(accessors.data());
            else
                run_outside(s, accessors, sweep ? 2 : 0);
        }
}

}  // namespace

void run(const std::vector<pass>& passes, st::shape size, grids& data) {
    for (const pass& p : passes) {
        if (p.direction == st::detail::order::parallel) {
            for (const stage& s : p.stages)
                for (index_t k = -margin; k < size.k + margin; ++k) run_level(s, false, k, size, data);
            continue;
        }
        for (index_t n = 0; n < size.k; ++n)
            for (const stage& s : p.stages)
                run_level(s, true, p.direction == st::detail::order::forward ? n : size.k - 1 - n, size, data);
    }
}

}  // namespace oracle
