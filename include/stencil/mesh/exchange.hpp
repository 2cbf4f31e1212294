// Brings the ghosts of one array up to date before a loop, and takes what the loop gave them to their owners.
#pragma once

#include <functional>

#include "stencil/mesh/access.hpp"
#include "stencil/mesh/border.hpp"

namespace stencil::mesh::detail {

/// Where the numbers of an array lie. Sizes and steps are in bytes.
struct node_array {
    std::uintptr_t origin = 0;
    index_t element = 0, components = 1;
    index_t node_step = 0, component_step = 0;
};

/// Copies some nodes of an array to or from rows that follow one another, at any place.
struct node_mover {
    node_array array;
    const index_t* nodes;
    index_t count;
    std::uintptr_t rows;
    bool to_rows;

    box points() const { return box_of({count, array.components}); }

    STENCIL_DETAIL_INLINE void operator()(position at) const {
        const auto node =
            array.origin + static_cast<std::uintptr_t>(nodes[at.i] * array.node_step + at.j * array.component_step);
        const auto row = rows + static_cast<std::uintptr_t>((at.i * array.components + at.j) * array.element);
        auto* const to = reinterpret_cast<unsigned char*>(to_rows ? row : node);
        const auto* const from = reinterpret_cast<const unsigned char*>(to_rows ? node : row);
        if (array.element == 8)
            __builtin_memcpy(to, from, 8);
        else if (array.element == 4)
            __builtin_memcpy(to, from, 4);
        else if (array.element == 2)
            __builtin_memcpy(to, from, 2);
        else
            *to = *from;
    }
};

/// What the steps of an exchange need of the loop. They go on after a failure, so that no other rank is left waiting.
struct exchange_site {
    transport& link;
    outcome& result;
    const std::function<void(const node_mover&)>& move;  ///< Returns when it is done.
    node_array array;
    mode how;
    combiner numbers;

    bool merges() const { return numbers.merge != nullptr; }
};

/// Its steps come in the order of the members, and the link waits before the second and the fourth. Numbers are
/// combined on the host, in the order of the ranks.
class exchange {
public:
    const data_place place;

    exchange(const border& shared, index_t node_bytes, data_place where)
        : place(where), own_(shared.own, node_bytes), ghost_(shared.ghost, node_bytes), sent_(own_.rows.size()) {
        if (place == data_place::host()) return;
        staging_ = memory_block(place, greatest(own_.rows.size(), ghost_.rows.size()), "the ghosts of a mesh");
        shared.own.nodes.at(place);
        shared.ghost.nodes.at(place);
    }

    void start_update(const exchange_site& site) {
        if (site.merges()) return;
        ghost_.expect(site.link);
        move(site, own_, true);
        own_.send(site.link);
    }

    void finish_update(const exchange_site& site) {
        if (site.merges())
            for (index_t n = 0; n < ghost_.rows.size(); n += site.array.element) site.numbers.clear(&ghost_.rows[n]);
        else
            ghost_.accept();
        move(site, ghost_, false);
    }

    void start_return(const exchange_site& site) {
        if (site.how == mode::read) return;
        own_.expect(site.link);
        move(site, ghost_, true);
        ghost_.send(site.link);
    }

    /// An integer has no bits to spare, so a ghost of one counts as written where it differs from what its owner sent.
    void finish_return(const exchange_site& site) {
        if (site.how == mode::read) return;
        own_.rows.swap(sent_);
        move(site, own_, true);
        const index_t element = site.array.element;
        own_.for_each_pick([&](index_t row, const std::byte* message) {
            for (index_t n = 0; n < site.array.components * element; n += element)
                if (site.merges())
                    site.numbers.merge(&own_.rows[row + n], message + n);
                else if (!std::equal(message + n, message + n + element, &sent_[row + n]))
                    std::copy_n(message + n, element, &own_.rows[row + n]);
        });
        move(site, own_, false);
    }

private:
    void move(const exchange_site& site, side_values& side, bool to_rows) {
        if (side.rows.empty()) return;
        site.result.attempt([&] {
            constexpr data_place host = data_place::host();
            std::byte* const near = place == host ? side.rows.data() : staging_.data();
            if (place != host && !to_rows) move_bytes(near, place, side.rows.data(), host, side.rows.size());
            site.move({site.array, side.nodes().at(place), side.nodes().items.size(),
                       reinterpret_cast<std::uintptr_t>(near), to_rows});
            if (place != host && to_rows) move_bytes(side.rows.data(), host, near, place, side.rows.size());
        });
    }

    side_values own_, ghost_;
    sequence<std::byte> sent_;
    memory_block staging_;
};

/// What an array on a divided set knows of its ghosts.
struct ghost_state {
    bool are_current = false;
    bool is_exposed = false;  ///< The caller has its address, and so may write it at any time.
    std::unique_ptr<exchange> messages{};
};

}  // namespace stencil::mesh::detail
