// The nodes of a divided set that other ranks have too, and the messages that carry their values.
#pragma once

#include <algorithm>
#include <memory>

#include "stencil/distributed/transport.hpp"
#include "stencil/mesh/table.hpp"

namespace stencil::mesh::detail {

/// The ranks among which some sets are divided.
struct group {
    std::unique_ptr<transport> link;
    int sets_made = 0;
};

struct peer {
    int rank = 0;
    sequence<index_t> picks{};  ///< Of a side's nodes, in the order of the messages.
};

struct border_side {
    table<index_t> nodes;
    std::vector<peer> peers{};
};

struct border {
    border_side own;    ///< This rank's nodes that are ghosts elsewhere.
    border_side ghost;  ///< Its copies of other ranks' nodes.
};

/// The values of a side's nodes on the host: in the side's order, and in that of its messages.
class side_values {
public:
    sequence<std::byte> rows;

    side_values(const border_side& side, index_t node_bytes)
        : rows(side.nodes.items.size() * node_bytes), side_(side), bytes_(node_bytes) {
        index_t picks = 0;
        for (const peer& each : side.peers) picks += each.picks.size();
        messages_ = sequence<std::byte>(picks * node_bytes);
    }

    const table<index_t>& nodes() const { return side_.nodes; }

    void send(transport& link) {
        for_each_pick([this](index_t row, std::byte* message) { std::copy_n(&rows[row], bytes_, message); });
        for_each_message([&link](int rank, std::byte* first, index_t bytes) { link.send(rank, first, bytes); });
    }
    void expect(transport& link) {
        for_each_message([&link](int rank, std::byte* first, index_t bytes) { link.receive(rank, first, bytes); });
    }
    /// Replaces the rows with what has arrived.
    void accept() {
        for_each_pick([this](index_t row, const std::byte* message) { std::copy_n(message, bytes_, &rows[row]); });
    }

    /// What has arrived, in the order of `for_each_pick`.
    const std::byte* messages() const { return messages_.data(); }

    /// Calls `action(where in rows, bytes in a message)` in the order of the ranks.
    template <class Action>
    void for_each_pick(Action action) {
        std::byte* message = messages_.data();
        for (const peer& each : side_.peers)
            for (const index_t pick : each.picks) action(pick * bytes_, std::exchange(message, message + bytes_));
    }

private:
    template <class Action>
    void for_each_message(Action action) {
        std::byte* first = messages_.data();
        for (const peer& each : side_.peers) {
            action(each.rank, first, each.picks.size() * bytes_);
            first += each.picks.size() * bytes_;
        }
    }

    const border_side& side_;
    index_t bytes_;
    sequence<std::byte> messages_;
};

}  // namespace stencil::mesh::detail
