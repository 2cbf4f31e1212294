// Brings the ghosts of one array up to date before a loop, and takes what the loop gave them to their owners.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>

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
    deferred_error& result;
    const std::function<void(const node_mover&)>& move;  ///< Returns when it is done.
    node_array array;
    mode how;
    combiner numbers;

    bool is_marked() const { return how == mode::write && numbers.merge == nullptr; }
};

/// An integer has no bits to spare, so a loop that writes some marks each number of a ghost that it has written.
struct write_marks {
    side_values own, ghost;
    memory_block bytes;  ///< One for each component of each ghost node, where the loop runs.
    node_array array;

    write_marks(const border& shared, span ghosts, index_t components, data_place place)
        : own(shared.own, components),
          ghost(shared.ghost, components),
          bytes(place, ghosts.size() * components, "the ghosts of a mesh"),
          array{reinterpret_cast<std::uintptr_t>(bytes.data()) - static_cast<std::uintptr_t>(ghosts.lower * components),
                1, components, components, 1} {}
};

/// Its steps come in the order of the members, and the link waits before the second and the fourth. Numbers are
/// combined on the host, in the order of the ranks.
class exchange {
public:
    const data_place place;

    exchange(const border& shared, index_t node_bytes, data_place where)
        : place(where), shared_(shared), own_(shared.own, node_bytes), ghost_(shared.ghost, node_bytes) {
        if (place == data_place::host()) return;
        staging_ = memory_block(place, greatest(own_.rows.size(), ghost_.rows.size()), "the ghosts of a mesh");
        shared.own.nodes.at(place);
        shared.ghost.nodes.at(place);
    }

    /// For a loop that writes integers. `ghosts` are their nodes.
    unsigned char* marks_for(span ghosts, index_t components) {
        if (!marks_) marks_ = std::make_unique<write_marks>(shared_, ghosts, components, place);
        return reinterpret_cast<unsigned char*>(marks_->bytes.data());
    }

    /// Whether the array still has what the last update sent and received.
    bool is_unchanged(const exchange_site& site) {
        for (side_values* side : {&own_, &ghost_}) {
            earlier_ = side->rows;
            move(site, site.array, *side, true);
            if (site.result.failed() || !std::ranges::equal(earlier_, side->rows)) return false;
        }
        return true;
    }

    void start_update(const exchange_site& site) {
        if (site.how != mode::read) return;
        ghost_.expect(site.link);
        move(site, site.array, own_, true);
        own_.send(site.link);
    }

    void finish_update(const exchange_site& site) {
        if (site.is_marked()) {
            std::ranges::fill(marks_->ghost.rows, std::byte{});
            return move(site, marks_->array, marks_->ghost, false);
        }
        if (site.how == mode::read)
            ghost_.accept();
        else
            for (index_t n = 0; n < ghost_.rows.size(); n += site.array.element) site.numbers.clear(&ghost_.rows[n]);
        move(site, site.array, ghost_, false);
    }

    void start_return(const exchange_site& site) {
        const auto start = [&](const node_array& array, side_values& own, side_values& ghost) {
            own.expect(site.link);
            move(site, array, ghost, true);
            ghost.send(site.link);
        };
        if (site.how != mode::read) start(site.array, own_, ghost_);
        if (site.is_marked()) start(marks_->array, marks_->own, marks_->ghost);
    }

    void finish_return(const exchange_site& site) {
        if (site.how == mode::read) return;
        move(site, site.array, own_, true);
        const index_t element = site.array.element;
        const std::byte* mark = site.is_marked() ? marks_->own.messages() : nullptr;
        own_.for_each_pick([&](index_t row, const std::byte* message) {
            for (index_t n = 0; n < site.array.components * element; n += element)
                if (!site.is_marked())
                    site.numbers.merge(&own_.rows[row + n], message + n);
                else if (*mark++ != std::byte{})
                    std::copy_n(message + n, element, &own_.rows[row + n]);
        });
        move(site, site.array, own_, false);
    }

private:
    void move(const exchange_site& site, const node_array& array, side_values& side, bool to_rows) {
        if (side.rows.empty()) return;
        site.result.attempt([&] {
            constexpr data_place host = data_place::host();
            std::byte* const near = place == host ? side.rows.data() : staging_.data();
            if (place != host && !to_rows) move_bytes(near, place, side.rows.data(), host, side.rows.size());
            site.move({array, side.nodes().at(place), side.nodes().items.size(), reinterpret_cast<std::uintptr_t>(near),
                       to_rows});
            if (place != host && to_rows) move_bytes(side.rows.data(), host, near, place, side.rows.size());
        });
    }

    const border& shared_;
    side_values own_, ghost_;
    std::unique_ptr<write_marks> marks_;
    sequence<std::byte> earlier_;
    memory_block staging_;
};

/// Gives the ghosts of a table on the host their owners' values. All ranks call it.
void update_ghosts(transport& link, const border& shared, void* values, index_t node_bytes);

/// What an array on a divided set knows of its ghosts.
struct ghost_state {
    bool are_current = false;
    bool is_exposed = false;  ///< The caller has its address, and so may write it at any time.
    bool is_trusted = false;  ///< The caller keeps no address beyond the next loop, or else says so.
    std::unique_ptr<exchange> messages{};

    /// Threads may set different elements at once, and should not fight over the flag.
    void expose() {
        if (const std::atomic_ref flag(is_exposed); !flag.load(std::memory_order_relaxed))
            flag.store(true, std::memory_order_relaxed);
    }
};

}  // namespace stencil::mesh::detail

#if defined(STENCIL_DETAIL_INLINE_RUNTIME)
#include "stencil/mesh/exchange.ipp"
#endif
