// Several execution places, arranged along up to four dimensions.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>
#include <vector>

#include "stencil/places/execution_place.hpp"
#include "stencil/places/host_memory.hpp"

namespace stencil {

/// The number of places along each dimension of a grid. Dimensions that are left out have one.
struct grid_shape {
    int x = 1, y = 1, z = 1, t = 1;
    friend constexpr bool operator==(const grid_shape&, const grid_shape&) = default;
    friend constexpr auto operator<=>(const grid_shape&, const grid_shape&) = default;
};

struct grid_position {
    int x = 0, y = 0, z = 0, t = 0;
    friend constexpr bool operator==(const grid_position&, const grid_position&) = default;
};

/// At least one place, numbered with x fastest. A place may occur more than once. Whatever makes or indexes a grid
/// throws `error` if the sizes or positions do not fit.
class place_grid {
public:
    /// In one dimension. A place that leaves the device open is replaced by what it stands for now.
    explicit place_grid(std::vector<execution_place> places) : places_(std::move(places)) {
        if (places_.empty() || places_.size() > most)
            detail::fail("a grid cannot have %zu places. Give it from 1 to %d.", places_.size(), most);
        for (execution_place& place : places_) place = place.resolved();
        shape_.x = size();
    }
    place_grid(std::initializer_list<execution_place> places) : place_grid(std::vector(places)) {}

    static place_grid repeat(const execution_place& place, int count) {
        return make(count, [&](int /*n*/) { return place; });
    }

    /// The first `count` devices of CUDA, or of OpenACC if `kind` is a place of that.
    static place_grid devices(int count, const execution_place& kind = execution_place::automatic()) {
        detail::runtime_for(kind).require(detail::greatest(count, 1) - 1);
        return make(count, [&](int n) { return detail::owner_of(detail::memory_of(detail::api_of(kind), n)); });
    }
    static place_grid all_devices(const execution_place& kind = execution_place::automatic()) {
        return devices(detail::runtime_for(kind).count(), kind);
    }

    /// The process's cores, in `count` groups that are as equal as can be.
    static place_grid core_groups(int count) {
        const auto cores = static_cast<int>(detail::host_cores().size());
        if (count > cores)
            detail::fail("%d cores cannot make %d groups. Ask for fewer, or repeat the host.", cores, count);
        return make(count, [&](int n) {
            return execution_place::cores(n * cores / count, (n + 1) * cores / count - n * cores / count);
        });
    }

    /// Those on which the process has cores.
    static place_grid numa_nodes() {
        std::vector<execution_place> nodes;
        for (const detail::host_core& core : detail::host_cores())
            if (const auto node = execution_place::numa_node(core.node); std::ranges::count(nodes, node) == 0)
                nodes.push_back(node);
        std::ranges::sort(nodes);
        return place_grid(std::move(nodes));
    }

    /// The same places in the same order.
    place_grid reshaped(const grid_shape& wanted) const {
        if (count_in(wanted) != size())
            detail::fail("%d places do not fill a grid of %s. Choose sizes with that product.", size(),
                         text_of(wanted).c_str());
        place_grid result = *this;
        result.shape_ = wanted;
        return result;
    }

    /// The tile at `which`, of those of this size into which the grid falls. The last ones may be smaller.
    place_grid tiled(const grid_shape& tile, const grid_position& which) const { return cut(tile, which, true); }
    /// Every so many places along each dimension, from `first` on, which lies within the first step.
    place_grid cyclic(const grid_shape& step, const grid_position& first) const { return cut(step, first, false); }

    int size() const { return static_cast<int>(places_.size()); }
    grid_shape shape() const { return shape_; }
    auto begin() const { return places_.begin(); }
    auto end() const { return places_.end(); }

    const execution_place& operator[](int n) const { return places_[static_cast<std::size_t>(checked(n))]; }
    const execution_place& operator()(const grid_position& at) const { return (*this)[index_of(at)]; }

