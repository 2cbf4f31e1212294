// What is behind a set. Each element has a column of nodes, and those of a set that is not extruded have one each.
#pragma once

#include <memory>
#include <string>

#include "stencil/mesh/border.hpp"

namespace stencil::mesh::detail {

/// Small enough that a layer plus an offset fits an int.
inline constexpr int most_layers = 1 << 28;

struct column {
    index_t origin = 0;  ///< The node that layer 0 is, or would be.
    int first = 0, last = 0;

    STENCIL_FN span layers() const { return {first, last}; }

    /// The layer that `k` stands for in a periodic column.
    STENCIL_FN int wrapped(int k) const {
        if ((first <= k && k < last) || first == last) return k;
        const int above = (k - first) % (last - first);
        return above + (above < 0 ? last : first);
    }
};

/// As a kernel sees them.
struct columns {
    const column* each = nullptr;  ///< Null if all are alike.
    int first = 0, last = 1;
    bool periodic = false;

    STENCIL_FN column operator[](int element) const {
        return each != nullptr ? each[element] : column{index_t{element} * (last - first) - first, first, last};
    }
};

/// Which layers of each column a loop takes.
struct layer_choice {
    enum class kind { within, bottom, top, facets } what = kind::within;
    int first = 0, last = most_layers;

    STENCIL_FN span of(const column& all, bool periodic) const {
        const span wanted = what == kind::within   ? span{first, last}
                            : what == kind::bottom ? span{all.first, all.first + 1}
                            : what == kind::top    ? span{all.last - 1, all.last}
                                                   : span{all.first + (periodic ? 0 : 1), all.last};
        return intersection(wanted, all.layers());
    }
};

struct schedule;

/// What a set shares with its extrusions. A rank's own elements come first, and then its ghosts.
struct elements {
    std::string name;
    int own = 0, held = 0;
    std::shared_ptr<group> ranks{};  ///< Null unless the set is divided.
    table<index_t> numbers{};        ///< In the whole set, if it is divided.

    memo<schedule> schedules{};
    memo<bool> passed_checks{};
};

struct layout {
    std::shared_ptr<const elements> base;
    bool extruded = false;
    columns shape{};  ///< Without its table.
    table<column> each{};
    int tallest = 1;
    index_t own_nodes = base->own, nodes = base->held;
    std::unique_ptr<const border> shared{};  ///< If it is divided.
    int token = 0;  ///< Identifies it among the sets of its group of ranks. It is the same on all of them.

    const table_id& id() const { return each.id; }
    const char* name() const { return base->name.c_str(); }

    columns at(data_place place) const { return {each.at(place), shape.first, shape.last, shape.periodic}; }
    column operator[](int element) const { return at(data_place::host())[element]; }

    /// The node at a layer of an element, or -1 if there is none.
    index_t find(int element, int layer) const {
        if (element < 0) return -1;
        if (!extruded) return element;
        const column own = (*this)[element];
        if (shape.periodic) layer = own.wrapped(layer);
        return own.layers().holds(layer) ? own.origin + layer : -1;
    }

    int checked(index_t element, int count) const {
        if (element < 0 || element >= count)
            fail("there is no element %td in '%s', which has %d%s.", element, name(), count,
                 base->ranks ? " on this rank" : "");
        return static_cast<int>(element);
    }

    /// Throws `error` unless the node is in one of the first `count` columns.
    index_t node(index_t element, index_t layer, int count) const {
        const column own = (*this)[checked(element, count)];
        if (!own.layers().holds(layer))
            fail("there is no layer %td in column %td of '%s', which has [%d, %d).", layer, element, name(), own.first,
                 own.last);
        return own.origin + layer;
    }
};

/// Does `action`. For a divided set all ranks call it, and all throw if one does.
void on_all_ranks(const elements& set, const char* call, auto action) {
    if (set.ranks)
        together(*set.ranks->link, signature(call).add(set.name), action);
    else
        allocating("the tables of a mesh", action);
}

/// What a loop runs over. Its items are elements, or positions in a list of them.
struct selection {
    std::shared_ptr<const layout> whole;
    std::shared_ptr<const table<int>> list{};
    span items{0, whole->base->own};
    layer_choice layers{};

    const elements& base() const { return *whole->base; }
    int element(index_t item) const { return list ? list->items[item] : static_cast<int>(item); }
    span layers_of(int element) const { return layers.of((*whole)[element], whole->shape.periodic); }

    /// The most layers that a column can have here.
    index_t tallest() const {
        const bool one = layers.what == layer_choice::kind::bottom || layers.what == layer_choice::kind::top;
        return one ? 1 : least(whole->tallest, layers.last - layers.first);
    }

    /// Calls `action(element, layer)`.
    void for_each_node(auto action) const {
        for (index_t item = items.lower; item < items.upper; ++item) {
            const span own = layers_of(element(item));
            for (index_t k = own.lower; k < own.upper; ++k) action(element(item), static_cast<int>(k));
        }
    }

    memo_key key() const {
        return memo_key{}.add(whole->id(), list ? list->id : nullptr, items.lower, items.upper, layers.what,
                              layers.first, layers.last);
    }
};

/// Gives the library access to the private state of the public classes.
struct inside {
    static const auto& of(const auto& object) { return object.state_; }

    template <class Public>
    static Public make(auto state) {
        return Public(inside{}, std::move(state));
    }
};

const layout& layout_of(const auto& set) { return *inside::of(set).whole; }

}  // namespace stencil::mesh::detail
