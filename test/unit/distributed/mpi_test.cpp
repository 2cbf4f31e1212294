// What only ranks have. MPI's profiling interface counts the real calls, and stands in for a cluster's nodes.
#include <simulator.hpp>
#include <stencil/backend/cuda.hpp>

#include "ranks.hpp"
#include "stages.hpp"

namespace {

int sends = 0, polls = 0, collectives = 0;

// Before the runtime counts them.
[[maybe_unused]] const int devices_of_node = simulator::devices = 4;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm ranks, MPI_Request* request) {
    ++sends;
    return PMPI_Isend(data, count, type, to, tag, ranks, request);
}

int MPI_Testall(int count, MPI_Request* requests, int* done, MPI_Status* statuses) {
    ++polls;
    return PMPI_Testall(count, requests, done, statuses);
}

int MPI_Allreduce(const void* own, void* all, int count, MPI_Datatype type, MPI_Op how, MPI_Comm ranks) {
    ++collectives;
    return PMPI_Allreduce(own, all, count, type, how, ranks);
}

int MPI_Allgather(const void* own, int count, MPI_Datatype type, void* all, int each, MPI_Datatype all_type,
                  MPI_Comm ranks) {
    ++collectives;
    return PMPI_Allgather(own, count, type, all, each, all_type, ranks);
}

/// Ranks are dealt to two nodes in turn.
int MPI_Comm_split_type(MPI_Comm all, int /*type*/, int key, MPI_Info /*info*/, MPI_Comm* node) {
    return PMPI_Comm_split(all, test::rank_in(all) % 2, key, node);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

using field = st::distributed_field<double>;

int collectives_in(auto action) {
    const int before = collectives;
    action();
    return collectives - before;
}

TEST_CASE("a step of a sequence makes one collective call, for the reduction that it reads") {
    test::on_places({3}, test::plain_sequence_model::size, {}, [](const st::composite_place& place) {
        auto model = test::spread(place, test::sequence_model_at());
        const int for_two = collectives_in([&] { model.iterate(st::backend::reference{}, 2); });
        CHECK(collectives_in([&] { model.iterate(st::backend::reference{}, 5); }) == for_two + 3);
    });
}

TEST_CASE("a call that has succeeded before makes one all-reduce, which still refuses calls that differ") {
    test::on_places({2}, {6, 6}, {}, [](const st::composite_place& place) {
        field u(place, {1, 1}), v = u;
        const auto step = [&](field& to, int threads) {
            st::fill_halo(st::backend::openmp{}, u, st::side::all = st::boundary::mirror);
            st::run(st::backend::openmp{.threads = threads}, only(smooth{}, out, in), out = to, in = u);
        };
        field other = u;
        step(v, 1), step(other, 1);
        CHECK(collectives_in([&] { step(v, 1); }) == 2);
        CHECK_REFUSED(step(place.rank() == 0 ? v : other, 1), "not in the same call");
        CHECK_REFUSED(step(v, -place.rank()), "cannot be negative");
    });
}

TEST_CASE("the ranks of each node take different devices") {
    test::on_ranks({8, 9}, [](MPI_Comm some) {
        CHECK(st::mpi::device(some) == st::execution_place::device(test::rank_in(some) / 2 % 4));
        CHECK_REFUSED(st::mpi::device(some, st::execution_place::openacc()), "needs OpenACC");
    });
}

TEST_CASE("a one-sided stencil sends one way, and only the last mode polls") {
    for (const st::exchange_mode mode : test::all_modes)
        test::on_places({2}, {4, 100}, {.mode = mode}, [mode](const st::composite_place& place) {
            field source(place, {1, 1}), result(place);
            sends = polls = 0;
            st::run(st::backend::openmp{}, only(copy_from<0, 1>{}, out, in), out = result, in = source);
            CHECK(sends == place.rank());
            CHECK(place.traffic().messages == sends);
            CHECK((polls > 1) == (mode == st::exchange_mode::polling));
        });
}

TEST_CASE("ranks that disagree are all told so") {
    test::on_ranks({3}, [](MPI_Comm some) {
        const bool odd = test::rank_in(some) == 1;
        const st::mpi::ranks ranks{some};
        CHECK_REFUSED(st::composite_place(ranks, {8, odd ? 9 : 8}), "not in the same call");
        CHECK_REFUSED(st::composite_place(st::mpi::ranks{some, st::execution_place::device(odd ? 7 : 0)}, {8, 8}),
                      "has devices 0 to 3. Found on rank 1.");
        const st::composite_place place(ranks, {8, 8});
        CHECK_REFUSED(field(place, {odd ? 1 : 2}), "not in the same call");
        field first(place, {1, 1}), second = first;
        const auto run = [&](field& to, const field& from) {
            st::run(st::backend::openmp{}, only(smooth{}, out, in), out = to, in = from);
        };
        CHECK_REFUSED(odd ? run(first, second) : run(second, first), "not in the same call");
        const auto upwind = [&] {
            st::run(st::backend::openmp{}, only(copy_from<0, 1>{}, out, in), out = first, in = second);
        };
        CHECK_REFUSED(odd ? upwind() : run(first, second), "not in the same call");
        CHECK_REFUSED(odd ? void(field(place)) : void(st::distributed_field<long>(place)), "not in the same call");
        CHECK_REFUSED(odd ? first.fill(1) : run(second, first), "not in the same call");
    });
    CHECK_REFUSED(st::composite_place(st::mpi::ranks{MPI_COMM_NULL}, {8, 8}), "the communicator is null");
}

TEST_CASE("a rank has memory for its own part alone") {
    test::on_places({4}, {64, 64, 2}, {}, [](const st::composite_place& place) {
        st::index_t points = 0;
        field(place).for_each_part(
            [&](st::view<double> own, const st::part&) { points += own.strides().k * own.bounds().size.k; });
        CHECK(points >= 64 * 64 * 2 / 4);
        CHECK(points <= 64 * 64 * 2 / 3);
    });
}

}  // namespace
