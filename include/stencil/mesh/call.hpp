// A loop and its arguments, without their types.
#pragma once

#include <functional>
#include <memory>

#include "stencil/backend/executor.hpp"
#include "stencil/mesh/exchange.hpp"
#include "stencil/mesh/sparsity.hpp"

namespace stencil::mesh::detail {

/// Two flags for each must fit the word on which the ranks agree.
inline constexpr int most_arguments = 32;

/// Each number of a global result is combined in one of these.
using total_word = std::uint64_t;

struct use {
    mode how = mode::read;
    bound_slot slot{};  ///< An array for data or a matrix, a reduction for a global result, or a struct for constants.
    dimensions dims{};
    combiner numbers{};  ///< For its elements, or for the words of a global result.
    bool is_atomic = false;

    // For data, and for the rows of a matrix.
    const layout* on = nullptr;
    const links* through = nullptr;  ///< Null if it is direct.
    ghost_state* ghosts = nullptr;

    // For a matrix.
    const pattern* kept = nullptr;
    const links* columns = nullptr;
    int block = 1;
    /// Gives what sets the masked entries at a place.
    std::function<node_mover(data_place)> masks{};

    // These are found as the loop starts.
    const elements* loop = nullptr;
    std::shared_ptr<const slot_table> slots{};
    int first_total = 0;
    int twin = -1;  ///< The first argument with the same memory, which may be itself. Negative if there is no other.
    bool streams = false;
    unsigned char* marks = nullptr;  ///< As in `write_marks`, if the loop must keep any.

    index_t element() const { return is_total() ? slot.reduction().variable_bytes / dims.count() : slot.element(); }
    data_place place() const { return slot.is_array() ? slot.array().place : data_place::host(); }
    bool is_total() const { return on == nullptr && how != mode::read; }
    index_t bytes() const { return slot.array().at.memory.i.size() * dims.count() * element(); }
    bool reaches_ghosts() const { return ghosts != nullptr && through != nullptr && through->reaches_ghosts; }

    node_array array() const {
        const cursor& at = slot.array().at;
        return {at.origin, element(), dims.count(), at.steps.i, dims.rank > 0 ? at.components.steps[dims.rank - 1] : 0};
    }
};

/// On a divided set, the elements that reach ghosts run between two halves of the others, which hide the messages.
enum class phase { all, first_core, boundary, last_core };

struct loop_call {
    const char* functor;  ///< As `signature_with` gives it.
    const selection& over;
    slice<use> uses;
    execution_place place{};
    bool one_at_a_time = false;  ///< The layers of a column must take turns.
    index_t columns_ahead = 0;   ///< How far threads prefetch.
    sequence<total_word> totals{};

    data_place memory() const { return place.affine_data_place(); }

    std::string label(const use& argument) const {
        return std::string(argument.slot.name) + " of " + functor_in(functor);
    }

    void clear(total_word* words) const {
        for (const use& each : uses)
            for (int n = 0; each.is_total() && n < each.dims.count(); ++n)
                each.numbers.clear(words + each.first_total + n);
    }
    void merge(const total_word* words) {
        for (const use& each : uses)
            for (int n = 0; each.is_total() && n < each.dims.count(); ++n)
                each.numbers.merge(&totals[each.first_total + n], words + each.first_total + n);
    }
};

}  // namespace stencil::mesh::detail
