// The transport between the ranks of a communicator.
#pragma once

#include <mpi.h>

#include <optional>
#include <vector>

#include "stencil/distributed/transport.hpp"

namespace stencil::detail {

inline bool mpi_is_running() {
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

/// It has a communicator of its own, so its messages never meet the caller's. An error of MPI itself ends the job.
class mpi_transport final : public transport {
public:
    explicit mpi_transport(MPI_Comm given) {
        if (!mpi_is_running()) fail("MPI is not running. Make a stencil::mpi::session first, or call MPI_Init_thread.");
        int joins_two = 0;
        if (given != MPI_COMM_NULL) MPI_Comm_test_inter(given, &joins_two);
        if (given == MPI_COMM_NULL || joins_two != 0)
            fail("the communicator is null, or joins two groups. Pass one of a single group that holds this rank.");
        MPI_Comm_dup(given, &own_);
        MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
        MPI_Comm_rank(own_, &rank);
        MPI_Comm_size(own_, &ranks);
    }
    mpi_transport(const mpi_transport&) = delete;
    mpi_transport& operator=(const mpi_transport&) = delete;
    ~mpi_transport() override {
        if (mpi_is_running()) MPI_Comm_free(&own_);
    }

    void unite_bits(std::uint64_t* words, int count) override {
        if (!mpi_is_running()) fail("MPI has ended. Keep the stencil::mpi::session for as long as fields are used.");
        const auto scope = on_device();
        MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_UINT64_T, MPI_BOR, own_);
    }
    void add_up(double* numbers, index_t count) override {
        const auto scope = on_device();
        for (index_t first = 0; first < count; first += most)
            MPI_Allreduce(MPI_IN_PLACE, numbers + first, static_cast<int>(least(most, count - first)), MPI_DOUBLE,
                          MPI_SUM, own_);
    }
    void broadcast(void* data, int bytes, int root) override {
        const auto scope = on_device();
        MPI_Bcast(data, bytes, MPI_BYTE, root, own_);
    }
    void gather_all(const void* own, void* all, int bytes) override {
        const auto scope = on_device();
        MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, own_);
    }

    void send(int to, const std::byte* data, index_t bytes) override { post(MPI_Isend, to, data, bytes); }
    void receive(int from, std::byte* data, index_t bytes) override { post(MPI_Irecv, from, data, bytes); }

    void poll() override {
        const auto scope = on_device();
        int done = 0;
        MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    }
    void wait() override {
        const auto scope = on_device();
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
    }

    /// Among the ranks that share this one's node.
    int rank_in_node() const {
        MPI_Comm node = MPI_COMM_NULL;
        int number = 0;
        MPI_Comm_split_type(own_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
        MPI_Comm_rank(node, &number);
        MPI_Comm_free(&node);
        return number;
    }

private:
    /// MPI counts in an int.
    static constexpr index_t most = index_t{1} << 30;

    /// MPI works on a device's buffers in the current context, and any of its calls may advance a message. If the
    /// device has failed, the rank must still take part, and its next call on the device reports the failure.
    std::optional<context_scope> on_device() const noexcept try {
        if (!reaches_devices || place.is_host()) return std::nullopt;
        return std::optional<context_scope>(std::in_place, runtime_for(place),
                                            context_id{.device = device_of(place.affine_data_place())});
    } catch (const error&) {
        return std::nullopt;
    }

    template <class Post, class Byte>
    void post(Post start, int peer, Byte* data, index_t bytes) {
        const auto scope = on_device();
        for (index_t first = 0; first < bytes; first += most)
            start(data + first, static_cast<int>(least(most, bytes - first)), MPI_BYTE, peer, 0, own_,
                  &requests_.emplace_back());
    }

    MPI_Comm own_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
};

}  // namespace stencil::detail
