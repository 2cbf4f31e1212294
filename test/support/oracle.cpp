#include "oracle.hpp"

#include <algorithm>
#include <limits>

namespace oracle {

using st::detail::along;
using st::detail::has_axis;
using test::binds;

grid::grid(st::shape size, test::role role) : along_(role.along), levels_(size.k) {
    for (int axis = 0; axis < 3; ++axis)
        if (has_axis(along_, axis)) along(all_, axis) = along(size, axis) + 2 * margin;
    values_.resize(static_cast<std::size_t>(all_.i * all_.j * all_.k * std::max(role.components, 1)));
}

double& grid::operator()(st::position at, index_t component) {
    index_t index = component;
    for (int axis = 2; axis >= 0; --axis) {
        const index_t n = has_axis(along_, axis) ? along(at, axis) + margin : 0;
        if (n < 0 || n >= along(all_, axis)) return beyond_ = 0;
        index = index * along(all_, axis) + n;
    }
    return values_.at(static_cast<std::size_t>(index));
}

namespace {

class interpreter {
public:
    interpreter(st::shape size, const st::part& whole, grids& data) : size_(size), whole_(whole), data_(data) {}

    void run(const pass& p) {
        if (p.direction == st::detail::order::parallel) {
            for (const stage& s : p.stages)
                for (index_t k = -margin; k < size_.k + margin; ++k) run_level(s, k);
            return;
        }
        for (index_t n = 0; n < size_.k; ++n)
            for (const stage& s : p.stages)
                run_level(s, p.direction == st::detail::order::forward ? n : size_.k - 1 - n);
    }

private:
    index_t index_of(const bound& b, int axis) const {
        if (b.argument.empty())
            return st::detail::level_in(b.level, along(whole_.global_size, axis)) - along(whole_.origin, axis);
        const auto given = static_cast<index_t>(data_.at(b.argument)({}));
        const index_t length = along(whole_.global_size, axis);
        const index_t point = st::detail::is_from_end(b.level) ? st::detail::level_in(b.level, length) - given
                                                               : (given < 0 ? length + given : given) + b.level;
        return axis == 2 ? std::clamp<index_t>(point, 0, length) : point - along(whole_.origin, axis);
    }

    std::pair<index_t, index_t> range_of(const stage& s, int axis) const {
        const index_t last = along(size_, axis) + margin;
        const std::optional<interval>& limits = s.limits[axis];
        if (!limits) return {-margin, last};
        return {std::max(index_of(limits->lower, axis), -margin), std::min(index_of(limits->upper, axis), last)};
    }

    grid& grid_for(const parameter& p) {
        if (data_.contains(p.name)) return data_.at(p.name);
        grid& made = data_.try_emplace(p.name, size_, p.role).first->second;
        if (!p.name.starts_with("stencil::")) return made;
        const int axis = p.name.back() - 'i';
        for (index_t n = -margin; n < along(size_, axis) + margin; ++n)
            made({n, n, n}) = static_cast<double>(p.name.starts_with("stencil::size") ? along(whole_.global_size, axis)
                                                                                      : along(whole_.origin, axis) + n);
        return made;
    }

    void run_level(const stage& s, index_t k) {
        if (k < range_of(s, 2).first || k >= range_of(s, 2).second) return;
        std::vector<accessor> accessors;
        accessors.reserve(s.parameters.size());
        for (const parameter& p : s.parameters) accessors.push_back({&grid_for(p)});
        const auto [first_i, last_i] = range_of(s, 0);
        const auto [first_j, last_j] = range_of(s, 1);
        for (index_t j = first_j; j < last_j; ++j)
            for (index_t i = first_i; i < last_i; ++i) {
                for (accessor& a : accessors) a.at = {i, j, k};
                run_point(s, accessors, std::min({i, j, k}) >= 0 && i < size_.i && j < size_.j && k < size_.k);
            }
    }

    /// Outside the domain, a stage may not change what the caller has bound: its own column of each is put back.
    void run_point(const stage& s, std::vector<accessor>& accessors, bool inside) {
        saved_.clear();
        // Only an argument of this name is written at computed levels, and then by a stage that writes nothing else.
        if (!inside && s.parameters[0].name == "pile") return;
        for (std::size_t n = 0; n < accessors.size() && !inside; ++n) {
            const test::role& role = s.parameters[n].role;
            for (int c = 0; c < std::max(role.components, 1) && role.what != binds::nothing; ++c)
                for (int k = -2; k <= 2; ++k) saved_.emplace_back(&accessors[n][c](0, 0, k), accessors[n][c](0, 0, k));
        }
        call_and_reduce(s, accessors, 0);
        for (const auto& [element, value] : saved_) *element = value;
    }

    /// Each reduction from parameter `n` on starts as its identity, and is combined with its total afterwards.
    static void call_and_reduce(const stage& s, std::vector<accessor>& accessors,
                                std::size_t n) {  // NOLINT(misc-no-recursion)
        if (n == accessors.size()) return s.call(accessors.data());
        const binds what = s.parameters[n].role.what == binds::exact ? binds::sum : s.parameters[n].role.what;
        if (!s.parameters[n].role.reduces()) return call_and_reduce(s, accessors, n + 1);
        constexpr double infinity = std::numeric_limits<double>::infinity();
        double& total = accessors[n]();
        const double before = std::exchange(total, what == binds::sum ? 0 : what == binds::min ? infinity : -infinity);
        call_and_reduce(s, accessors, n + 1);
        total = what == binds::sum   ? before + total
                : what == binds::min ? std::min(before, total)
                                     : std::max(before, total);
    }

    st::shape size_;
    st::part whole_;
    grids& data_;
    std::vector<std::pair<double*, double>> saved_;
};

}  // namespace

void run(const std::vector<pass>& passes, st::shape size, const st::part& whole, grids& data) {
    interpreter machine(size, whole, data);
    for (const pass& p : passes) machine.run(p);
}

}  // namespace oracle
