// Ranks whose messages are counted.
#pragma once

#include <memory>
#include <stencil/mpi.hpp>
#include <vector>

namespace logged {

/// Notes how many messages were sent, and how many elements had run when each wait began.
struct log {
    static inline int sends = 0, calls = 0;
    static inline std::vector<int> waits;
};

struct logging_transport : stencil::detail::transport {
    stencil::detail::mpi_transport real{MPI_COMM_WORLD};

    logging_transport() {
        rank = real.rank;
        ranks = real.ranks;
    }
    void unite_bits(std::uint64_t* words, int count) override { real.unite_bits(words, count); }
    void broadcast(void* data, int bytes, int root) override { real.broadcast(data, bytes, root); }
    void gather_all(const void* own, void* all, int bytes) override { real.gather_all(own, all, bytes); }
    void receive(int from, std::byte* data, stencil::index_t bytes) override { real.receive(from, data, bytes); }
    void send(int to, const std::byte* data, stencil::index_t bytes) override {
        ++log::sends;
        real.send(to, data, bytes);
    }
    void wait() override {
        log::waits.push_back(log::calls);
        real.wait();
    }
};

struct logged_ranks {};

}  // namespace logged

template <>
struct stencil::detail::connector<logged::logged_ranks> {
    static std::unique_ptr<transport> connect(logged::logged_ranks /*ranks*/) {
        return std::make_unique<logged::logging_transport>();
    }
};
