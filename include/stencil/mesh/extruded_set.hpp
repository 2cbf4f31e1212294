// Sets whose elements are extruded into columns.
#pragma once

#include <memory>

#include "stencil/mesh/exchange.hpp"
#include "stencil/mesh/set.hpp"

namespace stencil::mesh {

/// The layers from `first` up to, but without, `last`. All columns count them from the same level.
struct layer_range {
    index_t first = 0, last = 0;
    friend constexpr bool operator==(layer_range, layer_range) = default;
};

/// In a periodic column, the bottom layer follows the top one.
enum class extrusion { bounded, periodic };

namespace detail {

inline column checked_column(const layout& base, layer_range layers) {
    if (layers.first < 0 || layers.last < layers.first || layers.last > most_layers)
        fail("a column of '%s' cannot have the layers [%td, %td). They must rise from 0 or more to at most 2^28.",
             base.name(), layers.first, layers.last);
    return {0, static_cast<int>(layers.first), static_cast<int>(layers.last)};
}

/// `each` is empty, or has a column for each element and ghost.
std::shared_ptr<const layout> extrude(const layout& base, columns shape, sequence<column> each);

std::shared_ptr<const layout> extrude(const layout& base, index_t layers, extrusion kind);

std::shared_ptr<const layout> extrude(const layout& base, const std::vector<layer_range>& ranges, extrusion kind);

}  // namespace detail

/// Some layers of some columns of an extruded set.
class extruded_subset {
public:
    // A move copies the handle, so that none is left empty.
    extruded_subset(const extruded_subset&) = default;
    extruded_subset& operator=(const extruded_subset&) = default;

    /// The same layers, of just these columns. Throws `error` unless they are of the base set, and this has all its
    /// columns.
    extruded_subset over(const subset& columns) const {
        detail::selection part = detail::inside::of(columns);
        if (part.whole->base != state_.whole->base)
            detail::fail("the columns stand on '%s', but the subset is of another set, '%s'.", state_.whole->name(),
                         part.whole->name());
        if (state_.list || state_.items.size() != state_.base().own)
            detail::fail("some columns of '%s' have already been chosen. Make one subset of those that you want.",
                         state_.whole->name());
        part.whole = state_.whole;
        part.layers = state_.layers;
        return {{}, part};
    }

protected:
    friend struct detail::inside;
    extruded_subset(detail::inside /*tag*/, detail::selection state) : state_(std::move(state)) {}

    detail::selection state_;
};

/// A column of layers on each element of a base set. Copies of it are the same set.
class extruded_set : public extruded_subset {
public:
    /// Each column has the layers 0 to `layers` - 1. Throws `error` unless that is from 0 to 2^28.
    extruded_set(const set& base, index_t layers, extrusion kind = extrusion::bounded)
        : extruded_subset({}, {detail::extrude(detail::layout_of(base), layers, kind)}), base_(base) {}

    /// With a range for each element. Throws `error` if one is missing, or is no range of layers.
    extruded_set(const set& base, const std::vector<layer_range>& layers, extrusion kind = extrusion::bounded)
        : extruded_subset({}, {detail::extrude(detail::layout_of(base), layers, kind)}), base_(base) {}

    extruded_set() : extruded_subset({}, detail::inside::of(set{})) {}

    const set& base() const { return base_; }
    /// The layers of all the columns together.
    index_t size() const { return state_.whole->own_nodes; }

    // These two take ghosts too, and throw `error` for what is not in the set.

    layer_range layers_of(index_t element) const {
        const detail::column own = (*state_.whole)[state_.whole->checked(element, state_.base().held)];
        return {own.first, own.last};
    }
    /// The position of a layer in the set's data, and in a matrix. Columns follow one another, each from its bottom.
    index_t index(index_t element, index_t layer) const {
        return state_.whole->node(element, layer, state_.base().held);
    }

    /// The lowest layer of each column that has any.
    extruded_subset bottom() const { return choose({kind::bottom}); }
    extruded_subset top() const { return choose({kind::top}); }
    /// The facets between layers, each as the layer above it. An offset of -1 gives the one below.
    extruded_subset interior_facets() const { return choose({kind::facets}); }
    /// As much of these layers as each column has. Throws `error` if they are no range of layers.
    extruded_subset within(layer_range layers) const {
        const detail::column wanted = detail::checked_column(*state_.whole, layers);
        return choose({kind::within, wanted.first, wanted.last});
    }

    friend bool operator==(const extruded_set& a, const extruded_set& b) { return a.state_.whole == b.state_.whole; }

private:
    using kind = detail::layer_choice::kind;

    extruded_subset choose(detail::layer_choice layers) const {
        return detail::inside::make<extruded_subset>(detail::selection{.whole = state_.whole, .layers = layers});
    }

    set base_;
};

}  // namespace stencil::mesh

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/extruded_set.ipp"
#endif