    int index_of(const grid_position& at) const {
        int n = 0;
        for (std::size_t d = 4; d-- > 0;) {
            if (all(at)[d] < 0 || all(at)[d] >= all(shape_)[d])
                detail::fail("(%d, %d, %d, %d) is outside a grid of %s.", at.x, at.y, at.z, at.t,
                             text_of(shape_).c_str());
            n = n * all(shape_)[d] + all(at)[d];
        }
        return n;
    }
    grid_position position_of(int n) const { return position_in(shape_, checked(n)); }

    /// As in "2 x 1 x 1 x 1: [device 0] [device 1]".
    [[gnu::cold]] std::string name() const {
        std::string words = text_of(shape_) + ":";
        for (const execution_place& place : places_) words.append(" [").append(place.name()).append("]");
        return words;
    }

    friend bool operator==(const place_grid&, const place_grid&) = default;
    friend auto operator<=>(const place_grid&, const place_grid&) = default;

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const place_grid& grid) {
        return stream << grid.name();
    }

private:
    static constexpr int most = 1 << 16;

    template <class Four>
    static std::array<int, 4> all(const Four& four) {
        return {four.x, four.y, four.z, four.t};
    }

    static std::string text_of(const grid_shape& sizes) {
        std::string words;
        for (const int n : all(sizes)) words.append(words.empty() ? "" : " x ").append(std::to_string(n));
        return words;
    }

    static index_t count_in(const grid_shape& sizes) {
        index_t count = 1;
        for (const int n : all(sizes)) count = detail::capped_product(count, detail::greatest(n, 0));
        return count;
    }

    static grid_position position_in(const grid_shape& s, int n) {
        return {n % s.x, n / s.x % s.y, n / s.x / s.y % s.z, n / s.x / s.y / s.z};
    }

    template <class Place>
    static place_grid make(int count, Place place_at) {
        if (count < 1 || count > most) detail::fail("a grid cannot have %d places. Give it from 1 to %d.", count, most);
        std::vector<execution_place> places;
        places.reserve(static_cast<std::size_t>(count));
        for (int n = 0; n < count; ++n) places.push_back(place_at(n));
        return place_grid(std::move(places));
    }

    int checked(int n) const {
        if (n < 0 || n >= size()) detail::fail("there is no place %d in a grid of %d.", n, size());
        return n;
    }

    place_grid cut(const grid_shape& unit, const grid_position& which, bool in_tiles) const {
        std::array<int, 4> first{}, step{}, count{};
        for (std::size_t d = 0; d < 4; ++d) {
            const index_t own = all(unit)[d], length = all(shape_)[d];
            const index_t start = all(which)[d] * (in_tiles ? own : 1);
            if (own < 1 || start < 0 || start >= (in_tiles ? length : detail::least(own, length)))
                detail::fail("a grid of %s, cut in %s of %s, has no part (%d, %d, %d, %d).", text_of(shape_).c_str(),
                             in_tiles ? "tiles" : "steps", text_of(unit).c_str(), which.x, which.y, which.z, which.t);
            first[d] = static_cast<int>(start);
            step[d] = in_tiles ? 1 : all(unit)[d];
            count[d] = static_cast<int>(in_tiles ? detail::least(own, length - start)
                                                 : detail::divided_up(length - start, own));
        }
        const grid_shape sizes{count[0], count[1], count[2], count[3]};
        return make(static_cast<int>(count_in(sizes)),
                    [&](int n) {
                        const auto [x, y, z, t] = position_in(sizes, n);
                        return (*this)({first[0] + x * step[0], first[1] + y * step[1], first[2] + z * step[2],
                                        first[3] + t * step[3]});
                    })
            .reshaped(sizes);
    }

    std::vector<execution_place> places_;
    grid_shape shape_;
};

}  // namespace stencil

template <>
struct std::hash<stencil::place_grid> {
    std::size_t operator()(const stencil::place_grid& grid) const noexcept {
        std::size_t all = 0;
        const auto [x, y, z, t] = grid.shape();
        for (const int n : {x, y, z, t}) all = all * 1021 + static_cast<std::size_t>(n);
        for (const stencil::execution_place& place : grid)
            all = all * 1000003 + std::hash<stencil::execution_place>{}(place);
        return all;
    }
};
